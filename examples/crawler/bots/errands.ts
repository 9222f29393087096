import { middleOf } from "../dig.js";
import { cellAt, distance, hasFlag, type Point } from "../grid.js";
import { fieldTo, type Level } from "../level.js";
import { stepsAt } from "../routes.js";
import type { SeenHero, SeenState } from "../schemas.js";
import { type LootKind, POUCH, USE } from "../tuning.js";
import type { Mind } from "./mind.js";

const PLAN_TICKS = 30;
/** How many steps out of its way a bot goes for each kind of errand. */
const APPEAL = { revive: 200, loot: 100, room: 0, exit: -22, current: 4 };
const LOOT_STEPS = { usual: 11, secret: 16, needed: 40 };
const ARRIVED = 0.4;
/** Loot that it has reached stays in sight until the news of the pickup arrives. */
const IGNORE_TICKS = 120;

/** What a bot does between fights: revive, loot, explore and leave. */
export interface Errands {
  /** Sets the keys for one tick. */
  run(state: SeenState, level: Level, self: SeenHero, tick: number): void;
  /** Makes it plan afresh when it is next run. */
  interrupt(): void;
  /** Forgets the last level. */
  reset(): void;
}

/** The errand-running part of a bot. */
export function createErrands(mind: Mind): Errands {
  const { input, skill } = mind;
  const { me } = mind.foresight;
  const place = { x: 0, y: 0 };
  /** Until which tick each cell is not worth a visit. */
  const visited = new Map<number, number>();
  let needsUse = false;
  let planAt = 0;

  function interrupt(): void {
    planAt = 0;
  }

  function reset(): void {
    visited.clear();
    interrupt();
  }

  function run(state: SeenState, level: Level, self: SeenHero, tick: number): void {
    if (!needsUse && distance(me, place) < ARRIVED) {
      visited.set(cellAt(place.x, place.y), tick + IGNORE_TICKS);
      interrupt();
    }
    if (tick >= planAt) plan(state, level, self, tick);
    input.use = needsUse && distance(me, place) < USE.stairs.range - ARRIVED;
    if (!input.use) mind.goTo(level, place);
  }

  function plan({ world, players }: SeenState, level: Level, self: SeenHero, tick: number): void {
    const fromMe = fieldTo(level.seed, level.depth, cellAt(me.x, me.y), false);
    const current = cellAt(place.x, place.y);
    let best = Number.NEGATIVE_INFINITY;
    const consider = ({ x, y }: Point, appeal: number, isUsed: boolean, maxSteps = Number.POSITIVE_INFINITY): void => {
      const cell = cellAt(x, y);
      const steps = stepsAt(fromMe, cell) - (cell === current ? APPEAL.current : 0);
      if (steps > maxSteps || appeal - steps <= best || (!isUsed && tick < (visited.get(cell) ?? 0))) return;
      best = appeal - steps;
      place.x = x;
      place.y = y;
      needsUse = isUsed;
    };
    const considerLoot = (loot: Point & { readonly kind: LootKind }, maxSteps: number): void => {
      const { kind } = loot;
      if (
        kind === "medkit"
          ? self.hp >= skill.healBelowHp
          : kind !== "gold" && self[kind] > POUCH[kind].max - POUCH[kind].box
      )
        return;
      const needed = kind === "medkit" ? self.hp < skill.healBelowHp / 2 : kind === "bullets" && self.bullets === 0;
      consider(loot, APPEAL.loot, false, needed ? LOOT_STEPS.needed : maxSteps);
    };

    for (const friend of players) if (friend.hp === 0) consider(friend, APPEAL.revive, true);
    for (const drop of world.drops) considerLoot(drop, LOOT_STEPS.usual);
    for (const [index, loot] of level.loot.entries()) {
      if (!hasFlag(world.unopened, index)) continue;
      if (loot.secret < 0) considerLoot(loot, LOOT_STEPS.usual);
      else if (hasFlag(mind.secrets() | world.found, loot.secret)) considerLoot(loot, LOOT_STEPS.secret);
    }
    for (const [index, room] of level.rooms.entries()) {
      if (!hasFlag(world.explored, index)) consider(middleOf(room), APPEAL.room, false);
    }
    // While the exit is shut, the way on is the warden: it sleeps on the exit, until it wakes.
    const warden = world.enemies.find((enemy) => enemy.warden);
    consider(warden ?? level.exit, warden === undefined ? APPEAL.exit : APPEAL.room, warden === undefined);
    planAt = tick + PLAN_TICKS;
  }

  return { run, interrupt, reset };
}
