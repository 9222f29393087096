import { defineMetrics } from "tickproof";
import { game } from "./game.js";
import { distance, forwardOf } from "./pitch.js";
import type { SeenCar, SeenState } from "./schemas.js";

/** A draw is half a win. A match that is stopped early goes to whoever leads. */
function shareOfWin({ team }: SeenCar, { world: { score } }: SeenState): number {
  return (1 + Math.sign((score.blue - score.orange) * forwardOf(team))) / 2;
}

/** What `tickproof balance` reports. */
export const metrics = defineMetrics(game, (m) => {
  const { player, team } = m;
  const goals = player.on("goal", ({ scorer }) => scorer).count();
  const touches = player.on("touch", "by").count();

  return {
    results: {
      winPct: player.end.percentOfMatches((car, { state }) => shareOfWin(car, state)),
      goalsPerMin: m.perMinute(team.on("goal").count()),
      overtimePct: team.end.percentOfMatches(({ world }) => world.overtime),
      kickOffToGoalSec: team.on("kickOff").secondsUntil(team.on("goal")),
    },
    ball: {
      touchesPerMin: m.perMinute(touches),
      goalsPerTouch: m.ratio(goals, touches),
      savesPerMin: m.perMinute(player.on("save", "by").count()),
    },
    driving: {
      metresPerMin: m.perMinute(player.ticks.distance(distance).unit("m")),
      boostingPct: player.ticks.where("boosting").percentOfTime(),
      emptyTankPct: player.ticks.where(({ fuel }) => fuel === 0).percentOfTime(),
      padsPerMin: m.perMinute(player.on("refuel", "by").count()),
    },
  };
});
