// How a search converged, and what each parameter does.
import type {Evaluation, Study} from "../api";
import {Chart, type Mark} from "../charts/Chart";
import {dots, fittedAxis, LEGEND, line, nameAxis, valueAxis} from "../charts/options";
import {count, number, percent, shorten, wholePercent} from "../format";
import {distinct} from "../lists";
import {Card} from "../parts/Card";
import {Table} from "../parts/Table";
import {BAD, WORK} from "../theme";
import {explain, formatOf, nameOf, titleOf, varying} from "./metrics";

interface Props {
  study: Study;
  /** The feasible points, in the order of issue. */
  points: Evaluation[];
}

const explainer =
  (study: Study, ...series: Evaluation[][]) =>
  (mark: Mark) =>
    explain(study, series[mark.seriesIndex][mark.dataIndex]);
const isPerToken = (study: Study, metric: string) => study.perTokenMetrics.includes(metric);
/** Steps of unequal sizes are plotted as they are ranked. */
const plotted = (study: Study, {metrics, seconds}: Evaluation, metric: string) =>
  metrics[metric] * (isPerToken(study, metric) ? 1e6 / (seconds * metrics.tokens_per_second) : 1);
const metricAxis = ({study, points}: Props, metric: string) =>
  fittedAxis(
    points.map((point) => plotted(study, point, metric)),
    formatOf(metric),
    titleOf(metric, study) + (isPerToken(study, metric) ? " for 1M tokens" : ""),
  );

function ConvergenceCard({study, points}: Props) {
  const {metric, maximise} = study.objectives[0];
  const value = (point: Evaluation) => plotted(study, point, metric);
  const records = [points[0]];
  for (const point of points) {
    const gain = value(point) - value(records[records.length - 1]);
    if (maximise ? gain > 0 : gain < 0) records.push(point);
  }
  const placed = (list: Evaluation[]) => list.map((point) => [Number(point.index), value(point)]);
  const end = [Number(points[points.length - 1].index), value(records[records.length - 1])];
  const option = {
    legend: LEGEND,
    xAxis: valueAxis(count, {min: "dataMin", max: "dataMax", minInterval: 1, name: "Evaluation"}),
    yAxis: metricAxis({study, points}, metric),
    series: [
      dots("Evaluations", WORK, placed(points)),
      line("Best so far", BAD, [...placed(records), end], {step: "end", symbol: "none", silent: true}),
    ],
  };
  return (
    <Card
      id="convergence"
      title="Convergence"
      about={`The ${nameOf(metric, study)} of each feasible point, in the order of issue.`}
      menu="Convergence"
      half
    >
      <Chart label="Convergence" height={300} option={option} explain={explainer(study, points)} />
    </Card>
  );
}

export function FrontCard(props: Props) {
  const {study, points} = props;
  const [x, y] = study.objectives.map((each) => each.metric);
  const placed = (list: Evaluation[]) => list.map((point) => [plotted(study, point, x), plotted(study, point, y)]);
  const option = {
    legend: LEGEND,
    xAxis: metricAxis(props, x),
    yAxis: metricAxis(props, y),
    series: [dots("Evaluations", WORK, placed(points)), dots("Front", BAD, placed(study.paretoFront), 10, 1)],
  };
  return (
    <Card id="front" title="Pareto front" about="No point beats a red one in every objective." menu="Front" half>
      <Chart label="Pareto front" height={300} option={option} explain={explainer(study, points, study.paretoFront)} />
    </Card>
  );
}

function ParameterCard({name, place, ...props}: Props & {name: string; place: number}) {
  const {study, points} = props;
  const {metric} = study.objectives[0];
  const texts = distinct(points.map((point) => point.parameters[name]));
  if (texts.length < 2) return null;
  const units = distinct(texts.map((text) => text.replace(/^[-+\d.e]+ ?/, "")));
  const numeric = units.length === 1 && texts.every((text) => Number.isFinite(Number.parseFloat(text)));
  const continuous = numeric && texts.length > 16;
  if (numeric) texts.sort((a, b) => Number.parseFloat(a) - Number.parseFloat(b));
  const placed = (list: Evaluation[]) =>
    list.map((point) => [
      continuous ? Number.parseFloat(point.parameters[name]) : texts.indexOf(point.parameters[name]),
      plotted(study, point, metric),
    ]);
  const winner = study.best ? [study.best] : [];
  const option = {
    xAxis: continuous
      ? fittedAxis(texts.map(Number.parseFloat), number, units[0])
      : nameAxis(texts.map((text) => shorten(text, 20))),
    yAxis: metricAxis(props, metric),
    series: [dots("Evaluations", WORK, placed(points)), dots("Best", BAD, placed(winner), 11, 1)],
  };
  return (
    <Card id={`parameter${place}`} title={name} about="The best point is red." half>
      <Chart
        label={`${titleOf(metric, study)} by ${name}`}
        height={220}
        option={option}
        explain={explainer(study, points, winner)}
      />
    </Card>
  );
}

export function SearchCards(props: Props) {
  const {study, points} = props;
  const {importance, objectives} = study;
  if (points.length < 2) return null;
  return (
    <>
      <ConvergenceCard {...props} />
      {importance && (
        <Card
          id="importance"
          title="Parameters that matter"
          about={`Each one’s share of the effect on ${nameOf(objectives[0].metric, study)} over the whole space, by a model that explains ${wholePercent(importance.explained)} of its variance.`}
          menu="Parameters"
          half
        >
          <Table
            rows={importance.parameters}
            columns={[
              {title: "Parameter", value: (each) => each.name, prose: true},
              {title: "Share", value: (each) => each.share, format: percent, bar: true},
            ]}
          />
        </Card>
      )}
      {varying(study, points).map((name, place) => (
        <ParameterCard name={name} place={place} {...props} />
      ))}
    </>
  );
}
