import type {Evaluation, Sizing, Study} from "../api";
import {Chart} from "../charts/Chart";
import {limit, nameAxis, valueAxis} from "../charts/options";
import {amount, count, counted, number, percent, seconds, wholePercent} from "../format";
import {best, most, present} from "../lists";
import {Card} from "../parts/Card";
import {Table} from "../parts/Table";
import {OVERHEAD, SOFT, WORK} from "../theme";
import {explain, formatOf, settingOf, titleOf} from "./metrics";
import {pointColumns} from "./PointTable";

type Size = Sizing["sizes"][number];

const days = (value: number) => `${amount(value)} day${value === 1 ? "" : "s"}`;

/** Why the best point of a search of layouts wins. */
export function sizingSentence(
  study: Study,
  {sizes, deadlineDays, smallestNodeCount}: Sizing,
  winner: Evaluation,
): string {
  const {metrics} = winner;
  const nodes = counted(
    sizes.find((size) => size.best?.index === winner.index)?.nodeCount ?? winner.parameters.nodes,
    "node",
  );
  const [tokens, price] = [settingOf(study, "tokens"), settingOf(study, "price")];
  const cost =
    "cost" in metrics
      ? price
        ? `, and cost ${amount(metrics.cost)} at ${price} a device-hour`
        : ` and ${amount(metrics.cost)} device-hours`
      : "";
  const run = "days" in metrics ? ` There ${tokens ?? "the run’s"} tokens take ${days(metrics.days)}${cost}.` : "";
  if (smallestNodeCount > 0) {
    const chance = "deadline_chance" in metrics ? `, with a chance of ${percent(metrics.deadline_chance)}` : "";
    return `The smallest of these sizes that finishes in ${days(deadlineDays)} has ${counted(smallestNodeCount, "node")}${chance}.${run}`;
  }
  if (deadlineDays > 0) {
    const fastest = best(sizes, (size) => -(size.best?.metrics.days ?? Number.POSITIVE_INFINITY));
    return `No size finishes in ${days(deadlineDays)}. The fastest, ${counted(fastest.nodeCount, "node")}, takes ${days(fastest.best?.metrics.days ?? 0)}.`;
  }
  return `The best layout found is on ${nodes}, and takes ${seconds(winner.seconds)} a step${"utilisation" in metrics ? ` at ${percent(metrics.utilisation)} MFU` : ""}.${run}`;
}

function remarkOf(size: Size, {deadlineDays}: Sizing): string {
  if (!size.layoutCount) return "no layout fits";
  if (!size.best) return size.evaluatedCount > 0 ? "all rejected" : "";
  return deadlineDays > 0 ? (size.meetsDeadline ? "in time" : "late") : "";
}

export function SizingCards({
  study,
  sizing,
  onPick,
}: {
  study: Study;
  sizing: Sizing;
  onPick?: (point: Evaluation) => void;
}) {
  const sizes = sizing.sizes.filter((size) => size.best);
  const points = present(sizes.map((size) => size.best));
  const metric = points.some((point) => "days" in point.metrics) ? "days" : "seconds";
  const deadline = sizing.deadlineDays;
  const values = points.map((point) => point.metrics[metric]);
  const xAxis = nameAxis(
    sizes.map((size) => size.nodeCount),
    {name: "Nodes"},
  );
  const describe = ({dataIndex: i}: {dataIndex: number}) => [
    counted(sizes[i].nodeCount, "node"),
    ...explain(study, points[i]).slice(1),
  ];
  const bars = (data: number[], format: (value: number) => string) => ({
    type: "bar",
    barMaxWidth: 56,
    label: {
      show: sizes.length <= 12,
      position: "top",
      color: SOFT,
      formatter: (bar: {value: number}) => format(bar.value),
    },
    data: data.map((value, i) => ({value, itemStyle: {color: deadline && !sizes[i].meetsDeadline ? OVERHEAD : WORK}})),
  });
  return (
    <>
      <Card id="sizes" title="Each size" about="With the fastest layout found at each." menu="Sizes">
        <Table<Size>
          rows={sizing.sizes}
          marked={(size) => size.best !== undefined && size.best.index === study.best?.index}
          onPick={onPick && ((size) => size.best && onPick(size.best))}
          columns={[
            {title: "Nodes", value: (size) => size.nodeCount},
            {title: "Devices", value: (size) => size.best?.metrics.devices, format: count},
            ...pointColumns(study, points, (size: Size) => size.best),
            {title: "Scaling", value: (size) => size.best && size.scalingEfficiency, format: percent},
            {title: "", value: (size) => remarkOf(size, sizing)},
          ]}
        />
      </Card>
      {sizes.length > 1 && (
        <>
          <Card
            id="size-times"
            title={`${titleOf(metric, study)} by size`}
            about={deadline && sizes.some((size) => !size.meetsDeadline) ? "Grey sizes miss the deadline." : undefined}
            half
          >
            <Chart
              label={`${titleOf(metric, study)} by size`}
              height={280}
              explain={describe}
              option={{
                xAxis,
                yAxis: valueAxis(formatOf(metric), deadline > most(values) ? {max: 1.1 * deadline} : {}),
                series: {
                  ...bars(values, formatOf(metric)),
                  markLine: deadline ? limit(`Deadline: ${number(deadline)} days`, deadline) : undefined,
                },
              }}
            />
          </Card>
          <Card
            id="scaling"
            title="Scaling efficiency"
            about="Tokens a second on each device, against the smallest size."
            half
          >
            <Chart
              label="Scaling efficiency"
              height={280}
              explain={describe}
              option={{
                xAxis,
                yAxis: valueAxis(wholePercent),
                series: bars(
                  sizes.map((size) => size.scalingEfficiency),
                  percent,
                ),
              }}
            />
          </Card>
        </>
      )}
    </>
  );
}
