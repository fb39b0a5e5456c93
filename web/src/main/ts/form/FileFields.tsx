import type {ComponentChildren} from "preact";
import {useRef, useState} from "preact/hooks";
import {useAction} from "../api/hooks";
import {Field, FieldError} from "./Field";
import {useForm} from "./Form";
import {chosen, dropped, hold, isHeld, LOST, packed, unpacked} from "./files";

interface ChooserProps {
  name: string;
  /** Where the button's own words do not say what it is for. */
  label?: string;
  many?: boolean;
  folder?: boolean;
  onFiles: (files: File[]) => void;
  children: ComponentChildren;
}

export function Chooser({name, label, many, folder, onFiles, children}: ChooserProps) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" class="link" aria-label={label} onClick={() => input.current?.click()}>
        {children}
      </button>
      <input
        ref={input}
        type="file"
        id={`file-${name}`}
        hidden
        multiple={many}
        {...(folder && {webkitdirectory: true})}
        onChange={({currentTarget}) => {
          const files = chosen(currentTarget.files);
          currentTarget.value = "";
          if (files.length) onFiles(files);
        }}
      />
    </>
  );
}

function Chip({name, label, onRemove}: {name: string; label: string; onRemove: () => void}) {
  return (
    <div class="chip" id={`chosen-${name}`}>
      <span>{label}</span>
      <button type="button" class="plain" aria-label={`Remove ${label}`} onClick={onRemove}>
        ✕
      </button>
    </div>
  );
}

interface ChoiceProps {
  name: string;
  label: string;
  /** With none, only a file will do. */
  choices?: string[];
  placeholder?: string;
  /** What kinds of file it takes. */
  about: string;
}

/** A name from a list, or in its place a small file, which the address then holds. */
export function NameOrFile({name, label, choices, placeholder, about}: ChoiceProps) {
  const {address, edit, errorAt} = useForm();
  const reading = useAction(address.get(name));
  const file = unpacked(address.get(name));
  const chooser = (
    <Chooser
      name={name}
      label={`Upload a file for ${label}: ${about}`}
      onFiles={([first]) => reading.run(async () => edit({[name]: await packed(first, name)}))}
    >
      <span title={about}>Upload…</span>
    </Chooser>
  );
  return (
    <>
      {file || !choices ? (
        <div class="field wide">
          <div class="label">
            <span>{label}</span>
            {chooser}
          </div>
          {file && <Chip name={name} label={file.name} onRemove={() => edit({[name]: undefined})} />}
          <FieldError name={name} message={errorAt(name)} />
        </div>
      ) : (
        <Field name={name} label={label} choices={choices} placeholder={placeholder} wide>
          {chooser}
        </Field>
      )}
      <FieldError name={`${name}-file`} message={reading.error?.message} />
    </>
  );
}

interface DropProps {
  name: string;
  label: string;
  /** What kinds of file it takes. */
  about?: string;
  many?: boolean;
}

/** Files of any size, dropped or chosen. The address holds only their names. */
export function DropField({name, label, about, many}: DropProps) {
  const {address, edit, errorAt} = useForm();
  const [over, setOver] = useState(false);
  const value = address.get(name);
  const take = (files: File[]) => files.length && edit({[name]: hold(many ? files : files.slice(0, 1))});
  return (
    <fieldset
      class={over ? "drop wide over" : "drop wide"}
      id={`drop-${name}`}
      aria-label={label}
      onDragOver={(event) => {
        event.preventDefault();
        setOver(true);
      }}
      onDragLeave={() => setOver(false)}
      onDrop={(event) => {
        event.preventDefault();
        setOver(false);
        if (event.dataTransfer) dropped(event.dataTransfer).then(take);
      }}
    >
      <b>{label}</b>
      <p>
        Drop here, or choose{" "}
        <Chooser name={name} label={`Choose ${label}`} many={many} onFiles={take}>
          {many ? "files" : "a file"}
        </Chooser>
        {many && " or "}
        {many && (
          <Chooser name={`${name}-folder`} label={`Choose a folder of ${label}`} folder onFiles={take}>
            a folder
          </Chooser>
        )}
      </p>
      {about && <p class="note">{about}</p>}
      {value && <Chip name={name} label={value.replace(/:\w*$/, "")} onRemove={() => edit({[name]: undefined})} />}
      <FieldError name={name} message={value && !isHeld(value) ? LOST : errorAt(name)} />
    </fieldset>
  );
}
