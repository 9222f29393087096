// The client's side of the WebSocket protocol, straight on a simulated connection.
import { createHash } from "node:crypto";
import type { Writable } from "node:stream";
import * as ws from "ws";
import type { Machine, MachineTimer } from "../core/machine.js";
import type { Connection, ConnectionListener } from "../network/connection.js";
import type { Adapter } from "../network/network.js";

/** `ws` exports these two, but its type declarations leave them out. */
const { Sender, Receiver } = ws as unknown as {
  Sender: { frame(payload: Buffer, options: object): Buffer[] };
  Receiver: new () => Writable;
};

export const STATES = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 } as const;
const { CONNECTING, OPEN, CLOSING, CLOSED } = STATES;
const GOING_AWAY = 1001;
const NO_STATUS = 1005;
const ABNORMAL = 1006;
const KEY_SUFFIX = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
const MAX_HEAD_BYTES = 256 * 1024;
/** How long a close frame may go unanswered, as in Chromium. */
const CLOSE_TIMEOUT_MS = 20_000;

/** A mask of zeros leaves the payload readable, and costs nothing. */
const MASKED = { fin: true, mask: true, maskBuffer: Buffer.alloc(4), generateMask(): void {} };
const TEXT = { ...MASKED, opcode: 1 };
const BINARY = { ...MASKED, opcode: 2 };
const CLOSE = { ...MASKED, opcode: 8 };
const PONG = { ...MASKED, opcode: 10 };

/** Each is called in an event of its own, so that a program's promises settle between two messages. */
export interface ClientListener {
  opened(): void;
  message(payload: Buffer, isBinary: boolean): void;
  closed(code: number, reason: string, hasFailed: boolean): void;
}

export interface Handshake {
  readonly url: URL;
  readonly key: string;
  readonly protocols: readonly string[];
  readonly headers: Readonly<Record<string, string>>;
}

interface Unsent {
  /** Undefined while a Blob is read. */
  payload: Buffer | undefined;
  readonly kind: object;
  readonly countedBytes: number;
}

function closePayload(code: number | undefined, reason: string): Buffer {
  if (code === undefined || code === NO_STATUS) return Buffer.alloc(0);
  return Buffer.concat([Buffer.of(code >> 8, code & 255), Buffer.from(reason)]);
}

export class WebSocketClient implements ConnectionListener {
  readyState: number = CONNECTING;
  protocol = "";
  readonly #machine: Machine;
  readonly #connection: Connection;
  readonly #handshake: Handshake;
  readonly #listener: ClientListener;
  /** What the program has not been told yet. */
  readonly #news: (() => void)[] = [];
  readonly #newsTimer: MachineTimer;
  readonly #unsent: Unsent[] = [];
  #closeTimer: MachineTimer | undefined;
  #receiver: Writable | undefined;
  #head: Buffer = Buffer.alloc(0);
  #isFull = false;
  #hasSentClose = false;
  #isOver = false;
  #farewell: { code: number; reason: string } | undefined;
  #unsentBytes = 0;
  /** What was sent at `#lastSentAtMs` counts as buffered until that event is over. */
  #lastSentBytes = 0;
  #lastSentAtMs = -1;

  constructor(adapter: Adapter, handshake: Handshake, listener: ClientListener) {
    const { hostname, port, protocol } = handshake.url;
    const { machine } = adapter;
    this.#machine = machine;
    this.#handshake = handshake;
    this.#listener = listener;
    this.#newsTimer = machine.timer(() => this.#tell());
    this.#connection = adapter.connect(hostname, Number(port || (protocol === "wss:" ? 443 : 80)));
    this.#connection.listener = this;
    // A machine that halts closes its connections before anything else, so the goodbye of a closing tab goes in here.
    const close = this.#connection.close.bind(this.#connection);
    this.#connection.close = () => {
      if (machine.isHalted && this.#receiver !== undefined && !this.#hasSentClose)
        this.#write(closePayload(GOING_AWAY, ""), CLOSE);
      close();
    };
  }

  get bufferedAmount(): number {
    return this.#unsentBytes + (this.#lastSentAtMs === this.#machine.world.nowMs ? this.#lastSentBytes : 0);
  }

