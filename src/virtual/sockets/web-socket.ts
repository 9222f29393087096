// The standard `WebSocket` class: its arguments, its events and its listeners.
import { isAnyArrayBuffer } from "node:util/types";
import type { Machine } from "../core/machine.js";
import type { Adapter } from "../network/network.js";
import { type ClientListener, type Handshake, STATES, WebSocketClient } from "./web-socket-client.js";

const MAX_REASON_BYTES = 123;
const KEY_BYTES = 16;
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const CORE = Symbol("core");

/** The three events take a type and fields, like the standard ones, because libraries copy them that way. */
class SocketEvent extends Event {
  override readonly target: EventTarget | null;
  override readonly currentTarget: EventTarget | null;
  override readonly timeStamp: number;

  constructor(type: string, fields: Partial<Event> = {}) {
    super(type);
    this.target = this.currentTarget = fields.target ?? null;
    this.timeStamp = fields.timeStamp ?? 0;
  }
}

class MessageEvent extends SocketEvent {
  readonly data: unknown;
  readonly origin: string;
  readonly lastEventId = "";
  readonly source = null;
  readonly ports = [];

  constructor(type: string, fields: Partial<MessageEvent> = {}) {
    super(type, fields);
    this.data = fields.data;
    this.origin = fields.origin ?? "";
  }
}

Object.setPrototypeOf(MessageEvent.prototype, globalThis.MessageEvent.prototype);

class CloseEvent extends SocketEvent {
  readonly code: number;
  readonly reason: string;
  readonly wasClean: boolean;

  constructor(type: string, fields: Partial<CloseEvent> = {}) {
    super(type, fields);
    this.code = fields.code ?? 0;
    this.reason = fields.reason ?? "";
    this.wasClean = fields.wasClean ?? false;
  }
}

interface Registration {
  callback: EventListenerOrEventListenerObject;
  /** Whether it was set through a property such as `onmessage`. */
  readonly isHandler: boolean;
  readonly once: boolean;
  isRemoved: boolean;
}

/** What all sockets of one machine share. */
interface Host {
  readonly adapter: Adapter;
  readonly pageUrl: string | undefined;
  readonly random: () => number;
  readonly readCookies: (() => string) | undefined;
}

function syntaxError(message: string): DOMException {
  return new DOMException(`Failed to construct 'WebSocket': ${message}`, "SyntaxError");
}

function handshakeOf({ pageUrl, random, readCookies }: Host, address: unknown, second: unknown): Handshake {
  if (!URL.canParse(String(address), pageUrl)) throw syntaxError(`The URL '${address}' is invalid.`);
  const url = new URL(String(address), pageUrl);
  url.protocol = url.protocol.replace(/^http/, "ws");
  if (url.protocol !== "ws:" && url.protocol !== "wss:") throw syntaxError("The URL's scheme must be 'ws' or 'wss'.");
  if (url.href.includes("#")) throw syntaxError("The URL contains a fragment identifier.");
  const isList = (value: unknown): value is Iterable<unknown> =>
    typeof value === "object" && Symbol.iterator in Object(value);
  // Node also takes an object of options. A browser refuses it, and libraries tell the two apart by that.
  const hasOptions = pageUrl === undefined && typeof second === "object" && !isList(second);
  const options = (hasOptions ? { ...second } : { protocols: second }) as {
    protocols?: unknown;
    headers?: HeadersInit;
  };
  const { protocols: offered = [] } = options;
  const protocols = isList(offered) ? Array.from(offered, String) : [String(offered)];
  if (!protocols.every((each) => TOKEN.test(each)) || new Set(protocols).size < protocols.length)
    throw syntaxError(`The subprotocols '${protocols}' are invalid.`);
  const headers: Record<string, string> =
    pageUrl === undefined ? { "user-agent": "node" } : { Origin: new URL(pageUrl).origin, "User-Agent": "Mozilla/5.0" };
  const cookies = readCookies?.();
  if (cookies) headers.Cookie = cookies;
  if (options.headers !== undefined)
    new Headers(options.headers).forEach((value, name) => {
      headers[name] = value;
    });
  const key = Buffer.from(Array.from({ length: KEY_BYTES }, () => Math.floor(random() * 256))).toString("base64");
  return { url, key, protocols, headers };
}

