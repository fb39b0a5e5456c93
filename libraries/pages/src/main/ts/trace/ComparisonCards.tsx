import type {Comparison} from "../api";
import {Chart} from "../charts/Chart";
import {LEGEND, line, valueAxis} from "../charts/options";
import {StackChart} from "../charts/StackChart";
import {amount, capital, count, counted, number, percent, routine, seconds, shorten, signedPercent} from "../format";
import {best, distinct, sum} from "../lists";
import {Answer} from "../parts/Answer";
import {Card} from "../parts/Card";
import {type Column, Table} from "../parts/Table";
import {IDLE, mixed, OVERHEAD, WORK} from "../theme";
import {formatOf, nounOf} from "./words";

type Scaling = NonNullable<Comparison["scaling"]>;
type Timer = Comparison["timers"][number];
type Props = {comparison: Comparison};

function sentenceOf({runs, timers, scaling, metric}: Comparison): string {
  const format = formatOf(metric);
  const predicted = runs.find((run) => run.errorRatio !== undefined);
  if (predicted) {
    const measured = runs[predicted.measuredRun ?? 0];
    return `${predicted.title} is predicted to take ${seconds(predicted.seconds)}, and ${measured.title} took ${seconds(measured.seconds)}: an error of ${signedPercent(predicted.errorRatio ?? 0)}.`;
  }
  if (scaling) {
    const [first, last] = [runs[scaling.runs[0]], runs[scaling.runs[scaling.runs.length - 1]]];
    const losers = scaling.timers.filter((timer) => timer.shareRatio >= 0.005).slice(0, 2);
    const speedUp = last.speedupRatio / first.speedupRatio;
    return (
      (last.seconds > 0
        ? `From ${count(first.peCount)} to ${counted(last.peCount, nounOf(last))} the run gets ${number(speedUp >= 1 ? speedUp : 1 / speedUp)}× ${speedUp >= 1 ? "faster" : "slower"}, at ${percent(last.efficiencyRatio / first.efficiencyRatio)} efficiency. `
        : "") +
      (losers.length
        ? `What stops scaling is ${losers.map((timer) => `${routine(timer.name)}, which loses ${format(timer.lost)}`).join(", and then ")}.`
        : "No routine falls short of ideal scaling.")
    );
  }
  const other = 1 + runs.slice(1).indexOf(best(runs.slice(1), (run) => -run.seconds));
  const changed = timers.length > 0 ? best(timers, (timer) => Math.abs(timer.differences[other])) : undefined;
  return (
    `${runs[other].title} takes ${seconds(runs[other].seconds)} against ${seconds(runs[0].seconds)} for ${runs[0].title}, a speed-up of ${number(runs[other].speedupRatio)}.` +
    (changed?.differences[other]
      ? ` ${routine(changed.name)} changes most, from ${format(changed.exclusive[0])} to ${format(changed.exclusive[other])}.`
      : "")
  );
}

export function ComparisonAnswer({comparison, warnings}: Props & {warnings: string[]}) {
  const figures = comparison.runs.slice(0, 8).map((run) => ({
    name: shorten(run.title, 40),
    value: seconds(run.seconds),
    remark: counted(run.peCount, nounOf(run)),
  }));
  return <Answer sentence={sentenceOf(comparison)} figures={figures} warnings={warnings} />;
}

function RunsCard({comparison: {runs}}: Props) {
  return (
    <Card id="comparison" title="Runs" about="The first is the baseline." menu="Runs">
      <Table
        rows={runs}
        columns={[
          {title: "Run", value: (run) => run.title, prose: true},
          {title: `${capital(nounOf(runs[0]))}s`, value: (run) => run.peCount, format: count},
          {title: "Time", value: (run) => run.seconds, format: seconds},
          runs.some((run) => run.errorRatio !== undefined) && {
            title: "Error",
            value: (run) => run.errorRatio,
            format: signedPercent,
          },
          {title: "Speed-up", value: (run) => run.speedupRatio, format: number},
          {title: "Efficiency", value: (run) => run.efficiencyRatio, format: percent},
          {title: "Balance", value: (run) => run.balanceRatio, format: percent},
          {
            title: "First cause of lost time",
            value: ({causes: [first]}) => first && `${first.title}, ${percent(first.shareRatio)}`,
          },
        ]}
      />
    </Card>
  );
}

