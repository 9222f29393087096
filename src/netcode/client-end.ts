import type { Model } from "../game/model.js";
import type { Seen } from "../game/seen.js";
import type { Player, State } from "../game/state.js";
import { clear } from "../game/state.js";
import { RoundTripEstimator } from "../kit/round-trip.js";
import { BitReader, BitWriter, MalformedError } from "../schema/bits.js";
import type { CallObserver } from "../simulate/call.js";
import type { ClientListener, Follower, FollowerFactory } from "./session/follower.js";
import type { Correction, Prediction } from "./session/prediction.js";
import { SentCommands } from "./session/sent-commands.js";
import { Steering } from "./session/steering.js";
import { Thinning } from "./session/thinning.js";
import { mispredictionMessage } from "./session/write-misprediction.js";
import { SnapshotFollower } from "./snapshots/snapshot-follower.js";
import { WholeSource } from "./snapshots/whole-source.js";
import { type Hello, readRefusal, readWelcome, type Welcome, writeHello } from "./wire/client-handshake.js";
import { Download, type Progress } from "./wire/download.js";
import { Fragments } from "./wire/fragments.js";
import {
  commandMessage,
  readCommand,
  readEvent,
  readExplanation,
  readOutcome,
  readTeleport,
  Topic,
} from "./wire/messages.js";
import {
  type DropReason,
  HOLD_STEPS,
  Kind,
  MAX_DOWN_BYTES,
  MAX_PACKET_BYTES,
  noDrops,
  PHASES,
  type Phase,
  readKind,
  SESSION_BITS,
  SKEW_STEPS,
  startPacket,
  TIMEOUT_MS,
  type Wire,
} from "./wire/protocol.js";
import { MAX_MESSAGE_BYTES, ReliableChannel } from "./wire/reliable.js";
import { SequenceWindow } from "./wire/sequence-window.js";

/** How many packets' send times are kept for measuring round trips: four seconds' worth at 60 ticks a second. */
const SENT_TIMES = 256;
/**
 * Commands beyond this size travel in a packet of their own. Beside the inputs they would leave no room for repeated
 * inputs, and one lost fragment would lose both.
 */
const MAX_SHARED_COMMAND_BYTES = 256;
/** A separate command packet is repeated no faster than this, and at least once in a round trip and `COMMAND_WAIT_MS`. */
const COMMAND_BYTES_PER_MS = 16;
const COMMAND_WAIT_MS = 50;
const LEAST_REPEATS = 5;
/** Receipts for a stream of parts are at least this far apart, and at least a tenth of a tick. */
const RECEIPT_GAP_MS = 10;

/** What a client remembers of one link. */
class LinkSession {
  readonly fragments = new Fragments(MAX_DOWN_BYTES);
  readonly download = new Download();
  readonly thinning = new Thinning();
  receiptAtMs = Number.NEGATIVE_INFINITY;
  /** Set while a packet is read that came in parts. */
  isInTransfer = false;
  readonly sentAtMs = new Float64Array(SENT_TIMES);
  welcome: Welcome | null = null;
  sentSequence = 0;
  readonly received = new SequenceWindow();
  echoedSequence = 0;
  commandsSentAtMs = Number.NEGATIVE_INFINITY;
  /** How many messages the server had acknowledged by then. */
  commandsAcknowledged = 0;
  /** By the newest snapshot. */
  isHeldBack = false;
  constructor(
    readonly wire: Wire,
    readonly id: number,
    public heardAtMs: number,
  ) {}

  send(w: BitWriter): void {
    this.fragments.send(this.wire, this.id, w.finish());
  }
}

