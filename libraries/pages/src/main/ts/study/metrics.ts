// How a study's metrics and parameters are named and written.
import type {Evaluation, Study} from "../api";
import {amount, byteRate, bytes, capital, energy, percent, seconds} from "../format";
import {distinct} from "../lists";

const FORMATS: [RegExp, (value: number) => string][] = [
  [/^(seconds|exposed_communication|(ttft|tpot|request)_\w+_seconds)$/, seconds],
  [/^(\w+\.)?bisection$/, byteRate],
  [/^(utilisation|goodput|deadline_chance)$/, percent],
  [/^energy_joules$/, energy],
  [/^memory_bytes$/, bytes],
];

/** Those that a search of layouts is judged by, in the order of the table. */
const LAYOUT_METRICS = [
  "days",
  "cost",
  "deadline_chance",
  "seconds",
  "tokens_per_second",
  "utilisation",
  "memory_bytes",
  "goodput",
];

/** In other studies these come first, after the objectives. */
const USUAL_METRICS = [
  ...LAYOUT_METRICS.slice(0, -1),
  "exposed_communication",
  "devices",
  "bisection",
  "links",
  "switches",
];

/** A key's value at the best point. */
export const settingOf = (study: Study, key: string): string | undefined =>
  study.best?.parameters[key] ??
  study.fixedSettings.find((setting) => setting.startsWith(`${key}=`))?.slice(key.length + 1);

export const formatOf = (metric: string) => FORMATS.find(([pattern]) => pattern.test(metric))?.[1] ?? amount;

export function nameOf(metric: string, study: Study): string {
  if (metric === "seconds") return study.sizing ? "step time" : "time";
  const training =
    study.best !== undefined && "tokens_per_second" in study.best.metrics && "memory_bytes" in study.best.metrics;
  if (metric === "utilisation" && training) return "MFU";
  if (metric === "cost" && training && !settingOf(study, "price")) return "cost in device-hours";
  return metric
    .replace(/_(bytes|joules|seconds)$/, "")
    .replaceAll("_", " ")
    .replace(/^(ttft|tpot)\b/, (word) => word.toUpperCase());
}

export const titleOf = (metric: string, study: Study) => capital(nameOf(metric, study));

/** The metrics that some points have, the objectives first. */
export function metricsOf(study: Study, points: Evaluation[]): string[] {
  const all = distinct(points.flatMap((point) => Object.keys(point.metrics)));
  const objectives = study.objectives.map((each) => each.metric);
  // Without a run's tokens there are no days, and the cost is one step's.
  const usual = study.sizing ? LAYOUT_METRICS.filter((name) => name !== "cost" || all.includes("days")) : [];
  return distinct(study.sizing ? [...usual, ...objectives] : [...objectives, ...USUAL_METRICS, ...all]).filter(
    (name) => all.includes(name) && !study.parameters.includes(name),
  );
}

/** A layout has many keys, so only those that differ among the points are shown. */
export const varying = (study: Study, points: Evaluation[]) =>
  study.parameters.filter(
    (name) =>
      !study.sizing ||
      /\.(tensor|pipeline|data)$/.test(name) ||
      distinct(points.map((point) => point.parameters[name])).length > 1,
  );

export function explain(study: Study, point: Evaluation): string[] {
  const metrics = study.sizing ? metricsOf(study, [point]) : study.objectives.map((each) => each.metric);
  return [
    `Evaluation ${point.index}`,
    ...metrics.map((metric) => `${nameOf(metric, study)}: ${formatOf(metric)(point.metrics[metric])}`),
    ...varying(study, study.ranking).map((name) => `${name} = ${point.parameters[name]}`),
  ];
}
