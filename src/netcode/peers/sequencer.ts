import type { Model } from "../../game/model.js";
import { BitReader, BitWriter, MalformedError } from "../../schema/bits.js";
import type { Move, Tick } from "../../simulate/tick.js";
import type { Authority, AuthorityMatch, SeatFeed } from "../session/authority.js";
import type { Connection } from "../session/connection.js";
import type { Member } from "../session/roster.js";
import type { Desync, DesyncEvidence } from "../wire/desync.js";
import { readDesync } from "../wire/desync.js";
import { InputCodec } from "../wire/input-codec.js";
import { Topic } from "../wire/messages.js";
import { type DropReason, MAX_PACKET_BYTES } from "../wire/protocol.js";
import { BaselineSender } from "./baseline-sender.js";
import { BundleCodec, type BundleNotes, hashOf, inputOf } from "./bundle.js";
import { BundleLog, LINEAGE_BITS } from "./bundle-log.js";
import { equalizeDelays } from "./fair-share.js";
import type { Inheritance } from "./handover.js";
import { Handover } from "./handover.js";
import { PeerInputs } from "./peer-inputs.js";

/** The most bytes of bundles in one packet, so that bundles alone never cause it to be fragmented. */
const BUNDLE_BYTES = MAX_PACKET_BYTES - 300;
/** The most inputs of one seat that are forwarded before their tick. */
const MAX_EARLY_INPUTS = 32;

/** The options of a match that only a sequencer reads. */
export interface SequencerOptions {
  readonly model: Model;
  /** For a peer that takes over as the host: the match so far. */
  readonly inheritance?: Inheritance;
  /** A peer says that its state differed from the sequencer's, and has been repaired. */
  readonly onDesync?: (member: Member, desync: Desync, evidence: DesyncEvidence) => void;
}

/** `lockstep` and `rollback`: orders the peers' inputs into bundles, and runs them too, for hashes and for joiners. */
export class Sequencer implements Authority {
  readonly isPaced = false;
  readonly #model: Model;
  readonly #match: AuthorityMatch;
  readonly #options: SequencerOptions;
  stateHash: number | undefined;
  readonly #log: BundleLog;
  readonly #bundles: BundleCodec;
  readonly #codec: InputCodec;
  readonly #writer = new BitWriter();
  readonly #early = new BitWriter();
  readonly #notes: BundleNotes = { heldSeats: 0, hash: 0, identities: [] };
  readonly #baselines: BaselineSender;
  /** Connections that are sent a baseline after the tick that is being made. */
  #owed: Connection[] = [];
  #handover: Handover | undefined;
  /** The last tick of the hosts before this one. */
  #resumedTick = 0;
  #fairDelayTicks = 0;
  #awaySeats = 0;
  /** What `read` found. */
  #sent = 0;
  #isThinning = false;

  constructor(options: SequencerOptions, match: AuthorityMatch) {
    const { model, inheritance } = options;
    this.#model = model;
    this.#match = match;
    this.#options = options;
    this.#log = inheritance?.log ?? new BundleLog(model);
    this.#baselines = new BaselineSender(model, this.#log, match.journal);
    this.#bundles = new BundleCodec(model);
    this.#codec = new InputCodec(model.input);
    this.#handover = inheritance && new Handover(model, inheritance);
  }

  get isHolding(): boolean {
    return this.#handover !== undefined;
  }

  feedFor(seat: number): SeatFeed {
    const { simulator, roster, current } = this.#match;
    // A player's last input stays held across a new link or a new host.
    const last = current !== undefined && roster.at(seat)?.spawned ? inputOf(current, seat) : undefined;
    return new PeerInputs(simulator.rules, seat, last);
  }

