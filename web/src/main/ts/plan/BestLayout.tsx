import {Card, type Evaluation, type Study, Warnings} from "@orrery/pages";
import {Address, changeOn, go} from "../address";
import {useAction} from "../api/hooks";
import {studies} from "../api/rpcs";
import {Field} from "../form/Field";
import {Form} from "../form/Form";
import {unpacked} from "../form/files";
import {LiveStudy} from "../jobs/LiveStudy";
import {Submit} from "../parts/Buttons";
import {Link} from "../parts/Link";
import {Failure} from "../parts/Outcome";
import {RUN_KEYS, subjectOf} from "./predict";
import {asChanges, digestOf, freshName, questionIn, settingsOf, wordOf} from "./question";

async function search(question: Address, nodes: string) {
  const name = freshName(subjectOf(question));
  const file = unpacked(question.get("model"));
  const keys = {
    best_layout: "true",
    workload: subjectOf(question),
    machine: wordOf(question.get("machine")),
    nodes,
    ...Object.fromEntries(RUN_KEYS.map((key) => [key, question.get(key)])),
  };
  const operation = await studies.start({
    name,
    definition: {
      values: Object.entries(keys).flatMap(([key, text]) => (text ? [{key, text}] : [])),
      settings: settingsOf(question),
      training: file && {file, modelFile: unpacked(question.get("config"))},
      machineFile: unpacked(question.get("machine")),
    },
  });
  changeOn(question.screen, {search: [name, operation.name], searched: digestOf(question)});
}

/** Searches the layouts as a study, which is stored and so outlasts this page. */
export function BestLayout({address, nodes}: {address: Address; nodes?: number}) {
  const question = questionIn(address);
  const size = question.get("nodes") || String(nodes ?? "");
  const sizes = address.get("sizes").trim() || size;
  const starting = useAction([String(question), sizes]);
  const [name, operation] = address.all("search");
  const fixed = settingsOf(question).filter((setting) => /^(parallel|training)\./.test(setting));
  function use({parameters}: Evaluation, {fixedSettings}: Study) {
    const shared = fixedSettings.filter((setting) => /^(parallel|training)\.|^nodes=/.test(setting));
    go(address.with({...asChanges(shared), ...parameters, tab: undefined}));
  }
  return (
    <>
      <Card
        id="search"
        title="Find the best layout"
        about={`It tries the layouts that fit in memory. ${fixed.length ? `What you have set stays fixed: ${fixed.join(", ")}.` : "Any key that you set stays fixed."}`}
      >
        <Form address={address} label="Search" onSubmit={() => starting.run(() => search(question, sizes))}>
          <div class="row">
            <Field name="sizes" label="Nodes to try, such as 16,24,32 or 16-256" placeholder={size} />
            <Submit action={starting}>Search</Submit>
            {name && <Link to={new Address("studies").with({show: name})}>Stored as {name}</Link>}
          </div>
        </Form>
        <Failure error={starting.error} />
      </Card>
      {name && address.get("searched") !== digestOf(question) && (
        <Warnings warnings={["The settings have changed since the search below. Search again for these."]} />
      )}
      {name && <LiveStudy key={name} name={name} started={operation} onPick={use} />}
    </>
  );
}
