import { expect, test } from "vitest";
import { metrics } from "../../examples/crawler/metrics.js";
import { DIFFICULTY, HEALING, HERO, MINE } from "../../examples/crawler/tuning.js";
import { modelOf } from "../../src/game/model.js";
import { MetricsCollector } from "../../src/metrics/collector.js";
import { describeMetrics } from "../../src/metrics/define.js";
import { Party } from "../peers/party.js";
import { beside, DESCENT, directed, END, FIRST_INPUT, first, inputAt, PLACES, second } from "./crawl.js";
import { valuesOf, watched } from "./support.js";

const minutes = END / 3600;
const floor = first.floorTiles + second.floorTiles;
const route = first.routeTiles + second.routeTiles;
const sleepers = [first, second].flatMap((level) =>
  level.sleepers.slice(0, Math.ceil(level.sleepers.length * DIFFICULTY.normal.crowd)),
);
const loot = [...first.loot, ...second.loot, { kind: "gold" }];
const tally = (name, things, divisor = 1) => {
  const counts = { [name]: things.length / divisor };
  for (const { kind } of things) counts[`${name}[${kind}]`] = (counts[`${name}[${kind}]`] ?? 0) + 1 / divisor;
  return counts;
};
const walk = (from, ticks, dx, dy) =>
  Array.from({ length: ticks + 1 }, (_, n) => beside(from, dx * n * HERO.speed, dy * n * HERO.speed));
const tilesOf = (...places) => new Set(places.map(({ x, y }) => `${Math.floor(x)} ${Math.floor(y)}`)).size;
const stairsHealth = Math.min(HEALING.stairs, 20 + MINE.damage);

const TEAM = {
  ...tally("enemies.perLevel", sleepers, 2),
  "enemies.per100Tiles": (100 * sleepers.length) / floor,
  "pacing.aggroToDeathSec": (10 + 130 + 30) / 3 / 60,
  "pacing.aggroToDeathSec[ghoul]": 10 / 60,
  "pacing.aggroToDeathSec[hound]": 130 / 60,
  "pacing.aggroToDeathSec[warlock]": 30 / 60,
  "pacing.levelSec": END / 2 / 60,
  "pacing.levelsCleared": 2,
  "pacing.clearedPct": 100,
  "danger.boltAccuracyPct": 50,
  ...tally("economy.lootRolled", loot),
  "navigation.minesTriggered": 1,
};

const SEAT_0 = {
  ...tally("enemies.kills", [{ kind: "ghoul" }, { kind: "hound" }]),
  "enemies.killsPerMin": 2 / minutes,
  // The first fight, a tick for each warlock, and the tick on which the ghoul turns from the fallen.
  "pacing.inCombatPct": (100 * (100 + 2 + 1)) / END,
  "pacing.mostHunters": 2,
  "danger.damageTakenPerMin": (80 + MINE.damage) / minutes,
  "danger.meleeAttacksPct": 0,
  "danger.lowestHealth": 20,
  "danger.underQuarterHealthSec": (360 - 301) / 60,
  "damage.taken": 80 + MINE.damage,
  "damage.taken[bolt]": 80,
  "damage.taken[mine]": MINE.damage,
  "damage.healed": HEALING.medkit + stairsHealth,
  "damage.healed[medkit]": HEALING.medkit,
  "damage.healed[stairs]": stairsHealth,
  "damage.deaths": 0,
  "weapons.shots": 3,
  "weapons.shots[pistol]": 2,
  "weapons.shots[rail]": 1,
  ...tally("weapons.hits", [{ kind: "pistol" }, { kind: "rail" }]),
  ...tally("weapons.kills", [{ kind: "pistol" }, { kind: "rail" }]),
  ...tally("weapons.damageDealt", [{ kind: "pistol" }, { kind: "rail" }]),
  "weapons.accuracyPct": 200 / 3,
  "weapons.accuracyPct[pistol]": 50,
  "weapons.accuracyPct[rail]": 100,
  ...tally("economy.lootCollected", [{ kind: "medkit" }]),
  "economy.emptyKillsPct": 50,
  "economy.outOfAmmoSec": 0,
  "economy.forcedMeleeKills": 0,
  "navigation.routeEfficiencyPct": (100 * route) / (20 * HERO.speed),
  "navigation.distance": 20 * HERO.speed,
  "navigation.coveragePct":
    (100 *
      (1 +
        tilesOf(
          beside(first.start, -1, -1),
          ...walk(first.start, 20, 1, 0),
          PLACES.mine,
          PLACES.nearMine,
          PLACES.door,
          first.exit,
        ))) /
    floor,
  "navigation.secretsFound": 1,
  "navigation.minesDisarmed": 1,
};

