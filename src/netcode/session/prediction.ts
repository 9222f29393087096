import type { Model } from "../../game/model.js";
import { MAX_PENDING_INPUTS } from "../../game/modes.js";
import type { Player, State } from "../../game/state.js";
import { Predictor } from "../../kit/predictor.js";
import type { CallObserver } from "../../simulate/call.js";
import { MoveRunner } from "../../simulate/move-runner.js";
import type { GameEvent, MatchSetup } from "../../simulate/tick.js";
import { WatchedView } from "../../simulate/watched-view.js";
import type { Welcome } from "../wire/handshake.js";
import type { PredictedWorld } from "./predicted-world.js";
import type { Snapshot } from "./snapshot-history.js";

/** A value as it was on show before a replay, and as the replay left it. */
export interface Replayed<Value> {
  readonly seen: Value;
  readonly settled: Value;
}

/** A client's account of a wrong prediction: all that is needed, beside the journal, to replay it. */
export interface Misprediction {
  readonly seat: number;
  /** The snapshot that the prediction started from, and the one that proved it wrong. */
  readonly fromTick: number;
  readonly toTick: number;
  /** The inputs that the second acknowledged and the first did not, as the client ran them. */
  readonly firstNumber: number;
  readonly inputs: readonly unknown[];
  readonly predicted: Player;
  /** The state that those moves saw, where the client is not sent the whole of it. */
  readonly view?: State | undefined;
  /** In `server` mode: the newest prediction, if the replay of the inputs not yet acknowledged changed it. */
  readonly shown?: Replayed<Player> | undefined;
  /** Under rollback, if the world was corrected: the hash of the predicted one, which a replay of `inputs` gives. */
  readonly worldHash?: number | undefined;
}

/** A correction. `seen` and `settled` are the newest prediction, and are valid only during the call that hands them over. */
export interface Correction extends Replayed<Player> {
  /** Only under rollback, and if the world changed. */
  readonly world?: Replayed<unknown> | undefined;
  readonly misprediction: Misprediction;
}

/** What a client's own moves do before the server has confirmed them. */
export interface PredictionListener {
  /** A move emitted an event. `pass` changes with each replay, in which the same move may emit it again. */
  foresaw?(event: GameEvent, inputNumber: number, pass: object): void;
  /** The newest prediction was made again, whether or not that is a correction. */
  replayed?(seen: Player, settled: Player): void;
  /** A move declared that the player teleported. */
  jumped?(inputNumber: number): void;
  /** A new input has been run, and so has any part of a replay that came with it. */
  predicted?(inputNumber: number): void;
}

/** One chain of predictions, all made while looking at one snapshot. */
class Track {
  readonly predictor: Predictor<Player, unknown>;
  readonly world: PredictedWorld | undefined;
  tick = 0;
  /** The highest input whose move looked at the state. The others do not depend on which snapshot it is. */
  lastLooker = 0;
  /** Stands for the present chain. */
  pass = {};
  readonly #model: Model;
  readonly #view: WatchedView;

  constructor(rules: MoveRunner, listener: PredictionListener, world: PredictedWorld | undefined) {
    const { player, input, state } = rules.model;
    this.#model = rules.model;
    const view = new WatchedView(state.create());
    this.#view = view;
    this.world = world;
    this.predictor = new Predictor<Player, unknown>({
      initial: player.create(),
      limit: MAX_PENDING_INPUTS,
      copy: (into, from) => (into === undefined ? player.clone(from) : player.copy(into, from)),
      copyInput: (into, from) => (into === undefined ? input.clone(from) : input.copy(into, from)),
      advance: (before, next, number) => {
        view.wasRead = false;
        world?.open(view, number - this.predictor.acknowledged);
        const after = rules.move(before, before, next, view.facade, number, this.tick);
        if (view.wasRead) this.lastLooker = Math.max(this.lastLooker, number);
        const { events, teleports } = rules.contexts;
        if (events?.length) for (const event of events.splice(0)) listener.foresaw?.(event, number, this.pass);
        if (teleports?.length && teleports.splice(0).some(({ by }) => by === "seat")) listener.jumped?.(number);
        return world?.close(after, number) ?? after;
      },
    });
  }

  /** A copy of what its moves see, where the authority cannot tell that from the tick. */
  get ownView(): State | undefined {
    return this.#model.isSelective ? this.#model.state.clone(this.world?.at(0) ?? this.#view.state) : undefined;
  }

  /** Takes a copy, so that a rule that writes to what it should only read cannot spoil the next delta. */
  look(snapshot: Snapshot): void {
    this.tick = snapshot.tick;
    this.#view.state = this.world?.follow(snapshot) ?? this.#model.state.copy(this.#view.state, snapshot.state);
  }
}

/** A client's own player, run ahead of the newest snapshot. */
export class Prediction {
  readonly match: MatchSetup;
  readonly rules: MoveRunner;
  /** The most moves to replay at once. A longer replay is spread over the following inputs, behind the old prediction. */
  replayBudget = Number.POSITIVE_INFINITY;
  /** How many replays were longer than that. */
  spreadReplays = 0;
  /** The newest input that the server has acknowledged. */
  acknowledged = 0;
  readonly #model: Model;
  readonly #listener: PredictionListener;
  readonly #newTrack: () => Track;
  #shown: Track;
  #spare: Track | undefined;
  #spreading: { readonly track: Track; readonly misprediction: Misprediction | undefined } | undefined;

