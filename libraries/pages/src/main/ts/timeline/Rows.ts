import type {TimelineRow, TimelineWindow} from "../api";
import {most} from "../lists";
import type {Span} from "./span";
import {AXIS, type Point} from "./TimeCanvas";

export interface Slice {
  row: TimelineRow;
  /** Its place in the row's lists. */
  index: number;
  name: string;
  depth: number;
  begin: number;
  length: number;
}

export interface PlacedRow {
  row: TimelineRow;
  top: number;
  /** Under the row, for regions and overlapped work. */
  lanes: number;
}

/** Where a window's rows lie, and what is at a place in them. */
export class Rows {
  readonly placed: PlacedRow[];
  readonly thickness: number;
  readonly laneHeight: number;
  readonly height: number;
  readonly communicating: Set<number>;
  readonly idling: Set<number>;

  constructor(readonly window: TimelineWindow) {
    const count = window.rows.length;
    const few = count <= 8;
    this.thickness = count <= 4 ? 32 : few ? 22 : count <= 32 ? 14 : 10;
    this.laneHeight = few ? 9 : 4;
    let top = AXIS;
    this.placed = window.rows.map((row) => {
      // Many rows each keep one lane, so that they stay put as windows come and go.
      const place = {row, top, lanes: few ? most(row.depths) : 1};
      top += this.thickness + place.lanes * this.laneHeight + (few ? 7 : 1);
      return place;
    });
    this.height = top;
    this.communicating = new Set(window.communicationLabels);
    this.idling = new Set([0, ...window.waitLabels]);
  }

  /** The top and the height of the slices at some depth. */
  band({top, lanes}: PlacedRow, depth: number): [number, number] {
    return depth
      ? [top + this.thickness + (Math.min(depth, lanes) - 1) * this.laneHeight + 1, this.laneHeight - 1]
      : [top, this.thickness];
  }

  find(pe: number): PlacedRow | undefined {
    return this.placed.find((place) => place.row.pe === pe);
  }

  slice(row: TimelineRow, index: number): Slice {
    return {
      row,
      index,
      name: this.window.labels[row.labels[index]],
      depth: row.depths[index],
      begin: row.beginSeconds[index],
      length: row.durationSeconds[index],
    };
  }

  at({time, y, reach}: Point): Slice | undefined {
    const place = this.placed.find(({top, lanes}) => y >= top && y < top + this.thickness + lanes * this.laneHeight);
    return (
      place &&
      this.nearest(place, Math.max(0, Math.ceil((y - place.top - this.thickness) / this.laneHeight)), time, reach)
    );
  }

  nearest({row, lanes}: PlacedRow, lane: number, time: number, reach: number): Slice | undefined {
    let found: number | undefined;
    let least = reach;
    row.depths.forEach((depth, i) => {
      const distance = Math.max(row.beginSeconds[i] - time, time - row.beginSeconds[i] - row.durationSeconds[i]);
      if (Math.min(depth, lanes) === lane && distance < least) [found, least] = [i, distance];
    });
    return found === undefined ? undefined : this.slice(row, found);
  }

  /** The next slice of the same row and depth, or with a step of -1 the one before. */
  beside({row, index, depth}: Slice, step: number): Slice | undefined {
    for (let i = index + step; i >= 0 && i < row.depths.length; i += step) {
      if (row.depths[i] === depth) return this.slice(row, i);
    }
    return undefined;
  }

  /** The execution under the row that a slice shows a piece of, if other work or waiting hides the rest. */
  wholeOf({row, name, depth, begin, length}: Slice): Slice | undefined {
    const middle = begin + length / 2;
    const index = row.depths.findIndex((own, i) => {
      const label = this.window.labels[row.labels[i]];
      return (
        own > 0 &&
        [label, `Waiting in ${label}`].includes(name) &&
        row.beginSeconds[i] <= middle &&
        middle <= row.beginSeconds[i] + row.durationSeconds[i]
      );
    });
    return depth || index < 0 ? undefined : this.slice(row, index);
  }

  /** The shares of a span in which these rows' ranks work, communicate and idle. */
  use({from, to}: Span): {work: number; communication: number; idle: number} {
    let [work, communication, idle, ranks] = [0, 0, 0, 0];
    for (const row of this.window.rows) {
      const weight = 1 + row.twinCount;
      ranks += weight;
      for (let i = 0; i < row.depths.length; i++) {
        const time =
          weight * (Math.min(to, row.beginSeconds[i] + row.durationSeconds[i]) - Math.max(from, row.beginSeconds[i]));
        if (time <= 0 || row.depths[i]) continue;
        if (row.binned) {
          work += time * (row.busyRatios[i] - row.communicationRatios[i]);
          communication += time * row.communicationRatios[i];
          idle += time * row.idleRatios[i];
        } else if (this.idling.has(row.labels[i])) idle += time;
        else if (this.communicating.has(row.labels[i])) communication += time;
        else work += time;
      }
    }
    const whole = ranks * (to - from) || 1;
    return {work: work / whole, communication: communication / whole, idle: idle / whole};
  }
}
