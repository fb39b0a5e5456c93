// Columns of estimates, each with its confidence interval under it.
import type {Estimate, Vulnerability} from "../api";
import {number, percent} from "../format";
import type {Column} from "../parts/Table";

export function estimateColumn<Row>(
  title: string,
  estimate: (row: Row) => Estimate | undefined,
  format = percent,
): Column<Row> {
  return {
    title,
    value: (row) => estimate(row)?.value,
    format,
    cell(row) {
      const own = estimate(row);
      return (
        own && (
          <>
            {format(own.value)}
            <small>{`${format(own.low)} to ${format(own.high)}`}</small>
          </>
        )
      );
    },
  };
}

export function outcomeColumns<Row extends Pick<Vulnerability, "outcomes" | "errors">>(): Column<Row>[] {
  return [
    estimateColumn("Masked", (row) => row.outcomes?.masked),
    estimateColumn("Tolerable", (row) => row.outcomes?.tolerable),
    estimateColumn("Critical", (row) => row.outcomes?.critical),
    estimateColumn("NaN or inf", (row) => row.outcomes?.nonFinite),
    {title: "Absolute error, p50", value: (row) => row.errors?.medianAbsoluteError, format: number},
    {title: "p99", value: (row) => row.errors?.p99AbsoluteError, format: number},
    {title: "Relative error, p50", value: (row) => row.errors?.medianRelativeError, format: number},
    {title: "p99", value: (row) => row.errors?.p99RelativeError, format: number},
  ];
}
