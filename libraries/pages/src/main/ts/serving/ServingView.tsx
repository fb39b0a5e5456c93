import type {Report, ServingPool, ServingPrediction, ServingResult} from "../api";
import {amount, bytes, capital, count, counted, number, percent, seconds} from "../format";
import {best, type Maybe, present, sum} from "../lists";
import {Answer} from "../parts/Answer";
import {Card, Cards} from "../parts/Card";
import type {Figure} from "../parts/Figures";
import {Defaults} from "../parts/Settings";
import {ShareBar} from "../parts/ShareBar";
import {Table} from "../parts/Table";
import {mixed} from "../theme";
import {TimeCards, type TimelineProps} from "../timeline/TimeCards";
import {CurveCards} from "./CurveCards";
import {costTitle, poolLayout, resultColumns} from "./words";

interface ServingProps extends TimelineProps {
  prediction: ServingPrediction;
  subject?: string;
  /** Whether a price was given. If not, costs are device-hours. */
  priced?: boolean;
  /** Of its trace. It adds the timeline. */
  report?: Report;
}

function outcome({
  load,
  sustainable,
  outputTokensPerSecond,
  capacityRequestsPerSecond,
  ttftMeanSeconds,
  tpotMeanSeconds,
}: ServingResult): string {
  const asked = load.replace(" a second", " requests a second");
  if (!sustainable) return `cannot sustain ${asked}: when it is full it serves ${number(capacityRequestsPerSecond)}`;
  const latencies = present([
    ttftMeanSeconds !== undefined && `a TTFT of ${seconds(ttftMeanSeconds)}`,
    tpotMeanSeconds !== undefined && `a TPOT of ${seconds(tpotMeanSeconds)}`,
  ]);
  return `gives ${count(outputTokensPerSecond)} tokens/s at ${asked}, with ${latencies.join(" and ")}`;
}

function figuresOf(result: ServingResult, priced?: boolean): Maybe<Figure>[] {
  const latency = (name: string, mean: number | undefined, range: ServingResult["ttftRange"]) =>
    mean !== undefined && {
      name,
      value: seconds(mean),
      remark: range && `80% of runs: ${seconds(range.lowSeconds)} to ${seconds(range.highSeconds)}`,
    };
  return [
    {
      name: "Tokens a second",
      value: count(result.outputTokensPerSecond),
      remark: `${amount(result.outputTokensPerSecondPerDevice)} a device`,
      bad: !result.sustainable,
    },
    latency("TTFT", result.ttftMeanSeconds, result.ttftRange),
    latency("TPOT", result.tpotMeanSeconds, result.tpotRange),
    result.userTokensPerSecond !== undefined && {
      name: "Tokens a second a user",
      value: number(result.userTokensPerSecond),
    },
    {name: costTitle(priced), value: number(result.costPerMillionTokens)},
  ];
}

function LoadCards({result}: {result: ServingResult}) {
  const latencies = [
    {name: "TTFT", mean: result.ttftMeanSeconds, ...result.ttft},
    {name: "TPOT", mean: result.tpotMeanSeconds, ...result.tpot},
    {name: "Request", mean: result.requestMeanSeconds, ...result.request},
  ].filter((each) => each.mean);
  const prefixes =
    result.prefixHitRatio > 0 ? ` The prefix cache has ${percent(result.prefixHitRatio)} of the prompts.` : "";
  return (
    <>
      {latencies.length > 0 && (
        <Card
          id="latencies"
          title="Latencies"
          about={`Of ${counted(result.requestCount, "request")} at ${result.load}.`}
          menu="Latencies"
          half
        >
          <Table
            rows={latencies}
            columns={[
              {title: "", value: (each) => each.name},
              {title: "Mean", value: (each) => each.mean, format: seconds},
              {title: "Median", value: (each) => each.p50Seconds, format: seconds},
              {title: "p90", value: (each) => each.p90Seconds, format: seconds},
              {title: "p99", value: (each) => each.p99Seconds, format: seconds},
            ]}
          />
        </Card>
      )}
      <Card id="step" title="A step" about={`It has ${number(result.meanBatchSize)} requests, at ${result.load}.`} half>
        <ShareBar
          shares={result.breakdown.map((part, place) => ({
            name: capital(part.name),
            colour: mixed(part.name === "communication" ? 1 : 2 * place),
            value: part.seconds,
          }))}
        />
        <p>
          KV peaks at {percent(result.peakKvRatio)}, with {counted(result.preemptionCount, "preemption")}.{prefixes}
        </p>
      </Card>
    </>
  );
}

