import {percent} from "@orrery/pages";
import type {ComponentChildren} from "preact";
import {useState} from "preact/hooks";
import {type Address, changeOn} from "../address";
import {Refusal} from "../api/door";
import {useAction} from "../api/hooks";
import {Check, Field} from "../form/Field";
import {DropField} from "../form/FileFields";
import {Fields, Form} from "../form/Form";
import {heldFiles, isHeld} from "../form/files";
import {Submit} from "../parts/Buttons";

interface UploadProps {
  address: Address;
  /** What the files are called, and what kinds there are. */
  label: string;
  about: string;
  send: (
    options: {name: string; replace: boolean},
    files: File[],
    onProgress: (share: number) => void,
  ) => Promise<() => void>;
  /** More fields. */
  children?: ComponentChildren;
}

/** The first file's folder, or else its name without the endings. */
const nameFrom = ([first]: File[]) =>
  first?.name
    .replace(first.name.includes("/") ? /\/.*/ : /\..*/, "")
    .replace(/[^\w.-]+/g, "-")
    .replace(/^[_.-]+/, "") ?? "";

/** Stores files. `send` returns what to do once the form is cleared. */
export function Upload({address, label, about, send, children}: UploadProps) {
  const storing = useAction(String(address.without(["ticked"])));
  const [share, setShare] = useState(0);
  const usual = isHeld(address.get("files")) ? nameFrom(heldFiles(address.get("files"), "files")) : "";
  async function store() {
    const files = heldFiles(address.get("files"), "files");
    if (!files.length) throw new Refusal("Choose the files first.", "files");
    setShare(0);
    const options = {name: address.get("name").trim() || usual, replace: Boolean(address.get("replace"))};
    const next = await send(options, files, setShare).catch((error: Refusal) => {
      throw error.code === "already_exists" ? new Refusal(error.message, "name") : error;
    });
    changeOn(address.screen, {files: undefined, name: undefined, replace: undefined});
    next();
  }
  return (
    <Form
      address={address}
      label="Upload"
      error={storing.error}
      required={["files", "name"]}
      otherwise="files"
      onSubmit={() => storing.run(store)}
    >
      <Fields>
        <DropField name="files" label={label} about={about} many />
        <Field name="name" label="Store as" placeholder={usual} wide />
        <Check name="replace" label="Replace one of that name" />
        {children}
      </Fields>
      <Submit action={storing}>{!storing.busy ? "Store" : share < 1 ? `Sending: ${percent(share)}` : "Reading"}</Submit>
    </Form>
  );
}
