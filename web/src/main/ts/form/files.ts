// Files that users give: small ones live in the address, and large ones in this page's memory.
import {bytes} from "@orrery/pages";
import {Refusal} from "../api/door";
import type {FileChunk} from "../api/rpcs";

const LARGEST_IN_ADDRESS = 128 << 10;
/** With its base64, a request of this much still fits in a message. */
const LARGEST_IN_REQUEST = 3 << 20;

const base64 = (file: Blob) =>
  new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^data:[^,]*,?/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });

function checkSize(files: File[], most: number, key: string) {
  const size = files.reduce((total, file) => total + file.size, 0);
  if (size > most)
    throw new Refusal(`That is ${bytes(size)}, and ${bytes(most)} fit here. Compress it with gzip.`, key);
}

/** A file as a value in the address: its name, a colon and its bytes. */
export async function packed(file: File, key: string): Promise<string> {
  checkSize([file], LARGEST_IN_ADDRESS, key);
  const data = (await base64(file)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return `${file.name}:${data}`;
}

export function unpacked(value: string): Required<Pick<FileChunk, "name" | "data">> | undefined {
  const colon = value.lastIndexOf(":");
  return colon < 0 ? undefined : {name: value.slice(0, colon), data: value.slice(colon + 1)};
}

/** Files that travel whole inside a request. */
export function inline(files: File[], key: string): Promise<FileChunk[]> {
  checkSize(files, LARGEST_IN_REQUEST, key);
  return Promise.all(files.map(async (file) => ({name: file.name, data: await base64(file)})));
}

const held = new Map<string, File[]>();

/** Keeps files, and returns what stands for them in the address. */
export function hold(files: File[]): string {
  const size = files.reduce((total, file) => total + file.size, 0);
  const what = files.length === 1 ? files[0].name : `${files[0].name} and ${files.length - 1} more`;
  const label = `${what}, ${bytes(size)}:${Date.now().toString(36)}`;
  held.set(label, files);
  return label;
}

export const isHeld = (label: string) => held.has(label);

export const LOST = "A link or a reload does not keep such files. Choose them again.";

export function heldFiles(label: string, key: string): File[] {
  if (label && !held.has(label)) throw new Refusal(LOST, key);
  return held.get(label) ?? [];
}

const named = (file: File, path: string) => new File([file], path.replace(/^\//, ""));
const isVisible = (file: File) => !/(^|\/)\./.test(file.name);

async function filesUnder(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [named(file, entry.fullPath)];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const next = () => new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
  const files: File[][] = [];
  for (let batch = await next(); batch.length; batch = await next())
    files.push(...(await Promise.all(batch.map(filesUnder))));
  return files.flat().sort((a, b) => a.name.localeCompare(b.name));
}

/** What was dropped, with the files in any folder under their paths. */
export async function dropped(transfer: DataTransfer): Promise<File[]> {
  const found = [...transfer.items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry ? filesUnder(entry) : file ? [file] : [];
  });
  return (await Promise.all(found)).flat().filter(isVisible);
}

export const chosen = (list: FileList | null) =>
  [...(list ?? [])].map((file) => named(file, file.webkitRelativePath || file.name)).filter(isVisible);

/** Has the browser save a file. */
export function save(file: File, name = file.name) {
  const link = Object.assign(document.createElement("a"), {href: URL.createObjectURL(file), download: name});
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
