import { createRandom } from "tickproof";
import { expect, test } from "vitest";
import { bot } from "../../examples/football/bot.js";
import { game } from "../../examples/football/game.js";
import { invariants } from "../../examples/football/invariants.js";
import { BOOST, CELEBRATION_TICKS, KICK_OFF_TICKS, OVERTIME_TICKS } from "../../examples/football/pitch.js";
import { Table } from "../support/table.js";

/** Plays until `isDone`, under the invariants. The seats that `profiles` names have bots, and the others stand still. */
function play(table: Table, profiles: Record<number, string>, isDone: () => unknown): void {
  const bots = Object.entries(profiles).map(([seat, profile]) => ({
    seat: Number(seat),
    inputOf: bot({ profile, random: createRandom(Number(seat)) }),
  }));
  const broken = [];
  for (let tick = 0; !isDone() && tick < 10_000; tick++) {
    const [previous, from] = [table.model.state.clone(table.state), table.events.length];
    const view = (seat) => ({ state: previous, self: previous.players[seat] });
    table.tick(Object.fromEntries(bots.map(({ seat, inputOf }) => [seat, inputOf(view(seat))])));
    const at = { previous, events: table.events.slice(from) };
    for (const [name, holds] of Object.entries(invariants)) if (holds(table.state, at) !== true) broken.push(name);
  }
  expect([broken, table.faults, Boolean(isDone())]).toEqual([[], [], true]);
}

const eventsOf = ({ events }: Table, name: string) => events.filter((event) => event.name === name);

test("cars wait for the kick-off, and boost is faster for as long as the fuel lasts", () => {
  const table = new Table(game, 2);
  const inputs = { 0: { throttle: 1, boost: true }, 1: { throttle: 1 } };
  for (let tick = 1; tick < KICK_OFF_TICKS; tick++) table.tick(inputs);
  expect(table.state.players.map(({ x, fuel }) => [x, fuel])).toEqual([-13, 13].map((x) => [x, BOOST.atKickOff]));
  for (let tick = 0; tick < BOOST.atKickOff; tick++) table.tick(inputs);
  const [boosted, plain] = table.state.players;
  expect(boosted.vx).toBeGreaterThan(-1.5 * plain.vx);
  expect(table.tick(inputs).state.players[0]).toMatchObject({ fuel: 0, boosting: false });
});

test("a goal is credited, and after a celebration all line up again", () => {
  const table = new Table(game, 2);
  play(table, { 1: "pro" }, () => eventsOf(table, "kickOff").length === 2);
  const [goal] = eventsOf(table, "goal");
  expect(goal.data).toMatchObject({ team: "orange", scorer: 1 });
  expect(eventsOf(table, "kickOff")[1].tick).toBe(goal.tick + CELEBRATION_TICKS + KICK_OFF_TICKS);
  expect(table.state).toMatchObject({ world: { score: { blue: 0, orange: 1 } }, players: [{ x: -13 }, { x: 13 }] });
});

test("a level match goes to overtime, which a goal wins and which otherwise ends in a draw", () => {
  const [won, drawn] = [0, 1].map(() => new Table(game, 2, { settings: { matchSec: 1 } }));
  for (const table of [won, drawn]) play(table, {}, () => table.state.world.overtime);
  play(won, { 0: "pro" }, () => won.outcome);
  expect(won.outcome).toEqual({ winner: "blue", score: { blue: 1, orange: 0 } });
  expect(drawn.state.world.clockTicks).toBe(OVERTIME_TICKS);
  drawn.state.world.clockTicks = 5;
  play(drawn, {}, () => drawn.outcome);
  expect(drawn.outcome).toEqual({ winner: null, score: { blue: 0, orange: 0 } });
});

test("a newcomer joins the smaller team, and a car that left is no longer in the way", () => {
  const table = new Table(game, 4);
  table.run((tick) => tick.leaves.push(0, 1, 3)).run((tick) => tick.joins.push({ seat: 0, data: { name: "" } }));
  expect(table.state.players.map(({ team }) => team)).toEqual(["orange", "blue"]);
  for (let tick = 0; tick < KICK_OFF_TICKS + 60; tick++) table.tick({ 0: { throttle: 1 } });
  expect(table.state.players[0]).toMatchObject({ y: -4, vy: 0 });
  expect(table.state.players[0].x).toBeLessThan(7);
});

test("four bots score for both teams, save, refuel and boost", () => {
  const table = new Table(game, 4);
  let hasBoosted = false;
  play(table, { 0: "pro", 1: "gamer", 2: "casual", 3: "pro" }, () => {
    const { world, players } = table.state;
    hasBoosted ||= players.some(({ boosting }) => boosting);
    const hasAll = ["save", "refuel"].every((name) => eventsOf(table, name).length > 0);
    return hasBoosted && hasAll && world.score.blue > 0 && world.score.orange > 0;
  });
});
