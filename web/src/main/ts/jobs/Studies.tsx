import {count} from "@orrery/pages";
import {type Address, change, go} from "../address";
import {Refusal} from "../api/door";
import {useAction, useAnswer} from "../api/hooks";
import {idOf, pages, studies} from "../api/rpcs";
import {Field} from "../form/Field";
import {Chooser, DropField} from "../form/FileFields";
import {Fields, Form} from "../form/Form";
import {heldFiles, inline} from "../form/files";
import {Delete, Download, Submit} from "../parts/Buttons";
import {Detail, Split} from "../parts/Layouts";
import {StoredList} from "../parts/StoredList";
import {freshName} from "../plan/question";
import {LiveStudy} from "./LiveStudy";

export const EXAMPLE = `workload: llama3-8b
machine: dgx-h100
tokens: 100B
price: 2.50
set: {training.global_batch: 256}
parameters:
  nodes: [2, 4, 8]
  parallel.tensor: [1, 2, 4]
  network.scale_out.rate:
    [100 Gb/s, 400 Gb/s]
objectives: [days, cost]
`;

async function listStudies(signal: AbortSignal) {
  const all = (await pages((pageToken) => studies.list({pageToken, pageSize: 1000}, signal))).flatMap(
    (page) => page.studies,
  );
  const stateOf = async ({name}: {name: string}) =>
    (await studies.get({name}, signal)).operation ? "running" : "stopped";
  const rows = await Promise.all(
    all.map(async (study) => ({...study, state: study.finished ? "finished" : await stateOf(study)})),
  );
  return rows.sort((a, b) => b.startTime.localeCompare(a.startTime));
}

async function start(address: Address) {
  const name = address.get("name").trim() || freshName("study");
  const files = await inline(heldFiles(address.get("files"), "files"), "files");
  const operation = await studies
    .start({name, definition: {file: {name: "line", text: address.get("text")}}, files})
    .catch((error: Refusal) => {
      const field = error.code === "already_exists" ? "name" : error.key === "files" ? "files" : "text";
      throw new Refusal(error.message.replace(/^line:(\d)/, "Line $1").replace(/^line: /, ""), field, error.code);
    });
  go(address.with({show: idOf(name), started: operation.name}));
}

function StudyList({address}: {address: Address}) {
  const answer = useAnswer("studies", listStudies, {
    again: (rows) => rows.some((row) => row.state === "running") && 2000,
  });
  const starting = useAction(String(address));
  const form = (
    <Form
      address={address}
      label="New study"
      error={starting.error}
      required={["name", "text"]}
      otherwise="text"
      onSubmit={() => starting.run(() => start(address))}
    >
      <h2>New study</h2>
      <Fields>
        <Field name="text" label="Study file" lines={14} lasting>
          <Chooser name="text" label="Open a study file" onFiles={async ([file]) => change({text: await file.text()})}>
            Open…
          </Chooser>
        </Field>
        <DropField name="files" label="Files that it names, if any" many />
        <Field name="name" label="Store as" placeholder="a fresh name" wide />
      </Fields>
      <Submit action={starting}>Start</Submit>
    </Form>
  );
  return (
    <Split side={form}>
      <StoredList
        address={address}
        title="Studies"
        noun="study"
        plural="studies"
        answer={answer}
        open={(show) => address.with({show})}
        remove={({name}) => studies.delete({name})}
        columns={[
          {title: "About", value: (each) => each.title, prose: true},
          {title: "State", value: (each) => each.state},
          {title: "Points", value: (each) => each.evaluationCount, format: count},
          {
            title: "Started",
            value: (each) => each.startTime,
            cell: (each) =>
              new Date(each.startTime).toLocaleString(undefined, {
                month: "short",
                day: "numeric",
                hour: "2-digit",
                minute: "2-digit",
                hour12: false,
              }),
          },
        ]}
      >
        None yet. A study searches a space of layouts, machines or networks. The one on the left is ready to start.
      </StoredList>
    </Split>
  );
}

export function Studies({address}: {address: Address}) {
  const name = address.get("show");
  if (!name) return <StudyList address={address} />;
  const back = address.without(["show", "started"]);
  const tools = (
    <>
      <Download id="report" name={name} get={() => studies.render({name, format: "html"})}>
        Save as a page
      </Download>
      <Download id="csv" name={name} get={() => studies.render({name, format: "csv"})}>
        Save as CSV
      </Download>
      <Delete what={name} work={() => studies.delete({name}).then(() => go(back))} />
    </>
  );
  return (
    <Detail back={back} backTo="Studies" title={name} tools={tools}>
      <LiveStudy key={name} name={name} started={address.get("started")} />
    </Detail>
  );
}
