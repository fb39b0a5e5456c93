import {bytes, compact, count, Warnings} from "@orrery/pages";
import {useState} from "preact/hooks";
import {Address} from "../address";
import {useAnswer} from "../api/hooks";
import {graph, idOf, pages, type Workload} from "../api/rpcs";
import {Field} from "../form/Field";
import {linesIn} from "../form/Form";
import {Split} from "../parts/Layouts";
import {StoredList} from "../parts/StoredList";
import {questionIn} from "../plan/question";
import {Upload} from "./Upload";

export const listWorkloads = async (signal: AbortSignal) =>
  (await pages((pageToken) => graph.list({pageToken, pageSize: 1000}, signal))).flatMap((page) => page.workloads);

const predicted = (workload: string) => new Address("workload").with({workload, machine: "dgx-h100"});

export function Workloads({address}: {address: Address}) {
  const answer = useAnswer("workloads", listWorkloads);
  const [latest, setLatest] = useState<Workload>();
  const form = (
    <Upload
      address={address}
      label="A workload's files"
      about="XLA HLO, Chakra or PyTorch profiler traces, MPI traces, node scripts or ParaGraph graphs."
      send={async (options, files, onProgress) => {
        const {workload} = await graph.upload(
          {options: {...options, settings: linesIn(address, "settings")}},
          files,
          onProgress,
        );
        return () => {
          setLatest(workload);
          answer.refresh();
        };
      }}
    >
      <Field name="settings" label="Import settings, one on a line" placeholder="KEY=VALUE" lines={2} />
    </Upload>
  );
  return (
    <Split side={form}>
      {latest && <Warnings warnings={latest.warnings.map((warning) => `${idOf(latest.name)}: ${warning}`)} />}
      <StoredList
        address={address}
        title="Stored workloads"
        noun="workload"
        answer={answer}
        open={predicted}
        compare={(ids) =>
          predicted(ids[0]).with({tab: "pinned", pin: ids.map((id) => String(questionIn(predicted(id))))})
        }
        remove={({name}) => graph.delete({name})}
        columns={[
          {title: "Format", value: (each) => each.format},
          {title: "Ranks", value: (each) => each.rankCount, format: count},
          {title: "Instructions", value: (each) => each.instructionCount, format: count},
          {title: "FLOP a rank", value: (each) => each.flops, format: compact},
          {title: "Collectives", value: (each) => each.collectiveBytes, format: bytes},
        ]}
      >
        None yet. Drop one in, and then predict it on any machine.
      </StoredList>
    </Split>
  );
}
