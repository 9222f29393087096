import { type DeepReadonly, type InputOf, type PlayerOf, type StateOf, t } from "tickproof";
import { ARENA, GRAIN, MOTION } from "./arena.js";
import { ACTIONS, durationTicks, INVULNERABLE_TICKS, MAX_HP } from "./frames.js";

/** Scores stop here, which only a very long sudden death could reach. */
export const MAX_SCORE = 255;

/** `beat` wraps round after this many moves. */
export const BEATS = 64;

const name = t.string(16);
const speed = t.fixed(-MOTION.maxSpeed, MOTION.maxSpeed, GRAIN);
const score = t.int(0, MAX_SCORE);
const clash = t.struct({ attacker: t.seat(), defender: t.seat() });

/** Everything that is simulated or sent. */
export const schemas = {
  input: t.struct({
    dx: t.int(-1, 1),
    /** Held to drop through platforms. */
    down: t.bool(),
    guard: t.bool(),
    jump: t.press(),
    light: t.press(),
    heavy: t.press(),
  }),

  player: t.struct({
    name: t.unpredicted(name),
    x: t.fixed(0, ARENA.width, GRAIN),
    y: t.fixed(0, ARENA.height, GRAIN),
    vx: speed,
    vy: speed,
    /** -1 for left, 1 for right. */
    facing: t.int(-1, 1),
    grounded: t.bool(),
    action: t.enum(ACTIONS),
    actionTicks: t.int(0, Math.max(...ACTIONS.map(durationTicks))),
    /** This swing has met someone, and cannot do so again. */
    connected: t.bool(),
    /** Set by a parry. The next attack spends it. */
    massiveReady: t.bool(),
    invulnerableTicks: t.int(0, INVULNERABLE_TICKS.afterSpawn),
    hp: t.int(0, MAX_HP),
    /** Counts this fighter's moves, as a clock for looping animations. */
    beat: t.int(0, BEATS - 1),
    score: t.unpredicted(score),
  }),

  /** In sudden death the leaders are level at the score limit or above, and the first to pull ahead wins. */
  world: t.struct({ suddenDeath: t.bool() }),

  settings: t.struct({ scoreLimit: t.int(1, 99) }),
  join: t.struct({ name }),
  outcome: t.struct({ winner: t.seat(), score }),

  events: {
    enter: t.struct({}),
    massive: t.struct({}),
    hit: t.struct({ attacker: t.seat(), defender: t.seat(), damage: t.int(0, MAX_HP) }),
    block: clash,
    parry: clash,
    kill: clash,
  },
};

/** What the library's types take, as in `StepContext<Duel>`. */
export type Duel = typeof schemas;
/** One tick of a player's controls. */
export type Input = InputOf<Duel>;
/** One player. */
export type Fighter = PlayerOf<Duel>;
/** A player that may only be looked at. */
export type SeenFighter = DeepReadonly<Fighter>;
/** The world and all fighters. */
export type State = StateOf<Duel>;

/** The fighter in a seat, if it is taken. */
export function fighterAt(state: DeepReadonly<State>, seat: number): SeenFighter | undefined {
  // Empty seats leave no holes, so a fighter is at its seat's index or a little before it.
  for (let index = Math.min(seat, state.players.length - 1); index >= 0; index--) {
    const fighter = state.players[index];
    if (fighter?.seat === seat) return fighter;
  }
  return undefined;
}

/** How many moves a fighter made between two sights of it, if fewer than `BEATS`. */
export function movesBetween(earlier: SeenFighter, later: SeenFighter): number {
  return (later.beat - earlier.beat + BEATS) % BEATS;
}
