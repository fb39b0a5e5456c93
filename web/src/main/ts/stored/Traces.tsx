import {count} from "@orrery/pages";
import {type Address, go, here} from "../address";
import {useAnswer} from "../api/hooks";
import {idOf, pages, tracing} from "../api/rpcs";
import {Split} from "../parts/Layouts";
import {StoredList} from "../parts/StoredList";
import {ShownTraces} from "./ShownTraces";
import {Upload} from "./Upload";

const listTraces = async (signal: AbortSignal) =>
  (await pages((pageToken) => tracing.list({pageToken, pageSize: 1000}, signal))).flatMap((page) => page.traces);

function TraceList({address}: {address: Address}) {
  const answer = useAnswer("traces", listTraces);
  const form = (
    <Upload
      address={address}
      label="The files of one run"
      about="PyTorch profiler or Nsight Systems traces, Projections logs, TAU profiles or an OTF2 archive."
      send={async (options, files, onProgress) => {
        const {trace} = await tracing.upload({options}, files, onProgress);
        return () => here().screen === "traces" && go(here().with({show: idOf(trace?.name ?? "")}));
      }}
    />
  );
  return (
    <Split side={form}>
      <StoredList
        address={address}
        title="Stored traces"
        noun="trace"
        answer={answer}
        open={(show) => address.with({show})}
        compare={(show) => address.with({show})}
        remove={({name}) => tracing.delete({name})}
        columns={[
          {title: "Title", value: (each) => (each.title === idOf(each.name) ? "" : each.title), prose: true},
          {title: "Format", value: (each) => each.format},
          {title: "Ranks", value: (each) => each.peCount, format: count},
          {title: "Events", value: (each) => each.eventCount, format: count},
        ]}
      >
        None yet. Drop in a run's traces, or record a timeline of a plan.
      </StoredList>
    </Split>
  );
}

export const Traces = ({address}: {address: Address}) =>
  address.get("show") ? <ShownTraces address={address} /> : <TraceList address={address} />;
