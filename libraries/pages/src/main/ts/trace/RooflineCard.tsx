import type {Findings} from "../api";
import {Chart} from "../charts/Chart";
import {line, logAxis} from "../charts/options";
import {flopRate, number, seconds} from "../format";
import {least, most} from "../lists";
import {Card} from "../parts/Card";
import {CARD, INK, WORK} from "../theme";

const decadeBelow = (value: number) => 10 ** Math.floor(Math.log10(value));

export function RooflineCard({
  findings: {operations: all, peakFlopsPerSecond: peak, memoryBytesPerSecond: bandwidth},
}: {
  findings: Findings;
}) {
  // A copy with a stray addition would stretch the axes over ten more decades.
  const operations = all.filter((each) => each.flopsPerByte >= 0.01 && each.flopsPerSecond > 0);
  if (!operations.length) return null;
  const ridge = peak && bandwidth ? [peak / bandwidth] : [];
  const intensities = [...operations.map((each) => each.flopsPerByte), ...ridge];
  const [min, max] = [decadeBelow(least(intensities) / 1.2), 10 * decadeBelow(most(intensities) * 1.2)];
  const slowest = least([...operations.map((each) => each.flopsPerSecond), ...ridge.map(() => min * bandwidth)]);
  const longest = most(operations.map((each) => each.seconds));
  const option = {
    xAxis: logAxis(number, {min, max, name: "FLOP per byte"}),
    yAxis: logAxis(flopRate, {min: decadeBelow(slowest)}),
    series: [
      {
        type: "scatter",
        color: WORK,
        itemStyle: {opacity: 0.6, borderColor: CARD},
        data: operations.map((each) => ({
          value: [each.flopsPerByte, each.flopsPerSecond],
          symbolSize: 7 + 17 * Math.sqrt(each.seconds / longest),
        })),
      },
      line(
        "Roof",
        INK,
        ridge.flatMap((knee) => [
          [min, min * bandwidth],
          [knee, peak],
          [max, peak],
        ]),
        {symbol: "none", silent: true},
      ),
    ],
  };
  return (
    <Card
      id="roofline"
      title="Roofline"
      about="The costliest arithmetic under the device’s peak rates. Larger points take longer."
      menu="Roofline"
      half
    >
      <Chart
        label="Roofline"
        height={340}
        option={option}
        explain={({dataIndex}) => {
          const each = operations[dataIndex];
          return [
            each.name,
            seconds(each.seconds),
            flopRate(each.flopsPerSecond),
            `${number(each.flopsPerByte)} FLOP per byte`,
          ];
        }}
      />
    </Card>
  );
}
