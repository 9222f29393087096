import { EventEmitter } from "node:events";
import type { Clock } from "../kit/clock.js";
import type { GuestSocket } from "../server/admission/guest-link.js";
import { after } from "../server/clock.js";
import type { ColyseusClient } from "./types.js";
import { DOOR, PACKET } from "./wire.js";

/** Colyseus takes this close for a drop, and its SDK does not try to reconnect by itself. */
const DROPPED = 1000;
/** Colyseus does not say when a message is written, so a long download looks this often for a short queue. */
const WRITTEN_POLL_MS = 5;
const SHORT_QUEUE_BYTES = 32 * 1024;

/** What the `ws` transport's socket has. Others may lack it. */
interface TransportSocket {
  readonly bufferedAmount?: number;
  pause?(): void;
  terminate?(): void;
}

/** A Colyseus client's connection, as the socket that a guest reads and writes. */
export class ClientSocket extends EventEmitter implements GuestSocket {
  readonly OPEN = 1;
  readonly CLOSED = 3;
  readonly client: ColyseusClient;
  /** Kept, because a reconnection puts the new socket into the old client. */
  readonly #transport: TransportSocket;
  readonly #clock: Clock;
  #ended = false;

  constructor(client: ColyseusClient, clock: Clock) {
    super();
    this.#clock = clock;
    this.client = client;
    this.#transport = client.ref;
  }

  get readyState(): number {
    return this.#ended ? this.CLOSED : (this.client.readyState ?? this.OPEN);
  }

  get bufferedAmount(): number {
    return this.#transport.bufferedAmount ?? 0;
  }

  /** Takes a message of either type. It can hold anything, and what is neither bytes nor text is a malformed frame. */
  hear(message: unknown): void {
    if (message instanceof Uint8Array) this.emit("message", message, true);
    else this.emit("message", Buffer.from(typeof message === "string" ? message : ""), false);
  }

  /** Colyseus is done with this connection. */
  end(): void {
    if (this.#ended) return;
    this.#ended = true;
    this.emit("close");
  }

  send(data: Buffer | string, onWritten?: () => void): void {
    if (typeof data === "string") this.client.send(DOOR, data);
    else this.client.sendBytes(PACKET, data);
    if (onWritten !== undefined) this.#whenShort(onWritten);
  }

  /** Does nothing, because Colyseus's transport sends its own pings. */
  ping(): void {}

  pause(): void {
    this.#transport.pause?.();
  }

  close(): void {
    if (!this.#ended) this.client.leave(DROPPED);
  }

  terminate(): void {
    if (this.#transport.terminate === undefined) this.close();
    else this.#transport.terminate();
  }

  #whenShort(then: () => void): void {
    if (this.#ended || this.bufferedAmount <= SHORT_QUEUE_BYTES) then();
    else after(this.#clock, WRITTEN_POLL_MS, () => this.#whenShort(then));
  }
}
