import type { Model } from "../../game/model.js";
import type { State } from "../../game/state.js";
import { type BitReader, MalformedError } from "../../schema/bits.js";
import { type Snapshot, SnapshotHistory, type SnapshotSource } from "../session/snapshot-history.js";
import { MAX_INPUT_NUMBER } from "../wire/protocol.js";

/** Decodes snapshots of the whole state, each a delta against one that the client has acknowledged. */
export class WholeSource implements SnapshotSource {
  readonly #model: Model;
  readonly #blank: State;
  readonly #history: SnapshotHistory;

  constructor(model: Model) {
    this.#model = model;
    this.#blank = model.state.create();
    this.#history = new SnapshotHistory(() => model.state.create());
  }

  get acknowledged(): number {
    return this.#history.newest?.tick ?? -1;
  }

  get acknowledgedAtMs(): number | undefined {
    return this.#history.newest?.atMs;
  }

  read(r: BitReader, newestTick: number, nowMs: number, check: (state: State) => void): Snapshot | undefined {
    const history = this.#history;
    const tick = r.varint();
    const distance = r.varint();
    if (tick >= MAX_INPUT_NUMBER) throw new MalformedError("a snapshot's tick is out of range");
    if (tick === history.newest?.tick) return undefined;
    const base = distance === 0 ? this.#blank : history.at(tick - distance + 1)?.state;
    if (base === undefined || tick < newestTick)
      throw new MalformedError("a snapshot has no baseline, or goes back in time");
    r.align();
    // This frees a state to decode into. If the packet is bad, the server still moves on to the newest acknowledged.
    if (distance > 0) history.forgetBefore(tick - distance + 1);
    const snapshot = history.next();
    snapshot.state = this.#model.state.decode(r, snapshot.state, base);
    snapshot.tick = tick;
    snapshot.atMs = nowMs;
    check(snapshot.state);
    history.add();
    return snapshot;
  }
}
