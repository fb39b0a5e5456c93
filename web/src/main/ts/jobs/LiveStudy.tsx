import {type Evaluation, type Study, StudyView} from "@orrery/pages";
import {useState} from "preact/hooks";
import {Refusal} from "../api/door";
import {failureOf, useAction, useAnswer, useOperation} from "../api/hooks";
import {studies} from "../api/rpcs";
import {Act} from "../parts/Buttons";
import {Failure, Outcome} from "../parts/Outcome";
import {Progress} from "../parts/Progress";

interface LiveProps {
  name: string;
  /** The operation that began it, which alone knows why a study that was wrong from the start is gone. */
  started?: string;
  onPick?: (point: Evaluation, study: Study) => void;
}

function Extend({study, resume}: {study: Study; resume: (total: string) => Promise<void>}) {
  const [total, setTotal] = useState(String(2 * Number(study.evaluationCount)));
  const extending = useAction(total);
  return (
    <form
      class="tools"
      onSubmit={(event) => {
        event.preventDefault();
        extending.run(async () => {
          if (!/^[1-9]\d{0,9}$/.test(total.trim())) throw new Refusal(`"${total}" is not a count of evaluations.`);
          await resume(total.trim());
        });
      }}
    >
      <label for="total">Go on to</label>
      <input id="total" size={6} value={total} onInput={(event) => setTotal(event.currentTarget.value)} />
      evaluations in all
      <button type="submit" id="extend" aria-busy={extending.busy}>
        Extend
      </button>
      <Failure error={extending.error} />
    </form>
  );
}

/** A study as it runs, with the ways to stop it and to go on. */
export function LiveStudy({name, started = "", onPick}: LiveProps) {
  const [watched, setWatched] = useState(started);
  const answer = useAnswer(
    name,
    async (signal) => {
      const found = await studies.get({name, withReport: true}, signal);
      if (found.operation) setWatched(found.operation);
      return found;
    },
    {again: (found) => Boolean(found.operation) && 1500},
  );
  const {value: operation} = useOperation(watched);
  const failure = failureOf(operation);
  async function resume(evaluationCount = "0") {
    setWatched((await studies.resume({name, evaluationCount})).name);
    answer.refresh();
  }
  if (failure && answer.error) return <Failure error={failure} />;
  return (
    <Outcome answer={answer} doing="Loading">
      {({study, report, operation: running}) =>
        study && (
          <div class="stack" id="study" data-state={running ? "running" : study.finished ? "finished" : "stopped"}>
            {running ? (
              operation && <Progress operation={operation} />
            ) : !study.finished || Number(study.failedCount) > 0 ? (
              <div class="progress">
                <span>
                  {study.finished
                    ? "Some points failed."
                    : "This study stopped before its end, and keeps what it had found."}
                </span>
                <Act id="resume" work={() => resume()} primary>
                  Resume
                </Act>
                <Failure error={failure} />
              </div>
            ) : (
              ["budget", "time", "target"].includes(study.stopReason) && <Extend study={study} resume={resume} />
            )}
            {(!running || Number(study.evaluationCount) > 0) && (
              <StudyView
                study={study}
                evaluations={report?.evaluations ?? []}
                command={report?.command}
                onPick={onPick && ((point) => onPick(point, study))}
              />
            )}
          </div>
        )
      }
    </Outcome>
  );
}
