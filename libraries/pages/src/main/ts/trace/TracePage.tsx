import {useEffect, useState} from "preact/hooks";
import type {Report} from "../api";
import {Page} from "../parts/Page";
import {Warnings} from "../parts/Warnings";
import type {TimelineProps} from "../timeline/TimeCards";
import {TraceView} from "./TraceView";

/** The numbers after the # of the page's address, which a reload keeps. */
function address(): Record<string, number> {
  const pairs = [...new URLSearchParams(location.hash.slice(1))].map(([key, value]) => [key, Number(value)] as const);
  return Object.fromEntries(pairs.filter(([, value]) => Number.isFinite(value)));
}

function remember(numbers: object) {
  history.replaceState(null, "", `#${new URLSearchParams(Object.entries(numbers))}`);
}

async function post<Response>(path: string, request: object): Promise<Response> {
  const response = await fetch(path, {method: "POST", body: JSON.stringify(request)}).catch(() => {
    throw new Error('"orrery trace view" no longer answers.');
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** For a timeline that keeps what is in sight in the page's address. */
export const addressed = (kept = {}): TimelineProps => ({
  state: address(),
  onState: (state) => remember({...kept, ...state}),
});

/** A page of traces. One that is served also fetches windows, and reports of a range of a lone trace. */
export function TracePage({report: whole}: {report: Report}) {
  const [range, setRange] = useState(() => {
    const {beginSeconds, endSeconds} = address();
    return whole.served && endSeconds ? {beginSeconds, endSeconds} : undefined;
  });
  const [part, setPart] = useState<Report>();
  const [failure, setFailure] = useState<string>();
  useEffect(() => {
    setFailure(undefined);
    if (range) post<Report>("report", range).then(setPart, (error) => setFailure(error.message));
  }, [range]);
  const shown = (range && part) || whole;
  const select = (next: typeof range) => {
    remember(next ?? {});
    setPart(undefined);
    setRange(next);
    scrollTo(0, 0);
  };
  return (
    <Page title={whole.comparison ? `${whole.comparison.runs.length} runs compared` : whole.title}>
      {range && (
        <div class="tools">
          <button type="button" id="unselect" onClick={() => select(undefined)}>
            Back to the whole run
          </button>
          {failure ? <Warnings warnings={[failure]} /> : !part && "Profiling the range…"}
        </div>
      )}
      <TraceView
        key={shown.part}
        report={shown}
        {...addressed(range)}
        fetchWindow={whole.served ? (request) => post("window", request) : undefined}
        onProfile={
          whole.served && !whole.comparison ? ({from, to}) => select({beginSeconds: from, endSeconds: to}) : undefined
        }
      />
    </Page>
  );
}
