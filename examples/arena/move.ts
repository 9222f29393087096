import { type Context, cos, sin } from "tickproof";
import type { Arena, Input, Player, Rocket, SeenState } from "./schemas.js";
import { BODY, RIFLE, ROCKET } from "./tuning.js";
import { fits, reach, wallsOf } from "./walls.js";

/** A rocket stops this far short of a wall, so that its blast is in the open. */
const STANDOFF = 0.1;

/** What a player does for themselves, and so sees at once. Whom they hit is for `step` to say. */
export function move(player: Player, input: Input, { world }: SeenState, ctx: Context<Arena>): void {
  if (player.hp === 0) return;
  const walls = wallsOf(world.seed);
  const stride = BODY.speed * ctx.dt * (input.dx !== 0 && input.dy !== 0 ? Math.SQRT1_2 : 1);
  // One axis at a time, to slide along walls. What is tested is rounded already, as it will be after this call.
  const toX = Math.round(100 * (player.x + input.dx * stride)) / 100;
  const toY = Math.round(100 * (player.y + input.dy * stride)) / 100;
  if (fits(walls, toX, player.y)) player.x = toX;
  if (fits(walls, player.x, toY)) player.y = toY;
  player.aim = input.aim;

  if (player.shieldTicks > 0) player.shieldTicks--;
  if (player.cooldownTicks > 0) player.cooldownTicks--;
  if (player.rockets < ROCKET.carried && ++player.reloadTicks === ROCKET.reloadTicks) {
    player.rockets++;
    player.reloadTicks = 0;
  }
  if (player.cooldownTicks > 0) return;

  const { x, y, aim, seat } = player;
  if (input.launch && player.rockets > 0) {
    player.rockets--;
    player.cooldownTicks = ROCKET.cooldownTicks;
    ctx.create(world.rockets, { x, y, aim, owner: seat, fuseTicks: ROCKET.fuseTicks });
    ctx.emit("launch", { x, y });
  } else if (input.fire) {
    player.cooldownTicks = RIFLE.cooldownTicks;
    ctx.emit("shot", { x, y, aim });
  }
  if (player.cooldownTicks > 0) player.shieldTicks = 0;
}

/** Flies a rocket for one tick. Its owner's machine runs this too, so the rocket leaves with no delay. */
export function fly(rocket: Rocket, { world }: SeenState, { dt }: { readonly dt: number }): void {
  if (rocket.fuseTicks === 0) return;
  const [dx, dy, stride] = [cos(rocket.aim), sin(rocket.aim), ROCKET.speed * dt];
  if (reach(wallsOf(world.seed), rocket.x, rocket.y, dx, dy, stride + STANDOFF) < stride + STANDOFF) {
    rocket.fuseTicks = 0;
    return;
  }
  rocket.x += dx * stride;
  rocket.y += dy * stride;
  rocket.fuseTicks--;
}

/** Whether a rocket has met a wall or burnt out. `step` then explodes it, so its owner's machine stops drawing it. */
export function isSpent({ fuseTicks }: Readonly<Rocket>): boolean {
  return fuseTicks === 0;
}
