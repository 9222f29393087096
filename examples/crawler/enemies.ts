import {
  cellAt,
  distance,
  fits,
  isSolid,
  isWithin,
  length,
  middleX,
  middleY,
  type Point,
  RADIUS,
  sees,
  slide,
  snap,
  type Tiles,
} from "./grid.js";
import { hurt } from "./health.js";
import { fieldTo, type Level, type Sleeper } from "./level.js";
import { firstFlag, flagsAt } from "./nearby.js";
import { nextCell } from "./routes.js";
import { type Enemy, type Hero, heroAt, type State, type Step } from "./schemas.js";
import { BESTIARY, DIFFICULTY, ELITE, MAX, PER_ALLY, WAKE_RANGE } from "./tuning.js";

const THINK_TICKS = 6;
/** An enemy keeps its target until another player is this much nearer. */
const LOYALTY = 2;
const ELBOW_ROOM = 0.8;
/** A swing lands this far beyond the reach at which it began. */
const LUNGE = 0.6;
const BOLT = { speed: 0.15, radius: 0.4, fan: 0.25 };

/** Wakes the sleepers that see a player within `range`, as far as the state has room for them. */
export function rouse({ world, players }: State, level: Level, hero: Hero, range: number, ctx: Step): void {
  let flags = range > WAKE_RANGE ? world.asleep : world.asleep & flagsAt(level.reach.sleepers, hero.x, hero.y);
  for (; flags !== 0 && world.enemies.length < MAX.enemies; flags &= flags - 1) {
    const index = firstFlag(flags);
    const sleeper = level.sleepers[index] as Sleeper;
    const { kind, elite, x, y } = sleeper;
    if (Math.abs(x - hero.x) > range || Math.abs(y - hero.y) > range) continue;
    if (!sees(level.tiles, hero, sleeper, range)) continue;
    const toughness = DIFFICULTY[ctx.settings.difficulty].hp * (1 + PER_ALLY.hp * (players.length - 1));
    const hp = Math.round(BESTIARY[kind].hp * toughness * (elite ? ELITE.hp : 1));
    world.asleep ^= 1 << index;
    ctx.create(world.enemies, {
      kind,
      elite,
      warden: index === 0,
      x,
      y,
      vx: 0,
      vy: 0,
      hp,
      maxHp: hp,
      target: hero.seat,
      phase: "hunt",
      waitTicks: 1 + (index % THINK_TICKS),
      wokeAt: world.ticks,
    });
    ctx.emit("aggro", { kind, elite, target: hero.seat, x, y });
  }
}

/** Points an enemy at the nearest living player, and returns that player. */
export function pickTarget(enemy: Enemy, players: readonly Hero[]): Hero | undefined {
  let best: Hero | undefined;
  let least = Number.POSITIVE_INFINITY;
  for (const hero of players) {
    const apart = distance(enemy, hero) - (hero.seat === enemy.target ? LOYALTY : 0);
    if (hero.hp === 0 || apart >= least) continue;
    best = hero;
    least = apart;
  }
  enemy.target = best?.seat ?? null;
  return best;
}

/** One tick of an enemy. It walks on every tick, and decides only when its wait is over. */
export function act(state: State, level: Level, enemy: Enemy, ctx: Step): void {
  slide(level.tiles, enemy, enemy.vx, enemy.vy);
  if (--enemy.waitTicks > 0) return;
  const breed = BESTIARY[enemy.kind];
  enemy.vx = enemy.vy = 0;
  if (enemy.phase === "windup") {
    strike(state, level, enemy, ctx);
    enemy.phase = "recover";
    enemy.waitTicks = breed.recoverTicks;
    return;
  }
  const target = pickTarget(enemy, state.players);
  const inReach = target !== undefined && sees(level.tiles, enemy, target, breed.reach);
  enemy.phase = inReach ? "windup" : "hunt";
  enemy.waitTicks = inReach ? breed.windupTicks : THINK_TICKS;
  if (target !== undefined && !inReach) steer(state, level, enemy, target);
}

