import type {WholeRun} from "../api";
import {amount, counted, duration, energy, percent} from "../format";
import {Card} from "../parts/Card";
import {Figures} from "../parts/Figures";
import {ShareBar} from "../parts/ShareBar";
import {BAD, COMMUNICATION, IDLE, OVERHEAD, WORK} from "../theme";

export function Assumptions({title, lines}: {title: string; lines: string[]}) {
  if (!lines.length) return null;
  return (
    <details>
      <summary class="note">{title}</summary>
      <ul class="sentences note">
        {lines.map((line) => (
          <li>{line}</li>
        ))}
      </ul>
    </details>
  );
}

export function RunCard({run}: {run: WholeRun}) {
  const {breakdown, meanSecondsToFailure, deadlineChance} = run;
  function figure(name: string, key: keyof NonNullable<WholeRun["low"]>, format: (value: number) => string) {
    const [value, low, high] = [run[key], run.low?.[key], run.high?.[key]];
    return (
      value !== undefined && {
        name,
        value: format(value),
        remark: low !== undefined && high !== undefined && `${format(low)} to ${format(high)}`,
      }
    );
  }
  const trials = run.trialCount > 0 ? `, as the mean of ${counted(run.trialCount, "simulated run")}` : "";
  return (
    <Card
      id="run"
      title="The whole run"
      about={`${counted(run.stepCount, "step")}${trials}. 80% of runs fall within each range.`}
      menu="Whole run"
    >
      <Figures
        figures={[
          figure("Days", "days", amount),
          figure("Cost", "cost", amount),
          figure("GPU-hours", "deviceHours", amount),
          figure("Energy", "energyJoules", energy),
          figure("Goodput", "goodput", percent),
          meanSecondsToFailure !== undefined && {
            name: "Failures",
            value: amount(run.failureCount),
            remark: `one in ${duration(meanSecondsToFailure)}`,
          },
          deadlineChance !== undefined && {
            name: "Chance of meeting the deadline",
            value: percent(deadlineChance),
            bad: deadlineChance < 0.5,
          },
        ]}
      />
      {breakdown && (
        <ShareBar
          format={duration}
          shares={[
            {name: "Productive steps", colour: WORK, value: breakdown.productiveSeconds},
            {name: "Checkpoints", colour: COMMUNICATION, value: breakdown.checkpointSeconds},
            {name: "Restarts", colour: OVERHEAD, value: breakdown.restartSeconds},
            {name: "Repeated work", colour: BAD, value: breakdown.repeatedSeconds},
            {name: "Waiting for repairs", colour: IDLE, value: breakdown.repairSeconds},
          ]}
        />
      )}
      <Assumptions title="Assumptions" lines={run.assumptions} />
    </Card>
  );
}
