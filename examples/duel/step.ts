import type { StepContext } from "tickproof";
import { BODY, clamp, MOTION } from "./arena.js";
import { type Attack, attackOf, GUARD, INVULNERABLE_TICKS, isActive } from "./frames.js";
import { begin } from "./move.js";
import { type Duel, type Fighter, MAX_SCORE, type State } from "./schemas.js";

interface Blow {
  readonly attacker: Fighter;
  readonly defender: Fighter;
  readonly attack: Attack;
  readonly result: "hit" | "block" | "parry";
}

/** Judges the blades. Every blow is found before any takes effect, so no seat is favoured and a trade hurts both. */
export function step(state: State, ctx: StepContext<Duel>): void {
  const blows = findBlows(state.players);
  if (blows !== undefined) {
    for (const blow of blows) deflect(blow, ctx);
    for (const blow of blows) if (blow.result === "hit") wound(blow, blows, ctx);
    for (const blow of blows) if (blow.result === "hit" && blow.defender.hp === 0) kill(blow, ctx);
  }
  if (blows !== undefined || state.world.suddenDeath) endIfWon(state, ctx);
}

/** Most ticks have no blow, and allocate nothing. */
function findBlows(fighters: readonly Fighter[]): Blow[] | undefined {
  let blows: Blow[] | undefined;
  for (const attacker of fighters) {
    const attack = attackOf(attacker.action);
    if (attack === undefined || attacker.connected || !isActive(attack, attacker.actionTicks)) continue;
    for (const defender of fighters) {
      if (defender === attacker || !reaches(attacker, attack, defender)) continue;
      blows ??= [];
      blows.push({ attacker, defender, attack, result: judge(attacker, attack, defender) });
    }
  }
  return blows;
}

function reaches(attacker: Fighter, attack: Attack, defender: Fighter): boolean {
  if (defender.action === "dead" || defender.invulnerableTicks > 0) return false;
  const ahead = (defender.x - attacker.x) * attacker.facing;
  return (
    ahead >= -BODY.halfWidth &&
    ahead <= attack.reach + BODY.halfWidth &&
    Math.abs(defender.y - attacker.y) < BODY.height
  );
}

function judge(attacker: Fighter, attack: Attack, defender: Fighter): Blow["result"] {
  if (defender.action !== "guard" || defender.facing === attacker.facing) return "hit";
  if (defender.actionTicks < GUARD.parryTicks) return "parry";
  return attack.breaksGuard ? "hit" : "block";
}

/** Spends the swing, and settles a block or a parry. Wounds come afterwards, so being hit outranks both. */
function deflect({ attacker, defender, result }: Blow, ctx: StepContext<Duel>): void {
  if (attacker.action !== "staggered") attacker.connected = true;
  if (result === "hit") return;
  ctx.emit(result, { attacker: attacker.seat, defender: defender.seat });
  if (result === "block") {
    defender.vx = attacker.facing * GUARD.pushBack;
  } else {
    // The defender learns of this a round trip later. An attack pressed before then is predicted as a slash and
    // turns out a massive, and `tickproof check` traces that correction back to this line.
    defender.massiveReady = true;
    begin(attacker, "staggered");
  }
}

function wound({ attacker, defender, attack }: Blow, blows: readonly Blow[], ctx: StepContext<Duel>): void {
  ctx.emit("hit", { attacker: attacker.seat, defender: defender.seat, damage: attack.damage });
  defender.hp = Math.max(0, defender.hp - attack.damage);
  defender.invulnerableTicks = INVULNERABLE_TICKS.afterHit;
  begin(defender, "hurt");
  knockBack(defender, blows);
}

/** Blows that land together add up, so that their order does not matter. */
function knockBack(victim: Fighter, blows: readonly Blow[]): void {
  let vx = 0;
  let vy = 0;
  for (const { attacker, defender, attack, result } of blows) {
    if (defender !== victim || result !== "hit") continue;
    vx += attacker.facing * attack.knockBack;
    vy = Math.max(vy, attack.knockUp);
  }
  victim.vx = clamp(vx, -MOTION.maxSpeed, MOTION.maxSpeed);
  victim.vy = vy;
  victim.grounded = false;
}

/** Everyone whose blow landed on the fatal tick scores. */
function kill({ attacker, defender }: Blow, ctx: StepContext<Duel>): void {
  ctx.emit("kill", { attacker: attacker.seat, defender: defender.seat });
  attacker.score = Math.min(MAX_SCORE, attacker.score + 1);
  begin(defender, "dead");
}

function endIfWon({ world, players }: State, ctx: StepContext<Duel>): void {
  let leader: Fighter | undefined;
  let level = false;
  for (const fighter of players) {
    if (fighter.score < (leader?.score ?? ctx.settings.scoreLimit)) continue;
    level = fighter.score === leader?.score;
    leader = fighter;
  }
  world.suddenDeath = level;
  if (leader !== undefined && !level) ctx.end({ winner: leader.seat, score: leader.score });
}
