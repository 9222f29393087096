import type { Writable } from "node:stream";
import type { Clock, Timer } from "../../kit/clock.js";
import { Kind, kindOf } from "../../netcode/wire/protocol.js";
import type { ServerMessage } from "../../transport/admission.js";
import type { Link } from "../../transport/link.js";
import { after, every } from "../clock.js";
import type { ServerContext } from "../rooms/context.js";
import type { DatagramPeer } from "../webrtc/datagram-peer.js";
import { binaryFrame } from "./binary-frame.js";

/** Proxies close a WebSocket that is quiet for 30 s or so, as it is while packets go by datagram. */
const PING_MS = 15_000;
/** How long a client has to read the last message and close its end. */
const LINGER_MS = 1000;
/** A multiple of 3, so that each part is base64 by itself, and small enough for packets to pass between parts. */
const RECORDING_PART_BYTES = 24 * 1024;

/** What a guest uses of a WebSocket of `ws`, so that another framework's connection can stand in for one. */
export interface GuestSocket {
  readonly readyState: number;
  readonly OPEN: number;
  readonly CLOSED: number;
  readonly bufferedAmount: number;
  on(event: "message", listener: (data: Buffer, isBinary: boolean) => void): unknown;
  on(event: "error", listener: (error: Error) => void): unknown;
  on(event: "ping" | "pong" | "close", listener: () => void): unknown;
  send(data: Buffer | string, onWritten?: () => void): void;
  ping(): void;
  pause(): void;
  close(): void;
  terminate(): void;
}

/** Closes a socket politely, and by force if the other end does not follow. */
export function hangUp(socket: GuestSocket, clock: Clock): void {
  if (socket.readyState === socket.CLOSED) return;
  const force = after(clock, LINGER_MS, () => socket.terminate());
  socket.on("close", () => force.cancel());
  socket.close();
}

/** The sending side of one client's sockets: its WebSocket and, while that works, its data channel. */
export class GuestLink implements Link {
  onPacket: ((packet: Uint8Array) => void) | null = null;
  onClose: (() => void) | null = null;
  peer: DatagramPeer | undefined;
  closed = false;
  /** While a packet that was held is handed over: when it arrived. */
  heldSinceMs: number | undefined;
  readonly #context: ServerContext;
  readonly #socket: GuestSocket;
  readonly #stream: Writable | undefined;
  readonly #pinging: Timer;

  /** `stream` is the one under the socket. Without compression `ws` holds nothing back, so frames stay in order. */
  constructor(context: ServerContext, socket: GuestSocket, stream?: Writable) {
    this.#stream = stream;
    this.#context = context;
    this.#socket = socket;
    this.#pinging = every(context.clock, PING_MS, () => socket.ping());
  }

  get transport(): "datagrams" | "websocket" {
    return this.peer?.works ? "datagrams" : "websocket";
  }

  get backlogBytes(): number {
    return this.peer?.works ? 0 : this.#socket.bufferedAmount;
  }

  send(packet: Uint8Array): void {
    if (this.closed) return;
    // A refusal may be the last packet, so it must not be lost or overtaken by the close.
    const transport = kindOf(packet) === Kind.refusal ? "websocket" : this.transport;
    this.#context.metrics.bytes.out[transport] += packet.length;
    if (transport === "datagrams") this.peer?.send(packet);
    else if (!this.#mayWrite()) return;
    else if (this.#stream === undefined) this.#socket.send(Buffer.from(packet));
    else this.#stream.write(binaryFrame(packet));
  }

  say(message: ServerMessage, onWritten?: () => void): void {
    if (!this.closed && this.#mayWrite()) this.#socket.send(JSON.stringify(message), onWritten);
  }

  /** Sends a recording one part at a time, so that it never fills the queue. */
  sendRecording(rest: Uint8Array, onSent: () => void): void {
    const last = rest.length <= RECORDING_PART_BYTES;
    const base64 = Buffer.from(rest.subarray(0, RECORDING_PART_BYTES)).toString("base64");
    const next = (): unknown => setImmediate(() => this.sendRecording(rest.subarray(RECORDING_PART_BYTES), onSent));
    this.say({ type: "recording", base64, last }, last ? onSent : next);
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.#pinging.cancel();
    this.peer?.close();
    hangUp(this.#socket, this.#context.clock);
  }

  #mayWrite(): boolean {
    const { limits, metrics } = this.#context;
    const socket = this.#socket;
    if (socket.readyState !== socket.OPEN) return false;
    if (socket.bufferedAmount <= limits.queuedBytes) return true;
    // A client that has stopped reading is sent no reason. It keeps its seat, as after any broken connection.
    metrics.limitHits.inc({ limit: "queuedBytes" });
    socket.terminate();
    return false;
  }
}
