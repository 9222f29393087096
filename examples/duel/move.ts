import type { Context, DeepReadonly } from "tickproof";
import { ARENA, BODY, clamp, MOTION, PLATFORMS } from "./arena.js";
import { type Action, attackOf, durationTicks, GUARD, INVULNERABLE_TICKS, MAX_HP } from "./frames.js";
import { BEATS, type Duel, type Fighter, type Input, type State } from "./schemas.js";

const RESPAWN_Y = 400;

/**
 * Applies one input. All timers and all motion are here, and no other fighter is read, so a client predicts its own
 * fighter exactly until `step` writes to it.
 */
export function move(fighter: Fighter, input: Readonly<Input>, _state: DeepReadonly<State>, ctx: Context<Duel>): void {
  fighter.beat = (fighter.beat + 1) % BEATS;
  if (fighter.invulnerableTicks > 0) fighter.invulnerableTicks--;
  continueAction(fighter, input, ctx);
  if (fighter.action === "free" || fighter.action === "guard") chooseAction(fighter, input, ctx);
  run(fighter, fighter.action === "free" ? input.dx : 0);
  fall(fighter, fighter.action === "free" && input.down);
}

/** Puts a fighter on the first frame of an action. */
export function begin(fighter: Fighter, action: Action): void {
  fighter.action = action;
  fighter.actionTicks = 0;
  fighter.connected = false;
}

function continueAction(fighter: Fighter, input: Readonly<Input>, ctx: Context<Duel>): void {
  if (fighter.action === "free") return;
  if (fighter.action === "guard") {
    if (fighter.actionTicks < GUARD.minTicks) fighter.actionTicks++;
    if (fighter.actionTicks === GUARD.minTicks && !input.guard) begin(fighter, "free");
    return;
  }

  fighter.actionTicks++;
  const attack = attackOf(fighter.action);
  if (attack !== undefined && fighter.actionTicks === attack.startupTicks) fighter.vx = fighter.facing * attack.lunge;
  if (fighter.actionTicks < durationTicks(fighter.action)) return;
  if (fighter.action === "dead") respawn(fighter, ctx);
  begin(fighter, "free");
}

function chooseAction(fighter: Fighter, input: Readonly<Input>, ctx: Context<Duel>): void {
  const attacking = input.light || input.heavy;
  if (input.dx !== 0 && (attacking || fighter.action === "free")) fighter.facing = input.dx;

  if (attacking) {
    if (fighter.massiveReady) ctx.emit("massive");
    begin(fighter, fighter.massiveReady ? "massive" : input.heavy ? "heavy" : "slash");
    fighter.massiveReady = false;
    fighter.invulnerableTicks = 0;
  } else if (fighter.action === "free") {
    if (input.guard) begin(fighter, "guard");
    else if (input.jump && fighter.grounded) fighter.vy = MOTION.jumpSpeed;
  }
}

/** With no direction, the same acceleration is friction. */
function run(fighter: Fighter, direction: number): void {
  const acceleration = fighter.grounded ? MOTION.groundAcceleration : MOTION.airAcceleration;
  fighter.vx += clamp(direction * MOTION.runSpeed - fighter.vx, -acceleration, acceleration);
  const x = fighter.x + fighter.vx;
  fighter.x = clamp(x, BODY.halfWidth, ARENA.width - BODY.halfWidth);
  if (fighter.x !== x) fighter.vx = 0;
}

function fall(fighter: Fighter, throughPlatforms: boolean): void {
  const ground = throughPlatforms ? 0 : groundBelow(fighter);
  fighter.vy = Math.max(fighter.vy - MOTION.gravity, -MOTION.maxSpeed);
  fighter.y = clamp(fighter.y + fighter.vy, ground, ARENA.height);
  fighter.grounded = fighter.y === ground;
  if (fighter.grounded) fighter.vy = 0;
}

function groundBelow(fighter: Fighter): number {
  let ground = 0;
  for (const { left, right, y } of PLATFORMS) {
    if (y <= fighter.y && y > ground && fighter.x >= left && fighter.x <= right) ground = y;
  }
  return ground;
}

/** `ctx.random` gives a client the number that it gives the server, so even this is predicted. */
function respawn(fighter: Fighter, ctx: Context<Duel>): void {
  fighter.x = BODY.halfWidth + Math.floor(ctx.random() * (ARENA.width - 2 * BODY.halfWidth));
  fighter.y = RESPAWN_Y;
  ctx.teleport(fighter);
  fighter.vx = 0;
  fighter.vy = 0;
  fighter.grounded = false;
  fighter.hp = MAX_HP;
  fighter.massiveReady = false;
  fighter.invulnerableTicks = INVULNERABLE_TICKS.afterSpawn;
}
