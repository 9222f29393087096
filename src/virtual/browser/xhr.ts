import type { MachineTimer } from "../core/machine.js";
import { EVENT_CLASSES, fire, handlersFor, Target } from "./events.js";
import type { Realm } from "./realm.js";

/** What a class that makes requests is built on. */
export interface Requester {
  readonly realm: Realm;
  readonly fetch: typeof fetch;
}

const STATES = { UNSENT: 0, OPENED: 1, HEADERS_RECEIVED: 2, LOADING: 3, DONE: 4 } as const;
const HANDLERS = handlersFor("loadstart progress load loadend error abort timeout");

export class XMLHttpRequest extends Target {
  readyState: number = STATES.UNSENT;
  responseType = "";
  responseXML = null;
  timeout = 0;
  withCredentials = false;
  onreadystatechange = null;
  readonly upload: Target;
  readonly #requester: Requester;
  #request = { method: "GET", url: "", headers: new Headers() };
  /** Set while a request is under way. */
  #sending: AbortController | undefined;
  #isUploading = false;
  #deadline: MachineTimer | undefined;
  #answer: Response | undefined;
  #chunks: Uint8Array[] = [];
  #parsed: unknown;

  constructor(requester: Requester) {
    super(requester.realm);
    this.#requester = requester;
    this.upload = Object.assign(new Target(requester.realm), HANDLERS);
    Object.assign(this, HANDLERS);
  }

  get status(): number {
    return this.#answer?.status ?? 0;
  }

  get statusText(): string {
    return this.#answer?.statusText ?? "";
  }

  get responseURL(): string {
    return this.#answer?.url ?? "";
  }

  get responseText(): string {
    if (!this.#isText) throw new DOMException("The responseType is not text.", "InvalidStateError");
    return this.#text();
  }

  get response(): unknown {
    if (this.#isText) return this.#text();
    if (this.readyState !== STATES.DONE || this.#answer === undefined) return null;
    this.#parsed ??= this.#parse();
    return this.#parsed;
  }

  open(method: string, url: string, ...[isAsync = true]: boolean[]): void {
    if (!isAsync) throw this.#requester.realm.unsupported("XMLHttpRequest.open(…, false)");
    this.#stop();
    this.#forget();
    this.#request = { method: method.toUpperCase(), url, headers: new Headers() };
    this.#enter(STATES.OPENED);
  }

  setRequestHeader(name: string, value: string): void {
    this.#requireOpened();
    this.#request.headers.append(name, value);
  }

  getResponseHeader(name: string): string | null {
    return name.toLowerCase() === "set-cookie" ? null : (this.#answer?.headers.get(name) ?? null);
  }

  getAllResponseHeaders(): string {
    const headers = [...(this.#answer?.headers ?? [])].filter(([name]) => name !== "set-cookie");
    return headers.map(([name, value]) => `${name}: ${value}\r\n`).join("");
  }

  /** Text is always read as UTF-8. */
  overrideMimeType(): void {}

  send(given: XMLHttpRequestBodyInit | null = null): void {
    this.#requireOpened();
    const body = /^(GET|HEAD)$/.test(this.#request.method) ? null : given;
    const sending = new AbortController();
    this.#sending = sending;
    this.#isUploading = body !== null;
    progress(this, ["loadstart"]);
    if (this.#isUploading) progress(this.upload, ["loadstart"], 0, sizeOf(body));
    if (this.#sending !== sending) return;
    if (this.timeout > 0) {
      this.#deadline = this.#requester.realm.timer(() => this.#fail("timeout"));
      this.#deadline.after(this.timeout);
    }
    this.#exchange(body, sending.signal).catch(() => sending.signal.aborted || this.#fail("error"));
  }

  abort(): void {
    if (this.#sending !== undefined) this.#fail("abort");
    if (this.readyState !== STATES.DONE) return;
    this.#forget();
    this.readyState = STATES.UNSENT;
  }

  /** Any listener may abort the request or open another, so each step asks the signal first. */
  async #exchange(body: XMLHttpRequestBodyInit | null, signal: AbortSignal): Promise<void> {
    const { method, url, headers } = this.#request;
    const credentials = this.withCredentials ? "include" : "same-origin";
    const answer = await this.#requester.fetch(url, { method, headers, body, credentials, signal });
    signal.throwIfAborted();
    if (this.#isUploading) {
      this.#isUploading = false;
      progress(this.upload, ["progress", "load", "loadend"], sizeOf(body), sizeOf(body));
      signal.throwIfAborted();
    }
    this.#answer = answer;
    this.#enter(STATES.HEADERS_RECEIVED);
    const total = Number(answer.headers.get("content-length"));
    let loaded = 0;
    for await (const chunk of answer.body ?? []) {
      signal.throwIfAborted();
      this.#chunks.push(chunk);
      loaded += chunk.length;
      this.#enter(STATES.LOADING);
      signal.throwIfAborted();
      progress(this, ["progress"], loaded, total);
    }
    signal.throwIfAborted();
    this.#sending = undefined;
    this.#deadline?.cancel();
    this.#enter(STATES.DONE);
    progress(this, ["load", "loadend"], loaded, total);
  }

  #fail(type: "error" | "abort" | "timeout"): void {
    this.#stop();
    this.#forget();
    this.#enter(STATES.DONE);
    if (this.#isUploading) progress(this.upload, [type, "loadend"]);
    progress(this, [type, "loadend"]);
  }

  #stop(): void {
    this.#sending?.abort();
    this.#sending = undefined;
    this.#deadline?.cancel();
  }

  #forget(): void {
    this.#answer = undefined;
    this.#chunks = [];
    this.#parsed = undefined;
  }

  #enter(state: number): void {
    this.readyState = state;
    fire(this, "readystatechange");
  }

  #requireOpened(): void {
    if (this.readyState !== STATES.OPENED || this.#sending !== undefined)
      throw new DOMException("The object's state must be OPENED.", "InvalidStateError");
  }

  get #isText(): boolean {
    return this.responseType === "" || this.responseType === "text";
  }

  #text(): string {
    return new TextDecoder().decode(Buffer.concat(this.#chunks));
  }

  #parse(): unknown {
    const bytes = new Uint8Array(Buffer.concat(this.#chunks));
    if (this.responseType === "arraybuffer") return bytes.buffer;
    if (this.responseType === "blob") return new Blob([bytes], { type: this.getResponseHeader("content-type") ?? "" });
    try {
      return this.responseType === "json" ? JSON.parse(this.#text()) : null;
    } catch {
      return null;
    }
  }
}
Object.assign(XMLHttpRequest, STATES);
Object.assign(XMLHttpRequest.prototype, STATES);

function progress(target: Target, types: readonly string[], loaded = 0, total = 0): void {
  for (const type of types)
    target.dispatchEvent(new EVENT_CLASSES.ProgressEvent(type, { loaded, total, lengthComputable: total > 0 }));
}

/** A form's size is not known until it is encoded, and counts as 0. */
function sizeOf(body: XMLHttpRequestBodyInit | null): number {
  if (body === null || body instanceof FormData) return 0;
  if (body instanceof Blob) return body.size;
  return body instanceof ArrayBuffer || ArrayBuffer.isView(body) ? body.byteLength : Buffer.byteLength(String(body));
}