  /** Sends a message. A Buffer is copied if it has to wait. */
  send(data: Buffer | Blob, isBinary: boolean): void {
    const isReady = Buffer.isBuffer(data);
    const countedBytes = isReady ? data.length : data.size;
    const kind = isBinary ? BINARY : TEXT;
    if (this.readyState !== OPEN || this.#hasSentClose) this.#unsentBytes += countedBytes;
    else if (isReady && !this.#isFull && this.#unsent.length === 0) {
      const { nowMs } = this.#machine.world;
      this.#lastSentBytes = countedBytes + (this.#lastSentAtMs === nowMs ? this.#lastSentBytes : 0);
      this.#lastSentAtMs = nowMs;
      this.#write(data, kind);
    } else {
      const unsent: Unsent = { payload: isReady ? Buffer.from(data) : undefined, kind, countedBytes };
      this.#unsent.push(unsent);
      this.#unsentBytes += countedBytes;
      if (isReady) return;
      const sendBlob = (bytes: ArrayBuffer): void => {
        unsent.payload = Buffer.from(bytes);
        this.#flush();
      };
      this.#machine.realWork(() => data.arrayBuffer()).then(sendBlob, () => this.failed());
    }
  }

  close(code: number | undefined, reason: string): void {
    if (this.readyState >= CLOSING) return;
    if (this.readyState === CONNECTING) this.failed();
    else this.#sendClose(code, reason);
    this.readyState = CLOSING;
  }

  opened(): void {
    const { url, key, protocols, headers } = this.#handshake;
    const lines = [
      `GET ${url.pathname}${url.search} HTTP/1.1`,
      `Host: ${url.host}`,
      "Connection: Upgrade",
      "Upgrade: websocket",
      "Sec-WebSocket-Version: 13",
      `Sec-WebSocket-Key: ${key}`,
      ...(protocols.length > 0 ? [`Sec-WebSocket-Protocol: ${protocols.join(", ")}`] : []),
      ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`),
    ];
    this.#connection.write(Buffer.from(`${lines.join("\r\n")}\r\n\r\n`, "latin1"));
  }

  data(bytes: Buffer): void {
    const isIdle = this.#news.length === 0;
    if (this.#receiver === undefined) this.#readHead(bytes);
    else this.#receiver.write(bytes);
    if (isIdle) this.#tell();
  }

  ended(): void {
    this.#finish(false);
  }

  drained(): void {
    this.#isFull = false;
    this.#flush();
  }

  failed(): void {
    this.#finish(true);
  }

  #readHead(bytes: Buffer): void {
    const head = Buffer.concat([this.#head, bytes]);
    const end = head.indexOf("\r\n\r\n");
    this.#head = head;
    if (end < 0 && head.length <= MAX_HEAD_BYTES) return;
    const text = head.toString("latin1", 0, Math.max(end, 0));
    const header = (name: string): string => new RegExp(`^${name}:(.*)$`, "im").exec(text)?.[1]?.trim() ?? "";
    const { key, protocols } = this.#handshake;
    const protocol = header("sec-websocket-protocol");
    const isAccepted =
      /^HTTP\/1\.1 101\b/.test(text) &&
      header("upgrade").toLowerCase() === "websocket" &&
      /\bupgrade\b/i.test(header("connection")) &&
      header("sec-websocket-accept") === createHash("sha1").update(`${key}${KEY_SUFFIX}`).digest("base64") &&
      header("sec-websocket-extensions") === "" &&
      (protocols.length === 0 ? protocol === "" : protocols.includes(protocol));
    if (!isAccepted) {
      this.failed();
      return;
    }
    this.#news.push(() => {
      this.readyState = OPEN;
      this.protocol = protocol;
      this.#listener.opened();
    });
    this.#receiver = this.#createReceiver();
    if (head.length > end + 4) this.#receiver.write(head.subarray(end + 4));
  }

  #createReceiver(): Writable {
    return new Receiver()
      .on("message", (payload: Buffer, isBinary: boolean) => {
        this.#news.push(() => this.readyState === OPEN && this.#listener.message(payload, isBinary));
      })
      .on("ping", (payload: Buffer) => this.#hasSentClose || this.#write(payload, PONG))
      .on("conclude", (code: number, reason: Buffer) => {
        this.#farewell = { code, reason: reason.toString() };
        this.#news.push(() => {
          if (this.readyState === OPEN) this.#sendClose(code, reason.toString());
          this.readyState = CLOSING;
        });
      })
      .on("error", () => this.failed());
  }

  #sendClose(code: number | undefined, reason: string): void {
    if (this.#isOver) return;
    this.#unsent.push({ payload: closePayload(code, reason), kind: CLOSE, countedBytes: 0 });
    this.#flush();
    this.#closeTimer = this.#machine.timer(() => this.#finish(false));
    this.#closeTimer.after(CLOSE_TIMEOUT_MS);
  }

  #flush(): void {
    for (let next = this.#unsent[0]; next?.payload !== undefined && !this.#isFull; next = this.#unsent[0]) {
      this.#unsent.shift();
      this.#unsentBytes -= next.countedBytes;
      this.#write(next.payload, next.kind);
    }
  }

  #write(payload: Buffer, kind: object): void {
    this.#hasSentClose ||= kind === CLOSE;
    this.#isFull = !this.#connection.write(Buffer.concat(Sender.frame(payload, kind)));
  }

  #finish(hasFailed: boolean): void {
    if (this.#isOver) return;
    const { code, reason } = this.#farewell ?? { code: ABNORMAL, reason: "" };
    if (this.#farewell !== undefined && !this.#hasSentClose) this.#write(closePayload(code, reason), CLOSE);
    this.#isOver = true;
    this.#closeTimer?.cancel();
    this.#connection.close();
    const isError = code === ABNORMAL && (hasFailed || this.#receiver === undefined);
    this.#news.push(() => {
      this.readyState = CLOSED;
      this.#listener.closed(code, reason, isError);
    });
    this.#newsTimer.at(this.#machine.nowMs);
  }

  #tell(): void {
    const next = this.#news.shift();
    if (this.#news.length > 0) this.#newsTimer.at(this.#machine.nowMs);
    next?.();
  }
}
