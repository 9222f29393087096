import { type DeepReadonly, type InputOf, type PlayerOf, type StateOf, t } from "tickproof";
import { rapierWorld } from "./engine.js";
import { BOOST, CELEBRATION_TICKS, GOAL, MAX_REPLAY_SEC, PADS, PITCH, TEAMS, TICK_RATE } from "./pitch.js";

export const MAX_GOALS = 9999;
export const MAX_SPEED = 64;
export const MAX_NAME_LENGTH = 16;
const MAX_MATCH_SEC = 7200;

const name = t.string(MAX_NAME_LENGTH);
const team = t.enum(TEAMS);
const axis = t.int(-1, 1);
const goals = t.int(0, MAX_GOALS);
const score = t.struct({ blue: goals, orange: goals });
const x = t.fixed(-PITCH.halfLength - GOAL.depth, PITCH.halfLength + GOAL.depth, 0.01);
const y = t.fixed(-PITCH.halfWidth, PITCH.halfWidth, 0.01);
const speed = t.fixed(-MAX_SPEED, MAX_SPEED, 0.01);

/**
 * A body of the physics world. Only `setup`, `step`, `spawn` and `leave` can see that world, so each tick copies the
 * motion out of it for `move`, the bots and the renderer. `handle` finds the body again in any copy of the world.
 */
const body = { handle: t.f64(), x, y, angle: t.angle(12), vx: speed, vy: speed };

/** Everything that is simulated or sent. */
export const schemas = {
  input: t.struct({ throttle: axis, steer: axis, boost: t.bool() }),

  player: t.struct({
    name: t.unpredicted(name),
    team,
    /** Whether it asked for its team. A car that did not, such as a bot, changes sides for one that does. */
    hasChosen: t.bool(),
    ...body,
    /** The controls, as `move` leaves them for `step`. */
    throttle: axis,
    steer: axis,
    boosting: t.bool(),
    fuel: t.int(0, BOOST.tank),
    /** Whether it is against the ball, so that one long push counts as one touch. */
    touching: t.bool(),
  }),

  world: t.struct({
    physics: rapierWorld,
    ball: t.struct(body),
    phase: t.enum(["kickOff", "play", "goal"]),
    /** What is left of a kick-off's countdown or of a goal's celebration and replay. */
    waitTicks: t.int(0, CELEBRATION_TICKS + MAX_REPLAY_SEC * TICK_RATE),
    /** What is left of the match, or of overtime. It runs only in play. */
    clockTicks: t.int(0, MAX_MATCH_SEC * TICK_RATE),
    overtime: t.bool(),
    score,
    /** Who scored the latest goal. */
    scoredBy: team,
    /** For each team, who last touched the ball since the kick-off. */
    lastTouch: t.struct({ blue: t.optional(t.seat()), orange: t.optional(t.seat()) }),
    /** For each of `PADS`, the ticks until it is full again. */
    pads: t.list(t.int(0, BOOST.padRefillTicks), PADS.length),
  }),

  settings: t.struct({
    matchSec: t.int(1, MAX_MATCH_SEC),
    /** A level match goes on until the next goal, and is a draw after this long. */
    overtimeSec: t.int(0, MAX_MATCH_SEC),
    /** How long play waits after a goal's celebration, for a page that shows the goal again. */
    replaySec: t.int(0, MAX_REPLAY_SEC),
  }),
  /** With no team, a player joins the smaller one. */
  join: t.struct({ name, team: t.optional(team) }),
  /** A draw has no winner. */
  outcome: t.struct({ winner: t.optional(team), score }),

  events: {
    kickOff: t.struct({}),
    touch: t.struct({ by: t.seat(), x, y }),
    /** A touch near a team's own goal, of a ball that was on its way in. */
    save: t.struct({ by: t.seat() }),
    refuel: t.struct({ by: t.seat() }),
    /** There is no scorer if nobody who is on the team touched the ball. */
    goal: t.struct({ team, scorer: t.optional(t.seat()), x, y }),
  },
};

/** What the library's types take, as in `StepContext<Football>`. */
export type Football = typeof schemas;
/** One tick of a player's controls. */
export type Input = InputOf<Football>;
/** One player. */
export type Car = PlayerOf<Football>;
/** The world and all cars. */
export type State = StateOf<Football>;
/** What the ball and a car have in common. */
export type Body = State["world"]["ball"];
/** A car that may only be looked at. */
export type SeenCar = DeepReadonly<Car>;
/** A state that may only be looked at. */
export type SeenState = DeepReadonly<State>;
