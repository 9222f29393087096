import type { Context } from "tickproof";
import { allFlags, type Point } from "./grid.js";
import { heal } from "./health.js";
import { type Level, levelAt } from "./level.js";
import type { Crawler, Hero, State, Step } from "./schemas.js";
import { DIFFICULTY } from "./tuning.js";

function sleeperCount(level: Level, { settings }: Context<Crawler>): number {
  return Math.ceil(level.sleepers.length * DIFFICULTY[settings.difficulty].crowd);
}

/** The world as a level begins. */
export function freshWorld(seed: number, depth: number, gold: number, ctx: Context<Crawler>): State["world"] {
  const level = levelAt(seed, depth);
  return {
    seed,
    depth,
    ticks: 0,
    gold,
    exitOpen: false,
    asleep: allFlags(sleeperCount(level, ctx)),
    unopened: allFlags(level.loot.length),
    armed: allFlags(level.mines.length),
    found: 0,
    explored: 0,
    enemies: [],
    bolts: [],
    drops: [],
  };
}

/** Where a seat begins a level: the four stand round its start. */
export function startOf({ start }: Level, seat: number): Point {
  return { x: start.x + (seat % 2 === 0 ? -1 : 1), y: start.y + (seat < 2 ? -1 : 1) };
}

/** Says what a level holds, on its first tick. */
export function announce(level: Level, ctx: Step): void {
  const enemies = { ghoul: 0, hound: 0, warlock: 0 };
  let elites = 0;
  for (const { kind, elite } of level.sleepers.slice(0, sleeperCount(level, ctx))) {
    enemies[kind]++;
    if (elite) elites++;
  }
  const { depth, floorTiles, routeTiles } = level;
  ctx.emit("levelStart", { depth, enemies, elites, secrets: level.secrets.length, floorTiles, routeTiles });
  for (const { kind, secret } of level.loot) ctx.emit("lootRolled", { kind, from: secret < 0 ? "room" : "secret" });
}

/** One player takes the stairs for all, the fallen too, so nobody who is away can hold the party up. */
export function descend({ world, players }: State, { routeTiles }: Level, leader: Hero, ctx: Step): void {
  const { seed, depth, ticks, gold } = world;
  ctx.emit("levelEnd", { by: leader.seat, depth, ticks, routeTiles });
  if (depth >= ctx.settings.levels) {
    ctx.end({ result: "cleared", depth, gold });
    return;
  }
  Object.assign(world, freshWorld(seed, depth + 1, gold, ctx));
  for (const hero of players) {
    Object.assign(hero, startOf(levelAt(seed, depth + 1), hero.seat));
    ctx.teleport(hero);
    heal(hero, "stairs", ctx);
  }
}
