import type { Model } from "../../game/model.js";
import type { State } from "../../game/state.js";
import { BitWriter } from "../../schema/bits.js";
import type { Tick } from "../../simulate/tick.js";
import { type Snapshot, SnapshotHistory } from "../session/snapshot-history.js";
import { checkStateBytes } from "../wire/transfer.js";

/** The server's snapshots. Clients that acknowledged the same one share the work of one delta. */
export class SnapshotEncoder {
  readonly history: SnapshotHistory;
  readonly #model: Model;
  readonly #blank: State;
  readonly #deltas: { base: Snapshot | undefined; writer: BitWriter }[] = [];
  #deltaCount = 0;
  /** Where nothing is for the server only, a snapshot holds its tick's own state, which nothing changes. */
  readonly #borrows: boolean;
  readonly #lenders = new Map<Snapshot, Tick>();
  /** States that the journal has let go of, and no snapshot needs. */
  readonly #spare: State[] = [];
  readonly #takeSpare = (): State => this.#spare.pop() ?? this.#model.state.create();

  constructor(model: Model) {
    this.#model = model;
    this.#blank = model.state.create();
    this.#borrows = model.state.copyVisible === model.state.copy;
    this.history = this.#borrows
      ? new SnapshotHistory(
          () => this.#blank,
          (snapshot) => this.#giveBack(snapshot),
        )
      : new SnapshotHistory(() => model.state.create());
  }

  /** Makes this tick's state the one to send, without what is for the server only. */
  take(tick: Tick, nowMs: number, isNeeded?: (old: Snapshot) => boolean): void {
    if (this.history.newest?.tick === tick.number) return;
    const snapshot = this.history.next();
    snapshot.tick = tick.number;
    snapshot.atMs = nowMs;
    if (this.#borrows) this.#borrow(snapshot, tick);
    else snapshot.state = this.#model.state.copyVisible(snapshot.state, tick.state);
    this.history.add(isNeeded);
    this.#deltaCount = 0;
  }

  /** Writes the newest snapshot as a delta against the one of `baseTick`, or whole if that is no longer kept. */
  write(w: BitWriter, baseTick: number): void {
    const newest = this.history.newest as Snapshot;
    const base = this.history.at(baseTick);
    w.varint(newest.tick);
    w.varint(base === undefined ? 0 : newest.tick - base.tick + 1);
    w.align();
    w.bytes(this.#delta(newest, base));
  }

  #borrow(snapshot: Snapshot, tick: Tick): void {
    this.#lenders.set(snapshot, tick);
    snapshot.state = tick.state;
    tick.replaceState = this.#takeSpare;
  }

  #giveBack(snapshot: Snapshot): void {
    const lender = this.#lenders.get(snapshot) as Tick;
    if (lender.state === snapshot.state) lender.replaceState = undefined;
    else this.#spare.push(snapshot.state);
  }

  #delta(newest: Snapshot, base: Snapshot | undefined): Uint8Array {
    for (let index = 0; index < this.#deltaCount; index++) {
      const delta = this.#deltas[index];
      if (delta !== undefined && delta.base === base) return delta.writer.finish();
    }
    const delta = this.#deltas[this.#deltaCount] ?? { base, writer: new BitWriter() };
    this.#deltas[this.#deltaCount++] = delta;
    delta.base = base;
    delta.writer.reset();
    this.#model.state.encode(delta.writer, newest.state, base?.state ?? this.#blank);
    checkStateBytes(delta.writer.byteLength);
    return delta.writer.finish();
  }
}
