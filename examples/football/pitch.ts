// The measures of the game, in metres and seconds. The centre spot is the origin, and blue attacks towards +x.

export interface Point {
  readonly x: number;
  readonly y: number;
}

export const TICK_RATE = 60;

export const TEAMS = ["blue", "orange"] as const;
export type Team = (typeof TEAMS)[number];
export const TEAM_SIZE = 2;

export const opponentOf = (team: Team): Team => (team === "blue" ? "orange" : "blue");

/** `corner` is how much of each side a corner's diagonal cuts off, so that the ball cannot be wedged there. */
export const PITCH = { halfLength: 30, halfWidth: 18, corner: 7 };
export const GOAL = { halfWidth: 7, depth: 4 };

/** `kick` is the speed that a touch adds to the bounce. Without it, cars would only shove the ball along. */
export const BALL = { radius: 1.2, mass: 0.25, bounce: 0.8, drag: 0.4, kick: 10, maxSpeed: 40 };

export const CAR = {
  halfLength: 1.4,
  halfWidth: 0.85,
  mass: 1,
  acceleration: 22,
  boostAcceleration: 20,
  /** The share of its speed that a car loses in a second. With the accelerations, it sets the top speeds. */
  drag: 1.5,
  /** The share of a sideways slide that the tyres stop in a second. */
  grip: 9,
  /** Radians a second, at `fullTurnSpeed` and above. A car at rest turns half as fast. */
  turnRate: 3.4,
  fullTurnSpeed: 6,
  spinDrag: 16,
};

/** A tank is measured in ticks of boost. */
export const BOOST = { tank: 150, atKickOff: 60, fromPad: 100, padRadius: 2.5, padRefillTicks: 5 * TICK_RATE };

export const PADS: readonly Point[] = [-19, 0, 19].flatMap((x) => [-11, 11].map((y) => ({ x, y })));

export const KICK_OFF_TICKS = 1.5 * TICK_RATE;
export const CELEBRATION_TICKS = 2 * TICK_RATE;
export const MAX_REPLAY_SEC = 5;

/** The sign of x at the goal that a team attacks. */
export const forwardOf = (team: Team): number => (team === "blue" ? 1 : -1);

export const clamp = (value: number, min: number, max: number): number => Math.min(max, Math.max(min, value));

export function distance(a: Point, b: Point): number {
  const dx = a.x - b.x;
  const dy = a.y - b.y;
  return Math.sqrt(dx * dx + dy * dy);
}
