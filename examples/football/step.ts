import { cos, type DeepReadonly, type StepContext, sin } from "tickproof";
import { copyMotion, drive, kick, limitSpeed } from "./physics.js";
import { BALL, BOOST, CAR, distance, forwardOf, GOAL, PADS, PITCH, type Team } from "./pitch.js";
import { referee } from "./referee.js";
import type { Body, Car, Football, State } from "./schemas.js";

/** A car this near the ball's surface touches it. */
const TOUCH_GAP = 0.1;
/** A ball is a threat if it would cross the line this soon. */
const THREAT_SEC = 1.2;

/** Moves every body at once, and then applies the rules of football to the result. */
export function step(state: State, ctx: StepContext<Football>): void {
  const { world, players } = state;
  const { physics, ball } = world;
  if (world.phase !== "kickOff") {
    for (const car of players) drive(physics, car, ctx.dt);
    limitSpeed(physics, ball);
    physics.step();
    for (const car of players) copyMotion(physics, car);
    copyMotion(physics, ball);
  }
  if (world.phase === "play") {
    for (const car of players) noteTouch(car, state, ctx);
    refuel(state, ctx);
  }
  referee(state, ctx);
}

/** Whether the ball is about to go into a team's own goal. */
export function threatens({ x, y, vx, vy }: DeepReadonly<Body>, team: Team): boolean {
  const seconds = (-forwardOf(team) * PITCH.halfLength - x) / vx;
  return seconds > 0 && seconds < THREAT_SEC && Math.abs(y + vy * seconds) < GOAL.halfWidth;
}

/** Rapier answers a contact in the step after the one that made it, so the ball still has the velocity that it came with. */
function noteTouch(car: Car, { world }: State, ctx: StepContext<Football>): void {
  const { ball } = world;
  const wasTouching = car.touching;
  car.touching = touches(car, ball);
  if (!car.touching || wasTouching) return;
  kick(world.physics, ball, car);
  world.lastTouch[car.team] = car.seat;
  ctx.emit("touch", { by: car.seat, x: ball.x, y: ball.y });
  if (threatens(ball, car.team) && (ball.x - car.x) * ball.vx < 0) ctx.emit("save", { by: car.seat });
}

function touches(car: Car, ball: Body): boolean {
  const reach = BALL.radius + TOUCH_GAP;
  if (distance(car, ball) > reach + CAR.halfLength + CAR.halfWidth) return false;
  const [dx, dy, aheadX, aheadY] = [ball.x - car.x, ball.y - car.y, cos(car.angle), sin(car.angle)];
  const along = Math.max(0, Math.abs(dx * aheadX + dy * aheadY) - CAR.halfLength);
  const across = Math.max(0, Math.abs(dy * aheadX - dx * aheadY) - CAR.halfWidth);
  return along * along + across * across <= reach * reach;
}

/** Every car that is on a full pad gets its fuel, so that no seat is favoured. */
function refuel({ world: { pads }, players }: State, ctx: StepContext<Football>): void {
  PADS.forEach((pad, index) => {
    const waitTicks = pads[index] ?? 0;
    if (waitTicks > 0) {
      pads[index] = waitTicks - 1;
      return;
    }
    for (const car of players) {
      if (car.fuel === BOOST.tank || distance(car, pad) > BOOST.padRadius) continue;
      car.fuel = Math.min(BOOST.tank, car.fuel + BOOST.fromPad);
      pads[index] = BOOST.padRefillTicks;
      ctx.emit("refuel", { by: car.seat });
    }
  });
}
