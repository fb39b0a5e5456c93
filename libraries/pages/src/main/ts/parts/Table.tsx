import type {ComponentChildren} from "preact";
import {useState} from "preact/hooks";
import {percent} from "../format";
import {type Maybe, most, present} from "../lists";

type Value = number | string | undefined;

export interface Column<Row> {
  title: string;
  /** What it is sorted by and, unless there is a `cell`, what it shows. */
  value: (row: Row) => Value;
  /** A column of numbers has one. */
  format?: (value: number) => string;
  cell?: (row: Row) => ComponentChildren;
  /** Whether a bar behind each number shows it against the largest. */
  bar?: boolean;
  /** Whether its text may be long, and so wraps. */
  prose?: boolean;
  /** Whether its cells are unlike, so that it has no order. */
  unsorted?: boolean;
}

interface TableProps<Row> {
  columns: Maybe<Column<Row>>[];
  rows: Row[];
  marked?: (row: Row) => boolean;
  /** Adds a button to each row. */
  onPick?: (row: Row) => void;
  pickLabel?: string;
}

const collator = new Intl.Collator("en", {numeric: true});

/** Numbers in text count as numbers, so 4 comes before 16. */
function rising(a: number | string, b: number | string): number {
  const difference = Number(a) - Number(b);
  return Number.isNaN(difference) ? collator.compare(String(a), String(b)) : difference;
}

function sorted<Row>(rows: Row[], {value}: Column<Row>, falling: boolean): Row[] {
  return rows.toSorted((first, second) => {
    const [a, b] = [value(first), value(second)];
    if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
    return falling ? rising(b, a) : rising(a, b);
  });
}

const classOf = <Row,>(column: Column<Row>) => (column.prose ? "prose" : column.format ? undefined : "text");

function Cell<Row>({column, row, largest}: {column: Column<Row>; row: Row; largest: number}) {
  const value = column.value(row);
  const content = column.cell?.(row) ?? (value === undefined ? "" : (column.format?.(Number(value)) ?? value));
  return largest > 0 ? (
    <td class="meter" style={{"--share": percent(Math.max(0, Number(value ?? 0)) / largest)}}>
      {content}
    </td>
  ) : (
    <td class={classOf(column)}>{content}</td>
  );
}

/** Rows keep their order until a column's title is pressed. */
export function Table<Row>({columns: given, rows, marked, onPick, pickLabel = "Use"}: TableProps<Row>) {
  const [order, setOrder] = useState<{place: number; falling: boolean}>();
  const columns = present(given);
  const largest = columns.map((column) => (column.bar ? most(rows.map((row) => Number(column.value(row) ?? 0))) : 0));
  const sortBy = (place: number) =>
    setOrder({place, falling: order?.place === place ? !order.falling : Boolean(columns[place].format)});
  return (
    <div class={rows.length > 32 ? "scroll long" : "scroll"}>
      <table>
        <thead>
          <tr>
            {columns.map((column, place) => (
              <th
                class={classOf(column)}
                aria-sort={order?.place === place ? (order.falling ? "descending" : "ascending") : undefined}
              >
                {column.unsorted || !column.title ? (
                  column.title
                ) : (
                  <button type="button" class="plain" onClick={() => sortBy(place)}>
                    {column.title}
                  </button>
                )}
              </th>
            ))}
            {onPick && <th />}
          </tr>
        </thead>
        <tbody>
          {(order && columns[order.place] ? sorted(rows, columns[order.place], order.falling) : rows).map((row) => (
            <tr aria-current={marked?.(row) || undefined}>
              {columns.map((column, place) => (
                <Cell column={column} row={row} largest={largest[place]} />
              ))}
              {onPick && (
                <td>
                  <button type="button" class="link" onClick={() => onPick(row)}>
                    {pickLabel}
                  </button>
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
