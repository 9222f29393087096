// Where a bot wants its car to be.
import { BALL, BOOST, clamp, distance, forwardOf, GOAL, PADS, PITCH, type Point } from "./pitch.js";
import type { SeenCar, SeenState } from "./schemas.js";
import { threatens } from "./step.js";

export interface Plan {
  readonly target: Point;
  /** `rush` is worth boost. `wait` stops at the target and faces the ball. */
  readonly pace: "rush" | "drive" | "wait";
}

/** How fast a bot reckons that it closes on the ball, in metres a second. */
const CLOSING_SPEED = 20;
const MAX_LEAD_SEC = 0.8;

/** The better placed car of a team goes for the ball, and the other keeps goal. `aimY` is where in the goal to shoot. */
export function choosePlan(self: SeenCar, state: SeenState, aimY: number): Plan {
  const { ball } = state.world;
  const mate = state.players.find(({ team, seat }) => team === self.team && seat !== self.seat);
  const isFirst = mate === undefined || costToBall(self, ball) <= costToBall(mate, ball);
  const mustSave = threatens(ball, self.team) && (ball.x - self.x) * forwardOf(self.team) > 0;
  return isFirst || mustSave ? attack(self, state, aimY) : defend(self, state);
}

/** A car that is past the ball has to come round it first. */
function costToBall(car: SeenCar, ball: Point): number {
  return distance(car, ball) + ((car.x - ball.x) * forwardOf(car.team) > 0 ? 20 : 0);
}

function attack(self: SeenCar, { world }: SeenState, aimY: number): Plan {
  const forward = forwardOf(self.team);
  const { x, y, vx, vy } = world.ball;
  const leadSec = Math.min(MAX_LEAD_SEC, Math.max(0, distance(self, world.ball) - 2) / CLOSING_SPEED);
  const ball = onPitch(x + vx * leadSec, y + vy * leadSec);
  const range = Math.max(0.1, distance(self, ball));
  const toBall = direction(self, ball);
  // There is no room to get behind a ball at a side wall, so it is sent along the wall, and the corner turns it inwards.
  const isAtWall = Math.abs(ball.y) > PITCH.halfWidth - 3;
  const shot = direction(ball, { x: forward * (PITCH.halfLength + 1), y: isAtWall ? ball.y : aimY });
  const alignment = toBall.x * shot.x + toBall.y * shot.y;

  // Near its own goal, any touch that sends the ball away will do.
  if (ball.x * forward < -PITCH.halfLength / 2 && toBall.x * forward > 0.2) return { target: ball, pace: "rush" };
  if (alignment > 0.2) {
    const behind = 1.5 + 0.8 * range * (1 - alignment);
    const target = onPitch(ball.x - shot.x * behind, ball.y - shot.y * behind);
    return { target, pace: alignment > 0.8 ? "rush" : "drive" };
  }
  // It passes the ball on the side that it is on already, so as not to knock it towards its own goal.
  const side = toBall.x * shot.y - toBall.y * shot.x > 0 ? 3 : -3;
  const target = onPitch(ball.x - 5 * shot.x - side * shot.y, ball.y - 5 * shot.y + side * shot.x);
  return { target, pace: range > 12 ? "rush" : "drive" };
}

function defend(self: SeenCar, { world: { ball, pads } }: SeenState): Plan {
  const forward = forwardOf(self.team);
  const isSafe = ball.x * forward > 0;
  if (isSafe && self.fuel < BOOST.tank / 2) {
    const pad = PADS.find((at, index) => pads[index] === 0 && at.x * forward <= 0 && distance(self, at) < 20);
    if (pad !== undefined) return { target: pad, pace: "drive" };
  }
  const goalX = -forward * (PITCH.halfLength - 2);
  const share = isSafe ? 0.7 : 0.25;
  const target = { x: goalX + (ball.x - goalX) * share, y: clamp(ball.y / 3, -GOAL.halfWidth / 2, GOAL.halfWidth / 2) };
  return { target, pace: !isSafe && distance(self, target) > 15 ? "rush" : "wait" };
}

function direction(from: Point, to: Point): Point {
  const length = Math.max(0.1, distance(from, to));
  return { x: (to.x - from.x) / length, y: (to.y - from.y) / length };
}

function onPitch(x: number, y: number): Point {
  const [maxX, maxY] = [PITCH.halfLength - BALL.radius, PITCH.halfWidth - BALL.radius];
  return { x: clamp(x, -maxX, maxX), y: clamp(y, -maxY, maxY) };
}
