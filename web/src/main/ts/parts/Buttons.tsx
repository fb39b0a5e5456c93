// Buttons whose work may take a while, or fail.
import {Warnings} from "@orrery/pages";
import type {ComponentChildren} from "preact";
import {useLayoutEffect, useRef, useState} from "preact/hooks";
import {type Action, useAction} from "../api/hooks";
import {save} from "../form/files";
import {Failure} from "./Outcome";

interface ActProps {
  id?: string;
  work: () => Promise<unknown>;
  primary?: boolean;
  disabled?: boolean;
  children: ComponentChildren;
}

export function Act({id, work, primary, disabled, children}: ActProps) {
  const {busy, error, run} = useAction();
  return (
    <>
      <button
        type="button"
        id={id}
        class={primary ? "primary" : undefined}
        disabled={disabled}
        aria-busy={busy}
        onClick={() => run(work)}
      >
        {children}
      </button>
      <Failure error={error} />
    </>
  );
}

export function Submit({action, children}: {action: Action; children: ComponentChildren}) {
  return (
    <button type="submit" id="submit" class="primary wide" aria-busy={action.busy}>
      {children}
    </button>
  );
}

interface DownloadProps {
  id: string;
  get: () => Promise<{file: File; warnings: string[]}>;
  /** What to call the file, before its ending. */
  name: string;
  children: ComponentChildren;
}

export function Download({id, get, name, children}: DownloadProps) {
  const [warnings, setWarnings] = useState<string[]>([]);
  async function work() {
    const got = await get();
    save(got.file, got.file.name.startsWith(name) ? got.file.name : got.file.name.replace(/^[^.]*/, () => name));
    setWarnings(got.warnings);
  }
  return (
    <>
      <Act id={id} work={work}>
        {children}
      </Act>
      <Warnings warnings={warnings} />
    </>
  );
}

/** Asks first, with the focus on the safe answer. */
export function Delete({what, work, disabled}: {what: string; work: () => Promise<unknown>; disabled?: boolean}) {
  const [asked, setAsked] = useState<string>();
  const button = useRef<HTMLButtonElement>(null);
  const asking = asked === what && !disabled;
  useLayoutEffect(() => {
    if (asking) button.current?.focus();
  }, [asking]);
  return (
    <>
      {asking && (
        <span class="confirm">
          Delete {what} for good?
          <Act id="confirm" work={() => work().then(() => setAsked(undefined))}>
            Delete
          </Act>
        </span>
      )}
      <button
        type="button"
        id="delete"
        ref={button}
        disabled={disabled}
        onClick={() => setAsked(asking ? undefined : what)}
      >
        {asking ? "Keep" : "Delete…"}
      </button>
    </>
  );
}