  prepare(tick: Tick): void {
    for (const { seat, connection } of this.#match.roster.members) {
      if (connection === null || !this.#baselines.isDue(connection)) continue;
      this.#owed.push(connection);
      if (seat !== null) tick.resyncs.push({ seat, firstNumber: tick.number });
    }
  }

  publish(tick: Tick): void {
    const match = this.#match;
    const previous = match.journal.at(tick.number - 1);
    this.stateHash = undefined;
    if (previous === undefined) this.#log.restart(tick.number);
    else if (this.#log.newest < tick.number) {
      const notes = this.#notes;
      this.stateHash = this.#model.state.hash(tick.state, 0);
      notes.hash = hashOf(this.#model, tick.state, this.stateHash);
      notes.heldSeats = 0;
      for (let index = 0; index < tick.moveCount; index++) {
        const { seat } = tick.moves[index] as Move;
        if ((match.feedOf(seat) as PeerInputs).wasHeld) notes.heldSeats |= 1 << seat;
      }
      if (tick.joins.length > 0) notes.identities = tick.joins.map(({ seat }) => match.roster.at(seat)?.identity ?? "");
      this.#writer.reset();
      this.#bundles.write(this.#writer, tick, previous, notes);
      this.#log.add(this.#writer.finish(), tick, notes.identities);
    }
  }

  beginSending(connections: readonly Connection[], nowMs: number): void {
    const { current, phase, roster } = this.#match;
    if (current === undefined) return;
    if (this.#owed.length > 0)
      for (const one of this.#owed.splice(0)) if (!one.closed) this.#baselines.send(one, current, nowMs);
    this.#baselines.beginTurn(connections);
    if (this.#handover?.isOver(roster.members, current.number)) {
      this.#handover = undefined;
      this.#resumedTick = current.number;
    }
    if (phase === "ended")
      for (const one of connections) if (this.#baselines.isDue(one)) this.#baselines.send(one, current, nowMs);
    this.#log.stamp(nowMs);
    this.#awaySeats = 0;
    for (const { seat, connection } of roster.members)
      if (seat !== null && connection === null) this.#awaySeats |= 1 << seat;
    this.#fairDelayTicks = equalizeDelays(connections, this.#model.tickMs);
    if (this.#model.netcode.mode === "rollback") this.#gatherEarly(connections, current.number);
  }

  roomFor({ downlink }: Connection, nowMs: number): number {
    return downlink.room(nowMs);
  }

  hasLeftBehind(connection: Connection): boolean {
    return this.#baselines.hasLeftBehind(connection);
  }

  write(w: BitWriter, connection: Connection): number {
    const { current } = this.#match;
    w.bool(current !== undefined);
    if (current === undefined) return -1;
    w.varint(current.number);
    w.bool(this.isHolding);
    w.varint(this.#resumedTick);
    w.bool(this.#awaySeats !== 0);
    if (this.#awaySeats !== 0) w.bits(this.#awaySeats, this.#model.maxSeats);
    w.varint(this.#fairDelayTicks);
    w.varint(Math.ceil((connection.inputs as PeerInputs | null)?.targetTicks ?? 0));
    const first = this.#baselines.startOf(connection) + 1;
    const lineage = this.#log.lineageAt(first - 1);
    w.varint(first);
    w.bool(lineage !== undefined);
    if (lineage !== undefined) w.bits(lineage, LINEAGE_BITS);
    const limitBytes = w.byteLength + BUNDLE_BYTES;
    let tick = first;
    for (; this.#log.has(tick) && w.byteLength < limitBytes; tick++) this.#log.write(w, tick);
    w.varint(0);
    if (this.#model.netcode.mode === "rollback") w.bytes(this.#early.finish());
    return tick - 1;
  }

  read(r: BitReader, connection: Connection): DropReason | undefined {
    const codec = this.#codec;
    this.#sent = r.varint();
    if (this.#sent === 0) {
      codec.count = 0;
      return undefined;
    }
    const inputs = connection.inputs as PeerInputs | null;
    this.#isThinning = r.bool();
    codec.read(r, inputs?.completeTick ?? 0);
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
    if (this.#codec.count === 0 || phase !== "playing" || current === undefined || this.isHolding) return;
    if (!isOvertaken) connection.isThinning = this.#isThinning;
    (connection.inputs as PeerInputs).receive(this.#codec, this.#sent, current.number);
  }

  handle(topic: number, r: BitReader, member: Member): boolean {
    if (topic === Topic.repair) this.#baselines.requestRepair(member.connection as Connection, r.varint());
    else if (topic === Topic.desync) {
      const { desync, evidence } = readDesync(r);
      // One report is allowed for each repair, so a peer cannot fill a log with them.
      if (!this.#baselines.takeReport(member)) return false;
      this.#options.onDesync?.(member, desync, evidence);
    } else return topic === Topic.bundles && this.#inherit(r, member);
    return true;
  }

  /** Runs the ticks of the old host's that a peer has, and this one lacks. Returns false for any that it may not offer. */
  #inherit(r: BitReader, member: Member): boolean {
    const match = this.#match;
    const bundle = new BitReader();
    for (let number = r.varint(), size = r.varint(); size > 0; number++, size = r.varint()) {
      const bytes = r.bytes(size);
      // Another peer may have supplied it first.
      if (number <= (this.isHolding ? this.#log.newest : this.#resumedTick)) continue;
      if (!this.#handover?.takes(member, number) || match.phase !== "playing") return false;
      if (number !== this.#log.newest + 1) throw new MalformedError("a peer offers ticks with a gap before them");
      bundle.reset(bytes);
      match.replay((tick, previous) => {
        this.#bundles.read(bundle, tick, previous, this.#notes);
        this.#log.add(bytes, tick, this.#notes.identities);
        return this.#notes.identities;
      });
    }
    return true;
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
