import type { Model } from "../../game/model.js";
import type { BitWriter } from "../../schema/bits.js";
import type { GameEvent, Teleport, Tick } from "../../simulate/tick.js";
import type { AuthorityMatch } from "../session/authority.js";
import type { Connection } from "../session/connection.js";
import type { Snapshot } from "../session/snapshot-history.js";
import { eventMessage, teleportMessage } from "../wire/write-messages.js";
import { SnapshotEncoder } from "./snapshot-encoder.js";

/** How a `server`-mode authority tells its clients of the state. A client acknowledges a snapshot by a number of the feed's. */
export interface StateFeed {
  /** Whether it chooses when each client is due, and so must be asked on every tick. */
  readonly isPaced: boolean;
  ticked(tick: Tick): void;
  jumped(tick: number, teleport: Teleport): void;
  /** `inputNumber` is that of the move that emitted it, or 0. */
  happened(event: GameEvent, inputNumber: number, tick: Tick): void;
  beginSending(connections: readonly Connection[], nowMs: number): void;
  /** How many bytes of messages a client's packet may have. With 0 it is sent none now. */
  roomFor(connection: Connection, nowMs: number): number;
  write(w: BitWriter, connection: Connection): void;
  /** The highest number that a client can acknowledge. */
  newestOf(connection: Connection): number;
  /** Returns when that snapshot was sent, if it is remembered. */
  acknowledge(connection: Connection, number: number): number | undefined;
}

/** Sends every client the whole state, and every event. A snapshot's number is its tick. */
export class WholeFeed implements StateFeed {
  readonly isPaced = false;
  readonly #model: Model;
  readonly #match: AuthorityMatch;
  readonly #snapshots: SnapshotEncoder;

  constructor(model: Model, match: AuthorityMatch) {
    this.#model = model;
    this.#match = match;
    this.#snapshots = new SnapshotEncoder(model);
  }

  ticked(): void {}

  jumped(tick: number, teleport: Teleport): void {
    this.#match.broadcast(teleportMessage(tick, teleport));
  }

  happened(event: GameEvent, inputNumber: number): void {
    if (!this.#model.events.of(event.name).serverOnly)
      this.#match.broadcast(eventMessage(this.#model, event, inputNumber));
  }

  beginSending(connections: readonly Connection[], nowMs: number): void {
    const { current } = this.#match;
    // However long a transfer or an outage lasts, a client keeps the baseline that it has and the one that it was last sent.
    const isNeeded = ({ tick }: Snapshot): boolean =>
      connections.some(({ baseTick, downlink }) => baseTick === tick || downlink.sentMark === tick);
    let oldestNeeded = Number.POSITIVE_INFINITY;
    for (const { member, baseTick } of connections)
      if (member !== null) oldestNeeded = Math.min(oldestNeeded, baseTick);
    // Forgetting first frees a state for the new snapshot.
    this.#snapshots.history.forgetBefore(oldestNeeded);
    if (current !== undefined) this.#snapshots.take(current, nowMs, isNeeded);
  }

  roomFor({ downlink }: Connection, nowMs: number): number {
    return downlink.room(nowMs);
  }

  write(w: BitWriter, { baseTick }: Connection): void {
    this.#snapshots.write(w, baseTick);
  }

  newestOf(): number {
    return this.#snapshots.history.newest?.tick ?? -1;
  }

  acknowledge(_connection: Connection, tick: number): number | undefined {
    return this.#snapshots.history.at(tick)?.atMs;
  }
}
