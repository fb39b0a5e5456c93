import type {Vulnerability} from "../api";
import {counted, percent, wholePercent} from "../format";
import {distinct, sum} from "../lists";
import {Card} from "../parts/Card";
import {Table} from "../parts/Table";
import {outcomeColumns} from "./columns";

/** An interval wider than this says too little to be shaded. */
const UNSURE = 0.5;

function Bit({bit, row}: {bit: number; row?: Vulnerability}) {
  const critical = row?.outcomes?.critical;
  const sure = critical && critical.high - critical.low <= UNSURE;
  return (
    <li data-bit={bit}>
      <span
        class="note"
        style={{fontSize: 11}}
      >{`${bit} ${row?.bitRole.replace("exponent", "exp.").replace("mantissa", "mant.") ?? ""}`}</span>
      {row && critical ? (
        <span class={sure ? "cell" : "cell unsure"} style={{"--share": percent(critical.value)}}>
          <b>{sure ? wholePercent(critical.value) : "?"}</b>
          <span>{`${Math.round(100 * critical.low)}–${wholePercent(critical.high)}`}</span>
          <span>{counted(row.faultCount, "fault")}</span>
        </span>
      ) : (
        <span class="cell unsure">
          <b>–</b>
          <span>not</span>
          <span>drawn</span>
        </span>
      )}
    </li>
  );
}

/** The share of runs that are critical, for each thing that bits hold. */
function byRole(rows: Vulnerability[]): string[] {
  return ["sign", "exponent", "mantissa"].flatMap((role) => {
    const own = rows.filter((row) => row.bitRole === role);
    const faults = sum(own.map((row) => Number(row.faultCount)));
    const critical = sum(own.map((row) => Number(row.faultCount) * (row.outcomes?.critical?.value ?? 0)));
    return faults ? [`${wholePercent(critical / faults)} in ${role} bits (${counted(faults, "fault")})`] : [];
  });
}

export function BitsCard({rows}: {rows: Vulnerability[]}) {
  if (!rows.length) return null;
  const roles = byRole(rows);
  return (
    <Card
      id="bits"
      title="Vulnerability by bit"
      menu="Bits"
      about="The share of runs that are critical, its interval, and the faults that it rests on. A question mark stands where there are too few to say: inject more to narrow it."
    >
      {roles.length > 0 && <p>Critical runs: {roles.join(", ")}.</p>}
      {distinct(rows.map((row) => row.site)).map((site) => {
        const own = rows.filter((row) => row.site === site);
        const top = own[0].bitCount - 1;
        return (
          <>
            <h3>{site}</h3>
            <ul class="bits" data-site={site}>
              {Array.from({length: top + 1}, (_, place) => (
                <Bit bit={top - place} row={own.find((row) => row.bit === top - place)} />
              ))}
            </ul>
          </>
        );
      })}
      <details>
        <summary class="note">As a table, with the errors</summary>
        <Table<Vulnerability>
          rows={rows}
          columns={[
            {title: "Site", value: (row) => row.site},
            {title: "Bit", value: (row) => row.bit, format: String},
            {title: "Holds", value: (row) => row.bitRole},
            {title: "Faults", value: (row) => row.faultCount, format: String},
            ...outcomeColumns<Vulnerability>(),
          ]}
        />
      </details>
    </Card>
  );
}
