import type { Model } from "../game/model.js";
import { clear } from "../game/state.js";
import { BitReader, BitWriter, MalformedError } from "../schema/bits.js";
import { type MatchOptions, ServerMatch } from "./server-match.js";
import { Connection } from "./session/connection.js";
import { readMisprediction } from "./session/misprediction.js";
import { Member } from "./session/roster.js";
import { type Hello, isEarlierSession, type Refusal, readHello, writeRefusal, writeWelcome } from "./wire/handshake.js";
import { readCommand, Topic } from "./wire/messages.js";
import {
  type DropReason,
  HOLD_STEPS,
  Kind,
  MAX_PACKET_BYTES,
  noDrops,
  PHASES,
  readKind,
  SESSION_BITS,
  SKEW_STEPS,
  startPacket,
  TIMEOUT_MS,
  type Wire,
  writeHeld,
} from "./wire/protocol.js";
import { REPEAT_BYTES, ReliableChannel } from "./wire/reliable.js";
import { readReceipt } from "./wire/transfer.js";

/** The most commands read from one client in a tick. The rest stay unacknowledged and are read later. */
const MAX_COMMANDS_PER_TICK = 8;

export const REPLACED: Refusal = { reason: "replaced", message: "This seat is now played from somewhere else." };
const BEHIND: Refusal = {
  reason: "behind",
  message:
    "This client fell too far behind the match to be told all that happened. Its link or its machine is too slow.",
};
export const WRONG_TOKEN: Refusal = {
  reason: "token",
  message: "That seat is no longer held, or the token is wrong. Join again without it.",
};

/** The end that orders the inputs: a server in any mode, or a peer that is the host. It has no clock or socket: time and packets come in as arguments. */
export class ServerEnd {
  readonly match: ServerMatch;
  readonly dropped = noDrops();
  connections: readonly Connection[] = [];

  readonly #options: MatchOptions;
  readonly #model: Model;
  readonly #reader = new BitReader();
  readonly #writer = new BitWriter();
  readonly #messages: Uint8Array[] = [];
  /** How many snapshots are due, with a fraction, so that a rate that does not divide the tick rate comes out right. */
  #snapshotsDue = 1;

  constructor(options: MatchOptions) {
    this.#options = options;
    this.#model = options.model;
    this.match = new ServerMatch(options);
  }

