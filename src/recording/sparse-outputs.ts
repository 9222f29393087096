import type { Model } from "../game/model.js";
import type { State } from "../game/state.js";
import { BitWriter } from "../schema/bits.js";
import type { Journal } from "../simulate/journal.js";
import { savedIn } from "../simulate/opaque/versions.js";
import type { Tick } from "../simulate/tick.js";
import { ChunkType } from "./chunks.js";
import { OutputSide } from "./output-side.js";
import { CHUNK_BYTES, MAX_RECORDED_BYTES, tickChunk } from "./recorder.js";
import { hashOfTick, TICK_HASH_BITS } from "./tick-hash.js";

/** How long ticks are recorded in full after a fault. */
const AFTER_MS = 3000;
/** A cause is heeded once in this long, so that faults which keep coming cost little more than one. */
const REST_MS = 60_000;
/** How many ticks are encoded during one tick, so that a long journal does not hold up the room. */
const CATCH_UP_TICKS = 4;
/** Of a large state, only as many earlier ticks are encoded as could fill this, but at least `MIN_BEFORE_MS` of them. */
const MAX_BEFORE_BYTES = MAX_RECORDED_BYTES / 4;
const MIN_BEFORE_MS = 1000;

/** Why ticks are recorded in full. Each rests by itself, so a client's false claims cannot keep a rule's fault out. */
export type EvidenceCause = "rule" | "correction" | "desync" | "saved";

/** The ticks of one segment that are recorded in full. */
class FullTicks {
  readonly firstTick: number;
  readonly #chunks: Uint8Array[] = [];
  #closedBytes = 0;
  lastTick = -1;
  /** A copy of the state at `lastTick`, for as long as the tick after it may be added. */
  last: State | undefined;
  #open: { readonly records: BitWriter; readonly firstTick: number; readonly isKeyframe: boolean } | undefined;

  constructor(firstTick: number) {
    this.firstTick = firstTick;
  }

  get bytes(): number {
    return this.#closedBytes + (this.#open?.records.byteLength ?? 0);
  }

  get chunks(): Uint8Array[] {
    this.close();
    return this.#chunks;
  }

  /** The state that a tick can be a delta against, if any. */
  baseOf({ number }: Tick): State | undefined {
    return number === this.lastTick + 1 ? this.last : undefined;
  }

  add(model: Model, outputs: OutputSide, tick: Tick): void {
    const base = this.baseOf(tick);
    if (base === undefined) this.close();
    const open = this.#open ?? { records: new BitWriter(), firstTick: tick.number, isKeyframe: base === undefined };
    outputs.write(open.records, tick, base ?? model.state.create());
    this.#open = open;
    this.last = model.state.copy(this.last ?? model.state.create(), tick.state);
    this.lastTick = tick.number;
    if (open.records.byteLength >= CHUNK_BYTES) this.close();
  }

  close(): void {
    if (this.#open === undefined) return;
    const { records, firstTick, isKeyframe } = this.#open;
    const chunk = tickChunk(ChunkType.outputs, firstTick, this.lastTick + 1 - firstTick, isKeyframe, records);
    this.#chunks.push(chunk);
    this.#closedBytes += chunk.length;
    this.#open = undefined;
  }
}

/**
 * What a live room records of its ticks' results: a hash of each, from which a reader checks what it rebuilds, and
 * the whole result only at the start of a segment and around a fault. It runs no rule.
 */
export class SparseOutputs {
  readonly #model: Model;
  readonly #journal: Journal;
  readonly #outputs: OutputSide;
  readonly #segments: FullTicks[] = [];
  readonly #restsUntil = new Map<EvidenceCause, number>();
  #newest = -1;
  #keyframeBytes = 1;
  /** The ticks that are yet to be recorded in full. */
  #dueFrom = 0;
  #dueTo = -1;

  /** `journal` is the one that the recorded ticks are in. */
  constructor(model: Model, journal: Journal) {
    this.#model = model;
    this.#journal = journal;
    this.#outputs = new OutputSide(model);
  }

  get bytes(): number {
    let bytes = 0;
    for (const segment of this.#segments) bytes += segment.bytes;
    return bytes;
  }

  get newestSegmentBytes(): number {
    return this.#segments.at(-1)?.bytes ?? 0;
  }

  /** Has the journal's ticks and those of the next few seconds recorded in full, unless this cause did so lately. */
  keepEvidence(cause: EvidenceCause): void {
    if (this.#newest < (this.#restsUntil.get(cause) ?? -1)) return;
    this.#restsUntil.set(cause, this.#newest + this.#model.ticksIn(REST_MS));
    this.#markDue(this.#newest + this.#model.ticksIn(AFTER_MS));
  }

  /** Records the journal's ticks in full at once, for a recording that is about to be finished. */
  complete(): void {
    this.keepEvidence("saved");
    this.#markDue(this.#newest);
    this.#catchUp(Number.POSITIVE_INFINITY);
  }

  write(w: BitWriter, tick: Tick, startsSegment: boolean, stateHash: number | undefined): void {
    const model = this.#model;
    w.bits(hashOfTick(model, tick, stateHash), TICK_HASH_BITS);
    if (startsSegment) {
      for (const old of this.#segments) {
        old.close();
        if (this.#journal.at(old.lastTick + 1) === undefined) old.last = undefined;
      }
      this.#segments.push(new FullTicks(tick.number));
    }
    const segment = this.#segments.at(-1) as FullTicks;
    // A game that rewinds can be run only from as many ticks as it looks back on.
    if (tick.number <= segment.firstTick + model.historyTicks) segment.add(model, this.#outputs, tick);
    if (startsSegment) this.#keyframeBytes = Math.max(1, segment.bytes);
    this.#newest = tick.number;
    this.#catchUp(CATCH_UP_TICKS);
  }

  /** The chunks of the segment at this place among those that are kept. */
  chunksOf(index: number): Uint8Array[] {
    return this.#segments[index]?.chunks ?? [];
  }

  dropOldest(): void {
    this.#segments.shift();
  }

  #markDue(lastTick: number): void {
    const reach = Math.max(this.#model.ticksIn(MIN_BEFORE_MS), MAX_BEFORE_BYTES / this.#keyframeBytes);
    const floor = Math.max(this.#dueFrom, this.#newest - reach);
    let from = this.#newest + 1;
    while (from > floor && this.#journal.at(from - 1) !== undefined) from--;
    this.#dueFrom = from;
    this.#dueTo = Math.max(this.#dueTo, lastTick);
  }

  #catchUp(mostTicks: number): void {
    for (let left = mostTicks; left > 0 && this.#dueFrom <= Math.min(this.#dueTo, this.#newest); ) {
      const tick = this.#journal.at(this.#dueFrom++);
      const segment = tick && this.#segments.findLast(({ firstTick }) => firstTick <= tick.number);
      if (tick === undefined || segment === undefined || tick.number <= segment.lastTick) continue;
      const needsBytes = segment.baseOf(tick) === undefined || tick.rostered !== null;
      if (needsBytes && !this.#holdsOpaqueBytes(tick)) continue;
      segment.add(this.#model, this.#outputs, tick);
      left--;
    }
  }

  /**
   * A keyframe, or a tick with a join or a leave, is stored with the bytes of each `t.opaque`. To get those of most past
   * ticks would run the rules again.
   */
  #holdsOpaqueBytes({ state }: Tick): boolean {
    return this.#model.opaqueFields.every((field) => savedIn(state, field)?.held !== undefined);
  }
}