function steer({ world }: State, { tiles, seed, depth }: Level, enemy: Enemy, target: Point): void {
  head(enemy, target.x - enemy.x, target.y - enemy.y);
  if (!hasClearRun(tiles, enemy, distance(enemy, target))) {
    const next = nextCell(fieldTo(seed, depth, cellAt(target.x, target.y), false), cellAt(enemy.x, enemy.y));
    head(enemy, middleX(next) - enemy.x, middleY(next) - enemy.y);
  }
  const { speed } = BESTIARY[enemy.kind];
  for (const other of world.enemies) {
    if (other === enemy || distance(enemy, other) >= ELBOW_ROOM) continue;
    head(enemy, enemy.vx / speed + enemy.x - other.x, enemy.vy / speed + enemy.y - other.y);
  }
}

/** Sets off at full speed in a direction. */
function head(enemy: Enemy, x: number, y: number): void {
  const scale = BESTIARY[enemy.kind].speed / (length(x, y) || 1);
  enemy.vx = snap(x * scale);
  enemy.vy = snap(y * scale);
}

/** Seeing a target is not enough to walk straight at it: a shoulder would catch on a corner that the eye passes. */
function hasClearRun(tiles: Tiles, { kind, x, y, vx, vy }: Enemy, apart: number): boolean {
  const { speed } = BESTIARY[kind];
  for (let ticks = 1; ticks * speed < apart - RADIUS; ticks += THINK_TICKS) {
    if (!fits(tiles, x + vx * ticks, y + vy * ticks)) return false;
  }
  return true;
}

function strike({ world, players }: State, level: Level, enemy: Enemy, ctx: Step): void {
  const target = heroAt(players, enemy.target);
  if (target === undefined) return;
  const { kind, elite, x, y } = enemy;
  const breed = BESTIARY[kind];
  const force = DIFFICULTY[ctx.settings.difficulty].damage * (1 + PER_ALLY.damage * (players.length - 1));
  const damage = Math.round((breed.damage * force * (elite ? ELITE.damage : 1) * ctx.settings.enemyDamagePct) / 100);
  if (!breed.ranged) {
    ctx.emit("enemyAttack", { kind, elite, attack: "melee", target: target.seat, x, y });
    if (sees(level.tiles, enemy, target, breed.reach + LUNGE)) hurt(target, "melee", damage, ctx);
    return;
  }
  const apart = distance(enemy, target);
  const vx = apart === 0 ? BOLT.speed : ((target.x - x) / apart) * BOLT.speed;
  const vy = apart === 0 ? 0 : ((target.y - y) / apart) * BOLT.speed;
  const wings = elite ? 1 : 0;
  for (let side = -wings; side <= wings && world.bolts.length < MAX.bolts; side++) {
    ctx.create(world.bolts, { x, y, vx: snap(vx - side * BOLT.fan * vy), vy: snap(vy + side * BOLT.fan * vx), damage });
    ctx.emit("enemyAttack", { kind, elite, attack: "bolt", target: target.seat, x, y });
  }
}

/** Moves the bolts, each until it meets a wall or a living player. */
export function flyBolts({ world, players }: State, level: Level, ctx: Step): void {
  for (let index = world.bolts.length - 1; index >= 0; index--) {
    const bolt = world.bolts[index];
    if (bolt === undefined) continue;
    bolt.x += bolt.vx;
    bolt.y += bolt.vy;
    let spent = isSolid(level.tiles, bolt.x, bolt.y);
    for (const hero of players) {
      if (spent || hero.hp === 0 || !isWithin(bolt.x - hero.x, bolt.y - hero.y, BOLT.radius)) continue;
      hurt(hero, "bolt", bolt.damage, ctx);
      spent = true;
    }
    if (spent) world.bolts.splice(index, 1);
  }
}
