import type { Model } from "../../game/model.js";
import type { Move, Tick } from "../../game/tick.js";
import { type BitReader, BitWriter, MalformedError } from "../../schema/bits.js";
import type { Authority, SeatFeed } from "../authority.js";
import type { Connection } from "../connection.js";
import { InputCodec } from "../input-codec.js";
import { Topic } from "../messages.js";
import { type DropReason, MAX_PACKET_BYTES } from "../protocol.js";
import type { Member } from "../roster.js";
import type { MatchOptions, ServerMatch } from "../server-match.js";
import { baselineMessages } from "./baseline.js";
import { BundleCodec, type BundleNotes, hashOf } from "./bundle.js";
import { BundleLog } from "./bundle-log.js";
import { readDesync } from "./desync.js";
import { Handover } from "./handover.js";
import { PeerInputs } from "./peer-inputs.js";

/** Everyone is given the slowest peer's lead and delay, up to these. A worse link than that is its own peer's burden. */
const MAX_FAIR_LEAD_MS = 150;
const MAX_FAIR_DELAY_MS = 250;
/** A peer is sent a whole state no more often than this, however often it asks. */
const BASELINE_EVERY_MS = 500;
/** Of a packet, so that bundles alone never split one. */
const BUNDLE_BYTES = MAX_PACKET_BYTES - 300;
/** Inputs that are passed on before their tick, for each seat. */
export const MAX_EARLY_INPUTS = 32;

/** What the sequencer owes one connection. */
interface Account {
  /** The tick of the last baseline that it was sent, or −1. */
  baselineTick: number;
  baselineAtTurn: number;
  /** Set while it waits for a repair: the tick that it got wrong. */
  wrongTick: number | undefined;
}

/** `lockstep` and `rollback`: orders the peers' inputs into bundles, and runs them too, for hashes and for joiners. */
export class Sequencer implements Authority {
  readonly #model: Model;
  readonly #match: ServerMatch;
  readonly #options: MatchOptions;
  readonly #log: BundleLog;
  readonly #bundles: BundleCodec;
  readonly #codec: InputCodec;
  readonly #writer = new BitWriter();
  readonly #early = new BitWriter();
  readonly #notes: BundleNotes = { heldSeats: 0, hash: 0, identities: [] };
  readonly #accounts = new WeakMap<Connection, Account>();
  /** Connections that are sent a baseline after the tick that is being made. */
  #owed: Connection[] = [];
  #handover: Handover | undefined;
  /** The last tick of the hosts before this one. A peer that is past it has ticks that never counted. */
  #resumedTick = 0;
  #fairDelayTicks = 0;
  #turn = 0;
  #sent = 0;

  constructor(options: MatchOptions, match: ServerMatch) {
    const { model, inheritance } = options;
    this.#model = model;
    this.#match = match;
    this.#options = options;
    this.#log = inheritance?.log ?? new BundleLog(model);
    this.#bundles = new BundleCodec(model);
    this.#codec = new InputCodec(model.input);
    this.#handover = inheritance && new Handover(model, inheritance);
  }

  get isHolding(): boolean {
    return this.#handover !== undefined;
  }