const SEAT_1 = {
  ...tally("enemies.kills", [{ kind: "warlock" }]),
  "enemies.killsPerMin": 1 / minutes,
  "pacing.inCombatPct": (100 * 30) / END,
  "pacing.mostHunters": 1,
  "danger.damageTakenPerMin": 2 / minutes,
  "danger.meleeAttacksPct": 100,
  "danger.lowestHealth": 0,
  "danger.underQuarterHealthSec": HEALING.stairs < 25 ? (END - DESCENT + 1) / 60 : 0,
  "damage.taken": 2,
  "damage.taken[melee]": 2,
  "damage.healed": HEALING.stairs,
  "damage.healed[stairs]": HEALING.stairs,
  ...tally("damage.deaths", [{ kind: "melee" }]),
  ...tally("weapons.shots", [{ kind: "knife" }]),
  ...tally("weapons.hits", [{ kind: "knife" }]),
  ...tally("weapons.kills", [{ kind: "knife" }]),
  ...tally("weapons.damageDealt", [{ kind: "knife" }]),
  "weapons.accuracyPct": 100,
  "weapons.accuracyPct[knife]": 100,
  ...tally("economy.lootCollected", [{ kind: "gold" }]),
  "economy.emptyKillsPct": 100,
  "economy.outOfAmmoSec": 1,
  "economy.forcedMeleeKills": 1,
  "navigation.routeEfficiencyPct": (100 * route) / (12 * HERO.speed),
  "navigation.distance": 12 * HERO.speed,
  "navigation.coveragePct":
    (100 *
      (tilesOf(...walk(beside(first.start, 1, -1), 8, 1, 0), PLACES.north, PLACES.gold) +
        tilesOf(...walk(beside(second.start, 1, -1), 4, 0, 1), second.exit))) /
    floor,
  "navigation.secretsFound": 0,
  "navigation.minesDisarmed": 0,
};

const near = (values) => Object.fromEntries(Object.entries(values).map(([name, n]) => [name, expect.closeTo(n, 9)]));

function expectKnownValues({ team, players, fed }) {
  expect(valuesOf(team)).toEqual(near(TEAM));
  expect(Object.values(players).map(valuesOf)).toEqual([near(SEAT_0), near(SEAT_1)]);
  expect(fed).toEqual(describeMetrics(metrics).map(({ name }) => name));
}

test("a scripted crawl gives the known value of every metric of the seven categories, for each player", () => {
  const { table, collector } = watched(directed(), metrics, 2);
  for (let tick = 2; tick <= END; tick++) table.tick({ 0: inputAt(0, tick), 1: inputAt(1, tick) });
  expect(table.outcome.result).toBe("cleared");
  expectKnownValues(collector.result());
  const categories = new Set(describeMetrics(metrics).map(({ name }) => name.split(".")[0]));
  expect([...categories]).toEqual(["enemies", "pacing", "danger", "damage", "weapons", "economy", "navigation"]);
});

test.each(["lockstep", "rollback"])("in %s, the host's ticks and a guest's own give the same known values", (mode) => {
  const game = directed({ mode });
  const party = new Party(game, { rttMs: 120 });
  const [host, guest] = [party.add(), party.add()];
  for (const peer of [host, guest]) peer.held = () => inputAt(peer.client.seat, peer.follower.pace.inputTick + 1);
  const [ofHost, ofGuest] = [host, guest].map(() => ({
    next: 0,
    collector: new MetricsCollector(modelOf(game), metrics),
  }));
  const catchUp = (reader, last, tickAt) => {
    while (reader.next <= last) reader.collector.watch(tickAt(reader.next++));
  };
  const remote = () => (party.host.peer === host ? guest : host);

  party.until(() => party.host?.peer.dialer.host && remote().baselines.length > 0);
  // A guest is sent the state as it comes in, and runs only the ticks after that.
  const [baseline] = remote().baselines;
  catchUp(ofGuest, baseline, (tick) => party.match.journal.at(tick));
  party.until(() => {
    catchUp(ofHost, party.tick, (tick) => party.match.journal.at(tick));
    catchUp(ofGuest, remote().follower.confirmedTick, (tick) => remote().follower.timeline.at(tick));
    return ofGuest.next > END;
  });

  expect(remote().baselines).toEqual([baseline]);
  expect(baseline).toBeLessThan(FIRST_INPUT);
  expect(remote().desyncs).toEqual([]);
  if (mode === "rollback") expect(remote().depths.length).toBeGreaterThanOrEqual(4);
  else expect(remote().depths).toEqual([]);
  expectKnownValues(ofHost.collector.result());
  expect(ofGuest.collector.result()).toEqual(ofHost.collector.result());
});
