// How busy the ranks are: over time, and one by one.
import type {PathStep, PeTotals, Profile, Utilisation} from "../api";
import {HeatChart} from "../charts/HeatChart";
import {nameAxis} from "../charts/options";
import {StackChart} from "../charts/StackChart";
import {capital, percent, preciseSeconds, seconds, wholePercent} from "../format";
import {clamp, sum} from "../lists";
import {Card} from "../parts/Card";
import {Table} from "../parts/Table";
import {COMMUNICATION, IDLE, OVERHEAD} from "../theme";
import {ACCOUNT, entryColours, nounOf} from "./words";

function timeLabels({beginSeconds, binSeconds, busyRatios}: Utilisation): string[] {
  const digits = 3 + Math.ceil(Math.log10(1 + beginSeconds / (binSeconds * busyRatios.length)));
  return busyRatios.map((_, bin) => preciseSeconds(beginSeconds + bin * binSeconds, digits));
}

export function OverviewCard({
  profile,
  onShow,
}: {
  profile: Profile;
  onShow?: (title: string, stretch: PathStep) => void;
}) {
  const use = profile.utilisation;
  if (!use) return null;
  const noun = nounOf(profile);
  const labels = timeLabels(use);
  const names = use.rows.map((row) => `${capital(noun)} ${row.name}`);
  return (
    <Card
      id="overview"
      title="Overview"
      about={`The share of time that each ${noun} works.${onShow ? " Click to see that moment on the timeline." : ""}`}
      half
    >
      <HeatChart
        label="Work by rank and time"
        height={clamp(70 + 24 * names.length, 140, 300)}
        x={nameAxis(labels, {}, {interval: Math.ceil(labels.length / 6) - 1})}
        y={nameAxis(names, {}, {interval: Math.ceil(names.length / 8) - 1})}
        cells={use.rows.flatMap((row, place) =>
          row.values.map((value, bin): [number, number, number] => [bin, place, value]),
        )}
        max={1}
        format={wholePercent}
        explain={(bin, place, value) => [names[place], `${percent(value)} working at ${labels[bin]}`]}
        onPick={
          onShow &&
          ((bin, place, value) => {
            const beginSeconds = use.beginSeconds + bin * use.binSeconds;
            onShow(`${percent(value)} working`, {
              pe: Number.parseInt(use.rows[place].name, 10),
              beginSeconds,
              endSeconds: beginSeconds + use.binSeconds,
            });
          })
        }
      />
    </Card>
  );
}

function TimeProfileCard({profile, use}: {profile: Profile; use: Utilisation}) {
  const colourOf = entryColours(profile);
  const each = (value: (busy: number, bin: number) => number) =>
    use.busyRatios.map((busy, bin) => Math.max(0, value(busy, bin)));
  return (
    <Card id="time-profile" title="Time profile" about={`What the ${nounOf(profile)}s do over time, as a mean.`} half>
      <StackChart
        label="Time profile"
        shape="area"
        labels={timeLabels(use)}
        format={percent}
        scale={{max: 1}}
        layers={[
          ...use.entries.map(({name, values}) => ({name, colour: colourOf(name), values})),
          {
            name: "Other work",
            colour: "#b9c8ec",
            values: each(
              (busy, bin) => busy - use.communicationRatios[bin] - sum(use.entries.map((entry) => entry.values[bin])),
            ),
          },
          {name: "Communication", colour: COMMUNICATION, values: use.communicationRatios},
          {
            name: "Overhead, or not running",
            colour: OVERHEAD,
            values: each((busy, bin) => 1 - busy - use.idleRatios[bin]),
          },
          {name: "Idle", colour: IDLE, values: use.idleRatios},
        ]}
      />
    </Card>
  );
}

function Accounts({pes, noun}: {pes: PeTotals[]; noun: string}) {
  return (
    <Table
      rows={pes}
      columns={[
        {title: capital(noun), value: (pe) => pe.label},
        ...ACCOUNT.map(([title, , value]) => ({title, value, format: seconds})),
        pes.some((pe) => pe.hostSeconds > 0) && {
          title: "Idle for the host",
          value: (pe) => pe.hostSeconds,
          format: seconds,
        },
        pes.some((pe) => pe.waitSeconds > 0) && {
          title: "Idle for other ranks",
          value: (pe) => pe.waitSeconds,
          format: seconds,
        },
      ]}
    />
  );
}

export function UsageCards({profile}: {profile: Profile}) {
  const {pes, communicationThreads, utilisation} = profile;
  const noun = nounOf(profile);
  const sampled = pes.length < profile.peCount ? ` These are ${pes.length} of them, with the busiest.` : "";
  return (
    <>
      <Card id="usage" title="Usage profile" about={`Where the time of each ${noun} goes.${sampled}`} menu="Usage" half>
        <StackChart
          label="Usage profile"
          labels={pes.map((pe) => pe.label)}
          layers={ACCOUNT.map(([name, colour, time]) => ({name, colour, values: pes.map(time)}))}
          format={seconds}
          heading={(label) => `${capital(noun)} ${label}`}
        />
        <details>
          <summary class="note">As a table</summary>
          <Accounts pes={pes} noun={noun} />
        </details>
      </Card>
      {utilisation && <TimeProfileCard profile={profile} use={utilisation} />}
      {communicationThreads.length > 0 && (
        <Card
          id="threads"
          title="Communication threads"
          about="They play no part in the balance or the lost time."
          half
        >
          <Accounts pes={communicationThreads} noun={noun} />
        </Card>
      )}
    </>
  );
}
