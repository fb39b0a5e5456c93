import {byteRate, counted, distinct, percent} from "@orrery/pages";
import {useMemo} from "preact/hooks";
import type {NetworkMap} from "../api/rpcs";
import {arrange, type Box, WIDTH} from "./arrange";

/** From idle, through the colour of communication, to that of trouble. */
export const heat = (share: number) =>
  share < 0.5
    ? `color-mix(in oklab, var(--communication) ${Math.round(200 * share)}%, var(--overhead))`
    : `color-mix(in oklab, var(--bad) ${Math.round(200 * share - 100)}%, var(--communication))`;

function pathOf(from: Box, to: Box, bow: number): string {
  // Between rows of switches, an edge joins the sides that face each other.
  const inset = (from.isSwitch || to.isSwitch ? Math.sign(to.y - from.y) : 0) * (from.height / 2);
  const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  const out = (2 * (from.y === to.y ? Math.abs(bow) * Math.sign(to.x - from.x) : bow)) / length;
  const [x, y] = [(from.x + to.x) / 2 + out * (to.y - from.y), (from.y + to.y) / 2 - out * (to.x - from.x)];
  return `M${from.x} ${from.y + inset}Q${x} ${y} ${to.x} ${to.y - inset}`;
}

const LETTER = 6.4;

/** Its whole name, or else its number, or else nothing: whichever fits all the boxes that are like it. */
function labelOf({name, width}: Box, longest: string) {
  const spellings = [(text: string) => text, (text: string) => text.replace(/^\D+/, "")];
  return spellings.find((spelling) => spelling(longest).length * LETTER <= width - 2)?.(name);
}

interface DrawingProps {
  map: NetworkMap;
  member: string;
  /** The utilisation that is drawn hottest; 0 if there is no run. */
  peak: number;
  label: string;
}

export function Drawing({map, member, peak, label}: DrawingProps) {
  return useMemo(() => {
    const {boxes, height, captions, bow} = arrange(map, member);
    const thin = map.edges.length > 200;
    const longest = new Map(
      boxes.toSorted((a, b) => a.name.length - b.name.length).map((box) => [box.width, box.name]),
    );
    return (
      <svg class="drawing" viewBox={`0 0 ${WIDTH} ${height}`} role="img" aria-label={label}>
        {map.edges
          .toSorted((a, b) => a.utilisation - b.utilisation)
          .map(({from, to, utilisation, bytesPerSecond, cableCount}) => (
            <path
              d={pathOf(boxes[from], boxes[to], bow(boxes[from], boxes[to]))}
              class={bytesPerSecond ? undefined : "dead"}
              style={bytesPerSecond ? {stroke: heat(peak && utilisation / peak)} : undefined}
              stroke-width={
                (thin ? 0.25 : 1.4) * (1 + (peak && utilisation / peak)) + Math.min(2, Math.log2(cableCount || 1) / 2)
              }
            >
              <title>
                {`${map.vertices[from].name} > ${map.vertices[to].name}: ${bytesPerSecond ? byteRate(bytesPerSecond) : "dead"}`}
                {cableCount > 1 && ` over ${counted(cableCount, "cable")}`}
                {peak > 0 && `, ${percent(utilisation)} busy`}
              </title>
            </path>
          ))}
        {captions?.map(({y, text}) => (
          <text class="caption" y={y}>
            {text}
          </text>
        ))}
        {distinct(boxes).map((box) => (
          <g class={box.isSwitch ? "switch" : "endpoint"} transform={`translate(${box.x} ${box.y})`}>
            <title>{box.name}</title>
            <rect
              x={-box.width / 2}
              y={-box.height / 2}
              width={box.width}
              height={box.height}
              rx={Math.min(5, box.width / 4)}
            />
            <text>{labelOf(box, longest.get(box.width) ?? "")}</text>
          </g>
        ))}
      </svg>
    );
  }, [map, member, peak, label]);
}
