import {useEffect, useRef, useState} from "preact/hooks";
import type {TimelineWindow} from "../api";
import type {Span} from "./span";

/** A `GetWindowRequest` without the trace's name. */
export interface WindowRequest {
  selection: {beginSeconds: number; endSeconds: number; pes: string};
  firstRow?: number;
  pe?: number;
}

export type FetchWindow = (request: WindowRequest) => Promise<TimelineWindow>;

/** A gesture draws from the window that it has, and fetches once it rests for so many milliseconds. */
const REST = 80;

/** The best window at hand for a span and a first row, and why the right one is missing, if it is. */
export function useWindow(first: TimelineWindow, span: Span, firstRow: number, pes: string, fetchWindow?: FetchWindow) {
  const [fetched, setFetched] = useState<{first: TimelineWindow; window: TimelineWindow}>();
  const [failure, setFailure] = useState<string>();
  const fetcher = useRef(fetchWindow);
  fetcher.current = fetchWindow;
  const atStart = firstRow === first.firstRow && span.from <= first.beginSeconds && span.to >= first.endSeconds;

  useEffect(() => {
    if (atStart || !fetcher.current) return undefined;
    let wanted = true;
    const timer = setTimeout(async () => {
      try {
        const window = await fetcher.current?.({
          selection: {beginSeconds: span.from, endSeconds: span.to, pes},
          firstRow,
        });
        if (wanted && window) setFetched({first, window});
        setFailure(undefined);
      } catch (error) {
        if (wanted) setFailure(error instanceof Error ? error.message : String(error));
      }
    }, REST);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [first, span.from, span.to, firstRow, pes, atStart]);

  const latest = fetched?.first === first && !atStart ? fetched.window : first;
  const slack = (span.to - span.from) / 100;
  const covers = latest.beginSeconds <= span.from + slack && latest.endSeconds >= span.to - slack;
  return {window: covers || firstRow !== first.firstRow ? latest : first, failure};
}
