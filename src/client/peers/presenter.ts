import type { Model } from "../../game/model.js";
import type { Player, State } from "../../game/state.js";
import { playerAt } from "../../game/state.js";
import { Smoother } from "../../kit/smoother.js";
import { snapDistanceOf } from "../../netcode/correction-gauge.js";
import type { PeerFollower } from "../../netcode/peers/peer-follower.js";
import type { PeerTimeline } from "../../netcode/peers/timeline.js";
import type { ClientListener, PeerHistory } from "../../netcode/session/follower.js";
import type { Correction } from "../../netcode/session/prediction.js";
import { Recorder } from "../../recording/recorder.js";
import { placeAsIn } from "../../simulate/place-as-in.js";
import type { Tick } from "../../simulate/tick.js";
import type { ClientDriver } from "../driver.js";
import { Effects } from "../view/effects.js";
import {
  type AnyView,
  blankScene,
  JUST_AFTER,
  lerpOf,
  type Presentation,
  type PresentationSetup,
  playerSmoother,
  type Scene,
} from "../view/presentation.js";

/** When the delay shrinks, or late ticks come in a bunch, what is drawn makes that up by running this much faster. */
const LEAST_CATCH_UP = 0.07;
const CATCH_UP_PER_TICK = 0.05;
/** When drawing falls further behind than this, it jumps ahead. */
const MAX_BEHIND_MS = 100;
/**
 * On a limited link ticks come in large bunches, and hurrying through one would only end in a wait for the next. So this
 * much may wait to be drawn. A fixed input delay does not grow to cover the wait, so then none of it is made up.
 */
const RESERVE_MS = 350;

/** Makes what is drawn from a peer's own ticks: between the last two, with what a rollback changed eased away. */
export class PeerPresenter implements Presentation {
  readonly listener: ClientListener;
  readonly delayMs = null;
  readonly repairs = { smoothed: 0, snapped: 0 };
  showsGhost = false;

  readonly #model: Model;
  readonly #setup: PresentationSetup;
  readonly #effects: Effects;
  readonly #scene: Scene;
  /** By seat. */
  readonly #players: Smoother<Player>[] = [];
  readonly #world: Smoother<unknown>;
  readonly #ghost: Player;
  /** The follower's tick at the last frame, and when that tick began. */
  #tick = -1;
  #shownAtMs = 0;
  /** The last frame's tick, with a fraction, and its time. */
  #drawnTick = -1;
  #drawnAtMs = 0;
  /** Set while the link is limited, and afterwards until drawing has caught up. */
  #hasReserve = false;
  #isRepairing = false;
  #recorder: Recorder | undefined;

  constructor(setup: PresentationSetup) {
    const { model, nowMs, onDesync } = setup;
    const effects = new Effects(model, nowMs);
    this.#model = model;
    this.#setup = setup;
    this.#effects = effects;
    this.#scene = blankScene(model);
    this.#ghost = model.player.create();
    this.#world = worldSmoother(setup);
    this.listener = {
      foresaw: (event, tick, pass) => effects.foresee(event, tick, pass),
      event: (event, tick) => effects.confirm(event, tick, null),
      digested: (tick) => effects.settle(tick),
      ended: () => effects.settle(Number.POSITIVE_INFINITY),
      rewound: (seen, settled, depthTicks) => this.#rewound(seen, settled, depthTicks),
      engine: engineName,
      diverged: (timeline) => {
        if (onDesync !== undefined) this.#recorder = this.#record(timeline);
      },
      desynced: (desync, evidence) => {
        this.#isRepairing = true;
        const seat = setup.end().welcome?.seat ?? null;
        const recording = this.#recorder?.finish({ desync: { recordedBy: "peer", seat, desync, evidence } });
        this.#recorder = undefined;
        if (recording !== undefined) onDesync?.({ ...desync, recording });
      },
    };
  }

