import { defineGame, defineMetrics, t } from "tickproof";
import { expect, test } from "vitest";
import { describeMetrics, isMetrics } from "../../src/metrics/define.js";
import { valuesOf, watched } from "./support.js";

const blow = t.struct({ by: t.optional(t.seat()), arm: t.enum(["axe", "bow"]), damage: t.int(0, 99) });

/** Ten ticks a second. An input's `say` is emitted, with its damage. */
const game = defineGame({
  name: "yard",
  tickRate: 10,
  seats: { min: 1, max: 3 },
  input: t.struct({
    dx: t.int(0, 9),
    warp: t.bool(),
    say: t.press(t.enum(["swing", "hit", "lap", "win"])),
    bow: t.bool(),
    damage: t.int(0, 99),
  }),
  player: t.struct({ x: t.int(0, 999) }),
  world: t.struct({}),
  outcome: t.struct({ winner: t.seat() }),
  events: { swing: blow, hit: blow, lap: blow, win: blow, bell: t.struct({ by: t.optional(t.seat()) }) },
  setup: () => ({}),
  spawn: (seat) => ({ x: 100 * seat }),
  move(player, { dx, warp, say, bow, damage }, _state, ctx) {
    player.x += dx;
    if (warp) ctx.teleport(player);
    if (say) ctx.emit(say, { by: player.seat, arm: bow ? "bow" : "axe", damage });
  },
  step(_state, ctx) {
    if (ctx.tick === 2) ctx.emit("bell", { by: null });
    for (const { name, seat } of ctx.events) if (name === "win") ctx.end({ winner: seat });
  },
});

/** Two players join on tick 1, and each of `ticks` is one more. */
function play(declare, ticks = []) {
  const { table, collector } = watched(
    game,
    defineMetrics(game, (m) => ({ a: declare(m) })),
    2,
  );
  for (const inputs of ticks) table.tick(inputs);
  return { table, collector, ...collector.result() };
}

const hit = (damage, bow = false) => ({ say: "hit", damage, bow });
const swing = (bow = false) => ({ say: "swing", bow });
const FIGHT = [{ 0: hit(4) }, { 0: hit(8) }, { 0: hit(9, true) }];
const apart = (from, to) => to.x - from.x;

test("counts, sums, means and extremes are kept by owner and key, as samples that pool", () => {
  const { players } = play(({ player }) => {
    const hits = player.on("hit", "by");
    return {
      n: hits.count(),
      sum: hits.by("arm").sum("damage"),
      mean: hits.by("arm").mean("damage"),
      min: hits.min("damage"),
      max: hits.max("damage"),
    };
  }, FIGHT);
  expect(players[0]).toEqual({
    "a.n": [3, 1],
    "a.min": [4, 1],
    "a.max": [9, 1],
    "a.sum": [21, 1],
    "a.sum[axe]": [12, 1],
    "a.sum[bow]": [9, 1],
    "a.mean": [21, 3],
    "a.mean[axe]": [12, 2],
    "a.mean[bow]": [9, 1],
  });
  expect(players[1]).toEqual({ "a.n": [0, 1], "a.sum": [0, 1], "a.mean": [0, 0], "a.min": [0, 0], "a.max": [0, 0] });
});

test("an event belongs to its emitter, a field's seat, a function's seats, nobody, or the team", () => {
  const { team, players, fed } = play(
    ({ player, team }) => ({
      emitter: player.on("hit").count(),
      other: player.on("hit", ({ by }) => 1 - by).count(),
      both: player.on("hit", () => [0, 1]).count(),
      nobody: player.on("bell", "by").count(),
      big: team
        .on("hit")
        .where(({ damage }) => damage > 4)
        .count(),
      parts: team
        .on("hit")
        .each(({ damage }) => [damage, 1])
        .sum((part) => part),
    }),
    FIGHT,
  );
  expect(Object.values(players).map((seat) => Object.values(seat).map(([n]) => n))).toEqual([
    [3, 0, 3, 0],
    [0, 3, 3, 0],
  ]);
  expect(team).toEqual({ "a.big": [2, 1], "a.parts": [24, 1] });
  expect(fed).toEqual(["a.emitter", "a.other", "a.both", "a.big", "a.parts"]);
});

test("ratios go key by key, or over the whole when only the part has keys", () => {
  const { team } = play(
    ({ team, percent, ratio }) => {
      const swings = team.on("swing").by("arm").count();
      return { aim: percent(team.on("hit").by("arm").count(), swings), share: ratio(swings, team.on("swing").count()) };
    },
    [{ 0: swing() }, { 0: swing() }, { 0: swing(true), 1: hit(1) }],
  );
  expect(team).toEqual({
    "a.aim": [100, 3],
    "a.aim[axe]": [100, 2],
    "a.aim[bow]": [0, 1],
    "a.share": [3, 3],
    "a.share[axe]": [2, 3],
    "a.share[bow]": [1, 3],
  });
});