function LostScalingCard({comparison: {runs, metric}, scaling}: Props & {scaling: Scaling}) {
  const format = formatOf(metric);
  const sizes = scaling.runs.map((place) => count(runs[place].peCount));
  const last = sizes.length - 1;
  const about = `${format(scaling.lost)} is lost against ideal ${scaling.weak ? "weak" : "strong"} scaling from ${sizes[0]} to ${sizes[last]} ${nounOf(runs[0])}s. Mean, most and calls are those on ${sizes[last]}.`;
  return (
    <Card id="lost-scaling" title="What stops scaling" about={about} menu="Scaling">
      <Table
        rows={scaling.timers}
        columns={[
          {title: "Timer", value: (timer) => timer.name, prose: true},
          {title: "Lost", value: (timer) => timer.lost, format, bar: true},
          {title: "Of the run", value: (timer) => timer.shareRatio, format: percent},
          ...sizes
            .map(
              (size, i): Column<Scaling["timers"][number]> => ({
                title: `Efficiency on ${size}`,
                value: (timer) => timer.points[i].efficiencyRatio,
                format: percent,
              }),
            )
            .slice(1),
          {title: "Mean", value: (timer) => timer.points[last].mean, format},
          {title: "Most", value: (timer) => timer.points[last].most, format},
          {title: "Calls", value: (timer) => timer.points[last].callCount, format: amount},
        ]}
      />
    </Card>
  );
}

/** The largest timers of each run in turn, so that one which matters only at scale is among them. */
function LargestTimersCard({comparison: {runs, timers, metric}}: Props) {
  const ranked = runs.map((_, run) => timers.toSorted((a, b) => b.exclusive[run] - a.exclusive[run])).reverse();
  const shown = distinct(timers.flatMap((_, place) => ranked.map((each) => each[place]))).slice(0, 10);
  const rest = runs.map((run, i) => Math.max(0, run.total - sum(shown.map((timer) => timer.exclusive[i]))));
  return (
    <Card
      id="compared-timers"
      title="The largest timers in each run"
      about={`Exclusive ${metric?.name}, as means over ${nounOf(runs[0])}s.`}
      half
    >
      <StackChart
        label="Timers in each run"
        shape="bars"
        labels={runs.map((run) => run.title)}
        format={formatOf(metric)}
        layers={[
          ...shown.map((timer, place) => ({name: timer.name, colour: mixed(place), values: timer.exclusive})),
          {name: "All others", colour: IDLE, values: rest},
        ]}
      />
    </Card>
  );
}

function SpeedUpCard({comparison: {runs}, scaling}: Props & {scaling: Scaling}) {
  const rising = scaling.runs.map((place) => runs[place]);
  const noun = nounOf(runs[0]);
  const option = {
    legend: LEGEND,
    xAxis: valueAxis(count, {minInterval: 1, name: `${capital(noun)}s`}),
    yAxis: valueAxis((value) => `${number(value)}×`),
    series: [
      line(
        "Speed-up",
        WORK,
        rising.map((run) => [run.peCount, run.speedupRatio]),
      ),
      line(
        "Ideal",
        OVERHEAD,
        rising.map((run) => [run.peCount, scaling.weak ? 1 : run.peCount / runs[0].peCount]),
        {symbol: "none", lineStyle: {type: "dashed", width: 1}},
      ),
    ],
  };
  return (
    <Card id="speed-up" title="Speed-up" about="Against the baseline." half>
      <Chart
        label="Speed-up by size"
        height={300}
        option={option}
        explain={({dataIndex: i}) => [
          rising[i].title,
          `${number(rising[i].speedupRatio)}× on ${counted(rising[i].peCount, noun)}`,
        ]}
      />
    </Card>
  );
}

export function TimersByRunCard({
  comparison: {runs, timers, metric},
  names = runs.map((run) => run.title),
}: Props & {names?: string[]}) {
  const format = formatOf(metric);
  const waits = timers.some((timer) => timer.waitSeconds.length);
  const pair = runs.length === 2;
  const about = `Exclusive ${metric?.name} of the ${timers.length} largest, as means over ${nounOf(runs[0])}s.${waits ? " A collective’s time is its exposed transfer, and its wait for other ranks is a part of Idle." : ""}`;
  return (
    <Card id="timers-by-run" title="Timers by run" about={about} menu="Timers">
      <Table<Timer>
        rows={timers}
        columns={[
          {title: "Timer", value: (timer) => timer.name, prose: true},
          ...runs.flatMap((run, i) => [
            {title: names[i], value: (timer: Timer) => timer.exclusive[i], format},
            run.errorRatio !== undefined && {
              title: "Error",
              value: (timer: Timer) => timer.errorRatios[i],
              format: signedPercent,
            },
          ]),
          pair && {title: "Difference", value: (timer) => timer.differences[1], format},
          pair && {title: "Ratio", value: (timer) => timer.ratios[1], format: number},
          ...names.map(
            (name, i) =>
              waits && {title: `Wait in ${name}`, value: (timer: Timer) => timer.waitSeconds[i], format: seconds},
          ),
        ]}
      />
    </Card>
  );
}

export function ComparisonCards({comparison}: Props) {
  const {scaling, metric} = comparison;
  return (
    <>
      <RunsCard comparison={comparison} />
      {!metric?.derived && <LargestTimersCard comparison={comparison} />}
      {scaling && <SpeedUpCard comparison={comparison} scaling={scaling} />}
      {scaling && <LostScalingCard comparison={comparison} scaling={scaling} />}
      <TimersByRunCard comparison={comparison} />
    </>
  );
}
