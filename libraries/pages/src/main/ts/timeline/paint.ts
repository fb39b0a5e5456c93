// Draws the timeline's slices, messages and critical path.
import type {PathStep} from "../api";
import {shorten} from "../format";
import {clamp} from "../lists";
import {BAD, COMMUNICATION, IDLE, INK, resolve, WORK} from "../theme";
import type {PlacedRow, Rows} from "./Rows";
import {rgbOf, Strip} from "./Strip";
import {type Frame, GUTTER} from "./TimeCanvas";

type Pen = CanvasRenderingContext2D;

/** Below this width many colours are noise, so a slice is only work or communication. */
const NARROW = 4;
const NAMED = 46;

/** The colours are those of the window's labels. */
export function paintSlices(pen: Pen, frame: Frame, rows: Rows, colours: string[]) {
  const bands = rows.placed.flatMap((place) =>
    Array.from({length: place.lanes + 1}, (_, depth) => rows.band(place, depth)),
  );
  const strip = new Strip(frame, bands.length);
  const [work, communication, idle] = [WORK, COMMUNICATION, IDLE].map(rgbOf);
  const palette = new Map([...new Set(colours)].map((colour) => [colour, rgbOf(colour)]));
  const own = colours.map((colour) => palette.get(colour) ?? work);
  const plain = colours.map((_, label) =>
    rows.idling.has(label) ? idle : rows.communicating.has(label) ? communication : work,
  );
  const named: [label: number, left: number, right: number, top: number][] = [];
  let lane = 0;
  for (const {row, top, lanes} of rows.placed) {
    for (let i = 0; i < row.depths.length; i++) {
      const left = frame.xOf(row.beginSeconds[i]);
      const right = left + row.durationSeconds[i] * frame.scale;
      if (right < GUTTER || left > frame.width) continue;
      if (row.binned) {
        strip.add(lane, left, right, work, row.busyRatios[i] - row.communicationRatios[i]);
        strip.add(lane, left, right, communication, row.communicationRatios[i]);
        strip.add(lane, left, right, idle, row.idleRatios[i]);
        continue;
      }
      const label = row.labels[i];
      const depth = row.depths[i];
      if (right - left >= NARROW) strip.add(lane + Math.min(depth, lanes), left, right - 0.7, own[label]);
      // An instant under the row would have no width at all.
      else strip.add(lane + Math.min(depth, lanes), left, depth && right === left ? left + 1 : right, plain[label]);
      if (!depth && right - left > NAMED)
        named.push([label, Math.max(GUTTER, left), Math.min(frame.width, right), top]);
    }
    lane += lanes + 1;
  }
  strip.draw(pen, bands);
  for (const [label, left, right, top] of rows.thickness < 12 ? [] : named) {
    pen.fillStyle = rows.idling.has(label) ? resolve(INK) : rows.communicating.has(label) ? "#2b2110" : "#fff";
    if (right - left > NAMED)
      pen.fillText(
        shorten(rows.window.labels[label], Math.floor((right - left - 8) / 6.4)),
        left + 5,
        top + rows.thickness / 2 + 0.5,
      );
  }
}

export function paintArrows(pen: Pen, frame: Frame, rows: Rows) {
  const middles = new Map(rows.placed.map(({row, top}) => [row.pe, top + rows.thickness / 2]));
  const [lines, heads] = [new Path2D(), new Path2D()];
  let count = 0;
  for (const arrow of rows.window.arrows) {
    const [x0, y0, x1, y1] = [
      frame.xOf(arrow.sendSeconds),
      middles.get(arrow.sourcePe),
      frame.xOf(arrow.beginSeconds),
      middles.get(arrow.pe),
    ];
    if (y0 === undefined || y1 === undefined || y0 === y1 || x1 < GUTTER || x0 > frame.width) continue;
    const angle = Math.atan2(y1 - y0, x1 - x0);
    lines.moveTo(x0, y0);
    lines.lineTo(x1, y1);
    heads.moveTo(x1, y1);
    for (const turn of [0.4, -0.4]) heads.lineTo(x1 - 7 * Math.cos(angle + turn), y1 - 7 * Math.sin(angle + turn));
    count++;
  }
  pen.save();
  pen.globalAlpha = clamp(3.5 / Math.sqrt(count), 0.1, 0.7);
  pen.strokeStyle = pen.fillStyle = resolve(INK);
  pen.stroke(lines);
  if (count <= 500) pen.fill(heads);
  pen.restore();
}

/** The path runs along the top of each row that it stays on. */
export function paintPath(pen: Pen, frame: Frame, rows: Rows, steps: PathStep[]) {
  const tops = new Map(rows.placed.map(({row, top}) => [row.pe, top]));
  let joined = false;
  pen.beginPath();
  for (const step of steps) {
    const y = tops.get(step.pe);
    if (y !== undefined) {
      pen[joined ? "lineTo" : "moveTo"](frame.xOf(step.beginSeconds), y);
      pen.lineTo(frame.xOf(step.endSeconds), y);
    }
    joined = y !== undefined;
  }
  pen.strokeStyle = resolve(BAD);
  pen.lineWidth =
    steps.filter((step) => step.endSeconds > frame.span.from && step.beginSeconds < frame.span.to).length > 60
      ? 0.6
      : 2;
  pen.lineJoin = "round";
  pen.stroke();
}

export function paintOutline(
  pen: Pen,
  frame: Frame,
  rows: Rows,
  place: PlacedRow,
  {depth = 0, begin, length}: {depth?: number; begin: number; length: number},
) {
  const [top, height] = rows.band(place, depth);
  pen.strokeStyle = resolve(INK);
  pen.lineWidth = 2;
  pen.strokeRect(frame.xOf(begin), top, length * frame.scale, height);
}
