import type {ComponentChildren} from "preact";
import type {Address} from "../address";
import {Link} from "./Link";

/** A form on the left, and what comes of it on the right. */
export function Split({side, children}: {side: ComponentChildren; children: ComponentChildren}) {
  return (
    <div class="split">
      <aside class="side">{side}</aside>
      <div class="result" id="result" tabIndex={-1}>
        {children}
      </div>
    </div>
  );
}

interface DetailProps {
  /** The list that it is one of. */
  back: Address;
  backTo: string;
  title: string;
  tools?: ComponentChildren;
  children: ComponentChildren;
}

/** One stored thing, over the whole width. */
export function Detail({back, backTo, title, tools, children}: DetailProps) {
  return (
    <div class="result detail" id="result" tabIndex={-1}>
      <div class="heading">
        <Link to={back}>{backTo}</Link>
        <span class="note">/</span>
        <h1>{title}</h1>
        {tools}
      </div>
      {children}
    </div>
  );
}
