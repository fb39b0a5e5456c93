// What the cards of a trace share.
import type {Metric, PeTotals, Profile} from "../api";
import {compact, number, seconds} from "../format";
import {COMMUNICATION, COOL, IDLE, OVERHEAD, WARM, WORK} from "../theme";

export const nounOf = (run?: {charm: boolean}) => (run?.charm ? "PE" : "rank");

export const formatOf = (metric?: Metric): ((value: number) => string) =>
  metric?.time ? (micros) => seconds(micros / 1e6) : metric?.derived ? number : compact;

export const ACCOUNT: [name: string, colour: string, time: (pe: PeTotals) => number][] = [
  ["Work", WORK, (pe) => pe.busySeconds - pe.communicationSeconds],
  ["Communication", COMMUNICATION, (pe) => pe.communicationSeconds],
  ["Overhead", OVERHEAD, (pe) => pe.overheadSeconds],
  ["Idle", IDLE, (pe) => pe.idleSeconds],
];

/** The costliest entries get distinct colours, and a name keeps its colour all over the page. */
export function entryColours(profile?: Profile): (name: string, communicates?: boolean) => string {
  const ranked = profile?.utilisation?.entries.map((entry) => entry.name) ?? [];
  return (name, communicates) => {
    const palette = communicates ? WARM : COOL;
    const place = ranked.indexOf(name);
    return palette[
      (place < 0 ? [...name].reduce((hash, letter) => (31 * hash + letter.charCodeAt(0)) % 9973, 0) : place) %
        palette.length
    ];
  };
}
