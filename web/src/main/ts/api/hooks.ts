// Answers that follow their questions, and actions that a user starts.
import {useEffect, useRef, useState} from "preact/hooks";
import {Refusal, refusalOf} from "./door";
import {type Operation, operations} from "./rpcs";

export interface Answer<T> {
  /** The answer to the question as it stands now, and never to an earlier one. */
  value?: T;
  error?: Refusal;
  /** While that is awaited, the answer to the question before. */
  earlier?: T;
  refresh: () => void;
}

interface Timing<T> {
  /** Milliseconds for which a changed question must stand before it is asked, so that typing asks once. */
  settle?: number;
  /** Milliseconds until it is asked again, or false if this answer is final. */
  again?: (value: T) => number | false;
}

const RETRY_MILLIS = 3000;

/** The question is any JSON that tells one from another, or undefined for none. */
export function useAnswer<T>(
  question: unknown,
  ask: (signal: AbortSignal) => Promise<T>,
  timing: Timing<T> = {},
): Answer<T> {
  const key = JSON.stringify(question);
  const [latest, setLatest] = useState<{key: string; value?: T; error?: Refusal}>();
  const [round, setRound] = useState(0);
  const first = useRef(true);
  useEffect(() => {
    if (key === undefined) return;
    const control = new AbortController();
    let timer: number;
    async function attempt() {
      const outcome: {value?: T; error?: Refusal} = await Promise.resolve(control.signal)
        .then(ask)
        .then(
          (value) => ({value}),
          (failure) => ({error: refusalOf(failure)}),
        );
      if (control.signal.aborted) return;
      setLatest({key, ...outcome});
      const {value, error} = outcome;
      const wait = error ? error.code === "unavailable" && RETRY_MILLIS : timing.again?.(value as T);
      if (wait) timer = setTimeout(attempt, wait);
    }
    timer = setTimeout(attempt, first.current ? 0 : timing.settle);
    first.current = false;
    return () => {
      clearTimeout(timer);
      control.abort();
    };
  }, [key, round]);
  const refresh = () => setRound((count) => count + 1);
  if (key === undefined) return {refresh};
  return latest?.key === key ? {value: latest.value, error: latest.error, refresh} : {earlier: latest?.value, refresh};
}

export interface Action {
  busy: boolean;
  error?: Refusal;
  run: (work: () => Promise<unknown>) => void;
}

/** Its error lasts until it runs again, or until what it is about changes. */
export function useAction(about: unknown = ""): Action {
  const key = JSON.stringify(about);
  const [state, setState] = useState<{busy: boolean; key?: string; error?: Refusal}>({busy: false});
  return {
    busy: state.busy,
    error: state.key === key ? state.error : undefined,
    run(work) {
      if (state.busy) return;
      setState({busy: true});
      Promise.resolve()
        .then(work)
        .then(
          () => setState({busy: false}),
          (failure) => setState({busy: false, key, error: refusalOf(failure)}),
        );
    },
  };
}

const CANCELLED = 1;
const INVALID_ARGUMENT = 3;

/** Whether it failed for what it was asked, and so would again. */
export const wasWrong = (operation: Operation) => operation.error?.code === INVALID_ARGUMENT;

export const wasCancelled = (operation?: Operation) => operation?.error?.code === CANCELLED;

/** Why an operation failed, unless it was only cancelled. */
export function failureOf(operation?: Operation): Refusal | undefined {
  const error = wasCancelled(operation) ? undefined : operation?.error;
  return error && new Refusal(error.message.replace(/^(settings|values): /, ""), error.details[0]?.metadata?.key);
}

/** An operation as it goes on. Leaving the screen leaves it running. */
export const useOperation = <Result>(name: string) =>
  useAnswer(name || undefined, (signal) => operations.get({name}, signal) as Promise<Operation<Result>>, {
    again: (operation) => !operation.done && 500,
  });

/** The result of an operation that nobody else wants, so that it goes when the signal says so. */
export async function resultOf<Result>(started: Operation, signal?: AbortSignal): Promise<Result> {
  let operation = started;
  try {
    while (!operation.done) operation = await operations.wait({name: started.name}, signal);
  } finally {
    operations.delete({name: started.name}).catch(() => {});
  }
  if (!operation.response) throw failureOf(operation) ?? new Refusal("It was cancelled.", "", "canceled");
  return operation.response as Result;
}
