// The HTTP door's protocol: calls as JSON, uploads as forms, and downloads as files.

/** A refusal, by the server or before a request is sent. */
export class Refusal extends Error {
  constructor(
    message: string,
    /** The setting or field at fault, if that is known. */
    readonly key = "",
    readonly code = "invalid_argument",
  ) {
    super(message);
  }
}

export const refusalOf = (failure: unknown) =>
  failure instanceof Refusal ? failure : new Refusal(String(failure), "", "internal");

const TOKEN = "orrery.token";
export const TOKEN_WANTED = "orrery-token-wanted";

export const token = {
  get: () => localStorage.getItem(TOKEN) ?? "",
  set: (value: string) => (value ? localStorage.setItem(TOKEN, value) : localStorage.removeItem(TOKEN)),
};

const authorization = (): Record<string, string> => (token.get() ? {Authorization: `Bearer ${token.get()}`} : {});

export const freshId = (bytes: number) =>
  Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) => byte.toString(16).padStart(2, "0")).join("");

const unreachable = () => new Refusal("The server does not answer. Check that it is running.", "", "unavailable");

function refusalIn(status: number, type: string | null, body: string): Refusal {
  if (type !== "application/json") return new Refusal(`The server answered ${status}: ${body}`, "", "unknown");
  const {code, message, details} = JSON.parse(body);
  if (code === "unauthenticated") dispatchEvent(new Event(TOKEN_WANTED));
  return new Refusal(message.replace(/^(settings|values): /, ""), details[0]?.debug.metadata?.key, code);
}

async function post(method: string, request: object, accept: string, signal?: AbortSignal): Promise<Response> {
  const id = freshId(16);
  // The door cannot see a client hang up, so it is told, and stops the work.
  const cancel = () => {
    fetch(`calls/${id}`, {method: "DELETE", headers: authorization(), keepalive: true}).catch(() => {});
  };
  signal?.addEventListener("abort", cancel);
  if (signal) addEventListener("pagehide", cancel);
  const response = await fetch(method, {
    method: "POST",
    headers: {...authorization(), "Content-Type": "application/json", Accept: accept, "X-Request-Id": id},
    body: JSON.stringify(request),
    signal,
  })
    .catch(() => Promise.reject(unreachable()))
    .finally(() => {
      signal?.removeEventListener("abort", cancel);
      removeEventListener("pagehide", cancel);
    });
  if (!response.ok) throw refusalIn(response.status, response.headers.get("Content-Type"), await response.text());
  return response;
}

/** A unary RPC, or one whose stream of answers is merged. */
export const call =
  <Request extends object, Answer>(method: string) =>
  async (request: Request, signal?: AbortSignal): Promise<Answer> =>
    (await post(method, request, "application/json", signal)).json();

/** An RPC that answers with files. Several come as one zip. */
export const download =
  <Request extends object>(method: string) =>
  async (request: Request): Promise<{file: File; warnings: string[]}> => {
    const response = await post(method, request, "application/octet-stream");
    const header = (name: string) => decodeURIComponent(response.headers.get(name) ?? "");
    const name = header("Content-Disposition").replace(/^.*?''/, "");
    return {
      file: new File([await response.blob()], name),
      warnings: JSON.parse(header("Orrery-Response")).warnings ?? [],
    };
  };

/** An RPC that takes files of any size. Unlike fetch, an XMLHttpRequest tells how far it has got. */
export const upload =
  <Request extends object, Answer>(method: string) =>
  (request: Request, files: File[], onProgress?: (share: number) => void) =>
    new Promise<Answer>((resolve, reject) => {
      const form = new FormData();
      form.append("request", JSON.stringify(request));
      for (const file of files) form.append("file", file, file.name);
      const http = new XMLHttpRequest();
      http.open("POST", method);
      for (const [name, value] of Object.entries(authorization())) http.setRequestHeader(name, value);
      http.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
      http.onerror = () => reject(unreachable());
      http.onload = () =>
        http.status === 200
          ? resolve(JSON.parse(http.responseText))
          : reject(refusalIn(http.status, http.getResponseHeader("Content-Type"), http.responseText));
      http.send(form);
    });
