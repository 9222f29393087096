import { defineMetrics } from "tickproof";
import { attackOf } from "./frames.js";
import { game } from "./game.js";
import type { SeenFighter } from "./schemas.js";

/** The winner always leads. When time runs out first, those who lead share the win. */
function shareOfWin({ score }: SeenFighter, fighters: readonly SeenFighter[]): number {
  if (fighters.some((other) => other.score > score)) return 0;
  return 1 / fighters.filter((other) => other.score === score).length;
}

/** Moves have no events. One slash can follow another with no tick between, and then only its clock shows it. */
function hasBegunMove({ action, actionTicks }: SeenFighter, before: SeenFighter | undefined): boolean {
  if (action !== "guard" && attackOf(action) === undefined) return false;
  return action !== before?.action || actionTicks < before.actionTicks;
}

/** What `tickproof balance` reports. */
export const metrics = defineMetrics(game, (m) => {
  const { player, team } = m;
  const moves = player.ticks.where((fighter, { before }) => hasBegunMove(fighter, before));
  const uses = moves.by("action").count();
  const hits = player.on("hit", "attacker");
  const parries = player.on("parry", "defender").count();
  const met = player.on("hit", "defender");

  return {
    results: {
      winPct: player.end.percentOfMatches((fighter, { state }) => shareOfWin(fighter, state.players), {
        yesOrNo: true,
      }),
      killsPerMin: m.perMinute(player.on("kill", "attacker").count()),
      matchSec: team.end.mean((_, { seconds }) => seconds).unit("s"),
    },
    moves: {
      usesPerMin: m.perMinute(uses),
      sharePct: m.percent(uses, moves.count()),
      hitsPerAttack: m.ratio(hits.count(), moves.where(({ action }) => action !== "guard").count()),
    },
    damage: {
      dealtPerMin: m.perMinute(hits.sum("damage").unit("hp")),
      takenPerMin: m.perMinute(met.sum("damage").unit("hp")),
      firstHitToDeathSec: met.secondsUntil(player.on("kill", "defender")),
    },
    defence: {
      parriesPerMin: m.perMinute(parries),
      blocksPerMin: m.perMinute(player.on("block", "defender").count()),
      parriesSpentPct: m.percent(player.on("massive").count(), parries),
    },
  };
});