test("rates and shares of time are over each player's own time, and a leaver keeps its figures", () => {
  const { table, collector } = play(
    ({ player, perMinute }) => {
      const far = player.ticks.where(({ x }) => x === 5);
      return {
        rate: perMinute(player.on("hit").count()),
        sec: far.seconds(),
        pct: far.percentOfTime(),
        idle: perMinute(player.on("lap").count()),
      };
    },
    [{ 1: hit(1) }, { 0: { dx: 5 } }],
  );
  table
    .run((tick) => tick.leaves.push(1))
    .tick()
    .tick();
  const { players, fed } = collector.result();
  expect(players[0]).toMatchObject({ "a.rate": [0, 0.01], "a.sec": [0.4, 1], "a.pct": [400, 6] });
  expect(players[1]).toMatchObject({ "a.rate": [1, 0.005], "a.sec": [0, 1], "a.pct": [0, 3] });
  expect(fed).toEqual(["a.rate", "a.sec", "a.pct"]);
});

test("a duration runs from the first start to the next end, of the same owner or the same pair", () => {
  const { team, players } = play(
    ({ player, team }) => ({
      own: player.on("swing").by("arm").secondsUntil(player.on("hit")),
      paired: team.on("swing").secondsUntil(team.on("hit"), "arm"),
      gaps: team.on("hit").secondsUntil(team.on("hit")),
    }),
    [{ 0: swing() }, { 0: swing(true) }, { 1: hit(1, true) }, {}, { 0: hit(1) }, { 0: hit(1), 1: swing(true) }],
  );
  expect(players).toEqual({ 0: { "a.own": [0.4, 1], "a.own[axe]": [0.4, 1] }, 1: { "a.own": [0, 0] } });
  expect(team).toEqual({ "a.paired": [0.5, 2], "a.gaps": [0.3, 2] });
});

test("distance leaves out teleports and a seat's changing hands, and upTo what came after the last mark", () => {
  const { table, collector } = play(
    ({ player, team }) => {
      const walked = player.ticks.distance(apart);
      return { walked, lapped: walked.upTo(team.on("lap")), places: player.ticks.distinct("x") };
    },
    [{ 0: { dx: 2 } }, { 0: { dx: 9, warp: true }, 1: { dx: 1 } }, { 0: { dx: 3, say: "lap" } }, { 0: { dx: 1 } }],
  );
  table.run((tick) => tick.leaves.push(0) && tick.joins.push({ seat: 0, data: {} }));
  expect(collector.result().players).toEqual({
    0: { "a.walked": [6, 1], "a.lapped": [5, 1], "a.places": [5, 1] },
    1: { "a.walked": [1, 1], "a.lapped": [1, 1], "a.places": [2, 1] },
  });
});

test("a value at the end sees the outcome, and asking early changes nothing", () => {
  const { table, collector, players } = play(({ player, team }) => ({
    won: player.end.mean(({ seat }, { outcome }) => Number(outcome?.winner === seat)),
    sec: team.end.sum((_, { seconds }) => seconds),
    places: team.end.each((state) => state.players).distinct("x"),
  }));
  expect(players[1]).toEqual({ "a.won": [0, 1] });
  table.tick({ 1: { say: "win" } });
  expect(collector.result()).toMatchObject({
    team: { "a.sec": [0.2, 1], "a.places": [2, 1] },
    players: { 0: { "a.won": [0, 1] }, 1: { "a.won": [1, 1] } },
  });
});

test("a metric that writes to what it sees does not change the match", () => {
  const { table } = play(
    ({ player, team }) => ({
      state: player.ticks.sum((self) => self.x++),
      event: team.on("win").sum((data, { outcome }) => data.damage++ + outcome.winner++),
    }),
    [{}, { 0: { say: "win" } }],
  );
  expect([table.state.players[0].x, table.events.at(-1).data.damage, table.outcome]).toEqual([0, 0, { winner: 0 }]);
});

test("metrics describe their scope, unit and absent keys", () => {
  const metrics = defineMetrics(game, ({ player, team, perMinute, percent }) => {
    const damage = player.on("hit").by("arm").sum("damage").unit("hp");
    return {
      a: { damage, rate: perMinute(damage), pct: percent(damage, damage) },
      b: { top: team.on("hit").max("damage"), won: team.end.percentOfMatches(() => true) },
    };
  });
  expect(describeMetrics(metrics)).toEqual([
    { name: "a.damage", scope: "player", unit: "hp", absentKey: "zero", isYesOrNo: false },
    { name: "a.rate", scope: "player", unit: "hp/min", absentKey: "zero", isYesOrNo: false },
    { name: "a.pct", scope: "player", unit: "%", absentKey: "none", isYesOrNo: false },
    { name: "b.top", scope: "team", unit: null, absentKey: "none", isYesOrNo: false },
    { name: "b.won", scope: "team", unit: "%", absentKey: "none", isYesOrNo: true },
  ]);
  expect([metrics, game, null].map(isMetrics)).toEqual([true, false, false]);
});

