import type {MachineComparison, Prediction, Report} from "../api";
import {StackChart} from "../charts/StackChart";
import {amount, byteRate, bytes, count, energy, number, percent, seconds} from "../format";
import {best, distinct, sum} from "../lists";
import {Answer} from "../parts/Answer";
import {Card, Cards} from "../parts/Card";
import {Table} from "../parts/Table";
import {COMMUNICATION, IDLE, WORK} from "../theme";
import {TimersByRunCard} from "../trace/ComparisonCards";
import {Assumptions} from "./RunCard";
import {layoutText} from "./words";

/** A line of the table, which is left out if no machine has it. */
type Line = [string, (each: Prediction, place: number) => string | undefined];

const given = <T,>(value: T | undefined, format: (value: T) => string) =>
  value === undefined ? undefined : format(value);
const times = (ratio: number) => (ratio ? `${number(ratio)}×` : undefined);

function linesOf({predictions, speedUps, rankSpeedUps}: MachineComparison): Line[] {
  const kinds = distinct(predictions.flatMap((each) => each.breakdown?.communication.map((kind) => kind.name) ?? []));
  const sizesDiffer = distinct(predictions.map((each) => each.rankCount)).length > 1;
  return [
    ["Devices", (each) => given(each.machine?.deviceCount, count)],
    ["Ranks", (each) => count(each.rankCount)],
    ["Time", (each) => seconds(each.seconds)],
    [
      "Time in 80% of runs",
      (each) => given(each.range, (range) => `${seconds(range.lowSeconds)} to ${seconds(range.highSeconds)}`),
    ],
    ["Speed against the first", (_, place) => times(speedUps[place])],
    ["The same for each device", (_, place) => (sizesDiffer ? times(rankSpeedUps[place]) : undefined)],
    ["Tokens a second", (each) => given(each.training?.tokensPerSecond, count)],
    ["Tokens a second a device", (each) => given(each.training?.tokensPerSecondPerDevice, count)],
    ["MFU", (each) => given(each.training?.modelFlopsUtilisation, percent)],
    ["Layout", (each) => given(each.training?.plan?.layout, layoutText)],
    [
      "Peak memory",
      ({training}) =>
        given(training?.plan?.peakMemoryBytes, (size) => bytes(size) + (training?.fits ? "" : ", too much")),
    ],
    ["Days", (each) => given(each.run?.days, amount)],
    ["Days in 80% of runs", ({run}) => run?.low && run.high && `${amount(run.low.days)} to ${amount(run.high.days)}`],
    ["GPU-hours", (each) => given(each.run?.deviceHours, amount)],
    ["Cost", (each) => given(each.run?.cost, amount)],
    ["Energy", (each) => given(each.run?.energyJoules, energy)],
    ["Goodput", (each) => given(each.run?.goodput, percent)],
    ["Chance of meeting the deadline", (each) => given(each.run?.deadlineChance, percent)],
    ["Compute", (each) => given(each.breakdown?.computeSeconds, seconds)],
    ["Exposed communication", (each) => given(each.breakdown?.communicationSeconds, seconds)],
    ...kinds.map(
      (kind): Line => [
        `… ${kind}`,
        (each) => seconds(each.breakdown?.communication.find((part) => part.name === kind)?.seconds ?? 0),
      ],
    ),
    ["Waiting", (each) => given(each.breakdown?.waitingSeconds, seconds)],
    ...["Hottest link", "Next hottest"].map(
      (name, place): Line => [
        name,
        (each) => given(each.links.at(place), (link) => `${link.name} ${percent(link.utilisation)}`),
      ],
    ),
    ["Nodes", (each) => given(each.machine?.nodeCount, count)],
    [
      "Switches",
      (each) => given(each.machine?.levels, (levels) => count(sum(levels.map((level) => Number(level.switchCount))))),
    ],
    [
      "Links",
      (each) => given(each.machine?.levels, (levels) => count(sum(levels.map((level) => Number(level.linkCount))))),
    ],
    [
      "Bisection of the outermost level",
      (each) => given(each.machine?.levels.at(-1)?.bisectionBytesPerSecond, byteRate),
    ],
  ];
}

function sentenceOf({predictions, speedUps}: MachineComparison, names: string[], subject: string): string {
  const fitting = predictions.map((_, place) => place).filter((place) => predictions[place].training?.fits !== false);
  if (!fitting.length) return `${subject} fits the memory of none of these machines.`;
  const first = best(fitting, (place) => speedUps[place]);
  const others = fitting.filter((place) => place !== first && speedUps[place] > 0);
  const next = others.length > 0 ? best(others, (place) => speedUps[place]) : undefined;
  const priced = fitting.filter((place) => predictions[place].run?.cost !== undefined);
  const cheapest = priced.length > 0 ? best(priced, (place) => -(predictions[place].run?.cost ?? 0)) : undefined;
  return [
    `${subject} runs fastest on ${names[first]}${fitting.length < names.length ? ", of the machines that it fits," : ""} in ${seconds(predictions[first].seconds)}${predictions[first].training ? " a step" : ""}`,
    next === undefined ? "." : `: ${times(speedUps[first] / speedUps[next])} the speed of ${names[next]}.`,
    cheapest === undefined
      ? ""
      : ` The whole run costs least on ${names[cheapest]}, at ${amount(predictions[cheapest].run?.cost ?? 0)}.`,
  ].join("");
}

/** One workload on several machines. The report, of their traces, adds each operation's time on each. */
export function MachinesView({
  comparison,
  subject = "The workload",
  report,
}: {
  comparison: MachineComparison;
  subject?: string;
  report?: Report;
}) {
  const {predictions} = comparison;
  const own = predictions.map((each) => each.machine?.name ?? "");
  const names = distinct(own).length === own.length ? own : own.map((name, place) => `${place + 1}. ${name}`);
  const part = (key: "computeSeconds" | "communicationSeconds" | "waitingSeconds") =>
    predictions.map((each) => each.breakdown?.[key] ?? 0);
  return (
    <Cards>
      <Answer
        sentence={sentenceOf(comparison, names, subject)}
        figures={predictions.map(({seconds: time, training}, place) => ({
          name: names[place],
          value: seconds(time),
          remark: training && (training.fits ? `${count(training.tokensPerSecond)} tokens/s` : "does not fit"),
          bad: training?.fits === false,
        }))}
        warnings={predictions.flatMap((each) => each.warnings)}
      />
      <Card id="times" title="Where the time goes" about="As a mean over the ranks." menu="Time">
        <StackChart
          label="Time on each machine"
          shape="bars"
          labels={names}
          format={seconds}
          layers={[
            {name: "Compute", colour: WORK, values: part("computeSeconds")},
            {name: "Exposed communication", colour: COMMUNICATION, values: part("communicationSeconds")},
            {name: "Waiting", colour: IDLE, values: part("waitingSeconds")},
          ]}
        />
      </Card>
      <Card id="machines" title="Side by side" menu="Side by side">
        <Table<Line>
          rows={linesOf(comparison).filter(([, text]) => predictions.some(text))}
          columns={[
            {title: "", value: ([name]) => name},
            ...predictions.map((each, place) => ({
              title: names[place],
              unsorted: true,
              value: () => 0,
              format: String,
              cell: ([, text]: Line) => text(each, place) ?? "–",
            })),
          ]}
        />
        {predictions.map((each, place) => (
          <Assumptions title={`The run’s assumptions on ${names[place]}`} lines={each.run?.assumptions ?? []} />
        ))}
      </Card>
      {report?.comparison && <TimersByRunCard comparison={report.comparison} names={names} />}
    </Cards>
  );
}
