import type { CallObserver } from "../game/call.js";
import type { Model } from "../game/model.js";
import { clear, type GameEvent, type Player, playerAt, type State, type Teleport } from "../game/tick.js";
import { RoundTripEstimator } from "../kit/round-trip.js";
import { BitReader, BitWriter, MalformedError } from "../schema/bits.js";
import { Fragments } from "./fragments.js";
import { type Hello, type Refusal, readRefusal, readWelcome, type Welcome, writeHello } from "./handshake.js";
import { InputCodec } from "./input-codec.js";
import {
  commandMessage,
  readEvent,
  readExplanation,
  readOutcome,
  readTeleport,
  type SharedCause,
  Topic,
} from "./messages.js";
import { mispredictionMessage } from "./misprediction.js";
import { type Correction, Prediction, type PredictionListener } from "./prediction.js";
import {
  type DropReason,
  HOLD_STEPS,
  Kind,
  MAX_DOWN_BYTES,
  MAX_INPUT_NUMBER,
  MAX_PACKET_BYTES,
  noDrops,
  PHASES,
  type Phase,
  readKind,
  SESSION_BITS,
  SKEW_STEPS,
  startPacket,
  type Wire,
} from "./protocol.js";
import { MAX_MESSAGE_BYTES, ReliableChannel } from "./reliable.js";
import { type Snapshot, SnapshotHistory } from "./snapshot-history.js";
import { Steering } from "./steering.js";

/** An echo of an older packet than this gives no round trip. Four seconds at 60 ticks. */
const SENT_TIMES = 256;
/** More of commands travel apart: beside the inputs they would crowd out repeats, and a lost piece would lose both. */
const MAX_SHARED_COMMAND_BYTES = 256;

/** What a client's end tells its owner. */
export interface ClientListener extends PredictionListener {
  welcomed?(welcome: Welcome): void;
  refused?(refusal: Refusal): void;
  /** A newer state than any before. It is valid only during the call. */
  snapshot?(snapshot: Snapshot): void;
  /** A confirmed event, once and in order. `inputNumber` is that of the move that emitted it, or 0. */
  event?(event: GameEvent, inputNumber: number): void;
  teleported?(teleport: Teleport & { readonly tick: number }): void;
  explained?(cause: SharedCause): void;
  corrected?(correction: Correction): void;
  /** Everything that came with a snapshot has been handed over. */
  digested?(): void;
  /** One measure of the link, with each snapshot of a running match. */
  measured?(roundTripMs: number | null, skewMs: number): void;
  /** The match is over, and every event has been delivered. */
  ended?(outcome: unknown): void;
}

/** What a client remembers of one link. */
class Session {
  readonly fragments = new Fragments(MAX_DOWN_BYTES);
  readonly sentAtMs = new Float64Array(SENT_TIMES);
  welcome: Welcome | null = null;
  predicting = false;
  sentSequence = 0;
  receivedSequence = 0;
  echoedSequence = 0;
  /** No input below this is sent again, since the server has been told that none will be. */
  oldestRepeatable = 0;

  constructor(
    readonly wire: Wire,
    readonly id: number,
    readonly history: SnapshotHistory,
    public heardAtMs: number,
  ) {}

  send(w: BitWriter): void {
    this.fragments.send(this.wire, this.id, w.finish());
  }
}

/** A client's end of `server` mode. It has no clock or socket: time and packets come in as arguments. */
export class ClientEnd {
  readonly roundTrip = new RoundTripEstimator();
  readonly steering = new Steering();
  readonly dropped = noDrops();
  readonly channel = new ReliableChannel();
  /** The newest snapshot, in a copy of its own: a bot that wrote to it would not spoil the next delta. */
  state: State;
  /** The tick of `state`, or −1. */
  tick = -1;
  phase: Phase = "waiting";
  /** How many inputs were waiting on the server, by the newest snapshot. */
  queueDepth = 0;
  readonly snapshots = { sent: 0, received: 0 };
  welcome: Welcome | null = null;
  prediction: Prediction | null = null;

  readonly #model: Model;
  readonly #listener: ClientListener;
  readonly #observer: CallObserver | undefined;
  readonly #hello: Hello;
  readonly #inputs: InputCodec;
  readonly #blank: State;
  readonly #reader = new BitReader();
  readonly #messageReader = new BitReader();
  readonly #writer = new BitWriter();
  readonly #messages: Uint8Array[] = [];
  #session: Session | null = null;

  constructor(model: Model, hello: Hello, listener: ClientListener, observer?: CallObserver) {
    this.#model = model;
    this.#hello = hello;
    this.#listener = listener;
    this.#observer = observer;
    this.#inputs = new InputCodec(model.input);
    this.#blank = model.state.create();
    this.state = model.state.create();
  }

