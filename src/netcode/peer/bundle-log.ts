import type { Model } from "../../game/model.js";
import type { Tick } from "../../game/tick.js";

/** A peer that has missed more than this starts again from a whole state, and not from a burst of ticks. */
export const KEPT_MS = 8000;
/** Two histories that this misses, one time in 65,536, still differ in their states' hashes. */
export const LINEAGE_BITS = 16;

/** What the bundles so far say of the player in a seat. */
export interface SeatRecord {
  /** Who that is to the signalling server, or "". */
  readonly identity: string;
  readonly joinTick: number;
  /** How many of that player's commands have run. */
  readonly commands: number;
}

/** What a log needs to go on from a tick whose bundles it never had. */
export interface LogStart {
  readonly lineage: number;
  readonly seats: ReadonlyMap<number, SeatRecord>;
}

/** The bytes of the newest bundles, for peers that lack them. Every peer keeps one, since any may become the host. */
export class BundleLog {
  /** It has the bundles of the ticks after `floor`, up to `newest`. */
  floor = -1;
  newest = -1;
  /** As of the newest tick. */
  seats = new Map<number, SeatRecord>();
  readonly #model: Model;
  #bytes: (Uint8Array | undefined)[];
  #lineages: Uint16Array;
  readonly #atMs: Float64Array;

  constructor(model: Model) {
    // One more, for the lineage of `floor`.
    const slots = model.ticksIn(KEPT_MS) + 1;
    this.#model = model;
    this.#bytes = new Array(slots).fill(undefined);
    this.#lineages = new Uint16Array(slots);
    this.#atMs = new Float64Array(slots).fill(Number.NaN);
  }

  /** Empties it. The next bundle is for the tick after this one. */
  restart(tick: number, start?: LogStart): void {
    this.floor = this.newest = tick;
    this.#lineages[tick % this.#bytes.length] = start?.lineage ?? 0;
    this.seats = new Map(start?.seats);
  }

  /** Keeps a copy of the next tick's bundle. `identities` are those of the tick's joins. */
  add(bytes: Uint8Array, tick: Tick, identities: readonly string[]): void {
    let lineage = this.lineageAt(this.newest) as number;
    for (let index = 0; index < bytes.length; index++)
      lineage = Math.imul(lineage + 1, 0x9e3779b1) ^ (bytes[index] as number);
    const slot = ++this.newest % this.#bytes.length;
    const old = this.#bytes[slot];
    if (old?.length === bytes.length) old.set(bytes);
    else this.#bytes[slot] = new Uint8Array(bytes);
    this.#lineages[slot] = lineage ^ (lineage >>> LINEAGE_BITS);
    this.#atMs[slot] = Number.NaN;
    this.floor = Math.max(this.floor, this.newest - this.#bytes.length + 1);
    if (tick.leaves.length + tick.joins.length + tick.commands.length > 0) this.#record(tick, identities);
  }

  at(tick: number): Uint8Array | undefined {
    return tick > this.floor && tick <= this.newest ? this.#bytes[tick % this.#bytes.length] : undefined;
  }

  /** A checksum of every bundle up to a tick. It tells ticks that counted from ones that a lost host made. */
  lineageAt(tick: number): number | undefined {
    return tick >= 0 && tick >= this.floor && tick <= this.newest
      ? this.#lineages[tick % this.#bytes.length]
      : undefined;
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

  clone(): BundleLog {
    const log = new BundleLog(this.#model);
    log.floor = this.floor;
    log.newest = this.newest;
    log.seats = new Map(this.seats);
    log.#bytes = this.#bytes.map((bytes) => bytes?.slice());
    log.#lineages = this.#lineages.slice();
    return log;
  }

  #record({ number, leaves, joins, commands }: Tick, identities: readonly string[]): void {
    const { seats } = this;
    for (const seat of leaves) seats.delete(seat);
    for (const [index, { seat }] of joins.entries())
      seats.set(seat, { identity: identities[index] ?? "", joinTick: number, commands: 0 });
    for (const { seat } of commands) {
      const record = seats.get(seat) as SeatRecord;
      seats.set(seat, { ...record, commands: record.commands + 1 });
    }
  }
}
