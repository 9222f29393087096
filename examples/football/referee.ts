import type { StepContext } from "tickproof";
import { type Pose, place } from "./physics.js";
import { BALL, BOOST, CELEBRATION_TICKS, forwardOf, KICK_OFF_TICKS, PITCH, type Team, TICK_RATE } from "./pitch.js";
import { type Football, MAX_GOALS, type State } from "./schemas.js";

/** Where a team's first and second car start. The teams mirror each other through the centre spot. */
export function startOf(team: Team, rank: number, wing = 1): Pose {
  const forward = forwardOf(team);
  const [back, across] = rank === 0 ? [13, 4] : [24, -2];
  return { x: -forward * back, y: forward * wing * across, angle: forward > 0 ? 0 : Math.PI };
}

/** Runs the phases and the clock, after the bodies have moved. */
export function referee(state: State, ctx: StepContext<Football>): void {
  const { world } = state;
  if (world.phase === "play") {
    world.clockTicks = Math.max(0, world.clockTicks - 1);
    if (Math.abs(world.ball.x) > PITCH.halfLength + BALL.radius) awardGoal(state, ctx);
    else if (world.clockTicks === 0) restart(state, ctx);
    return;
  }
  if (--world.waitTicks > 0) return;
  if (world.phase === "goal") restart(state, ctx);
  else {
    world.phase = "play";
    ctx.emit("kickOff");
  }
}

function awardGoal({ world }: State, ctx: StepContext<Football>): void {
  const { x, y } = world.ball;
  const team = x > 0 ? "blue" : "orange";
  world.score[team] = Math.min(MAX_GOALS, world.score[team] + 1);
  world.scoredBy = team;
  world.phase = "goal";
  world.waitTicks = CELEBRATION_TICKS + ctx.settings.replaySec * TICK_RATE;
  ctx.emit("goal", { team, scorer: world.lastTouch[team], x, y });
}

/** After a goal, or when time is up: the match ends, goes to overtime or just goes on. */
function restart(state: State, ctx: StepContext<Football>): void {
  const { world } = state;
  const { score } = world;
  if (world.overtime || world.clockTicks === 0) {
    const winner = score.blue === score.orange ? null : score.blue > score.orange ? "blue" : "orange";
    if (winner !== null || world.overtime || ctx.settings.overtimeSec === 0) {
      ctx.end({ winner, score });
      return;
    }
    world.overtime = true;
    world.clockTicks = ctx.settings.overtimeSec * TICK_RATE;
  }
  lineUp(state, ctx);
}

function lineUp({ world, players }: State, ctx: StepContext<Football>): void {
  world.phase = "kickOff";
  world.waitTicks = KICK_OFF_TICKS;
  world.lastTouch = { blue: null, orange: null };
  world.pads.fill(0);
  place(world.physics, world.ball, { x: 0, y: 0, angle: 0 });
  const wing = ctx.random() < 0.5 ? -1 : 1;
  const placed = { blue: 0, orange: 0 };
  for (const car of players) {
    place(world.physics, car, startOf(car.team, placed[car.team]++, wing));
    car.fuel = BOOST.atKickOff;
    ctx.teleport(car);
  }
}
