// Quantities for people, to four significant digits, as the command line writes them.

type Amount = number | string;

const rounded = (value: number, digits: number) =>
  value.toLocaleString("en-US", {maximumSignificantDigits: digits, useGrouping: Math.abs(value) >= 1e4});

function scaled(amount: Amount, step: number, units: string[], digits = 4): string {
  let value = Number(amount);
  let unit = 0;
  for (; unit < units.length - 1 && Math.abs(value) >= step - 0.05; unit++) value /= step;
  return `${rounded(value, digits)} ${units[unit]}`;
}

export function number(amount: Amount): string {
  const value = Number(amount);
  const extreme = value !== 0 && Number.isFinite(value) && (Math.abs(value) < 1e-4 || Math.abs(value) >= 1e15);
  return extreme ? value.toExponential(2) : rounded(value, 4);
}

export const count = (value: Amount) => Math.round(Number(value)).toLocaleString("en-US");

/** A count and its noun, as in "1 rank" and "1,024 ranks". */
export const counted = (value: Amount, noun: string) =>
  `${count(value)} ${noun}${Number(value) === 1 ? "" : /(s|ch)$/.test(noun) ? "es" : "s"}`;

/** Whole from 1,000 up, as costs and days are. */
export const amount = (value: number) => (Math.abs(value) >= 1000 && Math.abs(value) < 1e15 ? count : number)(value);

export const percent = (ratio: number) => `${(100 * ratio).toFixed(1)}%`;
export const wholePercent = (ratio: number) => `${Math.round(100 * ratio)}%`;
export const signedPercent = (ratio: number) =>
  (ratio <= -5e-4 ? "−" : ratio >= 5e-4 ? "+" : "") + percent(Math.abs(ratio));

export const preciseSeconds = (value: number, digits: number) =>
  value ? scaled(value * 1e12, 1000, ["ps", "ns", "µs", "ms", "s"], digits) : "0 s";
export const seconds = (value: number) => preciseSeconds(value, 4);

/** A time that may be minutes, hours or days. */
export function duration(value: number): string {
  if (value < 120) return seconds(value);
  if (value < 7200) return `${number(value / 60)} min`;
  return value < 172_800 ? `${number(value / 3600)} h` : `${number(value / 86_400)} d`;
}

const PREFIXES = ["", "k", "M", "G", "T", "P", "E"];
const decimal = (unit: string) => (value: Amount) =>
  scaled(
    value,
    1000,
    PREFIXES.map((prefix) => prefix + unit),
  ).trim();

export const bytes = (value: Amount) => scaled(value, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]);
export const byteRate = decimal("B/s");
export const flopRate = decimal("FLOP/s");
export const compact = decimal("");
export const energy = (joules: number) => decimal("Wh")(joules / 3600);

export const shorten = (text: string, length: number) =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;
export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** A routine's name without its types, namespaces and source file, where there is little room. */
export function routine(name: string): string {
  const own = name.length > 32 && name.match(/(\w+)[(<]/)?.[1];
  return own ? `${own}()` : shorten(name, 48);
}
