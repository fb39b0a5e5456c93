import type {ComponentChildren} from "preact";
import {type Maybe, present} from "../lists";

export interface Figure {
  name: string;
  value: string;
  remark?: Maybe<string>;
  bad?: boolean;
}

/** A row of large numbers. */
export function Figures({figures}: {figures: Maybe<Figure>[]}) {
  return (
    <dl class="figures">
      {present(figures).map(({name, value, remark, bad}) => (
        <div data-figure={name}>
          <dt class="note">{name}</dt>
          <dd class={bad ? "bad" : undefined}>{value}</dd>
          {remark && <dd class="note">{remark}</dd>}
        </div>
      ))}
    </dl>
  );
}

/** Names and values, a pair to a line. */
export function Facts({facts}: {facts: Maybe<[string, ComponentChildren]>[]}) {
  return (
    <dl class="facts">
      {present(facts).map(([name, value]) => (
        <>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </>
      ))}
    </dl>
  );
}
