import { atan2 } from "tickproof";
import type { Bot } from "tickproof/lab";
import { CAR, distance, GOAL, type Point, TICK_RATE } from "./pitch.js";
import type { Football, Input, SeenCar } from "./schemas.js";
import { choosePlan, type Plan } from "./tactics.js";

/** The kinds of bot, weakest first. */
export const PROFILES = ["casual", "gamer", "pro"] as const;
type Profile = (typeof PROFILES)[number];

/** As a person does, a bot holds its keys until it next looks at the game. */
const SKILLS = {
  casual: { lookTicks: 12, aimError: 1.6, boostChance: 0.3 },
  gamer: { lookTicks: 8, aimError: 1, boostChance: 0.7 },
  pro: { lookTicks: 5, aimError: 0.5, boostChance: 1 },
} satisfies Record<Profile, object>;

const COAST_TICKS = 5;
const MIN_TAP_TICKS = 3;
const STUCK_TICKS = 25;
const REVERSE_TICKS = 24;
const MOOD_TICKS = 2 * TICK_RATE;

/** Follows its tactics with the keys that a player has, and backs out when it is stuck. */
export const bot: Bot<Football, Profile> = ({ profile, random }) => {
  const skill = SKILLS[profile];
  const input: Input = { throttle: 0, steer: 0, boost: false };
  let holdTicks = 0;
  let moodTicks = 0;
  let stuckTicks = 0;
  let lastAngle = 0;
  /** Radians a tick. */
  let spin = 0;
  let aimY = 0;
  let willBoost = false;

  function follow(self: SeenCar, { target, pace }: Plan, ball: Point): void {
    const range = distance(self, target);
    const hasArrived = pace === "wait" && range < 4;
    // The car goes on turning for a moment after the key is let go.
    const turn = wrap(bearing(self, hasArrived ? ball : target) - self.angle - spin * COAST_TICKS);
    // A target inside the turning circle is reached by slowing down.
    const isTooTight = Math.abs(turn) > 0.9 && range < 6 && speedOf(self) > CAR.fullTurnSpeed;
    input.throttle = hasArrived || isTooTight ? 0 : 1;
    input.boost = willBoost && pace === "rush" && Math.abs(turn) < 0.35 && self.fuel > 0;
    // It steers for as long as the turn takes, and not at all for one that is too small to matter.
    const turnTicks = Math.round((Math.abs(turn) / CAR.turnRate) * TICK_RATE);
    input.steer = turnTicks < MIN_TAP_TICKS ? 0 : Math.sign(turn);
    holdTicks = input.steer === 0 ? skill.lookTicks : Math.min(skill.lookTicks, turnTicks);
  }

  return ({ self, state }) => {
    spin = wrap(self.angle - lastAngle);
    lastAngle = self.angle;
    const isPushing = state.world.phase === "play" && input.throttle > 0;
    stuckTicks = isPushing && speedOf(self) < 1.5 ? stuckTicks + 1 : 0;
    if (--moodTicks <= 0) {
      moodTicks = MOOD_TICKS;
      aimY = (2 * random() - 1) * skill.aimError * GOAL.halfWidth;
      willBoost = random() < skill.boostChance;
    }
    if (--holdTicks > 0) return input;

    if (state.world.phase !== "play") {
      Object.assign(input, { throttle: state.world.phase === "kickOff" ? 1 : 0, steer: 0, boost: false });
      holdTicks = Math.ceil(random() * skill.lookTicks);
    } else if (stuckTicks > STUCK_TICKS) {
      Object.assign(input, { throttle: -1, steer: random() < 0.5 ? -1 : 1, boost: false });
      holdTicks = REVERSE_TICKS;
    } else follow(self, choosePlan(self, state, aimY), state.world.ball);
    return input;
  };
};

const speedOf = ({ vx, vy }: SeenCar): number => Math.sqrt(vx * vx + vy * vy);

const bearing = (from: Point, to: Point): number => atan2(to.y - from.y, to.x - from.x);

/** The same turn, from −π to π. */
const wrap = (turn: number): number => turn - 2 * Math.PI * Math.round(turn / (2 * Math.PI));
