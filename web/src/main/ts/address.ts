// The app's state is the part of its address after the #, which no server sees: `#/screen?key=value`.
import {useLayoutEffect, useState} from "preact/hooks";

/** A list gives a key several times, and undefined removes it. */
export type Changes = Record<string, string | string[] | undefined>;

export class Address {
  constructor(
    readonly screen: string,
    private readonly query = new URLSearchParams(),
  ) {}

  static parse(text: string): Address {
    const [, screen, query] = /^#?\/?([^?]*)\??(.*)$/s.exec(text) ?? [];
    return new Address(screen, new URLSearchParams(query));
  }

  get = (key: string) => this.query.get(key) ?? "";
  all = (key: string) => this.query.getAll(key);
  keys = () => [...new Set(this.query.keys())];

  with(changes: Changes): Address {
    const query = new URLSearchParams(this.query);
    for (const [key, value] of Object.entries(changes)) {
      if (typeof value === "string") {
        query.set(key, value);
      } else {
        query.delete(key);
        for (const item of value ?? []) query.append(key, item);
      }
    }
    return new Address(this.screen, query);
  }

  /** The same keys on another screen. */
  on = (screen: string) => new Address(screen, this.query);

  without = (keys: string[]) => this.with(Object.fromEntries(keys.map((key) => [key, undefined])));

  toString = () => `#/${this.screen}${this.query.size ? `?${this.query}` : ""}`;
}

/** Browsers refuse a page that rewrites its address many times a second. */
const WRITE_MILLIS = 350;

let current = Address.parse(location.hash);
let redraw = () => {};
let pause: number | undefined;
const visited = new Map<string, Address>();

function write() {
  if (pause !== undefined || String(Address.parse(location.hash)) === String(current)) return;
  history.replaceState(null, "", String(current));
  pause = setTimeout(() => {
    pause = undefined;
    write();
  }, WRITE_MILLIS);
}

function show(address: Address) {
  visited.set(current.screen, current);
  current = address;
  redraw();
}

/** Adds nothing to the history. */
export function replace(address: Address) {
  show(address);
  write();
}

export const change = (changes: Changes) => replace(current.with(changes));

/** For work that may end after its screen has been left. */
export function changeOn(screen: string, changes: Changes) {
  if (screen === current.screen) change(changes);
  else visited.set(screen, lastAt(screen).with(changes));
}

/** Goes to another place, from which Back returns. */
export function go(address: Address) {
  history.replaceState(null, "", String(current));
  history.pushState(null, "", String(address));
  show(address);
  scrollTo(0, 0);
}

/** As it is now, for work that ends after the render that began it. */
export const here = () => current;

/** A screen as it was left. */
export const lastAt = (screen: string) =>
  screen === current.screen ? current : (visited.get(screen) ?? new Address(screen));

/** For the one component that draws the app. */
export function useAddress(): Address {
  const [, setShown] = useState(current);
  useLayoutEffect(() => {
    redraw = () => setShown(current);
    const follow = () => show(Address.parse(location.hash));
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return current;
}