  /** Takes on a new link. */
  open(wire: Wire, wantedSeat?: number): Connection {
    const connection = new Connection(wire, wantedSeat, this.#model.netcode.snapshotRate);
    this.connections = [...this.connections, connection];
    return connection;
  }

  /** Ends a link. Its player keeps the seat for the grace period, unless `forGood`. */
  close(connection: Connection, forGood = false): void {
    if (connection.closed) return;
    this.release(connection, forGood);
    connection.wire.close();
  }

  /** Like `close`, but the link stays open, for a later session. */
  release(connection: Connection, forGood = false): void {
    connection.closed = true;
    this.connections = this.connections.filter((other) => other !== connection);
    const { member } = connection;
    if (member?.connection === connection) {
      member.connection = null;
      this.match.roster.startGrace(member, forGood);
    }
  }

  /** Tells a client why, and closes its link. */
  dismiss(connection: Connection, refusal: Refusal, forGood = false): void {
    if (connection.closed) return;
    this.#refuse(connection, refusal);
    this.close(connection, forGood);
  }

  /** Handles one packet. Returns why it was dropped, if it was. Bad bytes never throw. */
  receive(connection: Connection, packet: Uint8Array, nowMs: number): DropReason | undefined {
    let reason: DropReason | undefined;
    try {
      if (connection.closed) reason = "unexpected";
      else if (connection.packetsLeft === 0) reason = "flood";
      else {
        connection.packetsLeft--;
        reason = packet.length > MAX_PACKET_BYTES ? "oversized" : this.#read(connection, packet, nowMs, true);
      }
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
      reason = "malformed";
    }
    if (reason !== undefined) this.dropped[reason]++;
    return reason;
  }

  /** Runs one tick, and sends the snapshots that are due. Throws a `RuleError`. */
  tick(nowMs: number): void {
    const timeoutTicks = this.#model.ticksIn(TIMEOUT_MS);
    for (const connection of this.connections) {
      connection.startTick();
      if (++connection.silentTicks > timeoutTicks || connection.transfer?.hasFailed) this.close(connection);
      else connection.transfer?.pump(nowMs);
    }
    this.match.tick();
    for (const connection of this.connections) {
      const isBehind = connection.member?.channel.hasOverflowed || this.match.authority.hasLeftBehind?.(connection);
      if (isBehind && !connection.isLeaving) this.#sendAway(connection);
    }
    this.#snapshotsDue += this.match.authority.isPaced
      ? 1
      : this.#model.netcode.snapshotRate / this.#model.game.tickRate;
    if (this.#snapshotsDue < 1 - 1e-9) return;
    this.#snapshotsDue--;

    this.match.authority.beginSending(this.connections, nowMs);
    for (const connection of this.connections) {
      if (connection.member !== null && !connection.isLeaving) this.#sendSnapshot(connection, connection.member, nowMs);
    }
  }

  /** The refusal may be lost or wait in a queue, so it answers each packet until the client goes or the link times out. */
  #sendAway(connection: Connection): void {
    connection.isLeaving = true;
    connection.downlink.transfer = undefined;
    this.#refuse(connection, BEHIND);
  }

  #read(connection: Connection, packet: Uint8Array, nowMs: number, mayBePiece: boolean): DropReason | undefined {
    const r = this.#reader;
    const kind = readKind(r, packet);
    const session = r.bits(SESSION_BITS);
    if (connection.session !== null && session !== connection.session) return "otherSession";
    if (kind === Kind.fragment && mayBePiece) {
      const whole = connection.fragments.receive(r);
      return whole === undefined ? undefined : this.#read(connection, whole, nowMs, false);
    }
    if (kind === Kind.hello || connection.isLeaving) {
      if (connection.answer === null) this.#greet(connection, session, readHello(r, this.#model), nowMs);
      else connection.downlink.sendAnswer(connection.answer, nowMs);
      return undefined;
    }
    if (kind === Kind.goodbye) return void this.#farewell(connection);
    if (connection.member === null) return "unexpected";
    if (kind === Kind.inputs) return this.#readInputs(connection, connection.member, nowMs);
    if (kind === Kind.receipt) {
      connection.downlink.receive(readReceipt(r), nowMs);
      connection.silentTicks = 0;
      return undefined;
    }
    return "unexpected";
  }

