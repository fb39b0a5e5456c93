import {useEffect, useMemo, useRef, useState} from "preact/hooks";
import type {Report, TimelineWindow} from "../api";
import {CausesCard} from "../trace/CausesCard";
import {OverviewCard} from "../trace/UseCards";
import {PipelineCard} from "./PipelineCard";
import {lengthOf, type Span, within, zoomed} from "./span";
import {type Pointer, TimelineCard} from "./TimelineCard";
import {type FetchWindow, useWindow} from "./useWindow";

/** What is in sight. It is empty at first. */
export interface TimelineState extends Partial<Span> {
  row?: number;
}

export interface TimelineProps {
  /** With it, the timeline reaches every slice of every rank. */
  fetchWindow?: FetchWindow;
  state?: TimelineState;
  /** Called when a gesture has ended, for the owner to keep the state in its address. */
  onState?: (state: TimelineState) => void;
  /** With it, a range in sight has a button that asks the owner for a report of that range. */
  onProfile?: (span: Span) => void;
}

interface TimeCardsProps extends TimelineProps {
  report: Report;
  /** For rows that are not ranks at work, and so have no causes, overview or critical path. */
  rowName?: (pe: number) => string;
  /** Warnings about the trace, if nothing above gives them. */
  notes?: string[];
}

function LinkedCards({
  report,
  first,
  rowName,
  notes,
  fetchWindow,
  state = {},
  onState,
  onProfile,
}: TimeCardsProps & {first: TimelineWindow}) {
  const [sight, setSight] = useState(state);
  const [pointer, setPointer] = useState<Pointer>();
  const told = useRef<number>();
  useEffect(() => setSight(state), [state.from, state.to, state.row]);
  useEffect(() => () => clearTimeout(told.current), []);

  const bare = rowName !== undefined;
  const whole = {from: first.beginSeconds, to: first.endSeconds};
  const span = within({from: sight.from ?? whole.from, to: sight.to ?? whole.to}, whole);
  const firstRow = sight.row ?? 0;
  const {window, failure} = useWindow(first, span, firstRow, report.timelinePes, fetchWindow);

  function show(wanted: Span, row = firstRow) {
    const kept = within(wanted, whole);
    const next = {...(lengthOf(kept) < lengthOf(whole) && kept), ...(row > 0 && {row})};
    setSight(next);
    clearTimeout(told.current);
    told.current = setTimeout(() => onState?.(next), 250);
  }

  async function showPe(pe: number, wanted: Span) {
    show(wanted);
    if (!fetchWindow || window.rows.some((row) => row.pe === pe)) return;
    const selection = {beginSeconds: span.from, endSeconds: span.to, pes: report.timelinePes};
    // If this fails so does the window's own fetch, which says why.
    const around = await fetchWindow({selection, pe}).catch(() => window);
    show(wanted, around.firstRow);
  }

  const point = useRef<(pointer: Pointer, margin: number) => void>();
  point.current = (to, margin) => {
    setPointer(to);
    showPe(to.stretch.pe, zoomed({from: to.stretch.beginSeconds, to: to.stretch.endSeconds}, margin));
    const card = document.getElementById("timeline");
    card?.querySelector("canvas")?.focus({preventScroll: true});
    card?.scrollIntoView({block: "nearest"});
  };
  // These do not depend on what is in sight, and a chart is too slow to draw at each turn of the wheel.
  const summaries = useMemo(
    () =>
      report.profile &&
      !bare && (
        <>
          <CausesCard
            causes={report.profile.causes}
            onShow={(title, stretch) => point.current?.({title, stretch}, 4)}
          />
          <OverviewCard profile={report.profile} onShow={(title, stretch) => point.current?.({title, stretch}, 11)} />
        </>
      ),
    [report, bare],
  );

  const pipeline = report.findings?.pipeline;
  return (
    <>
      {pipeline && pipeline.stages.length > 0 && (
        <PipelineCard pipeline={pipeline} whole={whole} span={span} onSpan={show} />
      )}
      {summaries}
      <TimelineCard
        report={report}
        rowName={rowName}
        notes={notes}
        window={window}
        failure={failure}
        whole={whole}
        span={span}
        onSpan={show}
        paging={fetchWindow && {firstRow, onRow: (row) => show(span, row), onPe: (pe) => showPe(pe, span)}}
        pointer={pointer}
        onUnpoint={() => setPointer(undefined)}
        onProfile={onProfile}
      />
    </>
  );
}

/** The cards that share the time in sight: the pipeline's schedule, the causes, the overview and the timeline. */
export function TimeCards(props: TimeCardsProps) {
  const {profile, window} = props.report;
  if (!profile?.seconds) return null;
  if (window) return <LinkedCards {...props} first={window} />;
  return (
    <>
      <CausesCard causes={profile.causes} />
      <OverviewCard profile={profile} />
    </>
  );
}
