import type { StepContext } from "tickproof";
import { isSpent } from "./move.js";
import { type Arena, MAX_COUNT, type Player, type Rocket, type State } from "./schemas.js";
import { newLife } from "./spawn.js";
import { trace } from "./trace.js";
import { BODY, RIFLE, ROCKET } from "./tuning.js";
import { distance, isClear, wallsOf } from "./walls.js";

type Ctx = StepContext<Arena>;

interface Blow {
  readonly attacker: number;
  readonly weapon: "rifle" | "rocket";
  readonly damage: number;
}

/** What only the server decides: who is hit, who scores, and where the fallen return. */
export function step(state: State, ctx: Ctx): void {
  const { world, players } = state;
  for (const event of ctx.events) {
    if (event.name !== "shot") continue;
    // The shot is judged among the players as its shooter had them on screen, and hurts the one who is here now.
    const { target } = trace(ctx.seenBy(event), event.data, event.seat);
    const victim = players.find(({ seat }) => seat === target?.seat);
    if (victim !== undefined) hurt(state, victim, { attacker: event.seat, weapon: "rifle", damage: RIFLE.damage }, ctx);
  }

  world.rockets = world.rockets.filter((rocket) => {
    const explodes = isSpent(rocket) || players.some((player) => touches(rocket, player));
    if (explodes) explode(state, rocket, ctx);
    return !explodes;
  });

  for (const player of players) {
    if (player.hp > 0 || --player.downTicks > 0) continue;
    Object.assign(player, newLife(state, ctx.random));
    ctx.teleport(player);
    ctx.emit("respawn", { who: player.seat, x: player.x, y: player.y });
  }
}

function touches(rocket: Rocket, player: Player): boolean {
  const dx = player.x - rocket.x;
  const dy = player.y - rocket.y;
  return dx * dx + dy * dy < BODY.radius * BODY.radius && player.hp > 0 && player.seat !== rocket.owner;
}

function explode(state: State, rocket: Rocket, ctx: Ctx): void {
  ctx.emit("blast", { x: rocket.x, y: rocket.y });
  for (const player of state.players) {
    const damage = Math.ceil(ROCKET.damage * (1 - distance(rocket, player) / ROCKET.blastRadius));
    if (damage <= 0 || player.seat === rocket.owner || !isClear(wallsOf(state.world.seed), rocket, player)) continue;
    hurt(state, player, { attacker: rocket.owner, weapon: "rocket", damage }, ctx);
  }
}

function hurt({ world }: State, victim: Player, { attacker, weapon, damage }: Blow, ctx: Ctx): void {
  if (victim.hp === 0 || victim.shieldTicks > 0) return;
  const { x, y, seat } = victim;
  ctx.emit("hit", { x, y, attacker, victim: seat, weapon, damage: Math.min(damage, victim.hp) });
  victim.hp = Math.max(0, victim.hp - damage);
  if (victim.hp > 0) return;

  victim.downTicks = BODY.downTicks;
  ctx.emit("kill", { attacker, victim: seat, weapon });
  for (const score of world.scores) {
    if (score.who === seat) score.deaths = Math.min(MAX_COUNT, score.deaths + 1);
    if (score.who === attacker && ++score.kills === ctx.settings.killLimit) ctx.end({ winner: attacker });
  }
}
