import {counted} from "../format";
import {distinct} from "../lists";

const SHOWN = 3;

const list = (warnings: string[]) => (
  <ul>
    {warnings.map((warning) => (
      <li>{warning}</li>
    ))}
  </ul>
);

export function Warnings({warnings}: {warnings: string[]}) {
  const all = distinct(warnings);
  if (!all.length) return null;
  return (
    <aside class="warnings" aria-label="Warnings">
      {list(all.slice(0, SHOWN))}
      {all.length > SHOWN && (
        <details>
          <summary>{counted(all.length - SHOWN, "more warning")}</summary>
          {list(all.slice(SHOWN))}
        </details>
      )}
    </aside>
  );
}
