import { join } from "node:path";
import { createRandom } from "tickproof";
import { check } from "tickproof/lab";
import { expect, test } from "vitest";
import { bot } from "../../examples/crawler/bot.js";
import { PROFILES } from "../../examples/crawler/bots/skills.js";
import { detectors } from "../../examples/crawler/detectors.js";
import { game } from "../../examples/crawler/game.js";
import { distance } from "../../examples/crawler/grid.js";
import { writeProject } from "../support/project.js";
import { Table } from "../support/table.js";

const MAX_TICKS = 6 * 60 * 60;

/** Plays a match in which each input takes effect `delayAt(tick)` ticks late, as under lockstep. */
function play(profile, { seats = 1, seed = 1, settings = {}, delayAt = (_tick) => 0 }) {
  const table = new Table(game, seats, { seed, settings });
  const bots = table.state.players.map(({ seat }) => bot({ seat, profile, random: createRandom(4 * seed + seat) }));
  const underWay: any[] = [];
  const stillTicks = bots.map(() => 0);
  const result = { ticks: 0, longestStillTicks: 0, blockedTicks: 0 };
  for (let inputs = {}; table.outcome === undefined && result.ticks < MAX_TICKS; result.ticks++) {
    const { state } = table;
    const before = state.players.map(({ x, y }) => ({ x, y }));
    underWay.push(
      bots.map((decide, seat) => ({ ...decide({ self: state.players[seat], state, tick: result.ticks }) })),
    );
    while (underWay.length > delayAt(result.ticks)) inputs = underWay.shift();
    for (const hero of table.tick(inputs).state.players) {
      const still = distance(hero, before[hero.seat]) === 0;
      if (still && hero.walking) result.blockedTicks++;
      stillTicks[hero.seat] =
        still && !detectors.rests(hero) && !detectors.fights(hero) ? stillTicks[hero.seat] + 1 : 0;
      result.longestStillTicks = Math.max(result.longestStillTicks, stillTicks[hero.seat]);
    }
  }
  expect(table.faults).toEqual([]);
  return { ...result, events: table.events, cleared: table.outcome?.result === "cleared" };
}

/** The share of matches cleared, the share of shots that hit, and the damage taken in a tick. */
function measure(profile, difficulty) {
  const matches = [1, 2, 3].map((seed) =>
    play(profile, { seed, settings: { difficulty, levels: 2 }, delayAt: () => 6 }),
  );
  const named = (name) => matches.flatMap(({ events }) => events.filter((event) => event.name === name));
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  return {
    cleared: sum(matches.map(({ cleared }) => Number(cleared))) / matches.length,
    accuracy: named("hit").length / named("shot").length,
    damage: sum(named("damage").map(({ data }) => data.amount)) / sum(matches.map(({ ticks }) => ticks)),
  };
}

const DELAYS = [
  ["3 ticks", () => 3],
  ["25 ticks", () => 25],
  ["3 to 25 ticks, changing", (tick) => 3 + Math.abs((Math.floor(tick / 60) % 44) - 22)],
] as const;

test.each(DELAYS)(
  "with a delay of %s, each profile clears a level without stalling or pushing at walls",
  (_, delayAt) => {
    for (const [seed, profile] of PROFILES.entries()) {
      const match = play(profile, { seats: 2, seed, settings: { levels: 1, difficulty: "easy" }, delayAt });
      expect(match.cleared).toBe(true);
      expect(match.longestStillTicks).toBeLessThan(90);
      expect(match.blockedTicks).toBeLessThan(10);
    }
  },
);

test("a better profile clears more, hits more and is hurt less, and an easier dungeon is cleared more", () => {
  const [casual, gamer, pro] = PROFILES.map((profile) => measure(profile, "hard"));
  for (const [worse, better] of [
    [casual, gamer],
    [gamer, pro],
  ]) {
    expect(better.cleared).toBeGreaterThanOrEqual(worse.cleared);
    expect(better.accuracy).toBeGreaterThan(worse.accuracy + 0.05);
    expect(better.damage).toBeLessThan(worse.damage * 0.9);
  }
  expect(pro.cleared).toBeGreaterThan(casual.cleared + 0.5);
  expect(measure("casual", "easy").cleared).toBeGreaterThan(casual.cleared + 0.5);
});

test("a party passes a check with no finding, through late joins, leaves and outages", async () => {
  const report = await check({
    project: "examples/crawler",
    players: 4,
    network: "wifi,chaos",
    matches: 1,
    seconds: 30,
    workers: 1,
    out: join(writeProject({}), "out"),
  });
  expect(report).toMatchObject({ verdict: "pass", findings: [], corrections: { byCause: { unexplained: 0 } } });
});
