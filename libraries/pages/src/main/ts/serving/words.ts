// What the pages say of a deployment.
import type {ServingPool, ServingResult} from "../api";
import {amount, count, number, seconds} from "../format";
import {present} from "../lists";
import type {Column} from "../parts/Table";

export const poolLayout = ({tensor, pipeline, data, expert}: ServingPool) =>
  present([
    `TP=${tensor}`,
    pipeline > 1 && `PP=${pipeline}`,
    data > 1 && `DP=${data}`,
    expert > 1 && `EP=${expert}`,
  ]).join(" ");

export const workersText = (pools: ServingPool[]) =>
  pools
    .map(
      (pool) =>
        `${pool.workerCount} × ${poolLayout(pool)}${pool.role === "aggregated" ? "" : ` ${pool.role}`} on ${pool.machine}`,
    )
    .join(" + ");

export const costTitle = (priced?: boolean) => (priced ? "Cost of 1M tokens" : "Device-hours for 1M tokens");

export function resultColumns<Row>(result: (row: Row) => ServingResult | undefined, priced?: boolean): Column<Row>[] {
  const column = (
    title: string,
    value: (own: ServingResult) => number | undefined,
    format: (value: number) => string,
  ) => ({
    title,
    format,
    value(row: Row) {
      const own = result(row);
      return own && value(own);
    },
  });
  return [
    column("TTFT", (own) => own.ttftMeanSeconds, seconds),
    column("TPOT", (own) => own.tpotMeanSeconds, seconds),
    column("Tokens/s a user", (own) => own.userTokensPerSecond, number),
    column("Tokens/s a device", (own) => own.outputTokensPerSecondPerDevice, amount),
    column("Tokens/s in all", (own) => own.outputTokensPerSecond, count),
    column("Requests/s", (own) => own.requestsPerSecond, number),
    column(costTitle(priced), (own) => own.costPerMillionTokens, number),
  ];
}