  feedFor(seat: number): SeatFeed {
    return new PeerInputs(this.#match.simulator.rules, seat);
  }

  prepare(tick: Tick): void {
    for (const { seat, connection } of this.#match.roster.members) {
      if (connection === null || !this.#needsBaseline(connection)) continue;
      this.#owed.push(connection);
      if (seat !== null) tick.resyncs.push({ seat, firstNumber: tick.number });
    }
  }

  publish(tick: Tick): void {
    const match = this.#match;
    const previous = match.journal.at(tick.number - 1);
    if (previous === undefined) this.#log.restart(tick.number);
    else if (this.#log.newest < tick.number) {
      const notes = this.#notes;
      notes.hash = hashOf(this.#model, tick.state);
      notes.heldSeats = 0;
      for (let index = 0; index < tick.moveCount; index++) {
        const { seat } = tick.moves[index] as Move;
        if ((match.feedOf(seat) as PeerInputs).wasHeld) notes.heldSeats |= 1 << seat;
      }
      if (tick.joins.length > 0) notes.identities = tick.joins.map(({ seat }) => match.roster.at(seat)?.identity ?? "");
      this.#writer.reset();
      this.#bundles.write(this.#writer, tick, previous, notes);
      this.#log.add(this.#writer.finish());
    }
    if (this.#owed.length > 0) for (const connection of this.#owed.splice(0)) this.#sendBaseline(connection, tick);
  }

  beginSending(connections: readonly Connection[], nowMs: number): void {
    const { current, phase, roster } = this.#match;
    this.#turn++;
    if (current === undefined) return;
    if (this.#handover?.isOver(roster.members, current.number)) {
      this.#handover = undefined;
      this.#resumedTick = current.number;
    }
    if (phase === "ended")
      for (const one of connections) if (this.#needsBaseline(one)) this.#sendBaseline(one, current);
    this.#log.stamp(nowMs);
    this.#shareBurden(connections);
    if (this.#model.netcode.mode === "rollback") this.#gatherEarly(connections, current.number);
  }

  write(w: BitWriter, connection: Connection): void {
    const { current } = this.#match;
    w.bool(current !== undefined);
    if (current === undefined) return;
    w.varint(current.number);
    w.bool(this.isHolding);
    w.varint(this.#resumedTick);
    w.varint(this.#fairDelayTicks);
    w.varint(Math.ceil((connection.inputs as PeerInputs | null)?.targetTicks ?? 0));
    const isKept = connection.baseTick >= this.#log.floor && connection.baseTick >= 0;
    const first = (isKept ? connection.baseTick : this.#accountOf(connection).baselineTick) + 1;
    w.varint(first);
    const limitBytes = w.byteLength + BUNDLE_BYTES;
    for (
      let tick = first, bytes = this.#log.at(tick);
      bytes !== undefined && w.byteLength < limitBytes;
      bytes = this.#log.at(++tick)
    ) {
      w.varint(bytes.length);
      w.bytes(bytes);
    }
    w.varint(0);
    if (this.#model.netcode.mode === "rollback") w.bytes(this.#early.finish());
  }

  read(r: BitReader, connection: Connection): DropReason | undefined {
    const codec = this.#codec;
    this.#sent = r.varint();
    if (this.#sent === 0) {
      codec.count = 0;
      return undefined;
    }
    codec.read(r, 0);
    const inputs = connection.inputs as PeerInputs | null;
    const isTooFar = inputs !== null && codec.newest > (this.#match.current?.number ?? 0) + inputs.ring.windowTicks;
    return codec.count > 0 && (inputs === null || isTooFar || this.#sent > codec.newest) ? "unexpected" : undefined;
  }

  accept(connection: Connection, baseTick: number, heldMs: number, nowMs: number, isOvertaken: boolean): void {
    const { current, phase } = this.#match;
    if (!isOvertaken) {
      const roundTripMs = nowMs - this.#log.sentAtMs(baseTick) - heldMs;
      if (baseTick > connection.baseTick && !Number.isNaN(roundTripMs))
        connection.roundTrip.record(Math.max(0, roundTripMs));
      connection.baseTick = baseTick;
    }
    if (this.#codec.count === 0 || phase !== "playing" || current === undefined) return;
    (connection.inputs as PeerInputs).receive(this.#codec, this.#sent, current.number);
  }

  handle(topic: number, r: BitReader, member: Member): boolean {
    if (topic === Topic.repair && member.connection !== null) this.#accountOf(member.connection).wrongTick = r.varint();
    else if (topic === Topic.desync) this.#options.onDesync?.(member, readDesync(r));
    else if (topic === Topic.bundle) this.#inherit(r);
    else return false;
    return true;
  }

  /** Runs a tick of the old host's that a peer has, and this one lacks. */
  #inherit(r: BitReader): void {
    const match = this.#match;
    const number = r.varint();
    const { current } = match;
    if (this.#handover === undefined || number !== (current as Tick).number + 1 || match.phase !== "playing") return;
    if (number > this.#handover.lastTick) throw new MalformedError("a peer offers more ticks than it can have");
    r.align();
    const bytes = r.bytes(r.remainingBytes);
    r.reset(bytes);
    match.replay((tick) => {
      this.#bundles.read(r, tick, current as Tick, this.#notes);
      this.#log.add(bytes);
      return this.#notes.identities;
    });
  }

  #accountOf(connection: Connection): Account {
    let account = this.#accounts.get(connection);
    if (account === undefined) {
      account = { baselineTick: -1, baselineAtTurn: Number.NEGATIVE_INFINITY, wrongTick: undefined };
      this.#accounts.set(connection, account);
    }
    return account;
  }

  #needsBaseline(connection: Connection): boolean {
    const { baseTick, member, lastSequence } = connection;
    const { baselineTick, baselineAtTurn, wrongTick } = this.#accountOf(connection);
    const isLost = (baseTick < 0 || baseTick < this.#log.floor) && (baselineTick < 0 || baselineTick < this.#log.floor);
    if (member === null || lastSequence === 0 || (!isLost && wrongTick === undefined)) return false;
    return member.channel.unacknowledged === 0 && this.#turn - baselineAtTurn >= this.#model.ticksIn(BASELINE_EVERY_MS);
  }

  #sendBaseline(connection: Connection, tick: Tick): void {
    const { journal, roster } = this.#match;
    const account = this.#accountOf(connection);
    const identities = new Map(tick.state.players.map(({ seat }) => [seat, roster.at(seat)?.identity ?? ""]));
    const repair = account.wrongTick === undefined ? undefined : { evidence: journal.at(account.wrongTick)?.state };
    for (const piece of baselineMessages(this.#model, { tick, identities, repair }))
      connection.member?.channel.send(piece);
    account.baselineTick = tick.number;
    account.baselineAtTurn = this.#turn;
    account.wrongTick = undefined;
  }

  /** Steers every peer to the same moment, and names one delay for all, so that being near the host is no advantage. */
  #shareBurden(connections: readonly Connection[]): void {
    const { tickMs } = this.#model;
    let leadTicks = 0;
    let farthestTicks = 0;
    for (const { inputs, roundTrip } of connections) {
      if (inputs === null) continue;
      const oneWayTicks = (roundTrip.smoothedMs ?? 0) / 2 / tickMs;
      leadTicks = Math.max(leadTicks, oneWayTicks + (inputs as PeerInputs).cushionTicks);
      farthestTicks = Math.max(farthestTicks, oneWayTicks);
    }
    leadTicks = Math.min(leadTicks, MAX_FAIR_LEAD_MS / tickMs);
    this.#fairDelayTicks = Math.ceil(Math.min(leadTicks + farthestTicks, MAX_FAIR_DELAY_MS / tickMs));
    for (const { inputs, roundTrip } of connections) {
      const peer = inputs as PeerInputs | null;
      if (peer !== null)
        peer.targetTicks = Math.max(peer.cushionTicks, leadTicks - (roundTrip.smoothedMs ?? 0) / 2 / tickMs);
    }
  }

  /** Inputs that wait for their tick are all but certain, so passing them on spares the others a guess. */
  #gatherEarly(connections: readonly Connection[], doneTick: number): void {
    const w = this.#early;
    w.reset();
    for (const { member, inputs } of connections) {
      const peer = inputs as PeerInputs | null;
      if (peer === null || member?.seat == null) continue;
      let newest = doneTick;
      while (newest < doneTick + MAX_EARLY_INPUTS && peer.waitingFor(newest + 1) !== undefined) newest++;
      if (newest === doneTick) continue;
      w.varint(member.seat + 1);
      this.#codec.write(w, peer.ring, doneTick + 1, newest);
    }
    w.varint(0);
  }
}
