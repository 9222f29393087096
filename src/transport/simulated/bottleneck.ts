// The narrowest point of one direction of a link: a rate, and a queue in front of it. It counts payload alone, as the
// lab's figures do. It keeps no packets, only the time at which it will have passed on all that it has taken.

import { createRandom, deriveSeed } from "../../math/random.js";
import { MAX_DATAGRAM_BYTES } from "../link.js";
import type { Network } from "./network.js";

/** "up" is from the client to the server. */
export type Direction = "up" | "down";

/** By default a queue holds this long of its rate, as home routers do, and at least this many of the largest datagrams. */
const DEFAULT_QUEUE_SEC = 1;
const MIN_DEFAULT_QUEUE_DATAGRAMS = 4;

/** The rate of one direction at every moment, past or future. */
export class Bandwidth {
  /** Whether the rate is ever limited. */
  readonly isLimited: boolean;
  readonly queueBytes: number;
  readonly #bytesPerMs: number;
  readonly #dipBytesPerMs: number;
  readonly #dipMs: number;
  readonly #dipEveryMs: number;
  readonly #seed: number;
  /** The last even and the last odd period that were looked up, and when their dips start. */
  readonly #periods = [Number.NaN, Number.NaN];
  readonly #dipStartsMs = [Number.NaN, Number.NaN];

  /** Directions with the same seed dip together. */
  constructor(network: Network, direction: Direction, seed: number) {
    const unlimited = Number.POSITIVE_INFINITY;
    const { dipBytesPerSec = unlimited, dipMs = 0, dipEverySec = 0, maxDatagramBytes = MAX_DATAGRAM_BYTES } = network;
    const bytesPerSec = (direction === "up" ? network.upBytesPerSec : network.downBytesPerSec) ?? unlimited;
    this.#bytesPerMs = bytesPerSec / 1000;
    this.#dipBytesPerMs = dipBytesPerSec / 1000;
    this.#dipMs = dipBytesPerSec < bytesPerSec ? dipMs : 0;
    this.#dipEveryMs = dipEverySec * 1000;
    this.#seed = seed;
    this.isLimited = bytesPerSec < unlimited || this.#dipMs > 0;
    const usualBytes = DEFAULT_QUEUE_SEC * (bytesPerSec < unlimited ? bytesPerSec : dipBytesPerSec);
    this.queueBytes = network.queueBytes ?? Math.max(usualBytes, MIN_DEFAULT_QUEUE_DATAGRAMS * maxDatagramBytes);
  }

  /** When this many bytes have passed, if the first sets off at `fromMs`. */
  finishMs(fromMs: number, byteLength: number): number {
    for (let atMs = fromMs, left = byteLength; ; ) {
      const { bytesPerMs, untilMs } = this.#spanAt(atMs);
      if (atMs + left / bytesPerMs <= untilMs) return atMs + left / bytesPerMs;
      left -= (untilMs - atMs) * bytesPerMs;
      atMs = untilMs;
    }
  }

  /** How many bytes can pass between two times. */
  bytesBetween(fromMs: number, toMs: number): number {
    let bytes = 0;
    for (let atMs = fromMs; atMs < toMs; ) {
      const { bytesPerMs, untilMs } = this.#spanAt(atMs);
      bytes += (Math.min(untilMs, toMs) - atMs) * bytesPerMs;
      atMs = untilMs;
    }
    return bytes;
  }

  isDippingAt(atMs: number): boolean {
    return this.#spanAt(atMs).bytesPerMs < this.#bytesPerMs;
  }

  /** The rate at a time, and when it next changes. Each period of `dipEverySec` has one dip, at a random place. */
  #spanAt(atMs: number): { bytesPerMs: number; untilMs: number } {
    if (this.#dipMs === 0) return { bytesPerMs: this.#bytesPerMs, untilMs: Number.POSITIVE_INFINITY };
    for (let period = Math.floor(atMs / this.#dipEveryMs); ; period++) {
      const startMs = this.#dipStartIn(period);
      if (atMs < startMs) return { bytesPerMs: this.#bytesPerMs, untilMs: startMs };
      if (atMs < startMs + this.#dipMs) return { bytesPerMs: this.#dipBytesPerMs, untilMs: startMs + this.#dipMs };
    }
  }

  #dipStartIn(period: number): number {
    const slot = period & 1;
    if (this.#periods[slot] !== period) {
      const place = createRandom(deriveSeed(this.#seed, `dip ${period}`))();
      this.#periods[slot] = period;
      this.#dipStartsMs[slot] = period * this.#dipEveryMs + place * (this.#dipEveryMs - this.#dipMs);
    }
    return this.#dipStartsMs[slot] as number;
  }
}

/** The queue of one direction. Several connections may share it. */
export class Bottleneck {
  bandwidth: Bandwidth;
  readonly #direction: Direction;
  readonly #seed: number;
  #emptyAtMs = Number.NEGATIVE_INFINITY;

  constructor(network: Network, direction: Direction, seed: number) {
    this.#direction = direction;
    this.#seed = seed;
    this.bandwidth = new Bandwidth(network, direction, seed);
  }

  configure(network: Network): void {
    this.bandwidth = new Bandwidth(network, this.#direction, this.#seed);
  }

  /** Whether a datagram that comes at this time is taken. An empty queue takes one of any size. */
  hasRoom(atMs: number, byteLength: number): boolean {
    const { bandwidth } = this;
    return this.#emptyAtMs <= Math.max(atMs, bandwidth.finishMs(atMs, Math.max(0, bandwidth.queueBytes - byteLength)));
  }

  /** Queues bytes that come at this time, and returns when the last of them has passed. */
  pass(atMs: number, byteLength: number): number {
    const passesAtMs = this.forecastMs(atMs, byteLength);
    if (passesAtMs > atMs) this.#emptyAtMs = passesAtMs;
    return passesAtMs;
  }

  /** What `pass` would return. */
  forecastMs(atMs: number, byteLength: number): number {
    return this.bandwidth.finishMs(Math.max(atMs, this.#emptyAtMs), byteLength);
  }

  /** When the queue is at most half full, from this time on. */
  halfEmptyAtMs(nowMs: number): number {
    const { bandwidth } = this;
    const excessBytes = bandwidth.bytesBetween(nowMs, this.#emptyAtMs) - bandwidth.queueBytes / 2;
    // Less than a byte is an error of rounding.
    return excessBytes < 1 ? nowMs : Math.min(this.#emptyAtMs, bandwidth.finishMs(nowMs, excessBytes));
  }

  /** Forgets all that waits, for a caller that will queue it again. */
  clear(): void {
    this.#emptyAtMs = Number.NEGATIVE_INFINITY;
  }

  /** Forgets what a broken stream had waiting beyond the queue's size, since that had not left its sender. */
  dropBacklog(nowMs: number): void {
    const { bandwidth } = this;
    if (bandwidth.isLimited)
      this.#emptyAtMs = Math.min(this.#emptyAtMs, bandwidth.finishMs(nowMs, bandwidth.queueBytes));
  }
}

/** The bottlenecks of both directions of a link. */
export type Bottlenecks = Readonly<Record<Direction, Bottleneck>>;

export function createBottlenecks(network: Network, seed: number): Bottlenecks {
  return { up: new Bottleneck(network, "up", seed), down: new Bottleneck(network, "down", seed) };
}
