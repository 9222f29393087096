import type { Model } from "../game/model.js";
import { type Player, playerAt, type State, type Teleport } from "../game/tick.js";
import { Interpolator, type Lerp, type Timed } from "../kit/interpolator.js";
import { Smoother } from "../kit/smoother.js";
import type { CorrectionGauge } from "../netcode/correction-gauge.js";
import type { Snapshot } from "../netcode/snapshot-history.js";
import type { Ops } from "../schema/compile.js";
import type { ClientDriver } from "./driver.js";
import { type AnyEffect, Effects } from "./effects.js";
import { Teleports } from "./teleports.js";

/** Keeps a blend short of its second state, at which discrete fields would switch to the older one's. */
const JUST_AFTER = 1e-9;

/** A `View` of a game whose types are not known. */
export interface AnyView {
  state: State;
  self: Player | undefined;
  ghost: Player | undefined;
  effects: readonly AnyEffect[];
  cancelled: readonly AnyEffect[];
  settings: unknown;
  outcome: unknown;
  tick: number;
  timeMs: number;
}

function lerpOf<T>(ops: Ops<T>): Lerp<T> {
  return (into, a, b, alpha) => ops.lerp(into ?? ops.create(), a, b, alpha);
}

/** Makes what is drawn from what a client knows. Nothing here is ever read by a rule. */
export class Presenter {
  readonly effects: Effects;
  readonly interpolator: Interpolator<State>;
  /** Whether the last replay's difference was snapped. */
  snapped = false;
  showsGhost = false;
  /** When the newest input was predicted. */
  predictedAtMs = Number.NEGATIVE_INFINITY;

  readonly #model: Model;
  readonly #smoother: Smoother<Player>;
  readonly #teleports: Teleports;
  readonly #view: AnyView;
  #between: Player;
  #ghost: Player;
  /** The newest input whose move teleported the player. */
  #jumpedInput = 0;

  constructor(
    model: Model,
    nowMs: () => number,
    gauge: CorrectionGauge,
    smoothing: { halfLifeMs?: number; snapAbove?: number } = {},
  ) {
    const { player, state } = model;
    this.#model = model;
    this.effects = new Effects(model, nowMs);
    this.#teleports = new Teleports(model);
    this.interpolator = new Interpolator({
      lerp: lerpOf(state),
      copy: (into, from) => state.copy(into ?? state.create(), from),
      intervalMs: 1000 / model.netcode.snapshotRate,
    });
    this.#smoother = new Smoother({
      lerp: lerpOf(player),
      halfLifeMs: smoothing.halfLifeMs,
      snapAbove: smoothing.snapAbove ?? gauge.snapDistance,
      distance: smoothing.snapAbove === undefined ? player.distance : (a, b) => gauge.sizeOf(a, b),
    });
    this.#between = player.create();
    this.#ghost = player.create();
    const nothing = { self: undefined, ghost: undefined, settings: undefined, outcome: undefined };
    this.#view = { ...nothing, state: state.create(), effects: [], cancelled: [], tick: 0, timeMs: 0 };
  }

  snapshot({ state, tick, atMs }: Snapshot): void {
    this.interpolator.push(state, tick * this.#model.tickMs, atMs);
  }

  replayed(seen: Player, settled: Player, nowMs: number): void {
    this.snapped = !this.#model.player.equal(seen, settled) && this.#smoother.correct(seen, settled, nowMs);
  }

  jumped(inputNumber: number): void {
    this.#jumpedInput = Math.max(this.#jumpedInput, inputNumber);
  }

  teleported(teleport: Teleport & { readonly tick: number }, ownSeat: number | null): void {
    this.#teleports.add(teleport);
    if (teleport.by !== "seat" || teleport.key !== ownSeat) return;
    this.#smoother.reset();
    this.snapped = true;
  }

  view(driver: ClientDriver, outcome: unknown, nowMs: number): AnyView | undefined {
    const { end } = driver;
    const model = this.#model;
    const view = this.#view;
    let state = this.interpolator.sample(nowMs);
    if (state === undefined) return undefined;
    const [from, to] = [this.interpolator.from, this.interpolator.to] as [Timed<State>, Timed<State>];
    const tickOf = ({ timeMs }: Timed<State>): number => Math.round(timeMs / model.tickMs);
    view.tick = Math.max(tickOf(from), this.interpolator.timeMs / model.tickMs);
    this.#teleports.apply(state, view.tick, from.state, tickOf(from), to.state, tickOf(to));
    if (end.phase === "ended" && view.tick >= end.tick) {
      // Nothing moves on after the last tick.
      view.tick = end.tick;
      state = model.state.copy(state, end.state);
    }
    view.state = state;
    view.self = end.self && this.#place(state, this.#smoother.apply(this.#ownPlayer(driver, end.self, nowMs), nowMs));
    const actual = this.showsGhost && end.self !== undefined ? playerAt(end.state, end.self.seat) : undefined;
    view.ghost = actual && model.player.copy(this.#ghost, actual);
    view.settings ??= model.settings.clone(end.welcome?.settings);
    view.outcome = outcome;
    view.timeMs = nowMs;
    this.effects.take(view.tick, view);
    return view;
  }

  /** The player between its last two predictions, so that it moves evenly at any frame rate. */
  #ownPlayer({ end, timestep }: ClientDriver, newest: Player, nowMs: number): Player {
    const predictor = end.prediction?.predictor;
    const number = (predictor?.nextNumber ?? 0) - 1;
    const before = predictor?.predictedAt(number - 1);
    const isTicking = end.wantsInput && nowMs - this.predictedAtMs < 2 * this.#model.tickMs;
    if (before === undefined || !isTicking || number === this.#jumpedInput) return newest;
    this.#between = this.#model.player.lerp(
      this.#between,
      newest,
      before,
      1 - Math.max(JUST_AFTER, timestep.alpha(nowMs)),
    );
    return this.#between;
  }

  #place(state: State, self: Player): Player {
    const ops = this.#model.player;
    const there = playerAt(state, self.seat);
    if (there !== undefined) return ops.copy(there, self);
    // Just after joining, the others are still drawn at a time when this player was not there.
    const added = ops.clone(self);
    state.players.push(added);
    state.players.sort((a, b) => a.seat - b.seat);
    return added;
  }
}
