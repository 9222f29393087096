import { cos, type EventOf, sin } from "tickproof";
import { rouse } from "./enemies.js";
import { distance, RADIUS, sees } from "./grid.js";
import type { Level } from "./level.js";
import { rollDrop } from "./loot.js";
import { type Crawler, type Enemy, type Hero, heroAt, type State, type Step } from "./schemas.js";
import { ARMS, type Weapon } from "./tuning.js";

/** What `move` says of an attack. */
export type Shot = Extract<EventOf<Crawler>, { name: "shot" }>["data"];

/** Finds what a shot hits. Its noise first wakes all that it could reach. */
export function resolveShot(state: State, level: Level, shot: Shot, ctx: Step): void {
  const { by, weapon } = shot;
  const hero = heroAt(state.players, by);
  if (hero === undefined) return;
  const arm = ARMS[weapon];
  rouse(state, level, hero, arm.range, ctx);

  const ux = cos(shot.aim);
  const uy = sin(shot.aim);
  const struck = state.world.enemies.filter((enemy) => {
    const ahead = (enemy.x - shot.x) * ux + (enemy.y - shot.y) * uy;
    const aside = Math.abs((enemy.x - shot.x) * uy - (enemy.y - shot.y) * ux);
    return ahead > -RADIUS && aside <= arm.width + arm.spread * ahead && sees(level.tiles, shot, enemy, arm.range);
  });
  const nearest = struck.sort((a, b) => distance(a, shot) - distance(b, shot))[0];
  if (nearest === undefined) return;
  if (!arm.pierces) struck.length = 1;

  const damageTo = (enemy: Enemy): number =>
    Math.round(arm.damage * (1 - (arm.falloff * distance(enemy, shot)) / arm.range));
  const damage = struck.reduce((sum, enemy) => sum + Math.min(enemy.hp, damageTo(enemy)), 0);
  ctx.emit("hit", { by, weapon, enemies: struck.length, damage, x: nearest.x, y: nearest.y });
  for (const enemy of struck) wound(state, enemy, damageTo(enemy), { hero, weapon, forced: shot.forced }, ctx);
}

/** Hurts an enemy. If it dies, the kill goes to this blow alone. */
export function wound(
  state: State,
  enemy: Enemy,
  damage: number,
  { hero, weapon, forced }: { hero: Hero; weapon: Weapon | "mine"; forced: boolean },
  ctx: Step,
): void {
  enemy.hp -= damage;
  if (enemy.hp > 0) return;
  const { world } = state;
  const { kind, elite, x, y } = enemy;
  world.enemies.splice(world.enemies.indexOf(enemy), 1);
  hero.kills++;
  const drop = rollDrop(state, enemy, ctx);
  ctx.emit("kill", {
    by: hero.seat,
    kind,
    elite,
    weapon,
    ticksSinceAggro: world.ticks - enemy.wokeAt,
    forced,
    drop,
    x,
    y,
  });
  if (!enemy.warden) return;
  world.exitOpen = true;
  ctx.emit("exitOpened");
}
