import { cellAt, distance, isWithin, type Point, sees, TILE } from "./grid.js";
import { hurt } from "./health.js";
import type { Level } from "./level.js";
import { firstFlag, flagsAt } from "./nearby.js";
import type { Hero, SeenHero, State, Step } from "./schemas.js";
import { wound } from "./shots.js";
import { MINE, SPIKES, spikesAreUp, USE } from "./tuning.js";

/** Whether a player has held the use key for long enough, and near enough, to do something at a place. */
export function hasUsed(hero: SeenHero, place: Point, use: (typeof USE)[keyof typeof USE]): boolean {
  return hero.useTicks >= use.ticks && distance(hero, place) <= use.range;
}

/** What spikes and mines do to a living player, and that player to mines. */
export function springTraps(state: State, level: Level, hero: Hero, ctx: Step): void {
  const { world } = state;
  for (let flags = world.armed & flagsAt(level.reach.mines, hero.x, hero.y); flags !== 0; flags &= flags - 1) {
    const index = firstFlag(flags);
    const mine = level.mines[index] as Point;
    const triggered = isWithin(mine.x - hero.x, mine.y - hero.y, MINE.trigger);
    if (!triggered && !hasUsed(hero, mine, USE.disarm)) continue;
    world.armed ^= 1 << index;
    ctx.emit(triggered ? "mineTriggered" : "mineDisarmed", { by: hero.seat, x: mine.x, y: mine.y });
    if (triggered) explode(state, level, mine, hero, ctx);
  }
  const onSpikes = level.tiles[cellAt(hero.x, hero.y)] === TILE.spikes;
  if (onSpikes && hero.hurtTicks === 0 && spikesAreUp(world.ticks)) hurt(hero, "spikes", SPIKES.damage, ctx);
}

function explode(state: State, level: Level, mine: Point, hero: Hero, ctx: Step): void {
  const isCaught = (body: Point): boolean => sees(level.tiles, mine, body, MINE.blast);
  for (const victim of state.players.filter(isCaught)) hurt(victim, "mine", MINE.damage, ctx);
  for (const enemy of state.world.enemies.filter(isCaught)) {
    wound(state, enemy, MINE.enemyDamage, { hero, weapon: "mine", forced: false }, ctx);
  }
}
