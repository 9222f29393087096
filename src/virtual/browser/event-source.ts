import { fire, handlersFor, Target } from "./events.js";
import type { Requester } from "./xhr.js";

const STATES = { CONNECTING: 0, OPEN: 1, CLOSED: 2 } as const;
const DEFAULT_RETRY_MS = 3000;

/** Reads one response in the format text/event-stream. */
export class EventStreamParser {
  lastEventId: string;
  retryMs: number | undefined;
  readonly #decoder = new TextDecoder();
  #rest = "";
  #endedInReturn = false;
  #id: string;
  #type = "";
  #data: string[] = [];

  constructor(lastEventId = "") {
    this.lastEventId = lastEventId;
    this.#id = lastEventId;
  }

  /** Yields the events that these bytes complete. */
  *read(bytes: Uint8Array): Generator<{ type: string; data: string; lastEventId: string }> {
    const text = this.#decoder.decode(bytes, { stream: true });
    if (text === "") return;
    const lines = (this.#endedInReturn ? text.replace(/^\n/, "") : text).split(/\r\n|\r|\n/);
    this.#endedInReturn = text.endsWith("\r");
    lines[0] = this.#rest + lines[0];
    this.#rest = lines.pop() ?? "";
    for (const line of lines) {
      if (line !== "") {
        this.#readField(line);
        continue;
      }
      const [type, data] = [this.#type || "message", this.#data.splice(0)];
      this.#type = "";
      this.lastEventId = this.#id;
      if (data.length > 0) yield { type, data: data.join("\n"), lastEventId: this.lastEventId };
    }
  }

  #readField(line: string): void {
    const [, name, value = ""] = /^([^:]*):? ?(.*)$/s.exec(line) ?? [];
    if (name === "data") this.#data.push(value);
    else if (name === "event") this.#type = value;
    else if (name === "id" && !value.includes("\0")) this.#id = value;
    else if (name === "retry" && /^\d+$/.test(value)) this.retryMs = Number(value);
  }
}

export class EventSource extends Target {
  readyState: number = STATES.CONNECTING;
  readonly url: string;
  readonly withCredentials: boolean;
  readonly #requester: Requester;
  #connection: AbortController | undefined;
  #parser = new EventStreamParser();
  #retryMs = DEFAULT_RETRY_MS;

  constructor(requester: Requester, url: string, options?: EventSourceInit) {
    super(requester.realm);
    this.#requester = requester;
    this.url = new URL(url, requester.realm.url).href;
    this.withCredentials = Boolean(options?.withCredentials);
    Object.assign(this, handlersFor("open message error"));
    requester.realm.onClose.add(this.#close);
    void this.#connect();
  }

  close(): void {
    this.#close();
  }

  readonly #close = (): void => {
    this.readyState = STATES.CLOSED;
    this.#connection?.abort();
    this.#requester.realm.onClose.delete(this.#close);
  };

  get #isClosed(): boolean {
    return this.readyState === STATES.CLOSED;
  }

  async #connect(): Promise<void> {
    // A broken connection is tried again, just as one that the server has ended.
    await this.#listen().catch(() => {});
    if (this.#isClosed) return;
    this.readyState = STATES.CONNECTING;
    fire(this, "error");
    this.#retryMs = this.#parser.retryMs ?? this.#retryMs;
    this.#requester.realm.timer(() => this.#isClosed || void this.#connect()).after(this.#retryMs);
  }

  async #listen(): Promise<void> {
    const { lastEventId } = this.#parser;
    this.#parser = new EventStreamParser(lastEventId);
    this.#connection = new AbortController();
    const response = await this.#requester.fetch(this.url, {
      headers: { accept: "text/event-stream", ...(lastEventId && { "last-event-id": lastEventId }) },
      credentials: this.withCredentials ? "include" : "same-origin",
      signal: this.#connection.signal,
    });
    if (this.#isClosed) return;
    if (response.status !== 200 || !/^text\/event-stream\b/i.test(response.headers.get("content-type") ?? "")) {
      this.#close();
      fire(this, "error");
      return;
    }
    this.readyState = STATES.OPEN;
    fire(this, "open");
    const { origin } = new URL(this.url);
    for await (const chunk of response.body ?? [])
      for (const { type, ...fields } of this.#parser.read(chunk))
        if (!this.#isClosed) fire(this, type, { ...fields, origin });
  }
}
Object.assign(EventSource, STATES);
Object.assign(EventSource.prototype, STATES);