/** A socket's state. Each machine has its own subclass of WebSocket, but the work is done in this one class. */
class Core implements ClientListener {
  binaryType = "blob";
  readonly url: string;
  readonly client: WebSocketClient;
  readonly #origin: string;
  readonly #target: EventTarget;
  readonly #machine: Machine;
  /** A list is replaced and never changed, so that a listener may add and remove others. */
  readonly #listeners = new Map<string, readonly Registration[]>();

  constructor(target: EventTarget, host: Host, handshake: Handshake) {
    this.#target = target;
    this.#machine = host.adapter.machine;
    this.url = handshake.url.href;
    this.#origin = handshake.url.origin;
    this.client = new WebSocketClient(host.adapter, handshake, this);
  }

  opened(): void {
    this.dispatch(new SocketEvent("open", { target: this.#target, timeStamp: this.#machine.uptimeMs() }));
  }

  message(payload: Buffer, isBinary: boolean): void {
    const bytes = isBinary ? new Uint8Array(payload) : undefined;
    const data =
      bytes === undefined ? payload.toString() : this.binaryType === "blob" ? new Blob([bytes]) : bytes.buffer;
    const timeStamp = this.#machine.uptimeMs();
    this.dispatch(new MessageEvent("message", { target: this.#target, timeStamp, data, origin: this.#origin }));
  }

  closed(code: number, reason: string, hasFailed: boolean): void {
    const fields = { target: this.#target, timeStamp: this.#machine.uptimeMs() };
    if (hasFailed) this.dispatch(new SocketEvent("error", fields));
    this.dispatch(new CloseEvent("close", { ...fields, code, reason, wasClean: code !== 1006 }));
  }

  dispatch(event: Event): void {
    const listeners = this.#listeners.get(event.type) ?? [];
    let isStopped = false;
    if (listeners.length > 1)
      event.stopImmediatePropagation = () => {
        isStopped = true;
      };
    for (const listener of listeners) {
      if (listener.isRemoved || isStopped || this.#machine.isHalted) continue;
      if (listener.once) this.remove(event.type, listener);
      const { callback } = listener;
      try {
        if (typeof callback === "function") callback.call(this.#target, event);
        else callback.handleEvent(event);
      } catch (thrown) {
        this.#machine.crash(thrown, "uncaught");
      }
    }
  }

  /** Finds the registration of a listener, or with no listener that of the handler. */
  find(type: string, callback?: unknown): Registration | undefined {
    const isWanted = (each: Registration): boolean =>
      callback === undefined ? each.isHandler : !each.isHandler && each.callback === callback;
    return this.#listeners.get(type)?.find(isWanted);
  }

  add(type: string, listener: Registration): void {
    this.#listeners.set(type, [...(this.#listeners.get(type) ?? []), listener]);
  }

  remove(type: string, listener: Registration | undefined): void {
    if (listener === undefined) return;
    listener.isRemoved = true;
    this.#listeners.set(type, this.#listeners.get(type)?.filter((each) => each !== listener) ?? []);
  }
}

class StandardWebSocket extends EventTarget {
  declare readonly [CORE]: Core;

  constructor(host: Host, url: unknown, protocols: unknown) {
    super();
    Object.defineProperty(this, CORE, { value: new Core(this, host, handshakeOf(host, url, protocols)) });
  }

  get url(): string {
    return this[CORE].url;
  }

  get readyState(): number {
    return this[CORE].client.readyState;
  }

  get bufferedAmount(): number {
    return this[CORE].client.bufferedAmount;
  }

  get protocol(): string {
    return this[CORE].client.protocol;
  }

  get extensions(): string {
    return "";
  }

  get binaryType(): string {
    return this[CORE].binaryType;
  }

  set binaryType(type: string) {
    if (type === "blob" || type === "arraybuffer") this[CORE].binaryType = type;
  }

  get [Symbol.toStringTag](): string {
    return "WebSocket";
  }

  send(data: unknown): void {
    const { client } = this[CORE];
    if (client.readyState === STATES.CONNECTING)
      throw new DOMException(
        "Failed to execute 'send' on 'WebSocket': Still in CONNECTING state.",
        "InvalidStateError",
      );
    if (typeof data === "string") client.send(Buffer.from(data), false);
    else if (ArrayBuffer.isView(data)) client.send(Buffer.from(data.buffer, data.byteOffset, data.byteLength), true);
    else if (isAnyArrayBuffer(data)) client.send(Buffer.from(data), true);
    else if (data instanceof Blob) client.send(data, true);
    else client.send(Buffer.from(String(data)), false);
  }

  close(code?: unknown, reason: unknown = ""): void {
    const number = code === undefined ? undefined : Math.round(Number(code));
    if (number !== undefined && number !== 1000 && !(number >= 3000 && number <= 4999))
      throw new DOMException("The close code must be either 1000, or between 3000 and 4999.", "InvalidAccessError");
    const text = String(reason);
    if (Buffer.byteLength(text) > MAX_REASON_BYTES)
      throw new DOMException(`The close reason must not be longer than ${MAX_REASON_BYTES} bytes.`, "SyntaxError");
    this[CORE].client.close(number ?? (text === "" ? undefined : 1000), text);
  }

  override addEventListener(
    type: string,
    callback: EventListenerOrEventListenerObject | null,
    options?: AddEventListenerOptions | boolean,
  ): void {
    const core = this[CORE];
    const { once = false, signal }: AddEventListenerOptions = Object(options);
    if (!callback || signal?.aborted || core.find(type, callback) !== undefined) return;
    const listener = { callback, isHandler: false, once, isRemoved: false };
    core.add(type, listener);
    signal?.addEventListener("abort", () => core.remove(type, listener), { once: true });
  }

  override removeEventListener(type: string, callback: EventListenerOrEventListenerObject | null): void {
    if (callback) this[CORE].remove(type, this[CORE].find(type, callback));
  }

  override dispatchEvent(event: Event): boolean {
    this[CORE].dispatch(event);
    return !event.defaultPrevented;
  }
}

for (const target of [StandardWebSocket, StandardWebSocket.prototype]) Object.assign(target, STATES);
for (const type of ["open", "message", "error", "close"])
  Object.defineProperty(StandardWebSocket.prototype, `on${type}`, {
    configurable: true,
    enumerable: true,
    get(this: StandardWebSocket): unknown {
      return this[CORE].find(type)?.callback ?? null;
    },
    set(this: StandardWebSocket, callback: EventListener | null) {
      const core = this[CORE];
      const handler = core.find(type);
      if (typeof callback !== "function") core.remove(type, handler);
      else if (handler === undefined) core.add(type, { callback, isHandler: true, once: false, isRemoved: false });
      else handler.callback = callback;
    },
  });

/**
 * The standard `WebSocket` class of one machine. A page gives its own address, for relative URLs and `Origin`, and its
 * cookies for the handshake.
 */
export function createWebSocket(adapter: Adapter, pageUrl?: string, readCookies?: () => string): unknown {
  const host: Host = { adapter, pageUrl, readCookies, random: adapter.machine.random("WebSocket keys") };
  // A bot may wrap `WebSocket.prototype.send` to listen in, which must not touch other machines.
  return class WebSocket extends StandardWebSocket {
    constructor(url: unknown, protocols?: unknown) {
      super(host, url, protocols);
    }
  };
}
