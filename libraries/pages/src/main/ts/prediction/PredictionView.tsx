import {useMemo} from "preact/hooks";
import type {Prediction, Report} from "../api";
import {amount, bytes, count, counted, flopRate, percent, seconds} from "../format";
import {type Maybe, present} from "../lists";
import {Answer} from "../parts/Answer";
import {Cards} from "../parts/Card";
import type {Figure} from "../parts/Figures";
import {ShareBar} from "../parts/ShareBar";
import {TimeCards, type TimelineProps} from "../timeline/TimeCards";
import {RooflineCard} from "../trace/RooflineCard";
import {TrafficCard} from "../trace/TrafficCard";
import {CostCards} from "./CostCards";
import {RunCard} from "./RunCard";
import {TrainingCards} from "./TrainingCards";
import {layoutText, machineText, sharesOf} from "./words";

interface PredictionProps extends TimelineProps {
  prediction: Prediction;
  /** The workload's name; by default the model's. */
  subject?: string;
  /** Of its trace. It adds the pipeline's schedule, the causes and the timeline. */
  report?: Report;
}

function sentenceOf({seconds: time, rankCount, machine, training, run}: Prediction, subject?: string): string {
  const plan = training?.plan;
  const where = `${counted(rankCount, "rank")}${machine ? ` on ${machineText(machine)}` : ", as recorded"}`;
  if (!plan?.layout || !training) return `${subject || "The workload"} takes ${seconds(time)} with ${where}.`;
  const name = subject || plan.model;
  const step = `${seconds(time)} a step with ${where}, as ${layoutText(plan.layout)}: ${count(training.tokensPerSecond)} tokens/s at ${percent(training.modelFlopsUtilisation)} MFU.`;
  return present([
    training.fits
      ? `${name} takes ${step}`
      : `${name} does not fit in memory: a rank needs ${bytes(plan.peakMemoryBytes)}. If it did, it would take ${step}`,
    run &&
      `The whole run ${training.fits ? "takes" : "would take"} ${amount(run.days)} days${run.cost === undefined ? "" : `, at a cost of ${amount(run.cost)}`}.`,
  ]).join(" ");
}

function figuresOf({seconds: time, rankCount, range, training, breakdown, machine}: Prediction): Maybe<Figure>[] {
  const exposed = breakdown &&
    time > 0 && {
      name: "Exposed communication",
      value: seconds(breakdown.communicationSeconds),
      remark: `${percent(breakdown.communicationSeconds / time)} of the time`,
    };
  if (!training?.plan) return [{name: "Time", value: seconds(time)}, {name: "Ranks", value: count(rankCount)}, exposed];
  return [
    {
      name: "Step time",
      value: seconds(time),
      remark: range && `80% of runs: ${seconds(range.lowSeconds)} to ${seconds(range.highSeconds)}`,
    },
    {
      name: "Tokens a second",
      value: count(training.tokensPerSecond),
      remark: `${count(training.tokensPerSecondPerDevice)} a rank`,
    },
    {
      name: "MFU",
      value: percent(training.modelFlopsUtilisation),
      remark: `${flopRate(training.modelFlopsPerSecond)} a rank`,
    },
    {
      name: "Peak memory",
      value: bytes(training.plan.peakMemoryBytes),
      remark: machine?.device && `of ${bytes(machine.device.memoryBytes)}`,
      bad: !training.fits,
    },
    training.plan.stages.length > 1 && {name: "Pipeline bubble", value: percent(training.pipelineBubble)},
    exposed,
    training.hostBound >= 0.02 && {name: "Host-bound", value: percent(training.hostBound)},
    training.stragglerWait >= 5e-4 && {name: "Waiting for stragglers", value: percent(training.stragglerWait)},
  ];
}

export function PredictionView({prediction, subject, report, ...timeline}: PredictionProps) {
  const {breakdown, range, run} = prediction;
  const charts = useMemo(
    () =>
      report && (
        <>
          {report.findings && <RooflineCard findings={report.findings} />}
          <TrafficCard report={report} />
        </>
      ),
    [report],
  );
  return (
    <Cards>
      <Answer sentence={sentenceOf(prediction, subject)} figures={figuresOf(prediction)} warnings={prediction.warnings}>
        {breakdown && <ShareBar shares={sharesOf(breakdown)} format={seconds} />}
        {range && range.reasons.length > 0 && <p class="note">The range is wider as {range.reasons.join(", and ")}.</p>}
      </Answer>
      {run && <RunCard run={run} />}
      <TrainingCards prediction={prediction} />
      {report && (
        <TimeCards
          report={report}
          notes={report.profile?.warnings.filter((each) => !prediction.warnings.includes(each))}
          {...timeline}
        />
      )}
      {prediction.seconds > 0 && <CostCards prediction={prediction} />}
      {charts}
    </Cards>
  );
}