  get #follower(): PeerFollower {
    return this.#setup.end().follower as PeerFollower;
  }

  inputTaken(): void {}

  /** Whether a correction snapped. It is reported a little after its rollback, so this judges by its size. */
  wasSnapped({ seen, settled, world }: Correction): boolean {
    if (world !== undefined && worldSmoother(this.#setup).correct(world.seen, world.settled, 0)) return true;
    return !this.#model.player.equalPredicted(seen, settled) && playerSmoother(this.#setup).correct(seen, settled, 0);
  }

  view({ end, timestep }: ClientDriver, outcome: unknown, nowMs: number): AnyView | undefined {
    const model = this.#model;
    const view = this.#scene;
    const { timeline } = this.#follower;
    if (timeline === undefined || this.#follower.tick < 0) return undefined;
    const lastTick = Math.ceil(this.#drawnTick);
    const drawnTick = Math.max(timeline.first, this.#moveOn(timestep, nowMs));
    const tick = Math.ceil(drawnTick);
    const alpha = Math.max(JUST_AFTER, drawnTick - tick + 1);
    const current = timeline.at(tick);
    const before = (tick > timeline.first && timeline.journal.at(tick - 1)) || current;
    this.#forgetJumped(timeline, Math.max(lastTick, tick - model.ticksIn(250)) + 1, tick);

    const state = model.state.lerp(view.state, current.state, before.state, 1 - alpha);
    for (const teleport of jumpsOf(current)) placeAsIn(model, state, current.state, teleport);
    state.world = model.world.copy(state.world, this.#world.apply(state.world, nowMs));
    for (const player of state.players)
      model.player.copy(player, this.#players[player.seat]?.apply(player, nowMs) ?? player);
    const seat = end.welcome?.seat ?? null;
    const actual = this.showsGhost && seat !== null ? playerAt(timeline.at(timeline.confirmed).state, seat) : undefined;
    view.state = state;
    view.self = seat === null ? undefined : playerAt(state, seat);
    view.ghost = actual && model.player.copy(this.#ghost, actual);
    view.settings ??= model.settings.clone(end.welcome?.settings);
    view.outcome = outcome;
    view.tick = drawnTick;
    view.timeMs = nowMs;
    return this.#effects.addTo(view, tick);
  }

  /** The tick to draw, with a fraction: within the follower's tick, unless that has just skipped ahead. */
  #moveOn(timestep: ClientDriver["timestep"], nowMs: number): number {
    const { tickMs } = this.#model;
    const { tick } = this.#follower;
    if (tick !== this.#tick) this.#shownAtMs = nowMs - timestep.alpha(nowMs) * tickMs;
    const dueTick = tick - 1 + Math.min(1, (nowMs - this.#shownAtMs) / tickMs);
    const passedTicks = ((nowMs - this.#drawnAtMs) / tickMs) * timestep.rate;
    const behindTicks = dueTick - this.#drawnTick - passedTicks;
    const { isLimited } = this.#setup.end();
    const usualTicks = Math.max(1.5, MAX_BEHIND_MS / tickMs);
    this.#hasReserve = isLimited || (this.#hasReserve && behindTicks > usualTicks);
    const reserveTicks = this.#hasReserve ? RESERVE_MS / tickMs : 0;
    const leastCatchUp = isLimited && this.#model.netcode.inputDelayTicks !== "auto" ? 0 : LEAST_CATCH_UP;
    const madeUpTicks = passedTicks * Math.max(leastCatchUp, (behindTicks - reserveTicks) * CATCH_UP_PER_TICK);
    const isEased = this.#tick >= 0 && behindTicks <= usualTicks + 2 * reserveTicks;
    this.#drawnTick = dueTick - (isEased ? Math.max(0, behindTicks - madeUpTicks) : 0);
    this.#drawnAtMs = nowMs;
    this.#tick = tick;
    return this.#drawnTick;
  }

  #rewound(seen: State, settled: State, depthTicks: number): void {
    const { player: ops, world } = this.#model;
    const nowMs = this.#setup.nowMs();
    let snapped = !world.equal(seen.world, settled.world) && this.#world.correct(seen.world, settled.world, nowMs);
    for (const player of settled.players) {
      const was = playerAt(seen, player.seat);
      if (was === undefined || ops.equal(was, player)) continue;
      this.#players[player.seat] ??= playerSmoother(this.#setup);
      snapped = (this.#players[player.seat] as Smoother<Player>).correct(was, player, nowMs) || snapped;
    }
    const { timeline, tick } = this.#follower;
    this.#forgetJumped(timeline as PeerTimeline, tick - depthTicks + 1, tick);
    if (this.#isRepairing) this.repairs[snapped ? "snapped" : "smoothed"]++;
    this.#isRepairing = false;
  }

  /** What has teleported in these ticks is drawn where it is, with no error left to ease. */
  #forgetJumped(timeline: PeerTimeline, firstTick: number, lastTick: number): void {
    for (let number = firstTick; number <= lastTick; number++) {
      const tick = timeline.journal.at(number);
      for (const { by, key } of tick === undefined ? [] : jumpsOf(tick))
        (by === "seat" ? this.#players[key] : this.#world)?.reset();
    }
  }

  /** This peer's own last ticks, which end with the one that it got wrong. */
  #record(timeline: PeerHistory): Recorder {
    const { moveSeed = 0, stepSeed = 0, settings } = this.#setup.end().welcome ?? {};
    const recorder = new Recorder({ model: this.#model, match: { moveSeed, stepSeed, settings } });
    let first = timeline.confirmed;
    while (first > timeline.first && timeline.journal.at(first - 1) !== undefined) first--;
    for (let number = first; number <= timeline.confirmed; number++) recorder.addTick(timeline.at(number));
    return recorder;
  }
}

/** Node has a `navigator` only from version 21. */
function engineName(): string {
  const { navigator, process } = globalThis as { navigator?: { userAgent?: string }; process?: { version: string } };
  return navigator?.userAgent ?? (process ? `Node.js ${process.version}` : "");
}

function worldSmoother({ model: { world, game }, smoothing: { halfLifeMs } }: PresentationSetup): Smoother<unknown> {
  return new Smoother({
    lerp: lerpOf(world),
    distance: world.distance,
    snapAbove: snapDistanceOf(game.world),
    halfLifeMs,
  });
}

/** A seat that changes hands within one tick is a jump too. */
function jumpsOf({ teleports, joins }: Tick): Tick["teleports"] {
  return joins.length === 0
    ? teleports
    : [...teleports, ...joins.map(({ seat }) => ({ by: "seat" as const, key: seat }))];
}
