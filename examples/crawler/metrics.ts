import { defineMetrics } from "tickproof";
import { game } from "./game.js";
import { cellAt, distance, HEIGHT, WIDTH } from "./grid.js";
import { levelAt } from "./level.js";
import { isOutOfAmmo, type SeenHero, type SeenState } from "./schemas.js";
import { HERO } from "./tuning.js";

function huntersOf({ seat }: SeenHero, { state }: { state: SeenState }): number {
  let hunters = 0;
  for (const enemy of state.world.enemies) if (enemy.target === seat) hunters++;
  return hunters;
}

/** What `tickproof balance` reports. What nobody owns, such as the time to kill or a mine going off, is the team's. */
export const metrics = defineMetrics(game, (m) => {
  const { player, team } = m;
  const levels = team.on("levelStart");
  const cleared = team.on("levelEnd");
  const census = levels.each(({ enemies }) => Object.entries(enemies));
  const kills = player.on("kill", "by");
  const shots = player.on("shot", "by").by("weapon").count();
  const hits = player.on("hit", "by").by("weapon");
  const attacks = player.on("enemyAttack", "target");
  const wounds = player.on("damage", "victim");
  const standing = player.ticks.where(({ hp }) => hp > 0);
  const walked = player.ticks.distance(distance).unit("tiles");
  const shortest = player.on("levelEnd", (_, { state }) => state.players.map(({ seat }) => seat)).sum("routeTiles");
  const visited = player.ticks.distinct(({ x, y }, { state }) => state.world.depth * WIDTH * HEIGHT + cellAt(x, y));
  // A level's clock is at 0 only on the tick that the party comes down the stairs.
  const arrivals = player.ticks.where((_, { state, before }) => before === undefined || state.world.ticks === 0);
  const floor = arrivals.sum((_, { state: { world } }) => levelAt(world.seed, world.depth).floorTiles);

  return {
    enemies: {
      kills: kills.by("kind").count(),
      killsPerMin: m.perMinute(kills.count()),
      perLevel: m.ratio(
        census.by(([kind]) => kind).sum(([, count]) => count),
        levels.count(),
      ),
      per100Tiles: m.ratio(
        census.sum(([, count]) => count),
        levels.sum(({ floorTiles }) => floorTiles / 100),
      ),
    },
    pacing: {
      aggroToDeathSec: team
        .on("kill")
        .by("kind")
        .mean(({ ticksSinceAggro }) => ticksSinceAggro / game.tickRate)
        .unit("s"),
      inCombatPct: player.ticks.where((hero, at) => huntersOf(hero, at) > 0).percentOfTime(),
      levelSec: cleared.mean(({ ticks }) => ticks / game.tickRate).unit("s"),
      mostHunters: player.ticks.max(huntersOf),
      levelsCleared: cleared.count(),
      clearedPct: team.end.percentOfMatches((_, { outcome }) => outcome?.result === "cleared"),
    },
    danger: {
      damageTakenPerMin: m.perMinute(wounds.sum("amount").unit("hp")),
      // A bolt may hit someone other than its target, so its accuracy is the team's.
      boltAccuracyPct: m.percent(
        team
          .on("damage")
          .where(({ source }) => source === "bolt")
          .count(),
        team
          .on("enemyAttack")
          .where(({ attack }) => attack === "bolt")
          .count(),
      ),
      meleeAttacksPct: m.percent(attacks.where(({ attack }) => attack === "melee").count(), attacks.count()),
      lowestHealth: player.ticks.min("hp").unit("hp"),
      underQuarterHealthSec: standing.where(({ hp }) => hp < HERO.hp / 4).seconds(),
    },
    damage: {
      taken: wounds.by("source").sum("amount").unit("hp"),
      healed: player.on("healing", "who").by("source").sum("amount").unit("hp"),
      deaths: player.on("death", "victim").by("source").count(),
    },
    weapons: {
      shots,
      hits: hits.count(),
      kills: kills.by("weapon").count(),
      accuracyPct: m.percent(hits.count(), shots),
      damageDealt: hits.sum("damage").unit("hp"),
    },
    economy: {
      lootRolled: team.on("lootRolled").by("kind").count(),
      lootCollected: player.on("lootCollected", "by").by("kind").count(),
      emptyKillsPct: m.percent(kills.where(({ drop }) => drop === null).count(), kills.count()),
      outOfAmmoSec: standing.where(isOutOfAmmo).seconds(),
      forcedMeleeKills: kills.where("forced").count(),
    },
    navigation: {
      routeEfficiencyPct: m.percent(shortest, walked.upTo(cleared)),
      distance: walked,
      coveragePct: m.percent(visited, floor),
      secretsFound: player.on("secretFound", "by").count(),
      minesTriggered: team.on("mineTriggered").count(),
      minesDisarmed: player.on("mineDisarmed", "by").count(),
    },
  };
});
