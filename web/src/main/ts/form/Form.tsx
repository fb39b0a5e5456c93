// A form whose values are keys of the address, and which shows a refusal beside the field that caused it.
import {type ComponentChildren, createContext} from "preact";
import {useContext, useRef, useState} from "preact/hooks";
import {type Address, type Changes, change} from "../address";
import {Refusal} from "../api/door";

interface FormState {
  address: Address;
  edit: (changes: Changes) => void;
  errorAt: (key: string) => string | undefined;
}

const Context = createContext<FormState>(undefined as never);

export const useForm = () => useContext(Context);

const OF_INPUT = ["invalid_argument", "not_found", "already_exists", "resource_exhausted"];

/** The server names the key where it can. Otherwise it is one that the sentence mentions, or the one just changed. */
function culprit({key, message, code}: Refusal, address: Address, fields: string[], edited?: string) {
  if (!OF_INPUT.includes(code)) return undefined;
  const given = [...(edited ? [edited] : []), ...address.keys()].filter((each) => address.get(each));
  const nested = (a: string, b: string) => a.startsWith(`${b}.`) || b.startsWith(`${a}.`);
  return (
    [...fields, ...given].find((each) => each === key) ??
    given.find((each) => nested(each, key) && each !== "model") ??
    given.find((each) => each.includes(".") && message.includes(each)) ??
    edited
  );
}

interface FormProps {
  address: Address;
  label: string;
  error?: Refusal;
  /** Fields that a refusal may name although they are empty. */
  required?: string[];
  /** For a form that is sent as a whole, the field that takes a refusal which names none. */
  otherwise?: string;
  onSubmit?: () => void;
  children: ComponentChildren;
}

export function Form({address, label, error, required = [], otherwise, onSubmit, children}: FormProps) {
  const edited = useRef<string>();
  const blamed = error && culprit(error, address, required, onSubmit ? undefined : edited.current);
  const state: FormState = {
    address,
    edit(changes) {
      [edited.current] = Object.keys(changes);
      change(changes);
    },
    errorAt: (key) => (key === (blamed ?? otherwise) ? error?.message : undefined),
  };
  return (
    <form
      class="form"
      aria-label={label}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit?.();
      }}
    >
      <Context.Provider value={state}>{children}</Context.Provider>
    </form>
  );
}

export const Fields = ({children}: {children: ComponentChildren}) => <div class="fields">{children}</div>;

interface GroupProps {
  title: string;
  /** Those of its fields. It opens if any has a value. */
  keys: string[];
  open?: boolean;
  children: ComponentChildren;
}

export function Group({title, keys, open, children}: GroupProps) {
  const {address, edit, errorAt} = useForm();
  const given = keys.filter((key) => address.get(key));
  const [opened, setOpened] = useState<boolean>();
  const shown = keys.some(errorAt) || (opened ?? (open || given.length > 0));
  return (
    <details class="group" open={shown} onToggle={(event) => setOpened(event.currentTarget.open)}>
      <summary>
        {title} {given.length > 0 && <span class="badge">{given.length}</span>}
      </summary>
      {shown && given.length > 0 && (
        <button
          type="button"
          class="link clear"
          aria-label={`Clear ${title}`}
          onClick={() => edit(Object.fromEntries(given.map((key) => [key, undefined])))}
        >
          Clear
        </button>
      )}
      {shown && <Fields>{children}</Fields>}
    </details>
  );
}

/** A field's value for a request that takes a whole number there; 0 if it is empty. */
export function wholeIn(address: Address, key: string, least = 1): number {
  const text = address.get(key).trim();
  if (text && (!/^\d{1,9}$/.test(text) || Number(text) < least)) {
    throw new Refusal(`"${text}" is not a whole number of ${least} or more.`, key);
  }
  return Number(text);
}

/** The items of a field that holds a list. */
export const listIn = (address: Address, key: string) =>
  address
    .get(key)
    .split(/[\s,]+/)
    .filter(Boolean);

export const linesIn = (address: Address, key: string) =>
  address
    .get(key)
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
