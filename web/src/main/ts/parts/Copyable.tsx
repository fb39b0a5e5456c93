import {useRef, useState} from "preact/hooks";

/** Text to take elsewhere, such as a command. */
export function Copyable({id, text}: {id: string; text: string}) {
  const box = useRef<HTMLPreElement>(null);
  const [outcome, setOutcome] = useState<{text: string; word: string}>();
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome({text, word: "Copied"});
    } catch {
      // A page that came without TLS from another host has no clipboard.
      if (box.current) getSelection()?.selectAllChildren(box.current);
      setOutcome({text, word: "Press Ctrl-C"});
    }
  }
  return (
    <div class="copyable">
      <pre id={id} ref={box}>
        {text}
      </pre>
      <button type="button" id={`copy-${id}`} aria-live="polite" onClick={copy}>
        {outcome?.text === text ? outcome.word : "Copy"}
      </button>
    </div>
  );
}
