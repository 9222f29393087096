import type { CallObserver } from "../game/call.js";
import type { Model } from "../game/model.js";
import { type Player, playerAt, type State } from "../game/tick.js";
import { type BitReader, type BitWriter, MalformedError } from "../schema/bits.js";
import type { ClientEnd, ClientListener } from "./client-end.js";
import type { Follower } from "./follower.js";
import type { Welcome } from "./handshake.js";
import { InputCodec } from "./input-codec.js";
import { type Correction, Prediction } from "./prediction.js";
import { MAX_INPUT_NUMBER, writeHeld } from "./protocol.js";
import { type Snapshot, SnapshotHistory } from "./snapshot-history.js";

/** `server` mode on a client: it decodes snapshots, and predicts its own player ahead of them. */
export class SnapshotFollower implements Follower {
  readonly isUpToDate = true;
  readonly delayTicks = 0;
  readonly counts = { heldInputs: 0, rollbacks: 0, rolledBackTicks: 0 };
  state: State;
  original: State;
  tick = -1;
  prediction: Prediction | null = null;

  readonly #end: ClientEnd;
  readonly #model: Model;
  readonly #listener: ClientListener;
  readonly #observer: CallObserver | undefined;
  readonly #codec: InputCodec;
  readonly #blank: State;
  #history: SnapshotHistory;
  /** Whether the present link has brought this client's player. */
  #predicting = false;
  /** No input below this is sent again, since the server has been told that none will be. */
  #oldestRepeatable = 0;
  /** What `read` found. */
  #snapshot: Snapshot | undefined;
  #acknowledged = 0;

  constructor(end: ClientEnd, model: Model, listener: ClientListener, observer: CallObserver | undefined) {
    this.#end = end;
    this.#model = model;
    this.#listener = listener;
    this.#observer = observer;
    this.#codec = new InputCodec(model.input);
    this.#history = new SnapshotHistory(model);
    this.original = this.#blank = model.state.create();
    this.state = model.state.create();
  }

  get confirmedTick(): number {
    return this.tick;
  }

  /** The player as predicted, once there is one. After the match, as the server left it. */
  get self(): Player | undefined {
    const predicted = this.prediction?.predictor.state;
    return predicted !== undefined && this.#end.phase === "ended" ? playerAt(this.state, predicted.seat) : predicted;
  }

  get wantsInput(): boolean {
    return this.#predicting && !this.prediction?.predictor.isFull;
  }

  get pendingInputs(): number {
    return this.prediction === null ? 0 : this.prediction.predictor.nextNumber - 1 - this.prediction.acknowledged;
  }

  connected(): void {
    this.#history = new SnapshotHistory(this.#model);
    this.#predicting = false;
    this.#oldestRepeatable = 0;
  }

  welcomed(): void {}

  commanded(): boolean {
    return true;
  }

  input(input: unknown): Correction | undefined {
    return this.prediction?.predict(input);
  }

  pass(): void {}

  writeAcknowledgement(w: BitWriter, nowMs: number): void {
    const { newest } = this.#history;
    w.varint((newest?.tick ?? -1) + 1);
    writeHeld(w, nowMs - (newest?.atMs ?? nowMs));
  }

  writeInputs(w: BitWriter): void {
    const { prediction } = this;
    if (prediction === null || !this.#predicting || this.#end.phase !== "playing") {
      w.varint(0);
      return;
    }
    const last = prediction.predictor.nextNumber - 1;
    const oldest = Math.max(
      prediction.acknowledged + 1,
      last - this.#model.netcode.inputRedundancy,
      this.#oldestRepeatable,
    );
    this.#oldestRepeatable = this.#codec.write(w, prediction.predictor, oldest, last);
  }

  read(r: BitReader, acknowledged: number, nowMs: number): void {
    if (this.#predicting && this.prediction?.predictor.predictedAt(acknowledged) === undefined) {
      throw new MalformedError("a snapshot acknowledges an input that is not pending");
    }
    this.#acknowledged = acknowledged;
    this.#snapshot = r.bool() ? this.#readState(r, nowMs) : undefined;
  }

  handle(): boolean {
    return false;
  }

  apply(readMessages: () => void, corrected: (correction: Correction) => void): number {
    const snapshot = this.#snapshot;
    const ticks = snapshot === undefined ? 0 : Math.max(1, snapshot.tick - this.tick);
    const correction = snapshot && this.#adopt(snapshot);
    if (snapshot !== undefined) this.#listener.snapshot?.(snapshot);
    readMessages();
    // After the messages, since a teleport among them decides how it is drawn.
    if (correction !== undefined) corrected(correction);
    if (snapshot !== undefined) this.#listener.digested?.(this.prediction?.acknowledged ?? 0);
    return ticks;
  }

  /** Returns the state of a snapshot, unless the client has that tick already. */
  #readState(r: BitReader, nowMs: number): Snapshot | undefined {
    const history = this.#history;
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
    const seat = this.#end.welcome?.seat ?? null;
    if (seat !== null && this.prediction !== null && playerAt(snapshot.state, seat) === undefined) {
      throw new MalformedError("a snapshot lacks this client's player");
    }
    history.add();
    if (distance > 0) history.forgetBefore(tick - distance + 1);
    return snapshot;
  }

  #adopt(snapshot: Snapshot): Correction | undefined {
    const { tick, state } = snapshot;
    const welcome = this.#end.welcome as Welcome;
    this.tick = tick;
    this.original = state;
    this.state = this.#model.state.copy(this.state, state);
    const player = welcome.seat === null ? undefined : playerAt(state, welcome.seat);
    if (player === undefined) return undefined;
    this.prediction ??= new Prediction(this.#model, welcome, this.#listener, this.#observer);
    if (this.#predicting) return this.prediction.reconcile(snapshot, player, this.#acknowledged);
    this.#predicting = true;
    const correction = this.prediction.restart(snapshot, player, welcome.firstNumber);
    // Returning to a match that is over shows its last state, and there is no prediction left to be wrong.
    return this.#end.phase === "playing" ? correction : undefined;
  }
}
