import { isWithin, type Point } from "./grid.js";
import { heal } from "./health.js";
import type { Cache, Level } from "./level.js";
import { firstFlag, flagsAt } from "./nearby.js";
import type { Enemy, Hero, SeenHero, State, Step } from "./schemas.js";
import { DIFFICULTY, HERO, type LootKind, MAX, PICKUP_RANGE, POUCH } from "./tuning.js";

const DROPS: readonly LootKind[] = ["bullets", "bullets", "bullets", "shells", "shells", "cells", "medkit", "gold"];

/** Whether a player would pick this up. What is of no use stays where it is. */
function canTake(hero: SeenHero, kind: LootKind): boolean {
  if (kind === "gold") return true;
  return kind === "medkit" ? hero.hp < HERO.hp : hero[kind] < POUCH[kind].max;
}

/** Rolls what a dead enemy leaves. An elite always leaves something, and the oldest drop makes room. */
export function rollDrop({ world }: State, { x, y, elite }: Enemy, ctx: Step): LootKind | null {
  if (!elite && ctx.random() >= DIFFICULTY[ctx.settings.difficulty].dropChance) return null;
  const kind = DROPS[Math.floor(ctx.random() * DROPS.length)] as LootKind;
  if (world.drops.length === MAX.drops) world.drops.shift();
  ctx.create(world.drops, { kind, x, y });
  ctx.emit("lootRolled", { kind, from: "kill" });
  return kind;
}

/** Picks up what a player stands on. */
export function collect(state: State, level: Level, hero: Hero, ctx: Step): void {
  const { world } = state;
  for (let flags = world.unopened & flagsAt(level.reach.loot, hero.x, hero.y); flags !== 0; flags &= flags - 1) {
    const index = firstFlag(flags);
    const cache = level.loot[index] as Cache;
    if (!isWithin(cache.x - hero.x, cache.y - hero.y, PICKUP_RANGE)) continue;
    if (take(state, hero, cache, ctx)) world.unopened ^= 1 << index;
  }
  for (let index = world.drops.length - 1; index >= 0; index--) {
    const drop = world.drops[index];
    if (drop === undefined || !isWithin(drop.x - hero.x, drop.y - hero.y, PICKUP_RANGE)) continue;
    if (take(state, hero, drop, ctx)) world.drops.splice(index, 1);
  }
}

/** Ammunition and gold go to the whole party, so that nobody races a friend for them. */
function take({ world, players }: State, hero: Hero, loot: Point & { readonly kind: LootKind }, ctx: Step): boolean {
  const { kind, x, y } = loot;
  if (!canTake(hero, kind)) return false;
  ctx.emit("lootCollected", { by: hero.seat, kind, x, y });
  if (kind === "gold") world.gold++;
  else if (kind === "medkit") heal(hero, "medkit", ctx);
  else for (const each of players) each[kind] = Math.min(POUCH[kind].max, each[kind] + POUCH[kind].box);
  return true;
}