  /** The player as predicted, once there is one. After the match, as the server left it. */
  get self(): Player | undefined {
    const predicted = this.prediction?.predictor.state;
    return predicted !== undefined && this.phase === "ended" ? playerAt(this.state, predicted.seat) : predicted;
  }

  /** Whether the server has answered on the present link. */
  get isWelcome(): boolean {
    return this.#session?.welcome != null;
  }

  /** Whether `input` may be called. */
  get wantsInput(): boolean {
    return this.#session?.predicting === true && this.phase === "playing" && !this.prediction?.predictor.isFull;
  }

  /** When the present link last brought a good packet. */
  get heardAtMs(): number {
    return this.#session?.heardAtMs ?? 0;
  }

  /** Starts on a new link, under a session one higher than the last. */
  connect(wire: Wire, session: number, nowMs: number): void {
    this.#session = new Session(wire, session % 2 ** SESSION_BITS, new SnapshotHistory(this.#model), nowMs);
    this.flush(nowMs);
  }

  /** Lets go of the link. With `forGood`, first tells the server to free the seat. */
  disconnect(forGood = false): void {
    const session = this.#session;
    this.#session = null;
    if (forGood) session?.wire.send(startPacket(this.#writer, Kind.goodbye, session.id).finish());
    session?.wire.close();
  }

  /** Predicts one input, which must fit its schema, and sends it. Throws a `RuleError`. */
  input(input: unknown, nowMs: number): void {
    const correction = this.prediction?.predict(input);
    this.flush(nowMs);
    if (correction !== undefined) this.#corrected(correction);
  }

  /** Queues a command. Throws if it does not fit its schema. */
  command(name: string, data: unknown): void {
    if (this.#hello.spectator) throw new TypeError("A spectator cannot send commands.");
    if (this.channel.isFull) throw new RangeError("A megabyte of commands is waiting for the server. Send fewer.");
    this.channel.send(commandMessage(this.#model, name, data));
  }

  /** Sends the hello until it is answered, and then whatever is unacknowledged. */
  flush(nowMs: number): void {
    const session = this.#session;
    if (session === null) return;
    const w = this.#writer;
    if (session.welcome === null) {
      const token = this.welcome?.token ?? this.#hello.token;
      startPacket(w, Kind.hello, session.id);
      writeHello(w, this.#model, { ...this.#hello, token, resuming: this.welcome !== null });
    } else {
      this.#startInputs(w, session, nowMs);
      this.channel.write(w);
      if (this.channel.unacknowledgedBytes > MAX_SHARED_COMMAND_BYTES) {
        w.varint(0);
        session.send(w);
        this.#startInputs(w, session, nowMs);
        this.channel.write(w, 0);
      }
      this.#writeInputs(w, session);
    }
    session.send(w);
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

  #startInputs(w: BitWriter, session: Session, nowMs: number): void {
    const newest = session.history.newest;
    startPacket(w, Kind.inputs, session.id);
    w.varint(++session.sentSequence);
    session.sentAtMs[session.sentSequence % SENT_TIMES] = nowMs;
    w.varint((newest?.tick ?? -1) + 1);
    w.varint(Math.max(0, Math.round((nowMs - (newest?.atMs ?? nowMs)) * HOLD_STEPS)));
  }

  #writeInputs(w: BitWriter, session: Session): void {
    const { prediction } = this;
    if (prediction === null || !session.predicting || this.phase !== "playing") {
      w.varint(0);
      return;
    }
    const last = prediction.predictor.nextNumber - 1;
    const oldest = Math.max(
      prediction.acknowledged + 1,
      last - this.#model.netcode.inputRedundancy,
      session.oldestRepeatable,
    );
    session.oldestRepeatable = this.#inputs.write(w, prediction.predictor, oldest, last);
  }

  #read(session: Session, packet: Uint8Array, nowMs: number, mayBePiece: boolean): DropReason | undefined {
    const r = this.#reader;
    const kind = readKind(r, packet);
    if (r.bits(SESSION_BITS) !== session.id) return "otherSession";
    if (kind === Kind.fragment && mayBePiece) {
      const whole = session.fragments.receive(r);
      session.heardAtMs = nowMs;
      return whole === undefined ? undefined : this.#read(session, whole, nowMs, false);
    }
    if (kind === Kind.snapshot && session.welcome !== null) return this.#readSnapshot(session, session.welcome, nowMs);
    if (kind === Kind.refusal) this.#listener.refused?.(readRefusal(r));
    else if (kind === Kind.welcome && session.welcome === null) {
      this.welcome = session.welcome = readWelcome(r, this.#model);
      session.heardAtMs = nowMs;
      this.#listener.welcomed?.(session.welcome);
    } else return kind === Kind.welcome ? "replayed" : "unexpected";
    return undefined;
  }

  #readSnapshot(session: Session, welcome: Welcome, nowMs: number): DropReason | undefined {
    const r = this.#reader;
    const sequence = r.varint();
    if (sequence <= session.receivedSequence) return "replayed";
    const phase = PHASES[r.bits(2)];
    const echoed = r.varint();
    const heldMs = r.varint() / HOLD_STEPS;
    const acknowledged = r.varint();
    const skewTicks = r.signedVarint() / SKEW_STEPS;
    const queueDepth = r.varint();
    if (phase === undefined || echoed > session.sentSequence) return "malformed";
    if (session.predicting && this.prediction?.predictor.predictedAt(acknowledged) === undefined) return "malformed";
    clear(this.#messages);
    this.channel.read(r, this.#messages, Number.POSITIVE_INFINITY);
    const snapshot = r.bool() ? this.#readState(session.history, welcome.seat, nowMs) : undefined;

    this.channel.accept();
    this.snapshots.sent += sequence - session.receivedSequence;
    this.snapshots.received++;
    session.receivedSequence = sequence;
    session.heardAtMs = nowMs;
    this.phase = phase;
    this.queueDepth = queueDepth;
    let roundTripMs: number | null = null;
    if (echoed !== session.echoedSequence && echoed > session.sentSequence - SENT_TIMES) {
      session.echoedSequence = echoed;
      roundTripMs = Math.max(0, nowMs - (session.sentAtMs[echoed % SENT_TIMES] as number) - heldMs);
      this.roundTrip.record(roundTripMs);
    }
    let correction: Correction | undefined;
    if (snapshot !== undefined) {
      const { tickMs } = this.#model;
      if (phase === "playing") {
        this.steering.update(skewTicks, (this.roundTrip.smoothedMs ?? 0) / tickMs, snapshot.tick - this.tick);
        this.#listener.measured?.(roundTripMs, skewTicks * tickMs);
      }
      correction = this.#adopt(session, welcome, snapshot, acknowledged);
      this.#listener.snapshot?.(snapshot);
    }
    for (const message of this.#messages) this.#readMessage(message);
    // After the messages, since a teleport among them decides how it is drawn.
    if (correction !== undefined) this.#corrected(correction);
    if (snapshot !== undefined) this.#listener.digested?.();
    return undefined;
  }

  /** Returns the state of a snapshot, unless the client has that tick already. */
  #readState(history: SnapshotHistory, seat: number | null, nowMs: number): Snapshot | undefined {
    const r = this.#reader;
    const tick = r.varint();
    const distance = r.varint();
    if (tick >= MAX_INPUT_NUMBER) throw new MalformedError("a snapshot's tick is out of range");
    if (tick === history.newest?.tick) return undefined;
    const base = distance === 0 ? this.#blank : history.at(tick - distance + 1)?.state;
    if (base === undefined || tick < this.tick)
      throw new MalformedError("a snapshot has no baseline, or goes back in time");
    r.align();
    const snapshot = history.next();
    snapshot.state = this.#model.state.decode(r, snapshot.state, base);
    snapshot.tick = tick;
    snapshot.atMs = nowMs;
    if (seat !== null && this.prediction !== null && playerAt(snapshot.state, seat) === undefined) {
      throw new MalformedError("a snapshot lacks this client's player");
    }
    history.add();
    if (distance > 0) history.forgetBefore(tick - distance + 1);
    return snapshot;
  }

  #adopt(session: Session, welcome: Welcome, snapshot: Snapshot, acknowledged: number): Correction | undefined {
    const { tick, state } = snapshot;
    this.tick = tick;
    this.state = this.#model.state.copy(this.state, state);
    const player = welcome.seat === null ? undefined : playerAt(state, welcome.seat);
    if (player === undefined) return undefined;
    this.prediction ??= new Prediction(this.#model, welcome, this.#listener, this.#observer);
    if (session.predicting) return this.prediction.reconcile(snapshot, player, acknowledged);
    session.predicting = true;
    const correction = this.prediction.restart(snapshot, player, welcome.firstNumber);
    // Returning to a match that is over shows its last state, and there is no prediction left to be wrong.
    return this.phase === "playing" ? correction : undefined;
  }

  #corrected(correction: Correction): void {
    // Commands share the channel, so on a link that is not keeping up an account is left out.
    if (this.welcome?.explains && this.channel.unacknowledgedBytes < MAX_MESSAGE_BYTES) {
      const account = mispredictionMessage(this.#model, correction.misprediction);
      if (account !== undefined) this.channel.send(account);
    }
    this.#listener.corrected?.(correction);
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
      const outcome = readOutcome(r, this.#model);
      this.#listener.ended?.(outcome);
    } else if (topic === Topic.teleport) this.#listener.teleported?.(readTeleport(r));
    else if (topic === Topic.explanation) this.#listener.explained?.(readExplanation(r));
    else throw new MalformedError("a message has an unknown topic");
  }
}