export function WorkersCard({pools, defaults}: {pools: ServingPool[]; defaults: string[]}) {
  return (
    <Card id="workers" title="Workers" about="Memory is that of one device." menu="Workers">
      <Table
        rows={pools}
        columns={[
          {title: "Workers", value: (pool) => `${pool.workerCount} ${pool.role}`},
          {title: "Machine", value: (pool) => pool.machine},
          {title: "Layout", value: poolLayout},
          {title: "Devices", value: (pool) => pool.deviceCount, format: count},
          {title: "Memory", value: (pool) => pool.memoryBytes, format: bytes},
          {title: "Weights", value: (pool) => pool.weightBytes, format: bytes},
          {title: "KV cache", value: (pool) => pool.kvBytes, format: bytes},
          {title: "KV tokens", value: (pool) => pool.kvTokenCount, format: count},
        ]}
      />
      {pools.map((pool) => (
        <>
          <h3>To start each {pool.role} worker</h3>
          <code class="command">{pool.command}</code>
        </>
      ))}
      <Defaults settings={defaults} />
    </Card>
  );
}

export function ServingView({
  prediction: {plan, results, curve, warnings},
  subject,
  priced,
  report,
  ...timeline
}: ServingProps) {
  if (!plan) return null;
  const sustained = results.filter((each) => each.sustainable);
  const busiest = best(sustained.length ? sustained : results, (each) => each.outputTokensPerSecond);
  const lightest = best(sustained.length ? sustained : results, (each) => -each.outputTokensPerSecond);
  const workers = sum(plan.pools.map((pool) => pool.workerCount));
  const sentence =
    `${subject || plan.model} in ${plan.engine} on ${counted(plan.deviceCount, "device")}, with ${plan.weights} weights and ${plan.kv} KV, ${outcome(busiest)}.` +
    (lightest === busiest ? "" : ` It ${outcome(lightest)}.`);
  return (
    <Cards>
      <Answer sentence={sentence} figures={figuresOf(busiest, priced)} warnings={warnings}>
        <p>
          At {busiest.load} the limit is <b>{busiest.limit}</b>: {busiest.advice}.
        </p>
      </Answer>
      {curve.length > 0 ? <CurveCards curve={curve} own={busiest} /> : <CurveCards curve={results} />}
      <LoadCards result={busiest} />
      {results.length + curve.length > 1 && (
        <Card id="loads" title="Each load" menu="Loads">
          <Table<ServingResult>
            rows={[
              ...(curve.some((each) => each.load === busiest.load) ? [] : results),
              ...curve.map((each) => (each.load === busiest.load ? busiest : each)),
            ]}
            marked={(each) => each === busiest}
            columns={[
              {title: "Load", value: (each) => each.load},
              ...resultColumns((each: ServingResult) => each, priced),
              {title: "Limit", value: (each) => each.limit + (each.sustainable ? "" : "; not sustained")},
            ]}
          />
        </Card>
      )}
      <WorkersCard pools={plan.pools} defaults={plan.defaults} />
      {report && (
        <TimeCards
          report={report}
          rowName={(row) => (row < workers ? `Worker ${row}` : `Requests ${row - workers}`)}
          {...timeline}
        />
      )}
    </Cards>
  );
}
