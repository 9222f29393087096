import type { Model } from "../../game/model.js";

/** A peer that has missed more than this starts again from a whole state, and not from a burst of ticks. */
const KEPT_MS = 8000;

/** The bytes of the newest bundles, for peers that lack them. Every peer keeps one, since any may become the host. */
export class BundleLog {
  /** It has the bundles of the ticks after `floor`, up to `newest`. */
  floor = -1;
  newest = -1;
  readonly #bytes: (Uint8Array | undefined)[];
  readonly #atMs: Float64Array;

  constructor(model: Model) {
    const capacity = model.ticksIn(KEPT_MS);
    this.#bytes = new Array(capacity).fill(undefined);
    this.#atMs = new Float64Array(capacity);
  }

  /** Empties it. The next bundle is for the tick after this one. */
  restart(tick: number): void {
    this.floor = this.newest = tick;
  }

  /** Keeps a copy of the next tick's bundle. */
  add(bytes: Uint8Array): void {
    const slot = ++this.newest % this.#bytes.length;
    const old = this.#bytes[slot];
    if (old?.length === bytes.length) old.set(bytes);
    else this.#bytes[slot] = new Uint8Array(bytes);
    this.#atMs[slot] = Number.NaN;
    this.floor = Math.max(this.floor, this.newest - this.#bytes.length);
  }

  at(tick: number): Uint8Array | undefined {
    return tick > this.floor && tick <= this.newest ? this.#bytes[tick % this.#bytes.length] : undefined;
  }

  /** Notes when the newest bundle was first sent. */
  stamp(nowMs: number): void {
    const slot = this.newest % this.#bytes.length;
    if (Number.isNaN(this.#atMs[slot])) this.#atMs[slot] = nowMs;
  }

  /** When a bundle was first sent, or NaN. */
  sentAtMs(tick: number): number {
    return this.at(tick) === undefined ? Number.NaN : (this.#atMs[tick % this.#bytes.length] as number);
  }
}
