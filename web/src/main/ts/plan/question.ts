// What a planning screen's address asks, as requests and as a command line.
import type {MachineChoiceJson} from "@proto/orrery/simulator/v1/simulator_pb";
import {Address} from "../address";
import {freshId} from "../api/door";
import {simulator} from "../api/rpcs";
import {unpacked} from "../form/files";

/** Keys that say how the answer is shown, and are no part of the question. */
const VIEW = ["tab", "pin", "search", "searched", "sizes"];
/** Keys of the question that have a field of the request, or a flag, of their own. Any other is a setting. */
const OWN = [
  ...["model", "config", "workload", "machine", "nodes", "tokens", "price", "deadline"],
  ...["prefillMachine", "prefillPrice", "requests"],
];

export const isSetting = (key: string) => !VIEW.includes(key) && !OWN.includes(key);

/** Its keys are in order, so that one question has one spelling. */
export function questionIn(address: Address): Address {
  const keys = address.keys().filter((key) => !VIEW.includes(key) && address.get(key).trim());
  return new Address(address.screen).with(Object.fromEntries(keys.sort().map((key) => [key, address.get(key)])));
}

/** The same view of another question. */
export const asking = (address: Address, question: Address) =>
  question.with(Object.fromEntries(VIEW.map((key) => [key, address.all(key)])));

export const settingsOf = (question: Address) =>
  question
    .keys()
    .filter(isSetting)
    .map((key) => `${key}=${question.get(key).trim()}`);

/** A setting's key and value. */
export const split = (setting: string) => /^([^=]*)=?(.*)$/s.exec(setting)?.slice(1) as [string, string];

export const asChanges = (settings: string[]) => Object.fromEntries(settings.map(split));

/** A name as it is, and a file by its name. */
export const wordOf = (value: string) => unpacked(value)?.name ?? value;

export function machineOf(value: string, settings: string[], nodeCount = 0): MachineChoiceJson {
  const file = unpacked(value);
  return {...(file ? {file} : {preset: value}), settings, nodeCount};
}

/** The model as training and serving take it, and the settings that are the machine's. */
export async function sorted(question: Address, signal?: AbortSignal, more: string[] = []) {
  const settings = [...settingsOf(question), ...more];
  const {workloadSettings, machineSettings} = await simulator.resolveNames({settings}, signal);
  const file = unpacked(question.get("model"));
  const model = file ? {file, modelFile: unpacked(question.get("config"))} : {model: question.get("model")};
  return {spec: {...model, settings: workloadSettings}, machineSettings};
}

const quoted = (word: string) => (/^[\w./=%,:+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** A flag without a value is left out. */
export function commandOf(words: string[], flags: [string, string][], settings: string[]): string {
  const given = [...flags.filter(([, value]) => value), ...settings.map((setting) => ["set", setting])];
  return ["orrery", ...words, ...given.flatMap(([flag, value]) => [`--${flag}`, value.trim()])].map(quoted).join(" ");
}

/** Short, and enough to tell whether the question has changed since a search began. */
export const digestOf = (question: Address) =>
  (
    [...String(question)].reduce((hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 16777619), 2166136261) >>> 0
  ).toString(36);

/** Longer than the gap between two keys of a number, and too short to feel like a wait. */
export const SETTLE_MILLIS = 120;

/** A name to store something under, which says what it is about. */
export const freshName = (subject: string) =>
  `${
    subject
      .replace(/[^A-Za-z0-9]+/g, "-")
      .replace(/^-|-$/g, "")
      .slice(0, 40) || "run"
  }-${freshId(3)}`;