/** A client's end, in any mode. It has no clock or socket: time and packets come in as arguments. */
export class ClientEnd {
  readonly roundTrip = new RoundTripEstimator();
  readonly steering = new Steering();
  readonly dropped = noDrops();
  readonly follower: Follower;
  channel = new ReliableChannel();
  phase: Phase = "waiting";
  /** How many inputs were waiting on the server, by the newest snapshot. */
  queueDepth = 0;
  readonly snapshots = { sent: 0, received: 0 };
  welcome: Welcome | null = null;
  /**
   * The ticks that the last frame drew the other players at. Before the first frame, the newest snapshot is assumed.
   */
  drawn: Seen | undefined;

  readonly #model: Model;
  readonly #listener: ClientListener;
  readonly #hello: Hello;
  readonly #reader = new BitReader();
  readonly #messageReader = new BitReader();
  readonly #writer = new BitWriter();
  readonly #messages: Uint8Array[] = [];
  readonly #sentCommands = new SentCommands();
  #session: LinkSession | null = null;
  #unsentInputs = 0;

  /** Holds the outcome from the arrival of its message until the last tick has arrived too. */
  #ending: { outcome: unknown } | undefined;
  readonly #onCorrection = (correction: Correction): void => this.#corrected(correction);
  readonly #readMessages = (): void => {
    for (const message of this.#messages) this.#readMessage(message);
  };

  /** `follow` is needed for peers, selective snapshots and projectiles, whose code a plain client does not carry. */
  constructor(model: Model, hello: Hello, listener: ClientListener, observer?: CallObserver, follow?: FollowerFactory) {
    if ((model.hasPeers || model.isSelective) && follow === undefined)
      throw new Error(
        `A client ${model.hasPeers ? `in ${model.netcode.mode}` : "of selective snapshots"} needs its follower.`,
      );
    this.#model = model;
    this.#hello = hello;
    this.#listener = listener;
    this.follower =
      follow?.(this, model, listener, observer) ?? new SnapshotFollower(this, model, listener, observer, WholeSource);
  }

  /** What the client sees, its tick or −1, and its own player. */
  get state(): State {
    return this.follower.state;
  }

  get tick(): number {
    return this.follower.tick;
  }

  get self(): Player | undefined {
    return this.follower.self;
  }

  /** Only in `server` mode, and once there is a player. */
  get prediction(): Prediction | null {
    return this.follower.prediction;
  }

  /** The secret of the seat, or "" for a newcomer that has not been welcomed yet. */
  get token(): string {
    return this.welcome?.token ?? this.#hello.token;
  }

  /** Whether the server has answered on the present link. */
  get isWelcome(): boolean {
    return this.#session?.welcome != null;
  }

  /** Whether `input` may be called. */
  get wantsInput(): boolean {
    return this.isWelcome && this.phase === "playing" && this.follower.wantsInput;
  }

  /** Whether either end is sending less often than it would, because the link cannot carry more. */
  get isLimited(): boolean {
    return this.#session?.isHeldBack === true || this.gapTicks > 1;
  }

  /** Set while a large state arrives. */
  get download(): Progress | null {
    return this.#session?.download.progress ?? null;
  }

  /** How many events and other messages the server gave up on while this client was away. */
  get missedEvents(): number {
    return this.channel.missed;
  }

  /** On a link that queues, each input is sent a few times, and not until it is acknowledged. */
  get maxRepeats(): number {
    const { inputRedundancy } = this.#model.netcode;
    return this.#session?.thinning.isWary
      ? Math.min(inputRedundancy, this.gapTicks + Math.max(LEAST_REPEATS, this.gapTicks))
      : inputRedundancy;
  }

