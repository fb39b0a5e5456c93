// The colours of page.css, for what is drawn on a canvas.
import {useEffect, useState} from "preact/hooks";

export const WORK = "var(--work)";
export const COMMUNICATION = "var(--communication)";
export const IDLE = "var(--idle)";
export const OVERHEAD = "var(--overhead)";
export const BAD = "var(--bad)";
export const INK = "var(--ink)";
export const SOFT = "var(--soft)";
export const LINE = "var(--line)";
export const CARD = "var(--card)";

/** For kinds of work, for kinds of communication, and for things that are neither. */
export const COOL = [
  "#4272e3",
  "#22a39f",
  "#8465dd",
  "#4ba3e0",
  "#3d9a5c",
  "#5568b0",
  "#b18be8",
  "#7fb35a",
  "#23808f",
  "#8aa3e8",
];
export const WARM = ["#f2a33c", "#e8792f", "#f5c65b", "#c9862b", "#ee9873"];
const MIXED = [
  "#4272e3",
  "#f2a33c",
  "#22a39f",
  "#d9534f",
  "#8465dd",
  "#8cc665",
  "#58aee8",
  "#d070b0",
  "#a07850",
  "#c9c23e",
];

export const mixed = (place: number) => MIXED[place % MIXED.length];

const resolved = new Map<string, string>();
const dark = matchMedia("(prefers-color-scheme: dark)");
const themeNow = () => document.documentElement.dataset.theme ?? (dark.matches ? "dark" : "light");

/** Any CSS colour, a variable too, as `rgb(…)` in the theme of the moment. */
export function resolve(colour: string): string {
  const key = themeNow() + colour;
  let value = resolved.get(key);
  if (!value) {
    const probe = document.body.appendChild(document.createElement("i"));
    probe.style.color = colour;
    value = getComputedStyle(probe).color;
    probe.remove();
    resolved.set(key, value);
  }
  return value;
}

let family: string | undefined;

export function fontFamily(): string {
  family ??= getComputedStyle(document.documentElement).fontFamily;
  return family;
}

/** Renders the component again when the system's theme or `data-theme` changes. */
export function useTheme(): string {
  const [theme, setTheme] = useState(themeNow);
  useEffect(() => {
    const update = () => setTheme(themeNow());
    const watcher = new MutationObserver(update);
    watcher.observe(document.documentElement, {attributeFilter: ["data-theme"]});
    dark.addEventListener("change", update);
    return () => {
      watcher.disconnect();
      dark.removeEventListener("change", update);
    };
  }, []);
  return theme;
}
