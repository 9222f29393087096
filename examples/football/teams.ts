import type { SpawnContext } from "tickproof";
import { type Pose, place } from "./physics.js";
import { distance, opponentOf, TEAM_SIZE, type Team } from "./pitch.js";
import { startOf } from "./referee.js";
import type { Football, State } from "./schemas.js";

/** Returns a newcomer's team: the one that it asked for, if that has room or can make some, or else the smaller. */
export function admitToTeam(state: State, ctx: SpawnContext<Football>): Team {
  const { world, players } = state;
  const carsOf = (team: Team) => players.filter((car) => car.team === team);
  const team = ctx.join.team ?? (carsOf("blue").length <= carsOf("orange").length ? "blue" : "orange");
  if (carsOf(team).length < TEAM_SIZE) return team;

  const mover = carsOf(team).find(({ hasChosen }) => !hasChosen);
  if (mover === undefined) return opponentOf(team);
  if (world.lastTouch[team] === mover.seat) world.lastTouch[team] = null;
  mover.team = opponentOf(team);
  place(world.physics, mover, clearStartOf(mover.team, state));
  ctx.teleport(mover);
  return team;
}

/** The first of a team's starting places that is clear. */
export function clearStartOf(team: Team, { world, players }: State): Pose {
  const places = [startOf(team, 0), startOf(team, 1), startOf(team, 0, -1)];
  const clear = places.find((start) => [world.ball, ...players].every((body) => distance(body, start) > 4));
  return clear ?? startOf(team, 1, -1);
}
