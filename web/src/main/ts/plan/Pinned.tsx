import {Card, distinct, least, most} from "@orrery/pages";
import {Address, change, go} from "../address";
import {Refusal, refusalOf} from "../api/door";
import {type Answer, useAnswer} from "../api/hooks";
import {asking, questionIn, wordOf} from "./question";

/** A row of the comparison. */
export interface Measure<Result> {
  title: string;
  value: (result: Result) => number | string | undefined;
  format?: (value: number) => string;
  /** Whether the least or the most is marked as the best. */
  best?: "least" | "most";
}

interface PinnedProps<Result> {
  address: Address;
  current: Answer<Result>;
  ask: (question: Address, signal: AbortSignal) => Promise<Result>;
  measures: Measure<Result>[];
  /** Why a result cannot be had in fact, so that it is never the best. */
  flaw: (result: Result) => string | false;
}

interface Pin<Result> {
  question: Address;
  pinned: boolean;
  outcome?: Result | Refusal;
}

function Row<Result>({
  measure,
  results,
  sound,
}: {
  measure: Measure<Result>;
  results: (Result | undefined)[];
  sound: boolean[];
}) {
  const values = results.map((result) => result && measure.value(result));
  if (values.every((value) => value === undefined)) return null;
  const rivals = values.filter((value, place): value is number => typeof value === "number" && sound[place]);
  const best =
    measure.best && distinct(rivals).length > 1 ? (measure.best === "least" ? least : most)(rivals) : undefined;
  return (
    <tr data-measure={measure.title}>
      <th scope="row">{measure.title}</th>
      {values.map((value, place) => (
        <td class={value !== undefined && value === best && sound[place] ? "good" : undefined}>
          {typeof value === "number" ? measure.format?.(value) : value}
        </td>
      ))}
    </tr>
  );
}

/** The address holds each pin's question, and not its answer, so a link gives what this server says now. */
export function Pinned<Result extends object>({address, current, ask, measures, flaw}: PinnedProps<Result>) {
  const pins = address.all("pin");
  const {value, earlier} = useAnswer(pins, async (signal) => {
    const outcomes = new Map<string, Result | Refusal>();
    for (const pin of pins) outcomes.set(pin, await ask(Address.parse(pin), signal).catch(refusalOf));
    return outcomes;
  });
  if (!pins.length) {
    return (
      <Card id="pinned" title="Side by side">
        <p class="empty">Nothing is pinned yet. Press Pin, change a setting, and both results appear here.</p>
      </Card>
    );
  }
  const now = questionIn(address);
  const columns: Pin<Result>[] = pins.map((pin) => ({
    question: Address.parse(pin),
    pinned: true,
    outcome: (value ?? earlier)?.get(pin),
  }));
  if (!pins.includes(String(now)))
    columns.push({question: now, pinned: false, outcome: current.value ?? current.error});
  const results = columns.map(({outcome}) => (outcome instanceof Refusal ? undefined : outcome));
  const remarks = columns.map(({outcome}) =>
    outcome instanceof Refusal ? outcome.message : outcome ? flaw(outcome) : "…",
  );
  const differs = (key: string) => distinct(columns.map(({question}) => question.get(key))).length > 1;
  const keys = distinct(columns.flatMap(({question}) => question.keys()));
  const shared = keys.filter((key) => !differs(key)).map((key) => `${key}=${wordOf(columns[0].question.get(key))}`);
  return (
    <Card id="pinned" title="Side by side" about={shared.length ? `All have ${shared.join(", ")}.` : undefined}>
      <div class="scroll" aria-busy={columns.some(({outcome}) => !outcome)}>
        <table class="pins">
          <thead>
            <tr>
              <td />
              {columns.map(({question, pinned}, place) => (
                <th scope="col">
                  {pinned ? `Pin ${place + 1}` : "Now"}
                  {pinned && (
                    <div>
                      <button type="button" class="link" onClick={() => go(asking(address, question).without(["tab"]))}>
                        Open
                      </button>{" "}
                      <button type="button" class="link" onClick={() => change({pin: pins.toSpliced(place, 1)})}>
                        Unpin
                      </button>
                    </div>
                  )}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {keys.filter(differs).map((key) => (
              <tr class="setting">
                <th scope="row">{key}</th>
                {columns.map(({question}) => (
                  <td>{wordOf(question.get(key)) || "–"}</td>
                ))}
              </tr>
            ))}
            {remarks.some(Boolean) && (
              <tr>
                <td />
                {remarks.map((remark) => (
                  <td class={remark === "…" ? undefined : "bad"}>{remark}</td>
                ))}
              </tr>
            )}
            {measures.map((measure) => (
              <Row measure={measure} results={results} sound={remarks.map((remark) => !remark)} />
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
}
