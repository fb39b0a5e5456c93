import {useLayoutEffect, useRef, useState} from "preact/hooks";
import {TOKEN_WANTED, token} from "./api/door";

/** Asks for a token when the server does. This browser keeps it, and the address never holds it. */
export function SignIn({onChange}: {onChange: () => void}) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [text, setText] = useState("");
  useLayoutEffect(() => {
    const ask = () => dialog.current?.open || dialog.current?.showModal();
    addEventListener(TOKEN_WANTED, ask);
    return () => removeEventListener(TOKEN_WANTED, ask);
  }, []);
  function use(value: string) {
    token.set(value.trim());
    dialog.current?.close();
    onChange();
  }
  return (
    <>
      {token.get() && (
        <button
          type="button"
          id="forget"
          onClick={() => {
            setText("");
            use("");
          }}
        >
          Forget token
        </button>
      )}
      <dialog ref={dialog} aria-labelledby="token-title">
        <form
          class="form"
          onSubmit={(event) => {
            event.preventDefault();
            use(text);
          }}
        >
          <h2 id="token-title">This server needs a token</h2>
          <div class="field">
            <label for="token">Whoever runs it can give you one. A read-only token cannot simulate.</label>
            <input
              id="token"
              type="password"
              autocomplete="off"
              required
              pattern="\s*[!-~]+\s*"
              value={text}
              onInput={(event) => setText(event.currentTarget.value)}
            />
          </div>
          {token.get() && <p class="error">The server does not know that token.</p>}
          <button type="submit" class="primary">
            Use it
          </button>
        </form>
      </dialog>
    </>
  );
}
