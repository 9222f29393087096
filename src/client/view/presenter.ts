import type { Model } from "../../game/model.js";
import { seenAt } from "../../game/seen.js";
import type { Player, State } from "../../game/state.js";
import { playerAt } from "../../game/state.js";
import { Interpolator, type Timed } from "../../kit/interpolator.js";
import type { Smoother } from "../../kit/smoother.js";
import type { ClientListener } from "../../netcode/session/follower.js";
import type { ClientDriver } from "../driver.js";
import type { Foresight } from "./ahead/foresight.js";
import { Effects } from "./effects.js";
import {
  type AnyView,
  blankScene,
  both,
  JUST_AFTER,
  lerpOf,
  type Presentation,
  type PresentationSetup,
  playerSmoother,
  type Scene,
} from "./presentation.js";
import { Teleports } from "./teleports.js";

/** Makes what is drawn in `server` mode: the others between two snapshots, and the own player as predicted. */
export class Presenter implements Presentation {
  readonly listener: ClientListener;
  readonly repairs = { smoothed: 0, snapped: 0 };
  readonly foresight: Foresight | undefined;
  showsGhost = false;

  readonly #model: Model;
  readonly #nowMs: () => number;
  readonly #effects: Effects;
  readonly #interpolator: Interpolator<State>;
  readonly #smoother: Smoother<Player>;
  readonly #teleports: Teleports;
  readonly #scene: Scene;
  #between: Player;
  #ghost: Player;
  /** Whether the last replay's difference was snapped. */
  #snapped = false;
  /** When the newest input was predicted. */
  #predictedAtMs = Number.NEGATIVE_INFINITY;
  /** The newest input whose move teleported the player. */
  #jumpedInput = 0;

  constructor(setup: PresentationSetup, foresight?: Foresight) {
    const { model, nowMs } = setup;
    const { player, state } = model;
    const effects = new Effects(model, nowMs);
    const ownSeat = (): number | null => setup.end().welcome?.seat ?? null;
    this.#model = model;
    this.#nowMs = nowMs;
    this.#effects = effects;
    this.#teleports = new Teleports(model);
    this.#interpolator = new Interpolator({
      lerp: lerpOf(state),
      copy: (into, from) => state.copy(into ?? state.create(), from),
      intervalMs: 1000 / model.netcode.snapshotRate,
    });
    this.#smoother = playerSmoother(setup);
    this.#between = player.create();
    this.#ghost = player.create();
    this.#scene = blankScene(model);
    this.foresight = foresight;
    const listener: ClientListener = {
      snapshot: (snapshot) =>
        this.#interpolator.push(
          foresight?.level(snapshot) ?? snapshot.state,
          snapshot.tick * model.tickMs,
          snapshot.atMs,
        ),
      foresaw: (event, number, pass) => effects.foresee(event, number, pass),
      event: (event, number) => effects.confirm(event, number, ownSeat()),
      digested: (acknowledged) => effects.settle(acknowledged),
      ended: () => effects.settle(Number.POSITIVE_INFINITY),
      replayed: (seen, settled) => {
        this.#snapped = !player.equal(seen, settled) && this.#smoother.correct(seen, settled, nowMs());
      },
      jumped: (number) => {
        this.#jumpedInput = Math.max(this.#jumpedInput, number);
      },
      teleported: (teleport) => {
        this.#teleports.add(teleport);
        if (teleport.by !== "seat" || teleport.key !== ownSeat()) return;
        this.#smoother.reset();
        this.#snapped = true;
      },
    };
    this.listener = both(listener, this.foresight?.listener);
  }

  get delayMs(): number | null {
    return this.#interpolator.delayMs;
  }

  inputTaken(): void {
    this.#predictedAtMs = this.#nowMs();
  }

  wasSnapped(): boolean {
    return this.#snapped;
  }

  view(driver: ClientDriver, outcome: unknown, nowMs: number): AnyView | undefined {
    const { end } = driver;
    const model = this.#model;
    const view = this.#scene;
    let state = this.#interpolator.sample(nowMs);
    if (state === undefined) return undefined;
    const [from, to] = [this.#interpolator.from, this.#interpolator.to] as [Timed<State>, Timed<State>];
    const tickOf = ({ timeMs }: Timed<State>): number => Math.round(timeMs / model.tickMs);
    view.tick = Math.max(tickOf(from), this.#interpolator.timeMs / model.tickMs);
    this.#teleports.apply(state, view.tick, from.state, tickOf(from), to.state, tickOf(to));
    if (model.historyTicks > 0) end.drawn = seenAt(view.tick, tickOf(from), tickOf(to));
    if (end.phase === "ended" && view.tick >= end.tick) {
      // Nothing moves on after the last tick.
      view.tick = end.tick;
      state = model.state.copy(state, end.state);
    }
    view.state = state;
    const isTicking = end.wantsInput && nowMs - this.#predictedAtMs < 2 * model.tickMs;
    const behind = isTicking ? 1 - Math.max(JUST_AFTER, driver.timestep.alpha(nowMs)) : 0;
    this.foresight?.draw(state, behind, nowMs);
    view.self = end.self && this.#place(state, this.#smoother.apply(this.#ownPlayer(driver, end.self, behind), nowMs));
    const actual = this.showsGhost && end.self !== undefined ? playerAt(end.state, end.self.seat) : undefined;
    view.ghost = actual && model.player.copy(this.#ghost, actual);
    view.settings ??= model.settings.clone(end.welcome?.settings);
    view.outcome = outcome;
    view.timeMs = nowMs;
    // Players that are drawn in the present must not wait for their effects.
    return this.#effects.addTo(view, view.self && model.netcode.remotes === "predict" ? end.tick : view.tick);
  }

  /** The player between its last two predictions, so that it moves evenly at any frame rate. */
  #ownPlayer({ end }: ClientDriver, newest: Player, behind: number): Player {
    const predictor = end.prediction?.predictor;
    const number = (predictor?.nextNumber ?? 0) - 1;
    const before = predictor?.predictedAt(number - 1);
    if (before === undefined || behind === 0 || number === this.#jumpedInput) return newest;
    this.#between = this.#model.player.lerp(this.#between, newest, before, behind);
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
