import { clear } from "../../../game/state.js";
import { type BitWriter, bitsFor } from "../../../schema/bits.js";
import { sortFew } from "../../../simulate/visibility/sort-few.js";
import type { Offer } from "./frame.js";
import { blankOf, HANDLE_WIDTH_BITS, MAX_HANDLE_BITS, REMEMBERED_SNAPSHOTS, type Stream } from "./streams.js";

/** After this many items have failed to fit in a packet, no more are tried. */
const MAX_MISFITS = 4;
/** A thing that is on its way already is sent again only if nothing else wants the room. */
const REPEAT_URGENCY = 1e-3;
/**
 * The urgency of an item that teleported: more than waiting can accumulate, and less than that of what must be sent.
 */
const JUMPED_URGENCY = 1e12;

/** One thing that a client may see, or may still hold. Snapshots are numbered from 1, and 0 is none. */
interface Thing {
  readonly stream: number;
  readonly key: number;
  /** −1 until it is first sent. */
  handle: number;
  value: unknown;
  /** The last snapshot that offered it. */
  offeredIn: number;
  /** The value that was last sent, and the first and the last snapshot to carry that. */
  sent: unknown;
  sentSince: number;
  sentIn: number;
  /** The newest value that the client is known to have. */
  base: unknown;
  baseNumber: number;
  /** Its priorities, summed over the snapshots for which it has waited. */
  urgency: number;
  isChanged: boolean;
}

/** What one snapshot carried. */
interface Sent {
  number: number;
  atMs: number;
  readonly things: Thing[];
  readonly values: unknown[];
  readonly removals: Thing[];
}

/** Brings one client's things up to date, within the room that each snapshot has. The most overdue go first. */
export class ThingSender {
  /** The number of the snapshot that is being made, or was made last. */
  number = 0;
  readonly #streams: readonly Stream[];
  /** By stream and key. */
  readonly #things: readonly Map<number, Thing>[];
  /** The items that were removed, until the client acknowledges their removal. */
  readonly #gone = new Set<Thing>();
  readonly #log: (Sent | undefined)[] = [];
  readonly #freeHandles: number[] = [];
  #handles = 0;
  #acknowledged = 0;
  readonly #due: Thing[] = [];
  /** How many things the snapshot that is being made has been offered. */
  #offered = 0;
  /** The last snapshot to be acknowledged, whose lists the next one fills. */
  #spare: Sent | undefined;

  constructor(streams: readonly Stream[]) {
    this.#streams = streams;
    this.#things = streams.map(() => new Map());
  }

  /** Whether the client has acknowledged any snapshot. */
  get hasBaseline(): boolean {
    return this.#acknowledged > 0;
  }

