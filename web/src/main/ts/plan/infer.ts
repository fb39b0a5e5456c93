// A model that is served on a machine.
import {count, number, type ServingPrediction, type ServingResult, seconds, workersText} from "@orrery/pages";
import type {PredictServingRequestJson} from "@proto/orrery/simulator/v1/serving_pb";
import type {Address} from "../address";
import {Refusal} from "../api/door";
import {resultOf} from "../api/hooks";
import {serving} from "../api/rpcs";
import {heldFiles} from "../form/files";
import type {Measure} from "./Pinned";
import {flagsOf} from "./predict";
import {commandOf, machineOf, settingsOf, sorted, wordOf} from "./question";

function priceIn(question: Address, key: string): number {
  const text = question.get(key).trim();
  if (text && !(/^\d*\.?\d*$/.test(text) && Number(text) > 0)) {
    throw new Refusal(`"${text}" is not a price. Write it like 2.50.`, key);
  }
  return Number(text);
}

const traceSetting = (files: File[]) => files.map((file) => `load.trace=${JSON.stringify(file.name)}`);

/** The request, and the file of requests that goes with it. */
export async function deploymentOf(question: Address, signal?: AbortSignal) {
  const files = heldFiles(question.get("requests"), "requests");
  const [price, prefillPrice] = [priceIn(question, "price"), priceIn(question, "prefillPrice")];
  const other = question.get("prefillMachine");
  if (other && Boolean(price) !== Boolean(prefillPrice)) {
    throw new Refusal("Give both machines a price, or neither.", price ? "prefillPrice" : "price");
  }
  const {spec, machineSettings} = await sorted(question, signal, traceSetting(files));
  const machine = {machine: machineOf(question.get("machine"), machineSettings), price};
  const prefillMachine = other ? {machine: machineOf(other, machineSettings), price: prefillPrice} : undefined;
  return {request: {spec, machine, prefillMachine}, files};
}

export async function infer(question: Address, signal?: AbortSignal, more: PredictServingRequestJson = {}) {
  const {request, files} = await deploymentOf(question, signal);
  const prediction = {...request, ...more};
  return files.length
    ? resultOf<ServingPrediction>(await serving.start({prediction}, files), signal)
    : ((await serving.predict(prediction, signal)).prediction as ServingPrediction);
}

export function inferCommand(question: Address): string {
  const other = wordOf(question.get("prefillMachine"));
  return commandOf(
    ["infer", wordOf(question.get("model"))],
    [
      ...flagsOf(question, ["machine", "price"]),
      ["prefill-machine", other],
      ["price", other && question.get("prefillPrice")],
    ],
    [...settingsOf(question), ...traceSetting(heldFiles(question.get("requests"), "requests"))],
  );
}

export const overloaded = ({results}: ServingPrediction) =>
  results.some((result) => result.sustainable === false) && "Cannot sustain the load";

/** Of several loads, each is listed, and none is the best. */
function ofLoads(
  title: string,
  value: (result: ServingResult) => number | undefined,
  format: (value: number) => string,
  best?: "least" | "most",
) {
  const listed = (results: ServingResult[]) =>
    results.map(value).map((each) => (each === undefined ? "–" : format(each)));
  return {
    title,
    format,
    best,
    value: ({results}: ServingPrediction) => (results.length === 1 ? value(results[0]) : listed(results).join("\n")),
  };
}

export const MEASURES: Measure<ServingPrediction>[] = [
  {title: "Load", value: ({results}) => results.map((result) => result.load).join("\n")},
  ofLoads("Tokens a second", (result) => result.outputTokensPerSecond, count, "most"),
  ofLoads("Tokens a second a device", (result) => result.outputTokensPerSecondPerDevice, number, "most"),
  ofLoads("TTFT", (result) => result.ttftMeanSeconds, seconds, "least"),
  ofLoads("TPOT", (result) => result.tpotMeanSeconds, seconds, "least"),
  ofLoads("1M tokens: cost, or device-hours if unpriced", (result) => result.costPerMillionTokens, number),
  {title: "Devices", value: ({plan}) => plan?.deviceCount, format: count},
  {title: "Workers", value: ({plan}) => plan && workersText(plan.pools)},
];
