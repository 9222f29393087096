import type { State } from "../../game/state.js";
import type { BitReader } from "../../schema/bits.js";

/** How many snapshots are kept, beside those that are known to be needed. About three seconds. */
const MAX_BASELINES = 64;

/** A state as clients have it. */
export interface Snapshot {
  tick: number;
  state: State;
  atMs: number;
  /** False if the budget left something out, so that some things are missing or as they were before. */
  isWhole?: boolean;
  /** Where remotes are predicted: the last input of each of `state.players`, with no press. */
  inputs?: readonly unknown[] | undefined;
}

/** Decodes the snapshots of one connection. */
export interface SnapshotSource {
  /** The number of the newest, or −1, and when that arrived. */
  readonly acknowledged: number;
  readonly acknowledgedAtMs: number | undefined;
  /** Returns undefined if it brings nothing new. Throws a `MalformedError`, as `check` may. */
  read(r: BitReader, newestTick: number, nowMs: number, check: (state: State) => void): Snapshot | undefined;
}

/** The snapshots that a delta may still be based on. Both ends keep one. */
export class SnapshotHistory {
  readonly #create: () => State;
  readonly #onForget: ((snapshot: Snapshot) => void) | undefined;
  readonly #kept: Snapshot[] = [];
  readonly #spare: Snapshot[] = [];

  /** `create` gives each new snapshot its first state. `onForget` is told of each that is no longer kept. */
  constructor(create: () => State, onForget?: (snapshot: Snapshot) => void) {
    this.#create = create;
    this.#onForget = onForget;
  }

  get newest(): Snapshot | undefined {
    return this.#kept[this.#kept.length - 1];
  }

  /** A snapshot to fill and then `add`. It is the same one until then. */
  next(): Snapshot {
    if (this.#spare.length === 0) this.#spare.push({ tick: 0, state: this.#create(), atMs: 0 });
    return this.#spare[this.#spare.length - 1] as Snapshot;
  }

  /** Keeps what `next` returned. By default the oldest is needed, since a client's is the baseline in use. */
  add(isNeeded = (_old: Snapshot, index: number): boolean => index === 0): void {
    const kept = this.#kept;
    const unneeded = kept.length < MAX_BASELINES ? -1 : kept.findIndex((old, index) => !isNeeded(old, index));
    kept.push(this.#spare.pop() as Snapshot);
    if (unneeded >= 0) this.#forget(kept.splice(unneeded, 1)[0] as Snapshot);
  }

  at(tick: number): Snapshot | undefined {
    for (const snapshot of this.#kept) if (snapshot.tick === tick) return snapshot;
    return undefined;
  }

  /** Forgets the snapshots before a tick, but never the newest. */
  forgetBefore(tick: number): void {
    while (this.#kept.length > 1 && (this.#kept[0] as Snapshot).tick < tick)
      this.#forget(this.#kept.shift() as Snapshot);
  }

  #forget(snapshot: Snapshot): void {
    this.#onForget?.(snapshot);
    this.#spare.push(snapshot);
  }
}
