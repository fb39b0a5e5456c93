import type {ServingResult} from "../api";
import {Chart} from "../charts/Chart";
import {dots, fittedAxis, LEGEND, line, valueAxis} from "../charts/options";
import {count, number, seconds} from "../format";
import {Card} from "../parts/Card";
import {BAD, OVERHEAD, SOFT, WORK} from "../theme";

interface CurveProps {
  curve: ServingResult[];
  /** The load that was asked about, if the curve is of others. */
  own?: ServingResult;
}

const LATENCIES = [
  {
    id: "tpot",
    title: "TPOT against throughput",
    about: "The time for each later token, as the load grows.",
    mean: "tpotMeanSeconds",
  },
  {
    id: "ttft",
    title: "TTFT against throughput",
    about: "The time to the first token, with any wait in the queue.",
    mean: "ttftMeanSeconds",
  },
] as const;

/** Latency against throughput. A load that is not sustained has no latency, and so no point. */
export function CurveCards({curve, own}: CurveProps) {
  return LATENCIES.map(({id, title, about, mean}) => {
    const points = curve.filter((each) => each[mean]);
    const marked = own?.[mean] ? [own] : [];
    if (points.length < 2) return null;
    const at = (each: ServingResult, latency?: number) => [each.outputTokensPerSecond, latency];
    const label = {
      show: true,
      position: "top",
      color: SOFT,
      formatter: ({dataIndex}: {dataIndex: number}) => points[dataIndex].load.match(/[\d.,]+/)?.[0] ?? "",
    };
    const option = {
      legend: LEGEND,
      xAxis: valueAxis(count, {name: "Output tokens a second"}),
      yAxis: fittedAxis(
        [...points, ...marked].flatMap((each) => [each[mean] ?? 0, each[id]?.p99Seconds ?? 0]),
        seconds,
      ),
      series: [
        line(
          "Mean",
          WORK,
          points.map((each) => at(each, each[mean])),
          {label, labelLayout: {hideOverlap: true}},
        ),
        line(
          "p99",
          OVERHEAD,
          points.map((each) => at(each, each[id]?.p99Seconds)),
          {symbolSize: 4, lineStyle: {type: "dashed", width: 1}},
        ),
        ...marked.map((each) => ({...dots("This load", BAD, [at(each, each[mean])], 12, 1), z: 5})),
      ],
    };
    return (
      <Card
        id={`${id}-curve`}
        title={title}
        about={`${about} Each point is marked with its ${own ? "number of clients" : "load"}.`}
        menu={id === "tpot" ? "Curves" : undefined}
        half
      >
        <Chart
          label={title}
          height={320}
          option={option}
          explain={({seriesIndex, dataIndex}) => {
            const each = (seriesIndex === 2 ? marked : points)[dataIndex];
            return [
              each.load,
              `mean ${seconds(each[mean] ?? 0)}, p99 ${seconds(each[id]?.p99Seconds ?? 0)}`,
              `${count(each.outputTokensPerSecond)} tokens/s, ${number(each.outputTokensPerSecondPerDevice)} a device`,
              `limit: ${each.limit}`,
            ];
          }}
        />
      </Card>
    );
  });
}
