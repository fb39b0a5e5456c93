import type {Prediction, TrainingLayout, TrainingPlan} from "../api";
import {StackChart} from "../charts/StackChart";
import {bytes, counted, number} from "../format";
import {most, present} from "../lists";
import {Card} from "../parts/Card";
import {Facts} from "../parts/Figures";
import {Defaults} from "../parts/Settings";
import {Table} from "../parts/Table";
import {mixed, OVERHEAD} from "../theme";
import {layoutText} from "./words";

type Stage = TrainingPlan["stages"][number];

const GIB = 2 ** 30;
const PARTS: [string, string, (stage: Stage) => number][] = [
  ["Weights", mixed(0), (stage) => stage.weightBytes],
  ["Gradients", mixed(2), (stage) => stage.gradientBytes],
  ["Optimizer", mixed(4), (stage) => stage.optimizerBytes],
  ["Activations", mixed(5), (stage) => stage.activationBytes],
  ["Runtime", OVERHEAD, (stage) => stage.runtimeBytes],
];

const inGib = (size: number) => (size / GIB).toFixed(2);
const billions = (value: string) => `${number(Number(value) / 1e9)} billion`;

function LayoutCard({plan, layout}: {plan: TrainingPlan; layout: TrainingLayout}) {
  const grouped = layout.shard > 0 && layout.shard < layout.data * layout.context;
  return (
    <Card id="layout" title="Layout" menu="Layout" half>
      <Facts
        facts={[
          ["Parallelism", <b>{layoutText(layout)}</b>],
          layout.pipeline > 1 && ["Schedule", layout.schedule],
          [
            "Batch",
            `${counted(layout.globalBatch, "sequence")} of ${counted(plan.sequence, "token")}, as ${counted(layout.microBatchCount, "micro-batch")} of ${layout.microBatch} on each replica`,
          ],
          [
            "To save memory",
            present([
              `sharding ${layout.sharding}${grouped ? ` in groups of ${layout.shard}` : ""}`,
              `recompute ${layout.recompute}`,
              layout.sequenceParallel && "sequence parallel",
            ]).join(", "),
          ],
          [
            "Model",
            present([
              `${billions(plan.parameterCount)} parameters`,
              plan.activeParameterCount !== plan.parameterCount && `${billions(plan.activeParameterCount)} active`,
              plan.dtype,
            ]).join(", "),
          ],
          ["Software", plan.software],
        ]}
      />
      <Defaults settings={plan.defaults} />
    </Card>
  );
}

function MemoryCard({plan, capacity}: {plan: TrainingPlan; capacity: number}) {
  const {stages} = plan;
  // A run of equal stages is one line.
  const starts = [...stages.keys()].filter(
    (place) => !place || JSON.stringify(stages[place]) !== JSON.stringify(stages[place - 1]),
  );
  const nameOf = (stage: Stage) => {
    const first = stages.indexOf(stage);
    const last = (starts.find((place) => place > first) ?? stages.length) - 1;
    return last > first ? `${first}–${last}` : String(first);
  };
  const host = most(stages.map((stage) => stage.hostBytes));
  return (
    <Card id="memory" title="Memory by stage" about="The peak of one rank, in GiB." menu="Memory" half>
      <StackChart
        label="Memory by stage"
        labels={stages.map((_, place) => `Stage ${place}`)}
        layers={PARTS.map(([name, colour, size]) => ({name, colour, values: stages.map((stage) => size(stage) / GIB)}))}
        format={(gib) => `${number(gib)} GiB`}
        scale={{max: (1.1 * Math.max(capacity, plan.peakMemoryBytes)) / GIB}}
        ceiling={{name: `The device has ${bytes(capacity)}`, value: capacity / GIB}}
      />
      <Table
        rows={starts.map((place) => stages[place])}
        columns={[
          {title: "Stage", value: nameOf},
          {title: "Layers", value: (stage) => stage.layerCount, format: String},
          ...PARTS.map(([title, , value]) => ({title, value, format: inGib})),
          {
            title: "Total",
            value: (stage) => stage.totalBytes,
            format: inGib,
            cell: (stage) => <b class={stage.totalBytes > capacity ? "bad" : undefined}>{inGib(stage.totalBytes)}</b>,
          },
        ]}
      />
      {host > 0 && <p class="note">Each rank also keeps up to {bytes(host)} in its host’s memory.</p>}
    </Card>
  );
}

export function TrainingCards({prediction: {training, machine}}: {prediction: Prediction}) {
  const plan = training?.plan;
  if (!plan?.layout) return null;
  return (
    <>
      <LayoutCard plan={plan} layout={plan.layout} />
      <MemoryCard plan={plan} capacity={machine?.device?.memoryBytes ?? 0} />
    </>
  );
}
