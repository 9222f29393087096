import type { Model } from "../game/model.js";
import type { GameEvent, Move, Tick } from "../game/tick.js";
import type { BitReader, BitWriter } from "../schema/bits.js";
import type { Authority, SeatFeed } from "./authority.js";
import type { Connection } from "./connection.js";
import { InputCodec } from "./input-codec.js";
import { eventMessage, teleportMessage } from "./messages.js";
import type { DropReason } from "./protocol.js";
import { SeatInputs } from "./seat-inputs.js";
import type { ServerMatch } from "./server-match.js";
import { SnapshotEncoder } from "./snapshot-encoder.js";

/** `server` mode: inputs wait in queues, and clients are sent states and events. */
export class SnapshotAuthority implements Authority {
  readonly isHolding = false;
  readonly #model: Model;
  readonly #match: ServerMatch;
  readonly #snapshots: SnapshotEncoder;
  readonly #codec: InputCodec;
  readonly #usedSeats = new Set<number>();

  constructor(model: Model, match: ServerMatch) {
    this.#model = model;
    this.#match = match;
    this.#snapshots = new SnapshotEncoder(model);
    this.#codec = new InputCodec(model.input);
  }

  feedFor(seat: number, earlier: SeatFeed | undefined): SeatFeed {
    const { simulator, journal } = this.#match;
    // Starting near the tick keeps the entities that moves create roughly in the order of their making.
    return new SeatInputs(simulator.rules, seat, Math.max(earlier?.received ?? 0, journal.newest) + 1);
  }

  prepare(): void {}

  publish(tick: Tick): void {
    const model = this.#model;
    const match = this.#match;
    for (const teleport of tick.teleports) match.broadcast(teleportMessage(tick.number, teleport));
    for (const seat of tick.leaves) this.#usedSeats.add(seat);
    for (const { seat } of tick.joins) {
      // Whoever had the seat before may still be in a client's last snapshot.
      if (this.#usedSeats.has(seat)) match.broadcast(teleportMessage(tick.number, { by: "seat", key: seat }));
    }
    let moveIndex = 0;
    for (let index = 0; index < tick.events.length; index++) {
      const event = tick.events[index] as GameEvent;
      if (model.events.of(event.name).serverOnly) continue;
      const fromMove = index >= tick.moveEventsFrom && index < tick.stepEventsFrom;
      while (fromMove && (tick.moves[moveIndex] as Move).eventsTo <= index) moveIndex++;
      match.broadcast(eventMessage(model, event, fromMove ? (tick.moves[moveIndex] as Move).number : 0));
    }
  }

  beginSending(connections: readonly Connection[], nowMs: number): void {
    const { current } = this.#match;
    if (current !== undefined) this.#snapshots.take(current.number, current.state, nowMs);
    let oldestNeeded = Number.POSITIVE_INFINITY;
    for (const { member, baseTick } of connections)
      if (member !== null) oldestNeeded = Math.min(oldestNeeded, baseTick);
    this.#snapshots.history.forgetBefore(oldestNeeded);
  }

  write(w: BitWriter, connection: Connection): void {
    w.bool(this.#match.current !== undefined);
    if (this.#match.current !== undefined) this.#snapshots.write(w, connection.baseTick);
  }

  read(r: BitReader, { inputs }: Connection, baseTick: number, isOvertaken: boolean): DropReason | undefined {
    if (baseTick > (this.#snapshots.history.newest?.tick ?? -1)) return "malformed";
    // Only an overtaken packet can hold inputs that were given up as lost. They are late, and their presses count.
    this.#codec.read(r, isOvertaken ? 0 : (inputs?.received ?? 0));
    return this.#codec.count > 0 && inputs === null ? "unexpected" : undefined;
  }

  accept(connection: Connection, baseTick: number, heldMs: number, nowMs: number): void {
    if (baseTick > connection.baseTick) {
      connection.baseTick = baseTick;
      const sentAtMs = this.#snapshots.history.at(baseTick)?.atMs;
      if (sentAtMs !== undefined) connection.roundTrip.record(Math.max(0, nowMs - sentAtMs - heldMs));
    }
    const codec = this.#codec;
    if (codec.count === 0 || this.#match.phase !== "playing") return;
    const { queue } = connection.inputs as SeatInputs;
    for (let age = codec.count - 1; age >= 0; age--) queue.receive(codec.newest - age, codec.inputs[age]);
    queue.giveUpBelow(codec.newest - codec.count + 1);
  }

  handle(): boolean {
    return false;
  }
}
