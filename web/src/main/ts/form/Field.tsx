import type {ComponentChildren} from "preact";
import {useLayoutEffect, useRef} from "preact/hooks";
import {useForm} from "./Form";

interface FieldProps {
  /** Its key in the address. */
  name: string;
  label: string;
  /** What it means, shown on hover and read out by a screen reader. */
  about?: string;
  /** What holds while it is empty. */
  placeholder?: string;
  /** With these it is a menu. */
  choices?: string[];
  /** With this it is a box of so many lines. */
  lines?: number;
  wide?: boolean;
  /** Whether the key stays in the address, and so the field on the screen, when it is emptied. */
  lasting?: boolean;
  /** Beside the label. */
  children?: ComponentChildren;
}

export function FieldError({name, message}: {name: string; message?: string}) {
  const shown = useRef<HTMLParagraphElement>(null);
  useLayoutEffect(() => {
    // A link can bring a mistake in a field that is out of sight. Whoever is typing is not moved.
    if (!document.activeElement?.matches("input, select, textarea")) shown.current?.scrollIntoView({block: "nearest"});
  }, [message]);
  return message ? (
    <p ref={shown} id={`error-${name}`} class="error" role="alert">
      {message}
    </p>
  ) : null;
}

export function Field({name, label, about, placeholder, choices, lines, wide, lasting, children}: FieldProps) {
  const {address, edit, errorAt} = useForm();
  const value = address.get(name);
  const error = errorAt(name);
  const shared = {
    id: `field-${name}`,
    name,
    value,
    title: about,
    class: value ? "given" : undefined,
    "aria-invalid": Boolean(error),
    "aria-describedby": error && `error-${name}`,
    onInput: ({currentTarget}: {currentTarget: {value: string}}) =>
      edit({[name]: currentTarget.value || (lasting ? "" : undefined)}),
  };
  return (
    <>
      <div class={wide || lines ? "field wide" : "field"}>
        <div class="label">
          <label for={shared.id} title={about}>
            {label}
          </label>
          {children}
        </div>
        {choices?.length ? (
          <select {...shared} onChange={shared.onInput}>
            {placeholder !== undefined && <option value="">{placeholder}</option>}
            {(!value || choices.includes(value) ? choices : [value, ...choices]).map((choice) => (
              <option value={choice}>{choice}</option>
            ))}
          </select>
        ) : lines ? (
          <textarea {...shared} rows={lines} placeholder={placeholder} spellcheck={false} wrap="off" />
        ) : (
          <input {...shared} placeholder={placeholder} autocomplete="off" spellcheck={false} />
        )}
      </div>
      <FieldError name={name} message={error} />
    </>
  );
}

export function Check({name, label}: {name: string; label: string}) {
  const {address, edit} = useForm();
  return (
    <label class="check wide">
      <input
        type="checkbox"
        name={name}
        checked={Boolean(address.get(name))}
        onChange={(event) => edit({[name]: event.currentTarget.checked ? "yes" : undefined})}
      />
      {label}
    </label>
  );
}