  /** Starts a snapshot. `show` offers all that the client may see. */
  gather(show: (offer: Offer) => void): void {
    this.number++;
    this.#offered = 0;
    clear(this.#due);
    show(this.#offer);
    if (this.#offered === this.#things.reduce((count, { size }) => count + size, 0)) return;
    for (const things of this.#things) {
      for (const thing of things.values()) {
        if (thing.offeredIn === this.number) continue;
        things.delete(thing.key);
        if (thing.handle >= 0) this.#gone.add(thing);
      }
    }
  }

  /** If the client has been sent a thing that it still sees, hurries that along and returns true. */
  hurry(stream: number, key: number): boolean {
    const thing = this.#things[stream]?.get(key);
    if (thing === undefined || thing.handle < 0) return false;
    if (thing.isChanged) thing.urgency = Math.max(thing.urgency, JUMPED_URGENCY);
    return true;
  }

  /** Whether any thing that the client sees passes a test. */
  sees(test: (value: unknown, stream: number) => boolean): boolean {
    return this.#things.some((things, stream) => [...things.values()].some(({ value }) => test(value, stream)));
  }

  /** Writes what was gathered, until the packet has `limitBytes`. What must be sent, and one thing more, may pass that. */
  write(w: BitWriter, limitBytes: number, nowMs: number): void {
    const sent = this.#spare ?? { number: 0, atMs: nowMs, things: [], values: [], removals: [] };
    this.#spare = undefined;
    sent.number = this.number;
    sent.atMs = nowMs;
    const unhandled = this.#due.reduce((count, { handle }) => count + (handle < 0 ? 1 : 0), 0);
    const width = Math.min(MAX_HANDLE_BITS, bitsFor(this.#handles + Math.max(0, unhandled - this.#freeHandles.length)));
    this.#log[this.number % REMEMBERED_SNAPSHOTS] = sent;
    w.varint(this.number);
    w.bits(width, HANDLE_WIDTH_BITS);
    // Removals take at most half of the room, so that visible items are still sent.
    const removalsEnd = (w.byteLength + limitBytes) / 2;
    for (const thing of this.#gone) {
      if (w.byteLength > removalsEnd && sent.removals.length > 0) break;
      w.bool(true);
      w.bits(thing.handle, width);
      sent.removals.push(thing);
    }
    w.bool(false);
    this.#writeThings(w, limitBytes, width, sent);
    w.bool(false);
    w.bool(sent.things.length === this.#due.length && sent.removals.length === this.#gone.size);
  }

  /** Notes that the client has a snapshot. Returns when that was sent, if it is remembered. */
  acknowledge(number: number): number | undefined {
    const sent = this.#log[number % REMEMBERED_SNAPSHOTS];
    this.#acknowledged = number;
    if (sent?.number !== number) return undefined;
    for (let index = 0; index < sent.things.length; index++) {
      const thing = sent.things[index] as Thing;
      thing.base = sent.values[index];
      thing.baseNumber = number;
    }
    for (const thing of sent.removals) if (this.#gone.delete(thing)) this.#freeHandles.push(thing.handle);
    this.#log[number % REMEMBERED_SNAPSHOTS] = undefined;
    clear(sent.things);
    clear(sent.values);
    clear(sent.removals);
    this.#spare = sent;
    return sent.atMs;
  }

  readonly #offer: Offer = (stream, key, value, priority) => {
    const things = this.#things[stream] as Map<number, Thing>;
    let thing = things.get(key);
    if (thing === undefined) {
      thing = {
        stream,
        key,
        handle: -1,
        value,
        offeredIn: 0,
        sent: undefined,
        sentSince: 0,
        sentIn: 0,
        base: undefined,
        baseNumber: 0,
        urgency: 0,
        isChanged: true,
      };
      things.set(key, thing);
    }
    thing.value = value;
    thing.offeredIn = this.number;
    this.#offered++;
    const { sent } = thing;
    thing.isChanged =
      sent !== value && (sent === undefined || !(this.#streams[stream] as Stream).ops.equal(sent, value));
    if (!thing.isChanged && thing.baseNumber >= thing.sentSince) thing.urgency = 0;
    else {
      thing.urgency += thing.isChanged ? priority : priority * this.#resendWeight(thing);
      this.#due.push(thing);
    }
  };

  /**
   * Scales an item's urgency. What was sent is probably on its way, until a later snapshot is acknowledged without it.
   */
  #resendWeight({ sentIn }: Thing): number {
    return sentIn < this.#acknowledged ? 1 : REPEAT_URGENCY;
  }

  #writeThings(w: BitWriter, limitBytes: number, width: number, sent: Sent): void {
    let lastAge = 0;
    let misfits = 0;
    let hasOptional = false;
    const due = sortFew(this.#due, mostUrgentFirst);
    for (let index = 0; index < due.length; index++) {
      const thing = due[index] as Thing;
      const { ops } = this.#streams[thing.stream] as Stream;
      const handle = thing.handle >= 0 ? thing.handle : (this.#freeHandles.at(-1) ?? this.#handles);
      if (handle >= 2 ** width) continue;
      const age = thing.baseNumber === 0 ? 0 : this.number - thing.baseNumber;
      const mark = w.bitLength;
      w.bool(true);
      w.bits(handle, width);
      w.bool(age === lastAge);
      if (age !== lastAge) w.varint(age);
      if (age === 0) {
        w.bits(thing.stream, bitsFor(this.#streams.length - 1));
        w.varint(thing.key);
      }
      ops.encode(w, thing.value, age === 0 ? blankOf(this.#streams[thing.stream] as Stream, thing.key) : thing.base);
      // The snapshot ends with two more bits, which must fit too.
      if (w.bitLength + 2 > 8 * limitBytes && hasOptional) {
        w.truncate(mark);
        if (++misfits === MAX_MISFITS) return;
        continue;
      }
      if (thing.handle < 0 && this.#freeHandles.pop() === undefined) this.#handles++;
      hasOptional ||= Number.isFinite(thing.urgency);
      lastAge = age;
      thing.handle = handle;
      thing.urgency = 0;
      if (thing.isChanged) thing.sentSince = this.number;
      thing.sent = thing.value;
      thing.sentIn = this.number;
      sent.things.push(thing);
      sent.values.push(thing.value);
    }
  }
}

function mostUrgentFirst(a: Thing, b: Thing): number {
  return a.urgency === b.urgency ? 0 : a.urgency < b.urgency ? 1 : -1;
}
