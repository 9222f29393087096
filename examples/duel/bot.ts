import type { Bot, BotView } from "tickproof/lab";
import { BODY, PLATFORMS } from "./arena.js";
import { ATTACKS, attackOf, GUARD, isStun } from "./frames.js";
import { createNavigator } from "./navigate.js";
import { type Duel, fighterAt, type Input, movesBetween, type SeenFighter } from "./schemas.js";

/** The kinds of bot, weakest first. */
export const PROFILES = ["casual", "gamer", "pro"] as const;
type Profile = (typeof PROFILES)[number];

const SKILLS = {
  casual: { reactionTicks: 16, timingErrorTicks: 4, parryChance: 0.45, riposteChance: 0.5 },
  gamer: { reactionTicks: 10, timingErrorTicks: 2, parryChance: 0.7, riposteChance: 0.7 },
  pro: { reactionTicks: 5, timingErrorTicks: 1, parryChance: 0.9, riposteChance: 0.9 },
} satisfies Record<Profile, object>;

/** What a bot means to do once its foe is in range, or instead of going there. */
type Plan = "slash" | "heavy" | "guard" | "climb";
const PLANS: readonly Plan[] = ["slash", "slash", "slash", "heavy", "heavy", "heavy", "guard", "guard", "guard"];
const CLIMB_CHANCE = 0.05;
const PLAN_TICKS = 120;
/** A foe may turn at any time, so its speed is trusted only this far ahead. */
const MAX_GUESS_TICKS = 12;

/** Chases the nearest fighter, mixes attacks with guards, and parries the blows that it sees coming. */
export const bot: Bot<Duel, Profile> = ({ profile, random }) => {
  const skill = SKILLS[profile];
  const input: Input = { dx: 0, down: false, guard: false, jump: false, light: false, heavy: false };
  const goTo = createNavigator(input);
  let plan: Plan = "slash";
  let planTicks = 0;
  let pauseTicks = 0;
  let perch = PLATFORMS[0];
  let foeY = 0;
  let willParry = false;
  let willRiposte = false;
  let errorTicks = 0;
  let riposteInTicks = -1;

  function makePlan(): void {
    plan = random() < CLIMB_CHANCE ? "climb" : (PLANS[Math.floor(random() * PLANS.length)] ?? "slash");
    planTicks = PLAN_TICKS;
    pauseTicks = Math.floor(skill.reactionTicks * (0.5 + random()));
    perch = PLATFORMS[Math.floor(random() * PLATFORMS.length)];
    willParry = random() < skill.parryChance;
    willRiposte = random() < skill.riposteChance;
    errorTicks = Math.round((2 * random() - 1) * skill.timingErrorTicks);
  }

  /** A riposte is timed blind, for the tick after the blow: news of the parry is a round trip away. */
  function raiseGuard(blowInTicks: number): void {
    input.guard = true;
    riposteInTicks = willRiposte ? blowInTicks + 1 + Math.max(0, errorTicks) : -1;
    planTicks = 0;
  }

  /** Waits for a blow that is on its way, and meets it with the middle of the parry window. */
  function defend(self: SeenFighter, foe: SeenFighter, lagTicks: number): boolean {
    const attack = attackOf(foe.action);
    if (attack === undefined || !willParry || foe.actionTicks < skill.reactionTicks) return false;
    const blowInTicks = attack.startupTicks - foe.actionTicks - lagTicks;
    const ahead = (self.x - foe.x) * foe.facing;
    if (blowInTicks < 0 || ahead < -BODY.halfWidth || ahead > attack.reach + 2 * BODY.halfWidth) return false;
    if (self.facing === foe.facing) input.dx = -foe.facing;
    if (blowInTicks <= GUARD.parryTicks / 2 + errorTicks) raiseGuard(blowInTicks);
    return true;
  }

  function engage(self: SeenFighter, foe: SeenFighter, foeX: number): void {
    const punishing = self.massiveReady || foe.action === "staggered";
    const attack = self.massiveReady ? ATTACKS.massive : plan === "heavy" && !punishing ? ATTACKS.heavy : ATTACKS.slash;
    const range = attack.reach + BODY.halfWidth;
    if (Math.abs(foeX - self.x) > range || pauseTicks > 0) return;
    input.dx = foeX < self.x ? -1 : 1;
    input.jump = false;
    if (plan === "guard" && !punishing) {
      // A slash is too quick to see coming, so this guard is a guess.
      if (self.action === "free") raiseGuard(GUARD.parryTicks - 1);
      return;
    }
    input.heavy = attack === ATTACKS.heavy;
    input.light = !input.heavy;
    planTicks = 0;
  }

  function fight(view: BotView<Duel>, foe: SeenFighter): void {
    const { self } = view;
    // The snapshot is behind the prediction by the inputs still under way, and this input lands one tick after those.
    const lagTicks = movesBetween(fighterAt(view.state, self.seat) ?? self, self) + 1;
    const foeX = foe.x + foe.vx * Math.min(lagTicks, MAX_GUESS_TICKS);
    const level = Math.abs(foe.y - self.y) < BODY.height;
    if (foe.grounded) foeY = foe.y;

    if (level && self.action === "free" && defend(self, foe, lagTicks)) return;
    if (plan === "climb" && perch !== undefined) {
      goTo(self, (perch.left + perch.right) / 2, perch.y, BODY.halfWidth);
      return;
    }
    goTo(self, foeX, foeY, ATTACKS.slash.reach + BODY.halfWidth);
    const exposed = foe.invulnerableTicks <= lagTicks + ATTACKS.slash.startupTicks;
    if (level && exposed && (self.action === "free" || self.massiveReady)) engage(self, foe, foeX);
  }

  return (view) => {
    input.dx = 0;
    input.down = input.guard = input.jump = input.light = input.heavy = false;
    const { action } = view.self;
    if (action !== "guard") riposteInTicks = -1;
    if (isStun(action) || attackOf(action) !== undefined) return input;

    if (--planTicks <= 0) makePlan();
    if (pauseTicks > 0) pauseTicks--;
    if (riposteInTicks > 0) {
      input.light = --riposteInTicks === 0;
      return input;
    }
    const foe = nearestFoe(view);
    if (foe !== undefined) fight(view, foe);
    return input;
  };
};

function nearestFoe({ self, state }: BotView<Duel>): SeenFighter | undefined {
  let nearest: SeenFighter | undefined;
  let least = Number.POSITIVE_INFINITY;
  for (const other of state.players) {
    if (other.seat === self.seat || other.action === "dead") continue;
    // Height counts double, since climbing is slower than running.
    const distance = Math.abs(other.x - self.x) + 2 * Math.abs(other.y - self.y);
    if (distance >= least) continue;
    nearest = other;
    least = distance;
  }
  return nearest;
}