test.each([
  [(m) => m.team.on("hti"), '"hti" is not declared in the game. Did you mean "hit"?'],
  [(m) => m.player.on("hit", "bye"), 'no t.seat() field "bye" to be its owner. Did you mean "by"?'],
  [(m) => m.player.on("hit", "damage"), 'Write m.player.on("hit", "by").'],
  [(m) => m.team.on("hit", "by"), "takes no owner"],
  [(m) => m.team.on("hit").sum("damge"), 'The event "hit" has no field "damge". Did you mean "damage"?'],
  [(m) => m.ratio(m.team.on("hit").count(), m.player.on("hit").count()), "mixes a team total with a player one"],
  [(m) => m.team.on("swing").secondsUntil(m.player.on("hit")), "two series of m.player, or two of m.team"],
  [(m) => m.perMinute(m.team.on("hit").mean("damage")), "perMinute needs a total"],
  [(m) => m.ratio(m.team.ticks.count(), m.team.on("hit").by("arm").count()), "its first needs by() too"],
  [(m) => m.team.end.percentOfMatches(() => true, { yesNo: true }), "takes one option"],
  [(m) => m.team.end.percentOfMatches(() => true, false), "takes one option"],
  [(m) => m.team.ticks.percentOfMatches(() => true), "percentOfMatches works on end"],
  [(m) => m.team.on("hit").seconds(), "seconds works on ticks"],
  [(m) => m.team.ticks.count().unit("\n"), "printable characters"],
  [(m) => ({ a: { b: m.team.on("hit") } }), "a.b is not a metric"],
  [(m) => ({ a: m.team.ticks.count() }), 'The category "a" must be an object of metrics'],
  [() => ({ anomalies: {} }), "is tickproof's own"],
  [() => ({ "a.b": {} }), 'The name "a.b"'],
  [(m) => ({ a: { "b[c]": m.team.ticks.count() } }), 'The name "b[c]"'],
  [() => undefined, "must be an object of categories"],
])("a wrong declaration is refused at once: %#", (declare, message) => {
  expect(() => defineMetrics(game, declare)).toThrow(message);
});

const upTo = (count) => () => Array.from({ length: count }, (_, index) => index);

test.each([
  [(m) => m.team.on("bell").sum(() => Number.NaN), "it measured NaN, not a finite number."],
  [
    (m) =>
      m.team
        .on("bell")
        .each(upTo(2))
        .sum(() => Number.MAX_VALUE),
    "its sum is not finite.",
  ],
  [(m) => m.team.end.percentOfMatches(() => 100), "it found 100 where true, false or a number from 0 to 1"],
  [(m) => m.team.on("bell").by("by").count(), "it found null where"],
  [
    (m) =>
      m.team
        .on("bell")
        .each(upTo(257))
        .by((n) => n)
        .count(),
    "it has over 256 keys.",
  ],
  [
    (m) =>
      m.team
        .on("bell")
        .each(upTo(65_537))
        .distinct((n) => n),
    "it has over 65536 different values",
  ],
  [(m) => m.player.on("bell").count(), 'no player\'s rule emitted "bell"'],
  [(m) => m.player.on("bell", () => 0.5).count(), "its owner is 0.5"],
])("a bad value is an error that names the metric: %#", (bad, message) => {
  const declare = (m) => ({ good: m.team.on("bell").count(), bad: bad(m) });
  expect(() => play(declare, [{}])).toThrow(`The metric a.bad failed at tick 2: ${message}`);
});

test("with onFailure, a metric that fails takes only itself and those made from it", () => {
  const metrics = defineMetrics(game, (m) => {
    const good = m.player.ticks.count();
    const bad = m.player.ticks.sum(({ x }) => (x === 1 ? Number.NaN : 1));
    return {
      a: { bad, share: m.percent(bad, good), good, rate: m.perMinute(good), huge: m.team.ticks.sum(() => 1e308) },
    };
  });
  const errors = [];
  const { table, collector } = watched(game, metrics, 2, { onFailure: ({ message }) => errors.push(message) });
  for (const dx of [1, 0, 1]) table.tick({ 0: { dx } });
  const { team, players } = collector.result();
  expect([team, valuesOf(players[1])]).toEqual([{}, { "a.good": 4, "a.rate": 600 }]);
  collector.result();
  expect(errors).toEqual([expect.stringContaining("a.bad failed at tick 2"), expect.stringContaining("a.huge")]);
});

test.each([
  (m) => m.team.ticks.max((state) => state.players.sort((a, b) => b.x - a.x)[0].x),
  (m) => m.player.ticks.sum((self) => self.x++),
  (m) => m.team.on("hit").sum((data) => data.damage++),
  (m) => m.team.on("hit").sum((_, { state }) => state.players.pop().x),
  (m) => m.team.end.max((state) => state.players.reverse()[0].x),
])("with refusesWrites, a metric that changes what the others read is named: %#", (bad) => {
  const metrics = defineMetrics(game, (m) => ({ a: { good: m.player.ticks.sum("x"), bad: bad(m) } }));
  expect(() => {
    const { table, collector } = watched(game, metrics, 2, { refusesWrites: true });
    table.tick({ 0: hit(1) });
    collector.result();
  }).toThrow(/The metric a.bad failed at tick \d: it changed/);
});
