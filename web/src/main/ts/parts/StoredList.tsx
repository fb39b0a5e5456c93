import {Card, type Column, counted, Table} from "@orrery/pages";
import type {ComponentChildren} from "preact";
import {useState} from "preact/hooks";
import {type Address, change} from "../address";
import type {Answer} from "../api/hooks";
import {idOf} from "../api/rpcs";
import {Delete} from "./Buttons";
import {Link} from "./Link";
import {Outcome} from "./Outcome";

interface ListProps<Row> {
  address: Address;
  title: string;
  /** What one is called. */
  noun: string;
  plural?: string;
  answer: Answer<Row[]>;
  columns: Column<Row>[];
  /** Where a row's name leads. */
  open: (id: string) => Address;
  /** Where several are set side by side, in the order in which they were ticked. */
  compare?: (ids: string[]) => Address;
  remove: (row: Row) => Promise<unknown>;
  /** What to say when there are none. */
  children: ComponentChildren;
}

/** What is stored of one kind, to browse, compare and delete. */
export function StoredList<Row extends {name: string}>(props: ListProps<Row>) {
  const {address, title, noun, plural, answer, columns, open, compare, remove, children} = props;
  const [filter, setFilter] = useState("");
  const byId = new Map(answer.value?.map((row) => [idOf(row.name), row]));
  const ticked = address.all("ticked").filter((id) => byId.has(id));
  const tick = (id: string, on: boolean) =>
    change({ticked: on ? [...ticked, id] : ticked.filter((each) => each !== id)});
  async function removeTicked() {
    try {
      for (const id of ticked) await remove(byId.get(id) as Row);
      change({ticked: undefined});
    } finally {
      answer.refresh();
    }
  }
  const all: Column<Row>[] = [
    {
      title: "Name",
      value: (row) => idOf(row.name),
      prose: true,
      cell(row) {
        const id = idOf(row.name);
        return (
          <span class="named">
            <input
              type="checkbox"
              value={id}
              aria-label={`Select ${id}`}
              checked={ticked.includes(id)}
              onChange={(event) => tick(id, event.currentTarget.checked)}
            />
            <Link to={open(id)}>{id}</Link>
          </span>
        );
      },
    },
    ...columns,
  ];
  const matches = (row: Row) =>
    all.some((column) =>
      String(column.value(row) ?? "")
        .toLowerCase()
        .includes(filter.trim().toLowerCase()),
    );
  const what = ticked.length === 1 ? ticked[0] : plural ? `${ticked.length} ${plural}` : counted(ticked.length, noun);
  return (
    <Outcome answer={answer} doing="Loading">
      {(rows) => (
        <Card id="stored" title={title}>
          {rows.length === 0 ? (
            <p class="empty">{children}</p>
          ) : (
            <>
              <div class="tools">
                <input
                  type="search"
                  aria-label="Filter"
                  placeholder="Filter"
                  value={filter}
                  onInput={(event) => setFilter(event.currentTarget.value)}
                />
                {compare &&
                  (ticked.length > 1 ? (
                    <Link to={compare(ticked)} button>
                      Compare {ticked.length}
                    </Link>
                  ) : (
                    <button type="button" disabled title="Tick two or more">
                      Compare
                    </button>
                  ))}
                <Delete what={what} work={removeTicked} disabled={ticked.length === 0} />
              </div>
              <Table rows={rows.filter((row) => matches(row) || ticked.includes(idOf(row.name)))} columns={all} />
            </>
          )}
        </Card>
      )}
    </Outcome>
  );
}
