import type { Model } from "../../game/model.js";
import type { BitReader, BitWriter } from "../../schema/bits.js";
import type { GameEvent, Move, Tick } from "../../simulate/tick.js";
import type { Authority, AuthorityMatch, SeatFeed } from "../session/authority.js";
import type { Connection } from "../session/connection.js";
import type { Member } from "../session/roster.js";
import { InputCodec } from "../wire/input-codec.js";
import { Topic } from "../wire/messages.js";
import type { DropReason } from "../wire/protocol.js";
import type { ReliableChannel } from "../wire/reliable.js";
import { tooLateMessage } from "../wire/write-messages.js";
import { SeatInputs } from "./seat-inputs.js";
import { SelectiveFeed } from "./selective/selective-feed.js";
import { type StateFeed, WholeFeed } from "./state-feed.js";

/** `server` mode: inputs wait in queues, and clients are sent states and events. */
export class SnapshotAuthority implements Authority {
  readonly isHolding = false;
  readonly isPaced: boolean;
  readonly #match: AuthorityMatch;
  readonly #feed: StateFeed;
  readonly #codec: InputCodec;
  readonly #usedSeats = new Set<number>();
  /** The channels that have brought commands since the last tick, each with the number at which those began. */
  readonly #unrun = new Map<ReliableChannel, number>();

  constructor(model: Model, match: AuthorityMatch) {
    this.#match = match;
    this.#feed = model.isSelective ? new SelectiveFeed(model, match) : new WholeFeed(model, match);
    this.isPaced = this.#feed.isPaced;
    this.#codec = new InputCodec(model.sentInput);
  }

  feedFor(seat: number, earlier: SeatFeed | undefined): SeatFeed {
    const { simulator, journal } = this.#match;
    // Starting near the tick keeps the entities that moves create roughly in the order of their making.
    return new SeatInputs(simulator.rules, seat, Math.max(earlier?.received ?? 0, journal.newest) + 1);
  }

  prepare(): void {}

  publish(tick: Tick): void {
    const feed = this.#feed;
    if (this.#unrun.size > 0) this.#unrun.clear();
    feed.ticked(tick);
    for (const teleport of tick.teleports) feed.jumped(tick.number, teleport);
    for (const seat of tick.leaves) this.#usedSeats.add(seat);
    // Whoever had the seat before may still be in a client's last snapshot.
    for (const { seat } of tick.joins)
      if (this.#usedSeats.has(seat)) feed.jumped(tick.number, { by: "seat", key: seat });
    let moveIndex = 0;
    for (let index = 0; index < tick.events.length; index++) {
      const fromMove = index >= tick.moveEventsFrom && index < tick.stepEventsFrom;
      while (fromMove && (tick.moves[moveIndex] as Move).eventsTo <= index) moveIndex++;
      feed.happened(tick.events[index] as GameEvent, fromMove ? (tick.moves[moveIndex] as Move).number : 0, tick);
    }
  }

  beginSending(connections: readonly Connection[], nowMs: number): void {
    if (this.#match.phase === "ended") {
      // These commands will be acknowledged like any other, so their senders must be told that no tick ran them.
      for (const [channel, firstNumber] of this.#unrun) channel.send(tooLateMessage(firstNumber));
      this.#unrun.clear();
    }
    this.#feed.beginSending(connections, nowMs);
  }

  roomFor(connection: Connection, nowMs: number): number {
    return this.#feed.roomFor(connection, nowMs);
  }

  write(w: BitWriter, connection: Connection): number {
    w.bool(this.#match.current !== undefined);
    if (this.#match.current !== undefined) this.#feed.write(w, connection);
    return this.#feed.newestOf(connection);
  }

  read(r: BitReader, connection: Connection, baseTick: number, isOvertaken: boolean): DropReason | undefined {
    const { inputs } = connection;
    if (baseTick > this.#feed.newestOf(connection)) return "malformed";
    // Only an overtaken packet can hold inputs that were given up as lost. They are late, and their presses count.
    this.#codec.read(r, isOvertaken ? 0 : (inputs?.received ?? 0));
    return this.#codec.count > 0 && inputs === null ? "unexpected" : undefined;
  }

  accept(connection: Connection, baseTick: number, heldMs: number, nowMs: number): void {
    if (baseTick > connection.baseTick) {
      connection.baseTick = baseTick;
      const sentAtMs = this.#feed.acknowledge(connection, baseTick);
      if (sentAtMs !== undefined) connection.roundTrip.record(Math.max(0, nowMs - sentAtMs - heldMs));
    }
    const codec = this.#codec;
    if (codec.count === 0 || this.#match.phase !== "playing") return;
    const { queue } = connection.inputs as SeatInputs;
    for (let age = codec.count - 1; age >= 0; age--) queue.receive(codec.newest - age, codec.inputs[age]);
    queue.giveUpBelow(codec.newest - codec.count + 1);
  }

  handle(topic: number, _r: BitReader, { channel }: Member): boolean {
    if (topic === Topic.command && !this.#unrun.has(channel)) this.#unrun.set(channel, channel.acceptedFrom);
    return false;
  }
}
