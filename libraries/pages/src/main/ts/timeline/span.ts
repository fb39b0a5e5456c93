import {clamp} from "../lists";

/** A range of a trace's time, in seconds. */
export interface Span {
  from: number;
  to: number;
}

export const lengthOf = (span: Span) => span.to - span.from;

/** Moves a span inside the whole, and keeps it long enough for doubles to tell its pixels apart. */
export function within(span: Span, whole: Span): Span {
  const length = Math.max(lengthOf(span), 1e-9, whole.to * 1e-11);
  if (length >= lengthOf(whole)) return whole;
  const from = clamp(span.from, whole.from, whole.to - length);
  return {from, to: from + length};
}

export const zoomed = ({from, to}: Span, factor: number, about = (from + to) / 2): Span => ({
  from: about - (about - from) * factor,
  to: about + (to - about) * factor,
});

export const shifted = ({from, to}: Span, by: number): Span => ({from: from + by, to: to + by});
