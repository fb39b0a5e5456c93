import type {Report} from "../api";
import {HeatChart} from "../charts/HeatChart";
import {nameAxis} from "../charts/options";
import {bytes, capital} from "../format";
import {distinct, most} from "../lists";
import {Card} from "../parts/Card";
import {COMMUNICATION} from "../theme";
import {nounOf} from "./words";

export function TrafficCard({report: {findings, profile}}: {report: Report}) {
  const noun = nounOf(profile);
  const [cells, group, about] = findings?.flows.length
    ? [
        findings.flows,
        findings.flowGroupSize,
        "Bytes from each row’s rank to each column’s. Collectives count, unless a switch does them.",
      ]
    : [
        profile?.traffic ?? [],
        profile?.trafficGroupSize ?? 1,
        `Bytes of the messages from each row’s ${noun} to each column’s.`,
      ];
  if (!cells.length) return null;
  const pes = distinct(cells.flatMap((cell) => [cell.sourcePe, cell.pe])).sort((a, b) => a - b);
  const places = new Map(pes.map((pe, place) => [pe, place]));
  const names = pes.map((pe) => (group > 1 ? `${pe}-${pe + group - 1}` : String(pe)));
  return (
    <Card id="matrix" title="Communication" about={about} menu="Communication" half>
      <HeatChart
        label="Bytes by sender and receiver"
        height={340}
        x={nameAxis(names, {name: "Receiver"})}
        y={nameAxis(names, {name: "Sender"})}
        colours={["var(--warning-edge)", COMMUNICATION, "#c2521a"]}
        cells={cells.map((cell) => [places.get(cell.pe) ?? 0, places.get(cell.sourcePe) ?? 0, Number(cell.sizeBytes)])}
        max={most(cells.map((cell) => Number(cell.sizeBytes))) || 1}
        format={bytes}
        explain={(x, y, size) => [`${capital(noun)} ${names[y]} to ${noun} ${names[x]}`, bytes(size)]}
      />
    </Card>
  );
}
