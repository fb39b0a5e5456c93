// Where a prediction's time goes: by operation, along the critical path, on links and on single ranks.
import type {Prediction} from "../api";
import {byteRate, bytes, count, counted, number, percent, seconds} from "../format";
import {distinct, present} from "../lists";
import {Card} from "../parts/Card";
import {Facts} from "../parts/Figures";
import {ShareBar} from "../parts/ShareBar";
import {Table} from "../parts/Table";
import {sharesOf} from "./words";

const LISTED = 10;

type Props = {prediction: Prediction};

function OperationsCard({prediction: {operations}}: Props) {
  return (
    <Card
      id="operations"
      title="Costliest operations"
      about="For each rank, whether other work hides them or not."
      menu="Operations"
    >
      <Table
        rows={operations.slice(0, 15)}
        columns={[
          {title: "Name", value: (each) => each.name, prose: true},
          {title: "Time", value: (each) => each.seconds, format: seconds, bar: true},
          {title: "Runs", value: (each) => each.runCount, format: number},
          {
            title: "FLOP/byte",
            value: (each) => (each.flops && each.sizeBytes ? each.flopsPerByte : undefined),
            format: number,
          },
          {title: "Bound by", value: (each) => each.bound},
          {title: "Kind", value: (each) => (each.opcode === "delay" ? "" : `${each.opcode} ${each.algorithm}`)},
        ]}
      />
    </Card>
  );
}

function PathCard({prediction: {criticalPath: path, seconds: whole}}: Props) {
  if (!path) return null;
  const parts = Object.entries({
    compute: path.computeSeconds,
    communication: path.communicationSeconds,
    host: path.hostSeconds,
    idle: path.pauseSeconds,
  });
  const ranks = distinct(path.steps.map((step) => step.rank));
  const about = present([
    ...parts.map(([name, time]) => time > 0 && `${percent(time / whole)} ${name}`),
    ranks.length > 0 &&
      `through rank${ranks.length > 1 ? "s" : ""} ${ranks.slice(0, 8).join(", ")}${ranks.length > 8 ? " and more" : ""}`,
  ]);
  return (
    <Card id="path" title="Critical path" about={`${about.join(", ")}.`} menu="Critical path" half>
      <Table
        rows={path.operations.slice(0, LISTED)}
        columns={[
          {title: "Name", value: (each) => each.name, prose: true},
          {title: "Time", value: (each) => each.seconds, format: seconds, bar: true},
          {title: "Share", value: (each) => each.seconds / whole, format: percent},
        ]}
      />
    </Card>
  );
}

function LinksCard({prediction: {links}}: Props) {
  if (!links.length) return null;
  return (
    <Card
      id="links"
      title="Busiest links"
      about="Busy is what a link carries, over what it could in the whole time."
      menu="Links"
      half
    >
      <Table
        rows={links.slice(0, LISTED)}
        columns={[
          {title: "Link", value: (link) => link.name, prose: true},
          {title: "Busy", value: (link) => link.utilisation, format: percent},
          {title: "Carries", value: (link) => link.sizeBytes, format: bytes},
          {title: "Rate", value: (link) => link.bytesPerSecond, format: byteRate},
          {title: "Links like it", value: (link) => link.likeCount, format: count},
        ]}
      />
    </Card>
  );
}

export function CostCards({prediction}: Props) {
  const {folding, backendMetrics} = prediction;
  const skipped = folding?.skippedSeconds
    ? `, skipping ${percent(folding.skippedSeconds / prediction.seconds)} as repeats`
    : "";
  return (
    <>
      {prediction.ranks.map(({rank, breakdown, finishSeconds}) => (
        <Card id={`rank-${rank}`} title={`Rank ${rank}`} about={`It ends at ${seconds(finishSeconds)}.`}>
          {breakdown && <ShareBar shares={sharesOf(breakdown)} format={seconds} />}
        </Card>
      ))}
      <OperationsCard prediction={prediction} />
      <PathCard prediction={prediction} />
      <LinksCard prediction={prediction} />
      {Object.keys(backendMetrics).length > 0 && (
        <Card id="backend" title="The back end’s figures">
          <Facts facts={Object.entries(backendMetrics).map(([name, value]) => [name, number(value)])} />
        </Card>
      )}
      {folding && (
        <p class="note" style={{order: 1}}>
          {`Simulated ${counted(prediction.rankCount, "rank")} as ${count(folding.rankClassCount)} and ${counted(prediction.messageCount, "message")} as ${counted(folding.simulatedFlowCount, "flow")}${skipped}, in ${seconds(prediction.engineSeconds)}.`}
        </p>
      )}
    </>
  );
}
