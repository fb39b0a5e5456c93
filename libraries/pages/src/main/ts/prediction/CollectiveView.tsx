import type {CollectiveTimes} from "../api";
import {Chart} from "../charts/Chart";
import {fittedAxis, LEGEND, line, nameAxis, valueAxis} from "../charts/options";
import {byteRate, bytes, counted, number, seconds} from "../format";
import {best, distinct} from "../lists";
import {Answer} from "../parts/Answer";
import {Card, Cards} from "../parts/Card";
import {Table} from "../parts/Table";
import {COMMUNICATION, WORK} from "../theme";
import {machineText} from "./words";

type Result = CollectiveTimes["results"][number];

function Curves({results}: {results: Result[]}) {
  const xAxis = nameAxis(results.map((each) => bytes(each.sizeBytes)));
  const times = results.map((each) => each.seconds);
  const explain = ({dataIndex}: {dataIndex: number}) => {
    const each = results[dataIndex];
    return [
      bytes(each.sizeBytes),
      seconds(each.seconds),
      `bus bandwidth ${byteRate(each.busBytesPerSecond)}`,
      each.algorithm,
    ];
  };
  const rates = [
    line(
      "Bus bandwidth",
      WORK,
      results.map((each) => each.busBytesPerSecond),
    ),
    line(
      "Algorithm bandwidth",
      COMMUNICATION,
      results.map((each) => each.algorithmBytesPerSecond),
    ),
  ];
  return (
    <>
      <Card
        id="bandwidth"
        title="Bandwidth by size"
        about="Bus bandwidth compares with a link’s rate, as in nccl-tests."
        menu="Bandwidth"
        half
      >
        <Chart
          label="Bandwidth by size"
          height={300}
          byAxis
          explain={explain}
          option={{legend: LEGEND, xAxis, yAxis: valueAxis(byteRate), series: rates}}
        />
      </Card>
      <Card id="latency" title="Time by size" about="Latency sets it where it is level." half>
        <Chart
          label="Time by size"
          height={300}
          byAxis
          explain={explain}
          option={{xAxis, yAxis: fittedAxis(times, seconds), series: line("Time", WORK, times)}}
        />
      </Card>
    </>
  );
}

export function CollectiveView({times, subject = "The collective"}: {times: CollectiveTimes; subject?: string}) {
  const results = times.results.toSorted((a, b) => Number(a.sizeBytes) - Number(b.sizeBytes));
  const [smallest, largest] = [results[0], results[results.length - 1]];
  const fastest = best(results, (each) => each.busBytesPerSecond);
  const half = results.find((each) => each.busBytesPerSecond >= fastest.busBytesPerSecond / 2);
  const takes = (each: Result) => `${seconds(each.seconds)} for ${bytes(each.sizeBytes)}`;
  const several = results.length > 1;
  const where = `${subject} of ${counted(times.rankCount, "rank")}${times.machine ? ` on ${machineText(times.machine)}` : ""}`;
  return (
    <Cards>
      <Answer
        sentence={`${where} takes ${several ? `${takes(smallest)} and ` : ""}${takes(largest)}, at a bus bandwidth of ${byteRate(largest.busBytesPerSecond)}.`}
        figures={[
          {name: several ? "Shortest time" : "Time", value: seconds(smallest.seconds), remark: smallest.algorithm},
          {
            name: several ? "Best bus bandwidth" : "Bus bandwidth",
            value: byteRate(fastest.busBytesPerSecond),
            remark: `at ${bytes(fastest.sizeBytes)}`,
          },
          several && half && {name: "Half of that from", value: bytes(half.sizeBytes)},
        ]}
        warnings={times.warnings}
      />
      {several && <Curves results={results} />}
      <Card id="sizes" title="Each size" menu="Sizes">
        <Table
          rows={times.results}
          columns={[
            {title: "Size", value: (each) => each.sizeBytes, format: bytes},
            {title: "Time", value: (each) => each.seconds, format: seconds},
            {title: "Algorithm bandwidth", value: (each) => each.algorithmBytesPerSecond, format: byteRate},
            {title: "Bus bandwidth", value: (each) => each.busBytesPerSecond, format: byteRate, bar: true},
            {title: "Algorithm", value: (each) => each.algorithm},
            ...distinct(results.flatMap((each) => Object.keys(each.backendMetrics))).map((title) => ({
              title,
              value: (each: Result) => each.backendMetrics[title],
              format: number,
            })),
          ]}
        />
      </Card>
    </Cards>
  );
}
