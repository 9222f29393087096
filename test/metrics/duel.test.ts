import { expect, test } from "vitest";
import { ATTACKS, durationTicks } from "../../examples/duel/frames.js";
import { game } from "../../examples/duel/game.js";
import { metrics } from "../../examples/duel/metrics.js";
import { valuesOf, watched } from "./support.js";

function duel() {
  const { table, collector } = watched(game, metrics, 2);
  const hold = (ticks, inputs = {}) => Array.from({ length: ticks }, () => table.tick(inputs));
  return { table, hold, seats: () => Object.values(collector.result().players).map(valuesOf) };
}

test("when time runs out the leader wins, and those who are level share the win", () => {
  const { table, seats } = duel();
  expect(seats().map((seat) => seat["results.winPct"])).toEqual([50, 50]);
  table.state.players[1].score = 3;
  table.tick();
  expect(seats().map((seat) => seat["results.winPct"])).toEqual([0, 100]);
});

test("each move counts once, also one that follows its like with no tick between", () => {
  const { hold, seats } = duel();
  hold(2 * durationTicks("slash"), { 0: { light: true }, 1: { guard: true } });
  hold(1, { 0: { heavy: true } });
  expect(seats()[0]).toMatchObject({ "moves.sharePct[slash]": 200 / 3, "moves.sharePct[heavy]": 100 / 3 });
  expect(seats()[1]["moves.usesPerMin[guard]"]).toBeCloseTo(3600 / (2 * durationTicks("slash") + 2));
});

test("a parry goes to the defender, and the massive that it earns is damage dealt and taken", () => {
  const { table, hold, seats } = duel();
  const [a, b] = table.state.players;
  Object.assign(a, { x: b.x - 40, invulnerableTicks: 0 });
  b.invulnerableTicks = 0;
  hold(1, { 0: { light: true } });
  hold(ATTACKS.slash.startupTicks - 1);
  hold(1, { 1: { guard: true } });
  hold(1, { 1: { light: true } });
  hold(60 - 3 - ATTACKS.slash.startupTicks);
  const perMin = expect.closeTo(60 * ATTACKS.massive.damage);
  expect(seats()).toMatchObject([
    { "defence.parriesPerMin": 0, "damage.takenPerMin": perMin, "moves.hitsPerAttack": 0 },
    { "defence.parriesPerMin": 60, "damage.dealtPerMin": perMin, "defence.parriesSpentPct": 100 },
  ]);
});