  /** A game with `projectiles` needs `World`, whose code a plain client does not carry. */
  constructor(
    model: Model,
    welcome: Welcome,
    listener: PredictionListener,
    observer: CallObserver | undefined,
    World?: typeof PredictedWorld,
  ) {
    this.#model = model;
    this.match = { moveSeed: welcome.moveSeed, stepSeed: 0, settings: welcome.settings };
    this.rules = new MoveRunner(model, this.match, observer);
    if (listener.foresaw !== undefined) this.rules.contexts.events = [];
    if (listener.jumped !== undefined) this.rules.contexts.teleports = [];
    this.#listener = listener;
    this.#newTrack = () => new Track(this.rules, listener, World && new World(this.rules));
    this.#shown = this.#newTrack();
  }

  get predictor(): Predictor<Player, unknown> {
    return this.#shown.predictor;
  }

  /** The world of the displayed prediction, which starts after input `predictor.acknowledged`. */
  get world(): PredictedWorld | undefined {
    return this.#shown.world;
  }

  /** Starts a connection's prediction. What an earlier connection left on screen may make that a correction. */
  restart(snapshot: Snapshot, player: Player, firstNumber: number): Correction | undefined {
    const ops = this.#model.player;
    const fromTick = this.#shown.tick;
    const seen = ops.clone(this.predictor.state);
    this.#spreading = undefined;
    this.acknowledged = firstNumber - 1;
    this.#shown.look(snapshot);
    this.predictor.reset(player, firstNumber);
    if (fromTick > 0) this.#listener.replayed?.(seen, player);
    if (fromTick === 0 || snapshot.tick === fromTick || ops.equalPredicted(seen, player)) return undefined;
    const misprediction = {
      seat: player.seat,
      fromTick,
      toTick: snapshot.tick,
      firstNumber,
      inputs: [],
      predicted: seen,
    };
    return { seen, settled: this.predictor.state, misprediction };
  }

  /** Runs one new input. Returns the correction that a spread replay has just finished, if any. */
  predict(input: unknown): Correction | undefined {
    const number = this.predictor.predict(input);
    const correction = this.#spread();
    this.#listener.predicted?.(number);
    return correction;
  }

  #spread(): Correction | undefined {
    const shown = this.predictor;
    if (this.#spreading === undefined) return undefined;
    const { track, misprediction } = this.#spreading;
    // A replay must run at least two moves for each new input, or it would never catch up.
    for (let left = Math.max(2, this.replayBudget); left > 0 && track.predictor.nextNumber < shown.nextNumber; left--) {
      track.predictor.predict(shown.inputAt(track.predictor.nextNumber));
    }
    if (track.predictor.nextNumber < shown.nextNumber) return undefined;
    [this.#shown, this.#spare, this.#spreading] = [track, this.#shown, undefined];
    this.#listener.replayed?.(shown.state, track.predictor.state);
    return misprediction && this.#correction(shown.state, track.predictor.state, misprediction);
  }

  /** Rewinds to a snapshot and replays. Returns the correction, if the prediction for `acknowledged` was wrong. */
  reconcile(snapshot: Snapshot, player: Player, acknowledged: number): Correction | undefined {
    const { predictor } = this;
    this.acknowledged = acknowledged;
    if (this.#spreading !== undefined && !predictor.isFull) return undefined;
    this.#spreading = undefined;
    const wasRight = this.#model.player.equal(predictor.predictedAt(acknowledged) as Player, player);
    if (wasRight && this.#shown.lastLooker <= acknowledged) {
      // The same moves from the same player would only give the same predictions.
      this.#shown.look(snapshot);
      predictor.confirm(acknowledged);
      return undefined;
    }
    const misprediction = this.#compare(snapshot.tick, player, acknowledged);
    if (predictor.nextNumber - 1 - acknowledged > this.replayBudget && !predictor.isFull) {
      this.#spare ??= this.#newTrack();
      this.#spare.look(snapshot);
      this.#spare.pass = {};
      this.#spare.predictor.reset(player, acknowledged + 1);
      this.#spreading = { track: this.#spare, misprediction };
      this.spreadReplays++;
      return undefined;
    }
    this.#shown.look(snapshot);
    this.#shown.pass = {};
    const { seen, settled } = predictor.reconcile(player, acknowledged);
    this.#listener.replayed?.(seen, settled);
    return misprediction && this.#correction(seen, settled, misprediction);
  }

  #correction(seen: Player, settled: Player, claim: Misprediction): Correction {
    const ops = this.#model.player;
    const shown = ops.equalPredicted(seen, settled)
      ? undefined
      : { seen: ops.clone(seen), settled: ops.clone(settled) };
    return { seen, settled, misprediction: { ...claim, shown } };
  }

  #compare(toTick: number, actual: Player, acknowledged: number): Misprediction | undefined {
    const { player, input } = this.#model;
    const { predictor, tick: fromTick } = this.#shown;
    const predicted = predictor.predictedAt(acknowledged) as Player;
    if (player.equalPredicted(predicted, actual)) return undefined;
    const firstNumber = predictor.acknowledged + 1;
    const inputs: unknown[] = [];
    for (let number = firstNumber; number <= acknowledged; number++)
      inputs.push(input.clone(predictor.inputAt(number)));
    return {
      seat: actual.seat,
      fromTick,
      toTick,
      firstNumber,
      inputs,
      predicted: player.clone(predicted),
      view: this.#shown.ownView,
    };
  }
}
