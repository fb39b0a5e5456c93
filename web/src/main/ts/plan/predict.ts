// A training step, or a stored workload, on a machine.
import {amount, bytes, count, layoutText, type Prediction, percent, seconds} from "@orrery/pages";
import type {SimulateRequestJson} from "@proto/orrery/simulator/v1/simulator_pb";
import type {Address} from "../address";
import {Refusal} from "../api/door";
import {simulator} from "../api/rpcs";
import {wholeIn} from "../form/Form";
import type {Measure} from "./Pinned";
import {commandOf, machineOf, settingsOf, sorted, split, wordOf} from "./question";

export const RUN_KEYS = ["tokens", "price", "deadline"];

export const subjectOf = (question: Address) => question.get("workload") || wordOf(question.get("model"));

export async function predict(question: Address, signal?: AbortSignal, more: SimulateRequestJson = {}) {
  const nodes = wholeIn(question, "nodes");
  const {spec, machineSettings} = await sorted(question, signal);
  const workload = question.get("workload");
  if (workload && spec.settings.length) {
    const [key] = split(spec.settings[0]);
    throw new Refusal(`${key} is set when a workload is imported. Drop its files in again with that setting.`, key);
  }
  const run = RUN_KEYS.some(question.get)
    ? Object.fromEntries(RUN_KEYS.map((key) => [key, question.get(key)]))
    : undefined;
  const machine = machineOf(question.get("machine"), machineSettings, nodes);
  const {prediction} = await simulator.simulate(
    {...(workload ? {workload} : {training: spec}), machine, run, ...more},
    signal,
  );
  return prediction as Prediction;
}

export const flagsOf = (question: Address, keys: string[]) =>
  keys.map((key): [string, string] => [key, wordOf(question.get(key))]);

export const predictCommand = (question: Address) =>
  commandOf(
    ["predict", subjectOf(question)],
    flagsOf(question, ["machine", "nodes", ...RUN_KEYS]),
    settingsOf(question),
  );

export const misfit = ({training}: Prediction) => training?.fits === false && "Does not fit in memory";

export const MEASURES: Measure<Prediction>[] = [
  {title: "Time", value: (each) => each.seconds, format: seconds},
  {
    title: "80% of runs",
    value: ({range}) => range && `${seconds(range.lowSeconds)} to ${seconds(range.highSeconds)}`,
  },
  {title: "Tokens a second", value: (each) => each.training?.tokensPerSecond, format: count, best: "most"},
  {title: "MFU", value: (each) => each.training?.modelFlopsUtilisation, format: percent, best: "most"},
  {title: "Peak memory", value: (each) => each.training?.plan?.peakMemoryBytes, format: bytes},
  {title: "Pipeline bubble", value: (each) => each.training?.pipelineBubble, format: percent},
  {title: "Compute", value: (each) => each.breakdown?.computeSeconds, format: seconds},
  {title: "Exposed communication", value: (each) => each.breakdown?.communicationSeconds, format: seconds},
  {title: "Days", value: (each) => each.run?.days, format: amount},
  {title: "Cost", value: (each) => each.run?.cost, format: amount},
  {title: "Ranks", value: (each) => each.rankCount, format: count},
  {title: "Layout", value: ({training}) => training?.plan?.layout && layoutText(training.plan.layout)},
  {title: "Tokens in a step", value: ({training}) => training?.plan && count(training.plan.tokenCount)},
];
