/** What a condition leaves in a list when it fails. */
export type Maybe<T> = T | false | undefined;

export const present = <T>(items: Maybe<T>[]) => items.filter((item): item is T => Boolean(item));
export const distinct = <T>(items: T[]) => [...new Set(items)];
export const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);
export const most = (values: number[]) => values.reduce((a, b) => Math.max(a, b), 0);
export const least = (values: number[]) => values.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);

/** The first item with the greatest score, of a list that is not empty. */
export const best = <T>(items: T[], score: (item: T) => number) =>
  items.reduce((a, b) => (score(b) > score(a) ? b : a));

export const clamp = (value: number, low: number, high: number) => Math.max(low, Math.min(high, value));
