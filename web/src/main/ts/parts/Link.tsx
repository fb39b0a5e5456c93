import type {ComponentChildren} from "preact";
import {type Address, go} from "../address";

interface LinkProps {
  to: Address;
  current?: boolean;
  button?: boolean;
  children: ComponentChildren;
}

export function Link({to, current, button, children}: LinkProps) {
  return (
    <a
      href={String(to)}
      class={button ? "button" : undefined}
      aria-current={current ? "page" : undefined}
      onClick={(event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        go(to);
      }}
    >
      {children}
    </a>
  );
}
