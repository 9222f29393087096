import type { Hero, Step } from "./schemas.js";
import { type DAMAGE_SOURCES, HEALING, HERO } from "./tuning.js";

/** Wounds a player who is not yet down. */
export function hurt(hero: Hero, source: (typeof DAMAGE_SOURCES)[number], damage: number, ctx: Step): void {
  const amount = Math.min(hero.hp, damage);
  if (amount === 0) return;
  hero.hp -= amount;
  hero.hurtTicks = HERO.hurtTicks;
  ctx.emit("damage", { victim: hero.seat, source, amount, hp: hero.hp });
  if (hero.hp === 0) ctx.emit("death", { victim: hero.seat, source });
}

/** Gives health, up to the full amount. */
export function heal(hero: Hero, source: keyof typeof HEALING, ctx: Step): void {
  const amount = Math.min(HERO.hp - hero.hp, HEALING[source]);
  if (amount === 0) return;
  hero.hp += amount;
  ctx.emit("healing", { who: hero.seat, source, amount, hp: hero.hp });
}
