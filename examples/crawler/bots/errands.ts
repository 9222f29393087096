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
export class Errands {
  readonly #mind: Mind;
  readonly #place = { x: 0, y: 0 };
  /** Until which tick each cell is not worth a visit. */
  readonly #visited = new Map<number, number>();
  #needsUse = false;
  #planAt = 0;

  constructor(mind: Mind) {
    this.#mind = mind;
  }

  /** Makes it plan afresh when it is next run. */
  interrupt(): void {
    this.#planAt = 0;
  }

  /** Forgets the last level. */
  reset(): void {
    this.#visited.clear();
    this.interrupt();
  }

  /** Sets the keys for one tick. */
  run(state: SeenState, level: Level, self: SeenHero, tick: number): void {
    const { me, input } = this.#mind;
    const place = this.#place;
    if (!this.#needsUse && distance(me, place) < ARRIVED) {
      this.#visited.set(cellAt(place.x, place.y), tick + IGNORE_TICKS);
      this.interrupt();
    }
    if (tick >= this.#planAt) this.#plan(state, level, self, tick);
    input.use = this.#needsUse && distance(me, place) < USE.stairs.range - ARRIVED;
    if (!input.use) this.#mind.goTo(level, place);
  }

  #plan({ world, players }: SeenState, level: Level, self: SeenHero, tick: number): void {
    const { me, secrets, skill } = this.#mind;
    const fromMe = fieldTo(level.seed, level.depth, cellAt(me.x, me.y), false);
    const current = cellAt(this.#place.x, this.#place.y);
    let best = Number.NEGATIVE_INFINITY;
    const consider = (
      { x, y }: Point,
      appeal: number,
      needsUse: boolean,
      maxSteps = Number.POSITIVE_INFINITY,
    ): void => {
      const cell = cellAt(x, y);
      const steps = stepsAt(fromMe, cell) - (cell === current ? APPEAL.current : 0);
      if (steps > maxSteps || appeal - steps <= best || (!needsUse && tick < (this.#visited.get(cell) ?? 0))) return;
      best = appeal - steps;
      this.#place.x = x;
      this.#place.y = y;
      this.#needsUse = needsUse;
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
      else if (hasFlag(secrets | world.found, loot.secret)) considerLoot(loot, LOOT_STEPS.secret);
    }
    for (const [index, room] of level.rooms.entries()) {
      if (!hasFlag(world.explored, index)) consider(middleOf(room), APPEAL.room, false);
    }
    // While the exit is shut, the way on is the warden: it sleeps on the exit, until it wakes.
    const warden = world.enemies.find((enemy) => enemy.warden);
    consider(warden ?? level.exit, warden === undefined ? APPEAL.exit : APPEAL.room, warden === undefined);
    this.#planAt = tick + PLAN_TICKS;
  }
}
