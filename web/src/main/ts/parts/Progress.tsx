import {capital, count} from "@orrery/pages";
import {useAction} from "../api/hooks";
import {type Operation, operations} from "../api/rpcs";
import {Failure} from "./Outcome";

/** A running operation, and the way to stop it. */
export function Progress({operation: {name, metadata}}: {operation: Operation}) {
  const cancelling = useAction();
  const [done, total] = [Number(metadata.doneCount), Number(metadata.totalCount)];
  return (
    <div class="progress">
      {total ? <progress aria-label="Progress" value={done} max={total} /> : <progress aria-label="Progress" />}
      <span>
        {capital(metadata.stage)}
        {total > 0 ? `: ${count(done)} of ${count(total)}` : done > 0 && `: ${count(done)}`}
      </span>
      <button type="button" id="cancel" onClick={() => cancelling.run(() => operations.cancel({name}))}>
        Cancel
      </button>
      <Failure error={cancelling.error} />
    </div>
  );
}
