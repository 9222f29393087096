import { createRandom } from "tickproof";
import { expect, test } from "vitest";
import { bot } from "../../examples/football/bot.js";
import { game } from "../../examples/football/game.js";
import { invariants } from "../../examples/football/invariants.js";
import { replayedTick } from "../../examples/football/page/replay.js";
import { BOOST, CELEBRATION_TICKS, KICK_OFF_TICKS, TICK_RATE } from "../../examples/football/pitch.js";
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
  expect(drawn.state.world.clockTicks).toBe(60 * TICK_RATE);
  drawn.state.world.clockTicks = 5;
  play(drawn, {}, () => drawn.outcome);
  expect(drawn.outcome).toEqual({ winner: null, score: { blue: 0, orange: 0 } });
});

test("a newcomer joins the smaller team, and a car that left is no longer in the way", () => {
  const table = new Table(game, 4);
  table
    .run((tick) => tick.leaves.push(0, 1, 3))
    .run((tick) => tick.joins.push({ seat: 0, data: { name: "", team: null } }));
  expect(table.state.players.map(({ team }) => team)).toEqual(["orange", "blue"]);
  for (let tick = 0; tick < KICK_OFF_TICKS + 60; tick++) table.tick({ 0: { throttle: 1 } });
  expect(table.state.players[0]).toMatchObject({ y: -4, vy: 0 });
  expect(table.state.players[0].x).toBeLessThan(7);
});

test("a car that chose its team takes the place of one that did not, and of no other", () => {
  const table = new Table(game, 3);
  const join = (seat, team) => table.run((tick) => tick.joins.push({ seat, data: { name: "", team } }));
  const teams = () => table.state.players.map(({ team, x }) => [team, Math.sign(x)]);
  const [blue, orange] = [
    ["blue", -1],
    ["orange", 1],
  ];
  join(3, "blue");
  expect(teams()).toEqual([orange, orange, blue, blue]);
  table.run((tick) => tick.leaves.push(0));
  join(0, "blue");
  expect(teams()).toEqual([blue, orange, orange, blue]);
  table.run((tick) => tick.leaves.push(1));
  join(1, "blue");
  expect([teams(), table.faults]).toEqual([[blue, orange, orange, blue], []]);
});

test("a replay takes `replaySec` after the celebration, and shows the ticks round the goal", () => {
  const table = new Table(game, 2, { settings: { replaySec: 3 } });
  const shown = [];
  let tick = 1;
  play(table, { 1: "pro" }, () => {
    shown.push(replayedTick({ state: table.state, settings: { replaySec: 3 }, tick: tick++ }));
    return eventsOf(table, "kickOff").length === 2;
  });
  const [goal] = eventsOf(table, "goal");
  const ticks = Array.from({ length: 3 * TICK_RATE }, (_, index) => goal.tick - 2.5 * TICK_RATE + index);
  expect(shown.filter((each) => each !== undefined)).toEqual(ticks);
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
