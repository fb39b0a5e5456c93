import {type Report, type TimelineState, TraceView} from "@orrery/pages";
import {useState} from "preact/hooks";
import {type Address, change, go} from "../address";
import {useAnswer} from "../api/hooks";
import {tracing} from "../api/rpcs";
import {Delete, Download} from "../parts/Buttons";
import {Detail} from "../parts/Layouts";
import {Link} from "../parts/Link";
import {Outcome} from "../parts/Outcome";

/** What is in sight of the timeline, and the range that is profiled. */
const SIGHT = ["from", "to", "row"] as const;
const RANGE = ["begin", "end"];
/** All the keys of this view. */
export const SHOWN = ["show", "weak", ...SIGHT, ...RANGE];
const FORMATS = ["chrome", "csv", "orrery", "projections", "tau"];

function Export({name}: {name: string}) {
  const [format, setFormat] = useState(FORMATS[0]);
  return (
    <>
      <select aria-label="Format" value={format} onChange={(event) => setFormat(event.currentTarget.value)}>
        {FORMATS.map((each) => (
          <option value={each}>{each}</option>
        ))}
      </select>
      <Download id="export" key={format} name={name} get={() => tracing.download({name, format})}>
        Export
      </Download>
    </>
  );
}

/** One trace, or several side by side. */
export function ShownTraces({address}: {address: Address}) {
  const names = address.all("show");
  const [name] = names;
  const several = names.length > 1;
  const back = address.without(SHOWN);
  const [beginSeconds, endSeconds] = RANGE.map((key) => Number(address.get(key)));
  const page = {
    names,
    selection: endSeconds ? {beginSeconds, endSeconds} : undefined,
    weakScaling: Boolean(address.get("weak")),
  };
  const answer = useAnswer(
    page,
    async (signal) => (await tracing.report({page: {...page, served: true}}, signal)).report as Report,
  );
  const state: TimelineState = Object.fromEntries(
    SIGHT.filter(address.get)
      .map((key) => [key, Number(address.get(key))])
      .filter(([, value]) => Number.isFinite(value)),
  );
  const tools = (
    <>
      {page.selection && (
        <Link to={address.without([...SIGHT, ...RANGE])} button>
          Back to the whole run
        </Link>
      )}
      {several && (
        <label class="check">
          <input
            type="checkbox"
            checked={page.weakScaling}
            onChange={() => change({weak: page.weakScaling ? undefined : "yes"})}
          />
          Weak scaling
        </label>
      )}
      <Download id="report" name={names.join("-")} get={() => tracing.render(page)}>
        Save as a page
      </Download>
      {!several && <Export name={name} />}
      {!several && <Delete what={name} work={() => tracing.delete({name}).then(() => go(back))} />}
    </>
  );
  return (
    <Detail
      back={back}
      backTo="Traces"
      title={several ? `${names.length} runs compared` : (answer.value?.title ?? name)}
      tools={tools}
    >
      <Outcome answer={{...answer, earlier: undefined}} doing="Analysing">
        {(report) => (
          <TraceView
            report={report}
            state={state}
            onState={(next) => change(Object.fromEntries(SIGHT.map((key) => [key, next[key]?.toString()])))}
            fetchWindow={async (request) =>
              (await tracing.window({...request, name: report.profile?.trace || name})).window
            }
            onProfile={
              several
                ? undefined
                : ({from, to}) => go(address.without([...SIGHT]).with({begin: String(from), end: String(to)}))
            }
          />
        )}
      </Outcome>
    </Detail>
  );
}
