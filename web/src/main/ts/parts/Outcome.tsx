import type {ComponentChildren} from "preact";
import type {Refusal} from "../api/door";
import type {Answer} from "../api/hooks";

export function Failure({error}: {error?: Refusal}) {
  return error ? (
    <p class="failure" role="alert">
      {error.message}
    </p>
  ) : null;
}

interface OutcomeProps<T> {
  answer: Answer<T>;
  /** What is being waited for, such as "Simulating". */
  doing: string;
  children: (value: T) => ComponentChildren;
}

/** An answer. Until it comes, the one before keeps its place, faded, out of reach and marked as out of date. */
export function Outcome<T>({answer: {value, error, earlier}, doing, children}: OutcomeProps<T>) {
  const state = error ? "failed" : value === undefined ? "waiting" : "current";
  const shown = value ?? earlier;
  return (
    <div class="outcome" data-state={state} aria-busy={state === "waiting"}>
      <Failure error={error} />
      {state === "waiting" && (
        <p class="waiting" role="status">
          <span>
            {doing}…{earlier !== undefined && " These figures are out of date."}
          </span>
        </p>
      )}
      <div class="shown" inert={state === "waiting"}>
        {shown !== undefined && children(shown)}
      </div>
    </div>
  );
}
