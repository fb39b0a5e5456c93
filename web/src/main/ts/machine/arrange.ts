// Where a network's vertices go in its drawing.
import {distinct, most, shorten} from "@orrery/pages";
import type {NetworkMap} from "../api/rpcs";

export const WIDTH = 900;
const MARGIN = 16;
const CAPTIONS = 84;
const TIER_GAP = 110;
/** Beyond this, the ports of one member share its box. */
const MOST_PORTS = 32;

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
  name: string;
  isSwitch: boolean;
}

export interface Arrangement {
  /** For each vertex. Several may share one. */
  boxes: Box[];
  height: number;
  /** What each row of boxes is. */
  captions?: {y: number; text: string}[];
  /** How far an edge bows out of the straight line, so that it does not run through the boxes between. */
  bow: (from: Box, to: Box) => number;
}

/** Switches in rows above the endpoints. */
function tiers({vertices, edges}: NetworkMap, member: string): Arrangement {
  const top = most(vertices.map((vertex) => vertex.tier));
  const byMember = member !== "device" && vertices.filter((vertex) => vertex.tier === 0).length > MOST_PORTS;
  const nameOf = (vertex: (typeof vertices)[0]) =>
    vertex.tier === 0 && byMember ? `${member} ${vertex.member}` : vertex.name;
  const arcs = edges.some(({from, to}) => vertices[from].tier === top && vertices[to].tier === top) ? 130 : 0;
  const named = new Map<string, Box>();
  const captions = [];
  for (let tier = 0; tier <= top; tier++) {
    const names = distinct(vertices.filter((vertex) => vertex.tier === tier).map(nameOf));
    const pitch = (WIDTH - CAPTIONS - MARGIN) / names.length;
    const y = arcs + MARGIN + 12 + (top - tier) * TIER_GAP;
    names.forEach((name, place) => {
      const x = CAPTIONS + (place + 0.5) * pitch;
      named.set(name, {x, y, width: Math.min(0.8 * pitch, 84), height: 24, name, isSwitch: tier > 0});
    });
    const kinds = distinct(names.map((name) => name.replace(/ ?\d+$/, "")));
    captions.push({y, text: `${kinds.length === 1 ? shorten(kinds[0], 8) : "switch"} × ${names.length}`});
  }
  return {
    boxes: vertices.map((vertex) => named.get(nameOf(vertex)) as Box),
    captions,
    height: arcs + top * TIER_GAP + 2 * (MARGIN + 12),
    bow: (from, to) => (from.y === to.y ? 0.13 * (to.x - from.x) + 14 * Math.sign(to.x - from.x) : 0),
  };
}

/** The first two axes as a grid, with one beside the other for each place along the rest. */
function grid({vertices}: NetworkMap, [across, down]: number[]): Arrangement {
  const slices = Math.ceil(vertices.length / (across * down));
  const perRow = Math.min(slices, Math.max(1, Math.floor(40 / (across + 1))));
  const pitch = Math.min(90, (WIDTH - 4 * MARGIN) / (perRow * (across + 1) - 1));
  const left = (WIDTH - pitch * (perRow * (across + 1) - 2)) / 2;
  const rise = Math.min(pitch, 56);
  const boxes = vertices.map(({name}, place) => {
    const slice = Math.floor(place / (across * down));
    const column = (slice % perRow) * (across + 1) + (place % across);
    const row = Math.floor(slice / perRow) * (down + 1) + (Math.floor(place / across) % down);
    const size = {width: 0.72 * pitch, height: Math.min(24, 0.5 * rise)};
    return {x: left + column * pitch, y: 3 * MARGIN + row * rise, ...size, name, isSwitch: false};
  });
  return {
    boxes,
    height: most(boxes.map((box) => box.y)) + 3 * MARGIN,
    bow: (from, to) => (Math.hypot(to.x - from.x, to.y - from.y) > 1.1 * pitch ? 0.42 * rise : 0),
  };
}

function ring({vertices}: NetworkMap): Arrangement {
  const height = vertices.length > 16 ? 420 : 280;
  const width = Math.min(76, 900 / vertices.length);
  const boxes = vertices.map(({name}, place) => {
    const angle = (2 * Math.PI * (place + 0.5)) / vertices.length;
    const [x, y] = [WIDTH / 2 + 0.32 * WIDTH * Math.sin(angle), height / 2 - (height / 2 - 24) * Math.cos(angle)];
    return {x, y, width, height: Math.min(24, width), name, isSwitch: false};
  });
  return {boxes, height, bow: () => 0};
}

/** The member is what the level joins, such as "node". */
export function arrange(map: NetworkMap, member: string): Arrangement {
  const axes = map.dimensions.slice(1).filter((length) => length > 1);
  if (map.vertices.some((vertex) => vertex.tier > 0)) return tiers(map, member);
  return axes.length > 1 ? grid(map, axes) : ring(map);
}
