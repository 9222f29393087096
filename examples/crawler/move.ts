import type { Context } from "tickproof";
import { slide, type Tiles } from "./grid.js";
import { levelAt } from "./level.js";
import { BEATS, type Crawler, type Hero, type Input, isOutOfAmmo, type SeenState } from "./schemas.js";
import { AMMO_OF, ARMS, GUNS, HERO, USE } from "./tuning.js";

/** One tick of walking. Bots use it too, to foresee where their inputs will take them. */
export function walk(tiles: Tiles, body: { x: number; y: number }, dx: number, dy: number): void {
  const speed = dx !== 0 && dy !== 0 ? HERO.diagonalSpeed : HERO.speed;
  slide(tiles, body, dx * speed, dy * speed);
}

/** All that a player does at once: walking, aiming and firing. What a shot hits is for `step` to say. */
export function move(hero: Hero, input: Readonly<Input>, { world }: SeenState, ctx: Context<Crawler>): void {
  const alive = hero.hp > 0;
  hero.beat = (hero.beat + 1) % BEATS;
  hero.aim = input.aim;
  hero.walking = alive && (input.dx !== 0 || input.dy !== 0);
  hero.useTicks = alive && input.use && !hero.walking ? Math.min(USE.revive.ticks, hero.useTicks + 1) : 0;
  if (hero.cooldownTicks > 0) hero.cooldownTicks--;
  if (input.draw !== null) hero.gun = input.draw;
  if (hero.walking) walk(levelAt(world.seed, world.depth).tiles, hero, input.dx, input.dy);
  if (alive && hero.cooldownTicks === 0 && (input.fire || input.stab)) attack(hero, input.stab, ctx);
}

/** An empty gun gives way to a loaded one, and the last to the knife. */
function attack(hero: Hero, stab: boolean, ctx: Context<Crawler>): void {
  const forced = isOutOfAmmo(hero);
  if (!stab && hero[AMMO_OF[hero.gun]] === 0) hero.gun = GUNS.find((gun) => hero[AMMO_OF[gun]] > 0) ?? hero.gun;
  const weapon = stab || forced ? "knife" : hero.gun;
  if (weapon !== "knife") hero[AMMO_OF[weapon]]--;
  hero.cooldownTicks = ARMS[weapon].cooldownTicks;
  ctx.emit("shot", { by: hero.seat, weapon, forced, x: hero.x, y: hero.y, aim: hero.aim });
}
