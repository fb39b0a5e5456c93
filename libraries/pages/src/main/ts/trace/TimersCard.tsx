import {useState} from "preact/hooks";
import type {Profile} from "../api";
import {number} from "../format";
import {Card} from "../parts/Card";
import {Table} from "../parts/Table";
import {formatOf, nounOf} from "./words";

const KINDS = {TIMER_KIND_FLAT: "Flat", TIMER_KIND_PATH: "Callpaths", TIMER_KIND_SAMPLE: "Samples"};

export function TimersCard({profile}: {profile: Profile}) {
  const {metrics, timers} = profile;
  const kinds = Object.entries(KINDS).filter(([value]) => timers.some((timer) => timer.kind === value));
  const [kind, setKind] = useState(kinds[0]?.[0]);
  // A formula is there only if it was asked for.
  const [place, setPlace] = useState(
    Math.max(
      0,
      metrics.findIndex((each) => each.derived),
    ),
  );
  const [search, setSearch] = useState("");
  const metric = metrics[place] ?? metrics[0];
  const format = formatOf(metric);
  if (!timers.length) return null;
  return (
    <Card
      id="profile"
      title="Profile"
      menu="Profile"
      about={`The largest timers, as means over ${nounOf(profile)}s. Exclusive values leave out what a timer calls, and a kernel’s waiting and overlap.`}
    >
      <div class="tools">
        <select aria-label="Kind" value={kind} onChange={(event) => setKind(event.currentTarget.value)}>
          {kinds.map(([value, text]) => (
            <option value={value}>{text}</option>
          ))}
        </select>
        {metrics.length > 1 && (
          <select
            aria-label="Metric"
            value={metric.name}
            onChange={(event) => setPlace(event.currentTarget.selectedIndex)}
          >
            {metrics.map(({name}) => (
              <option value={name}>{name}</option>
            ))}
          </select>
        )}
        <input
          type="search"
          placeholder="Filter by name"
          aria-label="Filter by name"
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
      </div>
      <Table
        rows={timers.filter(
          (timer) =>
            timer.kind === kind &&
            timer.metric === metric.name &&
            timer.name.toLowerCase().includes(search.toLowerCase()),
        )}
        columns={[
          {title: "Name", value: (timer) => timer.name, prose: true},
          {title: "Exclusive", value: (timer) => timer.exclusive?.mean, format, bar: true},
          {title: "Least", value: (timer) => timer.exclusive?.least, format},
          {title: "Most", value: (timer) => timer.exclusive?.most, format},
          {title: "Inclusive", value: (timer) => timer.inclusive?.mean, format},
          {title: "Calls", value: (timer) => timer.calls?.mean, format: number},
          !metric.derived && {
            title: "Per call",
            value: ({inclusive, calls}) => (inclusive && calls?.mean ? inclusive.mean / calls.mean : undefined),
            format,
          },
        ]}
      />
    </Card>
  );
}
