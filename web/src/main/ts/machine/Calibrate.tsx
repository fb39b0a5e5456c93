import {bytes, Card, Cards, count, Figures, percent, seconds, Table, Warnings} from "@orrery/pages";
import {Address, changeOn, go} from "../address";
import {Refusal} from "../api/door";
import {failureOf, useAction, useOperation, wasCancelled} from "../api/hooks";
import {type Calibration, simulator} from "../api/rpcs";
import {Field} from "../form/Field";
import {DropField} from "../form/FileFields";
import {Fields, Form, Group, listIn, wholeIn} from "../form/Form";
import {heldFiles, inline, packed} from "../form/files";
import {Act, Download, Submit} from "../parts/Buttons";
import {Split} from "../parts/Layouts";
import {Failure} from "../parts/Outcome";
import {Progress} from "../parts/Progress";
import {digestOf, machineOf} from "../plan/question";
import {MachineField} from "../plan/SettingsForm";

const inputOf = (address: Address) => address.without(["fit", "fitted"]);

async function calibrate(address: Address) {
  const files = heldFiles(address.get("files"), "files");
  if (!files.length) throw new Refusal("Choose the logs or the measured runs.", "files");
  const nodeCount = wholeIn(address, "nodes");
  const {name} = await simulator.calibrateMachine({
    machine: address.get("machine") ? machineOf(address.get("machine"), [], nodeCount) : {nodeCount},
    ranksPerNode: wholeIn(address, "ranksPerNode"),
    kinds: listIn(address, "collectives"),
    files: await inline(files, "files"),
  });
  changeOn(address.screen, {fit: name, fitted: digestOf(inputOf(address))});
}

function Fit({fit: {yaml, errorBefore, errorAfter, warnings, sweeps, runs, constants}}: {fit: Calibration}) {
  const file = new File([yaml], "calibrated.yaml");
  const open = (screen: string) => async () => go(new Address(screen).with({machine: await packed(file, "")}));
  const measured = runs.flatMap((run) => [
    {name: run.name, format: seconds, values: [run.measuredSeconds, run.beforeSeconds, run.afterSeconds]},
    {name: run.name, format: bytes, values: [run.measuredBytes, run.beforeBytes, run.afterBytes]},
  ]);
  return (
    <Cards>
      <Card id="answer">
        <p class="verdict">
          {errorBefore
            ? `On these measurements, the calibrated machine is off by ${percent(errorAfter)}, where it was off by ${percent(errorBefore)}.`
            : "The machine is calibrated."}
        </p>
        {errorBefore > 0 && (
          <Figures
            figures={[
              {name: "Mean error before", value: percent(errorBefore)},
              {name: "Mean error after", value: percent(errorAfter)},
            ]}
          />
        )}
        <div class="tools after">
          <Act id="train" work={open("training")} primary>
            Plan training on it
          </Act>
          <Act work={open("serving")}>Plan serving on it</Act>
          <Download id="download" name="calibrated" get={async () => ({file, warnings: []})}>
            Download its file
          </Download>
        </div>
      </Card>
      <Warnings warnings={warnings} />
      {sweeps.length > 0 && (
        <Card id="sweeps" title="Collectives">
          <Table
            rows={sweeps}
            columns={[
              {title: "Collective", value: (sweep) => sweep.kind},
              {title: "Nodes", value: (sweep) => sweep.nodeCount, format: count},
              {title: "Ranks on each", value: (sweep) => sweep.ranksPerNode, format: count},
              {title: "Sizes", value: (sweep) => sweep.pointCount, format: count},
              {title: "Error before", value: (sweep) => sweep.errorBefore, format: percent},
              {title: "Error after", value: (sweep) => sweep.errorAfter, format: percent},
            ]}
          />
        </Card>
      )}
      {runs.length > 0 && (
        <>
          <Card id="runs" title="Runs">
            <Table
              rows={measured.filter(({values}) => values[0])}
              columns={[
                {title: "Run", value: (row) => row.name, prose: true},
                ...["Measured", "Before", "After"].map((title, place) => ({
                  title,
                  value: (row: (typeof measured)[0]) => row.format(row.values[place]),
                })),
              ]}
            />
          </Card>
          <Card id="constants" title="Constants">
            <Table
              rows={constants}
              columns={[
                {title: "Constant", value: (each) => each.key},
                {title: "Before", value: (each) => each.before},
                {
                  title: "After",
                  value: (each) => (each.fitted ? each.after : "kept, as these runs do not show it"),
                  prose: true,
                },
              ]}
            />
          </Card>
        </>
      )}
    </Cards>
  );
}

export function Calibrate({address}: {address: Address}) {
  const input = inputOf(address);
  const starting = useAction(String(input));
  const {value: operation, error} = useOperation<Calibration>(address.get("fit"));
  const outdated = address.get("fitted") !== digestOf(input);
  const form = (
    <Form
      address={address}
      label="Calibration"
      error={starting.error ?? (outdated ? undefined : failureOf(operation))}
      required={["files"]}
      otherwise="files"
      onSubmit={() => starting.run(() => calibrate(address))}
    >
      <Fields>
        <DropField
          name="files"
          label="Measurements"
          about="Output of nccl-tests, or training and serving files with measured times."
          many
        />
        <MachineField label="Machine to start from" placeholder="the one with the logs' GPU" />
      </Fields>
      <Group title="If the logs do not say" keys={["nodes", "ranksPerNode", "collectives"]} open>
        <Field name="nodes" label="Nodes" />
        <Field name="ranksPerNode" label="Ranks on each" />
        <Field
          name="collectives"
          label="Collectives, one for all or for each table"
          placeholder="e.g. all-reduce"
          wide
        />
      </Group>
      <Submit action={starting}>Calibrate</Submit>
    </Form>
  );
  return (
    <Split side={form}>
      <Failure error={error} />
      {operation && !operation.done && <Progress operation={operation} />}
      {operation?.response && outdated && (
        <Warnings warnings={["The form has changed since this fit. Calibrate again for it."]} />
      )}
      {operation?.response ? (
        <Fit fit={operation.response} />
      ) : (
        operation?.done !== false && (
          <Card id="about" title="Calibrate a machine">
            <p class="empty">
              {wasCancelled(operation) && "The fit was cancelled. "}
              Drop in what nccl-tests printed on your cluster. Orrery fits a machine to it, which you can then plan on.
            </p>
          </Card>
        )
      )}
    </Split>
  );
}
