import { announce, descend } from "./descent.js";
import { act, flyBolts, pickTarget, rouse } from "./enemies.js";
import { heal } from "./health.js";
import { type Level, levelAt } from "./level.js";
import { collect } from "./loot.js";
import { firstFlag, flagsAt } from "./nearby.js";
import { type Hero, heroAt, type State, type Step } from "./schemas.js";
import { resolveShot } from "./shots.js";
import { hasUsed, springTraps } from "./traps.js";
import { USE, WAKE_RANGE } from "./tuning.js";

/** The players meet what is round them in turn, one on each tick. Nobody walks a third of a tile between turns. */
const LOOK_TICKS = 4;

/** All that players do to the dungeon, and it to them. */
export function step(state: State, ctx: Step): void {
  const { world, players } = state;
  const level = levelAt(world.seed, world.depth);
  if (world.ticks++ === 0) announce(level, ctx);

  for (const event of ctx.events) if (event.name === "shot") resolveShot(state, level, event.data, ctx);
  for (const enemy of world.enemies) act(state, level, enemy, ctx);
  flyBolts(state, level, ctx);

  for (const hero of players) {
    if (hero.hurtTicks > 0) hero.hurtTicks--;
    if (hero.hp > 0 && world.ticks % LOOK_TICKS === hero.seat) explore(state, level, hero, ctx);
  }
  for (const enemy of world.enemies) if (!heroAt(players, enemy.target)?.hp) pickTarget(enemy, players);

  let standing = 0;
  let leader: Hero | undefined;
  for (const hero of players) {
    if (hero.hp === 0) continue;
    standing++;
    if (world.exitOpen && hasUsed(hero, level.exit, USE.stairs)) leader ??= hero;
  }
  if (leader !== undefined) descend(state, level, leader, ctx);
  else if (standing === 0 && players.length > 0) ctx.end({ result: "wiped", depth: world.depth, gold: world.gold });
}

function explore(state: State, level: Level, hero: Hero, ctx: Step): void {
  const { world, players } = state;
  rouse(state, level, hero, WAKE_RANGE, ctx);
  collect(state, level, hero, ctx);
  for (const friend of players) if (friend.hp === 0 && hasUsed(hero, friend, USE.revive)) heal(friend, "revive", ctx);
  world.explored |= flagsAt(level.reach.rooms, hero.x, hero.y);
  for (let flags = ~world.found & flagsAt(level.reach.secrets, hero.x, hero.y); flags !== 0; flags &= flags - 1) {
    world.found |= 1 << firstFlag(flags);
    ctx.emit("secretFound", { by: hero.seat, x: hero.x, y: hero.y });
  }
  springTraps(state, level, hero, ctx);
}
