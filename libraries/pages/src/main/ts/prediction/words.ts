// What the pages say of a prediction.
import type {Breakdown, Machine, TrainingLayout} from "../api";
import {counted} from "../format";
import {present} from "../lists";
import type {Share} from "../parts/ShareBar";
import {IDLE, WARM, WORK} from "../theme";

export const machineText = (machine: Machine) => `${counted(machine.nodeCount, "node")} of ${machine.name}`;

export function layoutText({tensor, pipeline, virtualStages, schedule, context, data, expert}: TrainingLayout): string {
  return present([
    `TP=${tensor}`,
    `PP=${pipeline}${pipeline > 1 && virtualStages === 1 ? ` (${schedule})` : ""}`,
    virtualStages > 1 && `VPP=${virtualStages}`,
    context > 1 && `CP=${context}`,
    `DP=${data}`,
    expert > 1 && `EP=${expert}`,
  ]).join(", ");
}

export function sharesOf(breakdown: Breakdown): Share[] {
  return [
    {name: "Compute", colour: WORK, value: breakdown.computeSeconds},
    ...breakdown.communication.map(({name, seconds}, i) => ({
      name: `Exposed ${name}`,
      colour: WARM[i % WARM.length],
      value: seconds,
    })),
    {name: "Waiting", colour: IDLE, value: breakdown.waitingSeconds},
  ];
}
