import type { Model } from "../../../game/model.js";
import type { Player, State } from "../../../game/state.js";
import { withEntities } from "../../../game/world-entities.js";
import { type BitReader, bitsFor, MalformedError } from "../../../schema/bits.js";
import type { Snapshot, SnapshotSource } from "../../session/snapshot-history.js";
import { MAX_INPUT_NUMBER } from "../../wire/protocol.js";
import {
  blankOf,
  type DrivenPlayer,
  HANDLE_WIDTH_BITS,
  MAX_HANDLE_BITS,
  PLAYERS,
  REMEMBERED_SNAPSHOTS,
  type Stream,
  streamsOf,
} from "./streams.js";

interface Version {
  readonly number: number;
  readonly value: unknown;
}

interface HeldThing {
  readonly handle: number;
  readonly stream: number;
  readonly key: number;
  /** The versions that a delta may still be based on, oldest first. */
  readonly versions: Version[];
  /** The value of the last. */
  value: unknown;
}

/** A version as it arrives. */
interface Update extends Version, Pick<HeldThing, "handle" | "stream" | "key"> {
  readonly baseNumber: number;
}

/** A client's things, as selective snapshots bring them. streams.ts has the layout. */
export class ThingTable implements SnapshotSource {
  acknowledged = -1;
  acknowledgedAtMs: number | undefined;
  readonly #model: Model;
  readonly #streams: readonly Stream[];
  readonly #byHandle = new Map<number, HeldThing>();
  /** By stream, in the order of the keys. */
  readonly #lists: readonly HeldThing[][];

  constructor(model: Model) {
    this.#model = model;
    this.#streams = streamsOf(model);
    this.#lists = this.#streams.map(() => []);
  }

  read(r: BitReader, newestTick: number, nowMs: number, check: (state: State) => void): Snapshot {
    const [tick, number, width] = [r.varint(), r.varint(), r.bits(HANDLE_WIDTH_BITS)];
    if (tick < newestTick || tick >= MAX_INPUT_NUMBER || number <= this.acknowledged || width > MAX_HANDLE_BITS)
      throw new MalformedError("a snapshot is out of range, or goes back in time");
    const removals: number[] = [];
    const updates: Update[] = [];
    while (r.bool()) removals.push(r.bits(width));
    for (let age = 0; r.bool(); ) {
      const handle = r.bits(width);
      if (!r.bool()) age = r.varint();
      updates.push(age === 0 ? this.#readNew(r, handle, number) : this.#readChange(r, handle, number, number - age));
    }
    const isWhole = r.bool();

    for (const handle of removals) this.#remove(this.#byHandle.get(handle));
    for (const update of updates) this.#apply(update);
    const snapshot = this.#assemble(tick, isWhole, nowMs);
    check(snapshot.state);
    this.acknowledged = number;
    this.acknowledgedAtMs = nowMs;
    return snapshot;
  }

  #readNew(r: BitReader, handle: number, number: number): Update {
    const [stream, key] = [r.bits(bitsFor(this.#streams.length - 1)), r.varint()];
    const kind = this.#streams[stream];
    if (kind === undefined || (kind.key !== "id" && key >= kind.maxLength))
      throw new MalformedError("a snapshot has an impossible thing");
    return { number, value: this.#decode(r, stream, key, blankOf(kind, key)), handle, stream, key, baseNumber: 0 };
  }

  #readChange(r: BitReader, handle: number, number: number, baseNumber: number): Update {
    const held = this.#byHandle.get(handle);
    const base = held?.versions.find((version) => version.number === baseNumber);
    if (held === undefined || base === undefined) throw new MalformedError("a thing has no baseline");
    const { stream, key } = held;
    return { number, value: this.#decode(r, stream, key, base.value), handle, stream, key, baseNumber };
  }

  #decode(r: BitReader, stream: number, key: number, base: unknown): unknown {
    const { ops } = this.#streams[stream] as Stream;
    const value = ops.decode(r, ops.create(), base);
    if (stream === PLAYERS && this.#playerOf(value).seat !== key) throw new MalformedError("a player changes seats");
    return value;
  }

  #apply(update: Update): void {
    const { handle, stream, key, baseNumber, value } = update;
    let held = this.#byHandle.get(handle);
    if (held?.stream !== stream || held.key !== key) {
      this.#remove(held);
      const list = this.#lists[stream] as HeldThing[];
      const at = placeOf(list, key);
      // A thing that came back into sight before its removal was sent.
      if (list[at]?.key === key) this.#remove(list[at]);
      held = { handle, stream, key, versions: [], value };
      list.splice(at, 0, held);
      this.#byHandle.set(handle, held);
    }
    const { versions } = held;
    while ((versions[0]?.number ?? baseNumber) < baseNumber) versions.shift();
    // The sender has forgotten a version that it has gone this long without using, unless that is its base.
    if (versions.length > REMEMBERED_SNAPSHOTS) versions.splice(1, 1);
    versions.push(update);
    held.value = value;
  }

  #remove(held: HeldThing | undefined): void {
    if (held === undefined) return;
    const list = this.#lists[held.stream] as HeldThing[];
    list.splice(placeOf(list, held.key), 1);
    this.#byHandle.delete(held.handle);
  }

  /** The state shares its things with the table, which never changes one. */
  #assemble(tick: number, isWhole: boolean, atMs: number): Snapshot {
    const model = this.#model;
    const [commons, players = [], ...entities] = this.#lists.map((list, stream) => {
      // While removals are held up by the budget, it may hold more than the list can.
      const { maxLength } = this.#streams[stream] as Stream;
      return (list.length > maxLength ? list.slice(-maxLength) : list).map(({ value }) => value);
    });
    let world = commons?.[0] ?? model.world.create();
    for (const [index, { keys }] of model.entityLists.entries())
      world = withEntities(world, keys, entities[index] ?? []);
    const state = { world, players: players.map((value) => this.#playerOf(value)) };
    const inputs =
      model.netcode.remotes === "predict" ? (players as DrivenPlayer[]).map(({ input }) => input) : undefined;
    return { tick, state, atMs, isWhole, inputs };
  }

  #playerOf(value: unknown): Player {
    return (this.#model.netcode.remotes === "predict" ? (value as DrivenPlayer).player : value) as Player;
  }
}

/** Where a key is, or belongs. */
function placeOf(list: readonly HeldThing[], key: number): number {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((list[middle] as HeldThing).key < key) low = middle + 1;
    else high = middle;
  }
  return low;
}
