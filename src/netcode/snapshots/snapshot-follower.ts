import type { Model } from "../../game/model.js";
import { MAX_PENDING_INPUTS } from "../../game/modes.js";
import { type Seen, type SeenInput, seenAt } from "../../game/seen.js";
import type { Player, State } from "../../game/state.js";
import { playerAt } from "../../game/state.js";
import { type BitReader, type BitWriter, MalformedError } from "../../schema/bits.js";
import type { CallObserver } from "../../simulate/call.js";
import type { ClientListener, Follower, FollowerEnd } from "../session/follower.js";
import type { PredictedWorld } from "../session/predicted-world.js";
import { type Correction, Prediction } from "../session/prediction.js";
import type { Snapshot, SnapshotSource } from "../session/snapshot-history.js";
import type { Welcome } from "../wire/handshake.js";
import { InputCodec } from "../wire/input-codec.js";
import { writeHeld } from "../wire/protocol.js";

type SourceClass = new (model: Model) => SnapshotSource;

/** `server` mode on a client: it decodes snapshots, and predicts its own player ahead of them. */
export class SnapshotFollower implements Follower {
  isUpToDate = true;
  readonly delayTicks = 0;
  readonly counts = { heldInputs: 0, rollbacks: 0, rollbackTicks: 0 };
  state: State;
  original: State;
  tick = -1;
  prediction: Prediction | null = null;

  readonly #end: FollowerEnd;
  readonly #model: Model;
  readonly #listener: ClientListener;
  readonly #observer: CallObserver | undefined;
  readonly #codec: InputCodec;
  readonly #Source: SourceClass;
  readonly #World: typeof PredictedWorld | undefined;
  #source: SnapshotSource;
  /** What was being drawn when each input was made, by input number. */
  readonly #seen: Seen[] = [];
  /** Whether the present link has brought this client's player. */
  #predicting = false;
  /** No input below this is sent again, since the server has been told that none will be. */
  #oldestRepeatable = 0;
  /** What `read` found. */
  #snapshot: Snapshot | undefined;
  #acknowledged = 0;

  constructor(
    end: FollowerEnd,
    model: Model,
    listener: ClientListener,
    observer: CallObserver | undefined,
    Source: SourceClass,
    World?: typeof PredictedWorld,
  ) {
    this.#end = end;
    this.#model = model;
    this.#listener = listener;
    this.#observer = observer;
    this.#codec = new InputCodec(model.sentInput);
    this.#Source = Source;
    this.#World = World;
    this.#source = new Source(model);
    this.original = model.state.create();
    this.state = model.state.create();
  }

  get confirmedTick(): number {
    return this.tick;
  }

  get heardTick(): number {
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
    this.#source = new this.#Source(this.#model);
    this.#predicting = false;
    this.#oldestRepeatable = 0;
  }

  welcomed(): void {}

  commanded(): boolean {
    return true;
  }

  input(input: unknown): Correction | undefined {
    const { prediction, tick } = this;
    if (prediction !== null && this.#model.historyTicks > 0)
      this.#seen[prediction.predictor.nextNumber % MAX_PENDING_INPUTS] = this.#end.drawn ?? seenAt(tick, tick, tick);
    return prediction?.predict(input);
  }

  pass(): void {}

  writeAcknowledgement(w: BitWriter, nowMs: number): void {
    const { acknowledged, acknowledgedAtMs = nowMs } = this.#source;
    w.varint(acknowledged + 1);
    writeHeld(w, nowMs - acknowledgedAtMs);
  }

  writeInputs(w: BitWriter): void {
    const { prediction } = this;
    if (prediction === null || !this.#predicting || this.#end.phase !== "playing") {
      w.varint(0);
      return;
    }
    const last = prediction.predictor.nextNumber - 1;
    const oldest = Math.max(prediction.acknowledged + 1, last - this.#end.maxRepeats, this.#oldestRepeatable);
    this.#oldestRepeatable = this.#codec.write(w, this.#sentInputs(prediction), oldest, last);
  }

  read(r: BitReader, acknowledged: number, nowMs: number): void {
    if (this.#predicting && this.prediction?.predictor.predictedAt(acknowledged) === undefined) {
      throw new MalformedError("a snapshot acknowledges an input that is not pending");
    }
    this.#acknowledged = acknowledged;
    this.#snapshot = r.bool() ? this.#source.read(r, this.tick, nowMs, this.#requireSelf) : undefined;
  }

  apply(readMessages: () => void, corrected: (correction: Correction) => void): number {
    const snapshot = this.#snapshot;
    const ticks = snapshot === undefined ? 0 : Math.max(1, snapshot.tick - this.tick);
    const correction = snapshot && this.#adopt(snapshot);
    if (snapshot !== undefined) this.#listener.snapshot?.(snapshot);
    readMessages();
    // The correction is reported after the messages, because a teleport among them decides how it is drawn.
    if (correction !== undefined) corrected(correction);
    if (snapshot !== undefined) this.#listener.digested?.(this.prediction?.acknowledged ?? 0);
    return ticks;
  }

  readonly #requireSelf = (state: State): void => {
    const seat = this.#end.welcome?.seat ?? null;
    if (seat !== null && this.prediction !== null && playerAt(state, seat) === undefined)
      throw new MalformedError("a snapshot lacks this client's player");
  };

  /** The inputs as they are sent: where there is rewinding, each with what was drawn when it was given. */
  #sentInputs({ predictor }: Prediction): { inputAt(number: number): unknown } {
    if (this.#model.historyTicks === 0) return predictor;
    return {
      inputAt: (number): SeenInput => {
        const { from, gap, steps } = this.#seen[number % MAX_PENDING_INPUTS] as Seen;
        return { input: predictor.inputAt(number), from, gap, steps };
      },
    };
  }

  #adopt(snapshot: Snapshot): Correction | undefined {
    const { tick, state } = snapshot;
    const welcome = this.#end.welcome as Welcome;
    this.tick = tick;
    this.isUpToDate = snapshot.isWhole !== false;
    this.original = state;
    this.state = this.#model.state.copy(this.state, state);
    const player = welcome.seat === null ? undefined : playerAt(state, welcome.seat);
    if (player === undefined) return undefined;
    this.prediction ??= new Prediction(this.#model, welcome, this.#listener, this.#observer, this.#World);
    if (this.#predicting) return this.prediction.reconcile(snapshot, player, this.#acknowledged);
    this.#predicting = true;
    const correction = this.prediction.restart(snapshot, player, welcome.firstNumber);
    // Returning to a match that is over shows its last state, and there is no prediction left to be wrong.
    return this.#end.phase === "playing" ? correction : undefined;
  }
}