  /** How many inputs share a packet. */
  get gapTicks(): number {
    const { tickMs, netcode } = this.#model;
    return Math.min(netcode.inputRedundancy, Math.round((this.#session?.thinning.gapMs ?? 0) / tickMs));
  }

  /** When the present link last brought a good packet. */
  get heardAtMs(): number {
    return this.#session?.heardAtMs ?? 0;
  }

  /** Starts on a new link, under a session one higher than the last. */
  connect(wire: Wire, session: number, nowMs: number): void {
    this.#session = new LinkSession(wire, session % 2 ** SESSION_BITS, nowMs);
    this.follower.connected();
    this.flush(nowMs);
  }

  /** Drops the link. With `forGood`, it first tells the server to free the seat. */
  disconnect(forGood = false): void {
    const session = this.#session;
    this.#session = null;
    if (forGood) session?.wire.send(startPacket(this.#writer, Kind.goodbye, session.id).finish());
    session?.wire.close();
  }

  /** Predicts one input, which must fit its schema, and sends it. Throws a `RuleError`. */
  input(input: unknown, nowMs: number): void {
    const correction = this.follower.input(input);
    if (++this.#unsentInputs >= this.gapTicks) this.flush(nowMs);
    if (correction !== undefined) this.#corrected(correction);
  }

  /** Queues a command. Throws if it does not fit its schema. */
  command(name: string, data: unknown): void {
    if (this.#hello.spectator) throw new TypeError("A spectator cannot send commands.");
    if (this.channel.isFull) throw new RangeError("A megabyte of commands is waiting for the server. Send fewer.");
    const command = commandMessage(this.#model, name, data);
    if (!this.#model.hasPeers) this.#sentCommands.add(this.channel.sent, command);
    if (this.follower.commanded(command)) this.channel.send(command);
  }

  /** Gives up the commands that are still on their way, and tells the listener of each. */
  abandonCommands(): void {
    this.reportUndelivered(this.follower.abandonCommands?.() ?? this.#sentCommands.takeFrom(this.channel.acknowledged));
  }

  reportUndelivered(commands: readonly Uint8Array[]): void {
    const r = new BitReader();
    for (const command of commands) {
      r.reset(command);
      r.varint();
      const { name, data } = readCommand(r, this.#model, 0);
      this.#listener.undelivered?.(name, data);
    }
  }

  /** As `flush`, for a client that has had no input to send for a while. */
  keepAlive(nowMs: number): void {
    const session = this.#session;
    if (session && nowMs - (session.sentAtMs[session.sentSequence % SENT_TIMES] as number) >= session.thinning.gapMs)
      this.flush(nowMs);
  }

  /** Sends the hello until it is answered, and then whatever is unacknowledged. */
  flush(nowMs: number): void {
    const session = this.#session;
    if (session === null) return;
    const w = this.#writer;
    if (session.welcome === null) {
      startPacket(w, Kind.hello, session.id);
      writeHello(w, this.#model, { ...this.#hello, token: this.token, resuming: this.welcome !== null });
    } else {
      const isApart = this.channel.unacknowledgedBytes > MAX_SHARED_COMMAND_BYTES;
      if (isApart && this.#areCommandsDue(session, nowMs)) {
        session.commandsSentAtMs = nowMs;
        session.commandsAcknowledged = this.channel.acknowledged;
        this.#startInputs(w, session, nowMs);
        this.channel.write(w);
        w.varint(0);
        session.send(w);
      }
      this.#startInputs(w, session, nowMs);
      this.channel.write(w, isApart ? 0 : undefined);
      this.follower.writeInputs(w);
      this.#unsentInputs = 0;
    }
    session.send(w);
    if (session.download.unanswered > 0) this.#sendReceipt(session, nowMs);
  }

  /** Handles one packet. Bad bytes never throw, but a rule may, as a `RuleError`. */
  receive(packet: Uint8Array, nowMs: number): void {
    let reason: DropReason | undefined;
    try {
      if (this.#session === null) reason = "unexpected";
      else reason = packet.length > MAX_PACKET_BYTES ? "oversized" : this.#read(this.#session, packet, nowMs, true);
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
      reason = "malformed";
    }
    if (reason !== undefined) this.dropped[reason]++;
  }

  #areCommandsDue({ commandsSentAtMs, commandsAcknowledged }: LinkSession, nowMs: number): boolean {
    const { acknowledged, unacknowledgedBytes } = this.channel;
    const roundTripMs = (this.roundTrip.smoothedMs ?? 0) + COMMAND_WAIT_MS;
    const waitMs = this.isLimited ? 2 * roundTripMs : Math.min(roundTripMs, unacknowledgedBytes / COMMAND_BYTES_PER_MS);
    return acknowledged > commandsAcknowledged || nowMs - commandsSentAtMs >= waitMs;
  }

  #sendReceipt(session: LinkSession, nowMs: number): void {
    session.receiptAtMs = nowMs;
    const w = startPacket(this.#writer, Kind.receipt, session.id);
    session.download.writeReceipt(w, session.sentSequence);
    session.send(w);
  }

  #readPart(session: LinkSession, nowMs: number): DropReason | undefined {
    const { download } = session;
    const whole = download.receive(this.#reader);
    session.heardAtMs = nowMs;
    if (whole === undefined) {
      const gapMs = Math.max(RECEIPT_GAP_MS, this.#model.tickMs / 10);
      if (download.isUrgent || nowMs - session.receiptAtMs >= gapMs) this.#sendReceipt(session, nowMs);
      return undefined;
    }
    // Its echo is as old as the transfer, and no measure of a round trip.
    session.isInTransfer = true;
    try {
      return this.#read(session, whole, nowMs, false);
    } finally {
      session.isInTransfer = false;
      this.flush(nowMs);
    }
  }

  #startInputs(w: BitWriter, session: LinkSession, nowMs: number): void {
    startPacket(w, Kind.inputs, session.id);
    w.varint(++session.sentSequence);
    session.sentAtMs[session.sentSequence % SENT_TIMES] = nowMs;
    this.follower.writeAcknowledgement(w, nowMs);
  }

  #read(session: LinkSession, packet: Uint8Array, nowMs: number, mayBePiece: boolean): DropReason | undefined {
    const r = this.#reader;
    const kind = readKind(r, packet);
    if (r.bits(SESSION_BITS) !== session.id) return "otherSession";
    if (kind === Kind.fragment && mayBePiece) {
      const whole = session.fragments.receive(r);
      session.heardAtMs = nowMs;
      return whole === undefined ? undefined : this.#read(session, whole, nowMs, false);
    }
    if (kind === Kind.part && mayBePiece) return this.#readPart(session, nowMs);
    if (kind === Kind.snapshot && session.welcome !== null) return this.#readSnapshot(session, nowMs);
    if (kind === Kind.refusal) this.#listener.refused?.(readRefusal(r));
    else if (kind === Kind.state && session.welcome !== null && this.follower.readState) this.follower.readState(r);
    else if (kind === Kind.welcome && session.welcome === null) {
      const welcome = readWelcome(r, this.#model);
      // A different token means a new host, or a seat that was lost and granted again. Either way, messages count from
      // 0.
      const isNew = this.welcome !== null && welcome.token !== this.welcome.token;
      if (isNew) {
        this.channel = new ReliableChannel();
        this.#ending = undefined;
        this.reportUndelivered(this.#sentCommands.takeFrom(0));
      }
      this.welcome = session.welcome = welcome;
      this.follower.welcomed(welcome, isNew);
      session.heardAtMs = nowMs;
      this.#listener.welcomed?.(session.welcome);
    } else return kind === Kind.welcome ? "replayed" : "unexpected";
    return undefined;
  }

  #readSnapshot(session: LinkSession, nowMs: number): DropReason | undefined {
    const r = this.#reader;
    const sequence = r.varint();
    const { received } = session;
    if (sequence <= received.newest) {
      // A packet that a newer one overtook is of no use, but it does not count as lost.
      if (received.isNew(sequence)) {
        received.mark(sequence);
        this.snapshots.received++;
      }
      return "replayed";
    }
    const phase = PHASES[r.bits(2)];
    const isHeldBack = r.bool();
    const echoed = r.varint();
    const heldMs = r.varint() / HOLD_STEPS;
    const acknowledged = r.varint();
    const skewTicks = r.signedVarint() / SKEW_STEPS;
    const queueDepth = r.varint();
    if (phase === undefined || echoed > session.sentSequence) return "malformed";
    clear(this.#messages);
    this.channel.read(r, this.#messages, Number.POSITIVE_INFINITY);
    this.follower.read(r, acknowledged, nowMs);

    this.channel.accept();
    // A snapshot follows a tick, so while the match runs, a command that it acknowledges has been through `step`.
    if (phase === "playing") this.#sentCommands.forgetBefore(this.channel.acknowledged);
    this.snapshots.sent += sequence - received.newest;
    this.snapshots.received++;
    received.mark(sequence);
    session.heardAtMs = nowMs;
    session.isHeldBack = isHeldBack;
    // Every part and probe gets a receipt, so snapshots with none mean that the transfer is over.
    if (nowMs - session.receiptAtMs > TIMEOUT_MS / 2) session.download.abandon();
    this.phase = phase;
    this.queueDepth = queueDepth;
    let roundTripMs: number | null = null;
    if (echoed !== session.echoedSequence && !session.isInTransfer && echoed > session.sentSequence - SENT_TIMES) {
      session.echoedSequence = echoed;
      roundTripMs = Math.max(0, nowMs - (session.sentAtMs[echoed % SENT_TIMES] as number) - heldMs);
      this.roundTrip.record(roundTripMs);
    }
    const ticks = this.follower.apply(this.#readMessages, this.#onCorrection, nowMs);
    if (roundTripMs !== null && phase === "playing") {
      // The server's ticks serve as its clock.
      const arrivedAtMs = this.follower.heardTick * this.#model.tickMs - heldMs;
      session.thinning.measure(roundTripMs, arrivedAtMs - (session.sentAtMs[echoed % SENT_TIMES] as number), nowMs);
    }
    if (ticks > 0 && phase === "playing") {
      const { tickMs } = this.#model;
      this.steering.update(skewTicks, (this.roundTrip.smoothedMs ?? 0) / tickMs, ticks);
      this.#listener.measured?.(roundTripMs, skewTicks * tickMs, this.follower.delayTicks * tickMs, this.isLimited);
    }
    if (this.#ending !== undefined && this.follower.isUpToDate) {
      const { outcome } = this.#ending;
      this.#ending = undefined;
      this.#listener.ended?.(outcome);
      this.abandonCommands();
    }
    return undefined;
  }

  #corrected(correction: Correction): void {
    const { misprediction } = correction;
    const explains = this.welcome?.explains;
    // Misprediction reports share the channel with commands, so they are left out when the link is not keeping up.
    const keepsUp = this.gapTicks <= 1 && this.channel.unacknowledgedBytes < MAX_MESSAGE_BYTES;
    const account = explains && keepsUp && mispredictionMessage(this.#model, misprediction);
    if (account) this.channel.send(account);
    this.#listener.corrected?.(correction);
    if (explains && !account)
      this.#listener.explained?.({ tick: misprediction.toTick, cause: "", text: keepsUp ? "size" : "link" });
  }

  #readMessage(message: Uint8Array): void {
    const r = this.#messageReader;
    r.reset(message);
    const topic = r.varint();
    if (topic === Topic.event) {
      const tick = r.varint();
      const inputNumber = r.varint();
      const event = readEvent(r, this.#model, tick);
      this.#listener.event?.(event, inputNumber);
    } else if (topic === Topic.outcome) {
      this.#ending = { outcome: readOutcome(r, this.#model) };
    } else if (topic === Topic.teleport) this.#listener.teleported?.(readTeleport(r));
    else if (topic === Topic.explanation) this.#listener.explained?.(readExplanation(r));
    else if (topic === Topic.tooLate) this.reportUndelivered(this.#sentCommands.takeFrom(r.varint()));
    else throw new MalformedError("a message has an unknown topic");
  }
}
