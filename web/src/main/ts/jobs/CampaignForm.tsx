import {type Address, go, here} from "../address";
import {Refusal} from "../api/door";
import {failureOf, useAction, useAnswer, wasWrong} from "../api/hooks";
import {gpu, graph, idOf, operations} from "../api/rpcs";
import {Check, Field} from "../form/Field";
import {DropField} from "../form/FileFields";
import {Fields, Form, Group, linesIn, listIn, wholeIn} from "../form/Form";
import {heldFiles} from "../form/files";
import {Submit} from "../parts/Buttons";
import {Failure} from "../parts/Outcome";
import {freshName} from "../plan/question";
import {listWorkloads} from "../stored/Workloads";
import {removeCampaign} from "./removeCampaign";

const CHECK_MILLIS = 10_000;
const FILES = ["a", "b", "c", "network", "weights", "faults"];

async function start(address: Address) {
  const text = (key: string) => address.get(key).trim();
  const whole = (key: string) => wholeIn(address, key);
  const files = FILES.map((key) => heldFiles(address.get(key), key));
  const [aFile, bFile, cFile, networkFile, , faultsFile] = files.map(([first]) => first?.name);
  const sites = listIn(address, "sites").map(Number);
  if (!sites.every(Number.isInteger)) throw new Refusal("Sites are numbers from 0 to 4, such as 0,1,2.", "sites");
  const request = {
    // With an id, the server keeps a journal, from which the campaign can be resumed.
    requestId: text("name") || freshName("campaign"),
    setup: {
      ...{aFile, bFile, cFile, m: whole("m"), n: whole("n"), k: whole("k")},
      ...{gpus: listIn(address, "gpus"), policies: listIn(address, "policies"), faultySms: listIn(address, "sms")},
      ...{format: text("format"), seed: String(wholeIn(address, "seed", 0)), settings: linesIn(address, "settings")},
    },
    options: {
      ...{
        networkFile,
        faultsFile,
        workloadFile: text("workload"),
        rowLimit: whole("rows"),
        layers: listIn(address, "layers"),
      },
      ...{
        sampleCount: whole("sample"),
        margin: text("margin"),
        seedCount: whole("seeds"),
        tolerance: text("tolerance"),
      },
      ...{
        sites,
        kinds: listIn(address, "kinds"),
        togetherCount: whole("together"),
        transientFaults: Boolean(text("transient")),
      },
      ...{writeReport: true, writeRuns: Boolean(text("runs"))},
    },
  };
  if (text("workload")) {
    files.push([new File([(await graph.download({name: text("workload")})).file], text("workload"))]);
  }
  let operation = await gpu.runCampaign(request, files.flat());
  // It checks much of its request only as it begins. A mistake found then is still the form's.
  const end = Date.now() + CHECK_MILLIS;
  while (!operation.done && !Number(operation.metadata.totalCount) && Date.now() < end) {
    operation = await operations.wait({name: operation.name, timeout: "0.2s"});
  }
  if (wasWrong(operation)) {
    await removeCampaign(operation);
    throw failureOf(operation);
  }
  if (here().screen === address.screen) go(here().with({show: idOf(operation.name)}));
}

/** The server's sentences name what is wrong in the command line's words. */
const FIELDS: [RegExp, string][] = [
  [/request.id/i, "name"],
  [/unknown (GPU|preset)|\bgpus?:/i, "gpus"],
  [/polic/i, "policies"],
  [/format/i, "format"],
  [/margin/i, "margin"],
  [/tolerance/i, "tolerance"],
  [/\bSM\b/, "sms"],
  [/\bkind/i, "kinds"],
  [/\bsite/i, "sites"],
];

export function CampaignForm({address}: {address: Address}) {
  const starting = useAction(String(address));
  const workloads = useAnswer("workloads", listWorkloads).value?.map(({name}) => idOf(name));
  const {error} = starting;
  const field =
    error &&
    [error.key, ...FIELDS.filter(([words]) => words.test(error.message)).map(([, key]) => key)].find(address.get);
  return (
    <Form
      address={address}
      label="New campaign"
      error={field ? new Refusal(error.message, field, error.code) : undefined}
      onSubmit={() => starting.run(() => start(address))}
    >
      <h2>New fault campaign</h2>
      <Fields>
        <Field
          name="gpus"
          label="GPUs"
          about="Real ones such as h100, presets such as jetson_agx_32, or CLUSTERSxSMSxCTAS"
          placeholder="2x4x2"
        />
        <Field
          name="format"
          label="Number format"
          about="float16 or posit16; on a real GPU also bf16, tf32, e4m3, e5m2 or int8"
          placeholder="float16"
        />
        <Field name="sample" label="Faults to draw" placeholder="all" />
        <Field
          name="margin"
          label="Or a margin"
          about="Draw enough faults to know rates this closely"
          placeholder="e.g. 1%"
        />
        <Field name="policies" label="CTA policies" about="Such as Greedy, or all" placeholder="all" />
        <Field name="seeds" label="Schedules of each" placeholder="1" />
        <Field name="name" label="Store as" placeholder="a fresh name" wide />
      </Fields>
      <Group title="A GEMM of drawn matrices" keys={["m", "n", "k", "seed"]} open>
        <Field name="m" label="M" placeholder="120" />
        <Field name="n" label="N" placeholder="120" />
        <Field name="k" label="K" placeholder="120" />
        <Field name="seed" label="Seed" placeholder="0" />
      </Group>
      <Group title="Or your matrices" keys={["a", "b", "c"]}>
        <DropField name="a" label="A" about="As .npy or CSV." />
        <DropField name="b" label="B" />
        <DropField name="c" label="C, if any" />
      </Group>
      <Group title="Or a workload or a network" keys={["workload", "rows", "layers", "network", "weights"]}>
        <Field name="workload" label="Stored workload" choices={workloads} placeholder="none" wide />
        <Field name="rows" label="Cut to rows" placeholder="all" />
        <Field name="layers" label="Layers" placeholder="all" />
        <DropField name="network" label="A network file" />
        <DropField name="weights" label="The files that it names" many />
      </Group>
      <Group
        title="Faults and more"
        keys={["sites", "kinds", "sms", "together", "tolerance", "transient", "runs", "faults", "settings"]}
      >
        <Field
          name="sites"
          label="Sites"
          about="0 DPU inputs, 1 outputs, 2 internals, 3 buffer writes, 4 buffer reads"
          placeholder="0,1,2"
        />
        <Field name="kinds" label="Kinds" placeholder="bf,sa0,sa1" />
        <Field name="sms" label="Faulty SMs" about="CLUSTER:SM, or all" placeholder="0:0" />
        <Field name="together" label="Faults at once" placeholder="1" />
        <Field name="tolerance" label="Tolerance" placeholder="1%" />
        <Check name="transient" label="Each fault acts in one step only" />
        <Check name="runs" label="Keep a CSV with a row for each run" />
        <DropField name="faults" label="Your own fault records" />
        <Field name="settings" label="Other settings, one on a line" placeholder="mxm.MS=32" lines={2} />
      </Group>
      {!field && <Failure error={error} />}
      <Submit action={starting}>Start</Submit>
    </Form>
  );
}
