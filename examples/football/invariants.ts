import type { Invariant } from "tickproof/lab";
import { BOOST, GOAL, PITCH, type Point, TEAMS } from "./pitch.js";
import type { Football } from "./schemas.js";

function isInsideWalls(body: Point): boolean {
  const [x, y] = [Math.abs(body.x), Math.abs(body.y)];
  if (x > PITCH.halfLength) return x < PITCH.halfLength + GOAL.depth && y < GOAL.halfWidth;
  return y < PITCH.halfWidth && x + y < PITCH.halfLength + PITCH.halfWidth - PITCH.corner;
}

/** What must hold on every confirmed tick. */
export const invariants = {
  "nothing passes through a wall": ({ world, players }) => {
    const lost = [world.ball, ...players].find((body) => !isInsideWalls(body));
    return lost === undefined || `${lost === world.ball ? "the ball" : "a car"} is at ${lost.x}, ${lost.y}`;
  },

  "the score changes only by goals": ({ world }, { previous, events }) =>
    TEAMS.every((team) => {
      const goals = events.filter(({ name, data }) => name === "goal" && data.team === team).length;
      return world.score[team] === previous.world.score[team] + goals;
    }),

  "the ball waits on the spot for a kick-off": ({ world: { phase, ball } }) =>
    phase !== "kickOff" || (ball.x === 0 && ball.y === 0),

  "the clock runs only in play": ({ world }, { previous }) =>
    previous.world.phase === "play" || world.clockTicks >= previous.world.clockTicks,

  "no team has more than two cars": ({ players }) =>
    TEAMS.every((team) => players.filter((car) => car.team === team).length <= 2),

  "fuel beyond a kick-off's comes from a pad": ({ players }, { previous, events }) =>
    players.every(({ seat, fuel }) => {
      const before = previous.players.find((car) => car.seat === seat)?.fuel ?? 0;
      if (fuel <= Math.max(before, BOOST.atKickOff)) return true;
      return events.some(({ name, data }) => name === "refuel" && data.by === seat);
    }),
} satisfies Record<string, Invariant<Football>>;
