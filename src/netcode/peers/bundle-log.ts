import type { Model } from "../../game/model.js";
import type { BitWriter } from "../../schema/bits.js";
import type { Tick } from "../../simulate/tick.js";
import { isEventful } from "./bundle.js";

/** A peer that was away for longer than this starts again from a whole state, and not from a burst of ticks. */
export const KEPT_MS = 8000;
/** The width of the history checksum. It misses one difference in 65,536, which the state hashes then catch. */
export const LINEAGE_BITS = 16;
/** Room for a usual bundle: a byte for its size, then its bytes. A larger one is kept apart, and has size 0 here. */
const SLOT_BYTES = 32;

/** What the bundles so far say of the player in a seat. */
export interface SeatRecord {
  /** The player's identity on the signalling server, or "". */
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
  /** The log holds the bundles of the ticks after `floor`, up to `newest`. */
  floor = -1;
  newest = -1;
  /** The player in each seat, as of the newest tick. */
  seats = new Map<number, SeatRecord>();
  readonly #model: Model;
  #bytes!: Uint8Array;
  /** The bundles that are too large for a slot, by slot. */
  #large!: Map<number, Uint8Array>;
  #lineages!: Uint16Array;
  #atMs!: Float64Array;

  constructor(model: Model) {
    this.#model = model;
    // The extra slot holds the checksum of tick `floor`.
    this.#allocate(model.ticksIn(KEPT_MS) + 1);
  }

  /** Makes room, so that the next bundle does not push out the one after `tick`. */
  keepAfter(tick: number): void {
    if (tick < this.floor || this.newest + 1 - tick < this.#atMs.length) return;
    const old = this.clone();
    const atMs = this.#atMs;
    this.#allocate(2 * atMs.length);
    for (let number = this.floor; number <= this.newest; number++) {
      const slot = number % this.#atMs.length;
      const bytes = old.at(number);
      if (bytes !== undefined) this.#keep(slot, bytes, 0, bytes.length);
      this.#lineages[slot] = old.lineageAt(number) as number;
      this.#atMs[slot] = atMs[number % atMs.length] as number;
    }
  }

  /** Empties it. The next bundle is for the tick after this one. */
  restart(tick: number, start?: LogStart): void {
    this.floor = this.newest = tick;
    this.#lineages[tick % this.#atMs.length] = start?.lineage ?? 0;
    this.seats = new Map(start?.seats);
  }

  /** Keeps a copy of the next tick's bundle, which may be part of `bytes`. `identities` are those of the tick's joins. */
  add(bytes: Uint8Array, tick: Tick, identities: readonly string[], from = 0, to = bytes.length): void {
    let lineage = this.lineageAt(this.newest) as number;
    for (let index = from; index < to; index++) lineage = Math.imul(lineage + 1, 0x9e3779b1) ^ (bytes[index] as number);
    const slot = ++this.newest % this.#atMs.length;
    this.#keep(slot, bytes, from, to);
    this.#lineages[slot] = lineage ^ (lineage >>> LINEAGE_BITS);
    this.#atMs[slot] = Number.NaN;
    this.floor = Math.max(this.floor, this.newest - this.#atMs.length + 1);
    if (isEventful(tick)) this.#record(tick, identities);
  }

  at(tick: number): Uint8Array | undefined {
    if (!this.has(tick)) return undefined;
    const slot = tick % this.#atMs.length;
    const start = slot * SLOT_BYTES + 1;
    return this.#large.get(slot) ?? this.#bytes.subarray(start, start + (this.#bytes[start - 1] as number));
  }

  has(tick: number): boolean {
    return tick > this.floor && tick <= this.newest;
  }

  /** Writes a bundle that it has: its size, then its bytes. */
  write(w: BitWriter, tick: number): void {
    const bytes = this.#bytes;
    const slot = tick % this.#atMs.length;
    const size = bytes[slot * SLOT_BYTES] as number;
    const large = size === 0 ? this.#large.get(slot) : undefined;
    w.varint(large?.length ?? size);
    if (large === undefined) w.someBytes(bytes, slot * SLOT_BYTES + 1, size);
    else w.bytes(large);
  }

  /**
   * A checksum of every bundle up to a tick. It tells this history apart from one that a disconnected host made alone.
   */
  lineageAt(tick: number): number | undefined {
    return tick >= 0 && tick >= this.floor && tick <= this.newest
      ? this.#lineages[tick % this.#atMs.length]
      : undefined;
  }

  /** Notes when the newest bundle was first sent. */
  stamp(nowMs: number): void {
    const slot = this.newest % this.#atMs.length;
    if (Number.isNaN(this.#atMs[slot])) this.#atMs[slot] = nowMs;
  }

  /** When a bundle was first sent, or NaN. */
  sentAtMs(tick: number): number {
    return this.has(tick) ? (this.#atMs[tick % this.#atMs.length] as number) : Number.NaN;
  }

  clone(): BundleLog {
    const log = new BundleLog(this.#model);
    log.floor = this.floor;
    log.newest = this.newest;
    log.seats = new Map(this.seats);
    log.#bytes = this.#bytes.slice();
    log.#large = new Map(this.#large);
    log.#lineages = this.#lineages.slice();
    log.#atMs = new Float64Array(this.#atMs.length).fill(Number.NaN);
    return log;
  }

  #allocate(slots: number): void {
    this.#bytes = new Uint8Array(slots * SLOT_BYTES);
    this.#large = new Map();
    this.#lineages = new Uint16Array(slots);
    this.#atMs = new Float64Array(slots).fill(Number.NaN);
  }

  #keep(slot: number, bytes: Uint8Array, from: number, to: number): void {
    const kept = this.#bytes;
    const start = slot * SLOT_BYTES;
    const size = to - from < SLOT_BYTES ? to - from : 0;
    if (size < to - from) this.#large.set(slot, new Uint8Array(bytes.subarray(from, to)));
    else if (kept[start] === 0 && this.#large.size > 0) this.#large.delete(slot);
    kept[start] = size;
    for (let index = 0; index < size; index++) kept[start + 1 + index] = bytes[from + index] as number;
  }

  #record({ number, leaves, joins, commands }: Tick, identities: readonly string[]): void {
    const { seats } = this;
    for (const seat of leaves) seats.delete(seat);
    for (const [index, { seat }] of joins.entries())
      seats.set(seat, { identity: identities[index] ?? "", joinTick: number, commands: 0 });
    for (const { seat } of commands) {
      if (seat === null) continue;
      const record = seats.get(seat) as SeatRecord;
      seats.set(seat, { ...record, commands: record.commands + 1 });
    }
  }
}