  /** Frees the seat before the next tick, for a page that leaves and comes straight back. A new host has yet to learn its seats. */
  #farewell(connection: Connection): void {
    const { member } = connection;
    this.close(connection, true);
    if (member !== null && !this.match.authority.isHolding) this.match.roster.remove(member);
  }

  #greet(connection: Connection, session: number, said: Hello | Refusal, nowMs: number): void {
    const { authority, roster } = this.match;
    const { screen } = this.#options;
    const retry = (laterMs: number): void => {
      if (!connection.closed && connection.answer === null) this.#greet(connection, session, said, laterMs);
    };
    const hello = "reason" in said || screen === undefined ? said : screen(connection, said, retry);
    // A new host does not know yet which seats are free. The hello will come again.
    const isEarly = authority.isHolding && !("reason" in said) && !roster.returning(said, connection.identity);
    if (hello === undefined || isEarly) {
      connection.silentTicks = 0;
      return;
    }
    connection.session = connection.downlink.session = session;
    const member = "reason" in hello ? hello : this.#seat(connection, session, hello);
    this.#options.onGreeted?.(connection, member);
    if (!(member instanceof Member)) {
      // The link stays until it times out, so that a refusal that is lost can be repeated.
      this.#refuse(connection, member);
      return;
    }
    const { match: setup } = this.#options;
    const w = startPacket(this.#writer, Kind.welcome, session);
    const firstNumber = connection.inputs?.firstNumber ?? 1;
    const explains = this.#options.onMisprediction !== undefined;
    writeWelcome(w, this.#model, { seat: member.seat, token: member.token, firstNumber, explains, ...setup });
    connection.answer = w.finish().slice();
    connection.silentTicks = 0;
    connection.downlink.sendAnswer(connection.answer, nowMs);
  }

  #seat(connection: Connection, session: number, hello: Hello): Member | Refusal {
    const { match } = this;
    let member: Member | Refusal | undefined = match.roster.returning(hello, connection.identity);
    const needsToken = connection.identity === "";
    let fresh = true;
    if (member !== undefined) {
      fresh = member.clientId !== hello.clientId;
      if (needsToken && member.hasToken && hello.token === "") return WRONG_TOKEN;
      // A client that has not heard that it was replaced must not take the seat back, and nor must a delayed hello on
      // an old link.
      if (fresh ? hello.resuming && member.clientId !== -1 : isEarlierSession(session, member.session)) return REPLACED;
      member.clientId = hello.clientId;
      if (fresh) member.channel = new ReliableChannel();
      if (member.connection !== null) this.dismiss(member.connection, REPLACED);
    } else if (needsToken && hello.token !== "") return WRONG_TOKEN;
    else if (match.phase === "ended") return { reason: "ended", message: "The match is over. Join another room." };
    else member = match.roster.admit(hello, connection.wantedSeat);
    if (!(member instanceof Member)) return member;
    // What was given up while it was away is counted by the client.
    member.channel.hasOverflowed = false;
    member.session = session;
    member.identity = connection.identity;
    match.attach(member, connection, fresh);
    return member;
  }

  #refuse(connection: Connection, refusal: Refusal): void {
    const w = startPacket(this.#writer, Kind.refusal, connection.session ?? 0);
    writeRefusal(w, refusal);
    connection.answer = w.finish().slice();
    connection.fragments.send(connection.wire, connection.session ?? 0, connection.answer);
  }

  #readInputs(connection: Connection, member: Member, nowMs: number): DropReason | undefined {
    const r = this.#reader;
    const sequence = r.varint();
    if (!connection.received.isNew(sequence)) return "replayed";
    const baseTick = r.varint() - 1;
    const heldMs = r.varint() / HOLD_STEPS;
    const messages = this.#messages;
    clear(messages);
    member.channel.read(
      r,
      messages,
      this.match.phase === "waiting" ? 0 : MAX_COMMANDS_PER_TICK - connection.commandsThisTick,
    );
    const { authority } = this.match;
    const isOvertaken = sequence < connection.received.newest;
    const reason = authority.read(r, connection, baseTick, isOvertaken);
    if (reason !== undefined) return reason;

    member.channel.accept();
    member.hasToken = true;
    connection.lastSequence = sequence;
    connection.lastReceivedAtMs = nowMs;
    connection.received.mark(sequence);
    connection.silentTicks = 0;
    authority.accept(connection, baseTick, heldMs, nowMs, isOvertaken);
    if (!isOvertaken) connection.downlink.acknowledge(baseTick, sequence, heldMs, nowMs);
    // Every message has been acknowledged, so a bad one must not cost those behind it.
    let dropped: DropReason | undefined;
    for (const message of messages) {
      connection.commandsThisTick++;
      r.reset(message);
      try {
        if (connection.member !== member || !this.#readMessage(r, member)) dropped = "unexpected";
      } catch (error) {
        if (!(error instanceof MalformedError)) throw error;
        dropped = "malformed";
      }
    }
    return dropped;
  }

  /** Returns false for a message that this member may not send. */
  #readMessage(r: BitReader, member: Member): boolean {
    const { authority, phase, commands } = this.match;
    const topic = r.varint();
    if (authority.handle(topic, r, member)) return true;
    if (member.seat === null) return false;
    if (topic === Topic.command && !authority.isHolding) {
      if (phase === "playing") commands.push(readCommand(r, this.#model, member.seat));
      return true;
    }
    if (topic !== Topic.misprediction) return false;
    const claim = readMisprediction(r, this.#model);
    if (claim.seat === member.seat) this.#options.onMisprediction?.(member, claim);
    return claim.seat === member.seat;
  }

  #sendSnapshot(connection: Connection, member: Member, nowMs: number): void {
    const messageBytes = this.match.authority.roomFor(connection, nowMs);
    if (messageBytes === 0) return;
    const queue = connection.inputs?.queue;
    const w = startPacket(this.#writer, Kind.snapshot, connection.session ?? 0);
    w.varint(++connection.sentSequence);
    w.bits(PHASES.indexOf(this.match.phase), 2);
    w.bool(connection.flow.isLimited);
    w.varint(connection.lastSequence);
    writeHeld(w, nowMs - connection.lastReceivedAtMs);
    w.varint(connection.inputs?.received ?? 0);
    w.signedVarint(Math.round((queue?.skewTicks ?? 0) * SKEW_STEPS));
    w.varint(queue?.depth ?? 0);
    member.channel.write(w, messageBytes);
    const mark = this.match.authority.write(w, connection);
    const isOneOff = connection.baseTick < 0 || member.channel.unacknowledgedBytes > REPEAT_BYTES;
    connection.downlink.sendSnapshot(w.finish(), mark, isOneOff, nowMs);
  }
}
