import { t } from "tickproof";
import { expect, test } from "vitest";
import { RuleRunner } from "../../src/simulate/rule-runner.js";
import { Table } from "../support/table.js";
import { gameWith } from "./support.js";

const table = (parts, seats = 2) => new Table(gameWith(parts), seats);
const xs = ({ state }) => state.players.map((player) => player.x);
const faults = (played) => played.faults.map(({ kind, path }) => `${kind} ${path}`);

test("a tick is leaves, joins, moves in seat order, then step", () => {
  const calls = [];
  const played = table({
    spawn: (seat) => calls.push(`spawn ${seat}`) && { x: 0 },
    leave: ({ seat }) => calls.push(`leave ${seat}`),
    move: ({ seat }) => calls.push(`move ${seat}`),
    step: () => calls.push("step"),
  });
  calls.length = 0;
  played.run((tick) => {
    tick.joins.push({ seat: 0, data: {} });
    tick.leaves.push(0);
    for (const seat of [0, 1]) tick.addMove(seat, 1, { dx: 0, fire: false });
  });
  expect(calls).toEqual(["leave 0", "spawn 0", "move 0", "move 1", "step"]);
  expect(played.state.players.map(({ seat }) => seat)).toEqual([0, 1]);
});

test("move reads the state as the previous tick ended, so no seat is favoured", () => {
  const played = table({
    spawn: (seat) => ({ x: seat + 1 }),
    move(player, _, state) {
      player.x = state.players[1 - player.seat].x;
    },
  });
  expect(xs(played.tick())).toEqual([2, 1]);
});

test("the player is rounded after each move, even of two in one tick, and the state after step", () => {
  const seen = [];
  const played = table(
    {
      move(player) {
        seen.push(player.x);
        player.x += 0.3;
      },
      step({ players }) {
        seen.push(players[0].x);
        players[0].x += 0.2;
      },
    },
    1,
  );
  seen.length = 0;
  played.run((tick) => {
    for (const number of [1, 2]) tick.addMove(0, number, { dx: 0, fire: false });
  });
  expect([seen, xs(played), played.faults]).toEqual([[0, 0.5, 1], [1], []]);
});

test("what spawn returns is rounded", () => {
  expect(xs(table({ spawn: () => ({ x: 1.4 }) }, 1))).toEqual([1.5]);
});

test.each([
  ["a value out of range", { move: (player) => Object.assign(player, { x: 500 }) }, "bad-value players[0].x", 100],
  ["NaN", { move: (player) => Object.assign(player, { x: Number.NaN }) }, "bad-value players[0].x", 0],
  ["an unknown field", { move: (player) => Object.assign(player, { y: 1 }) }, "not-in-schema players[0].y", 0],
  ["a changed seat", { move: (player) => Object.assign(player, { seat: 3 }) }, "illegal-write players[0].seat", 0],
  ["a removed player", { step: (state, { tick }) => tick > 1 && state.players.pop() }, "illegal-write players", 0],
])("%s is reported and put right", (_, parts, fault, x) => {
  const played = table(parts, 1).tick();
  expect(faults(played)).toEqual([fault]);
  expect(played.state.players).toEqual([{ seat: 0, x }]);
});

test("an object that a rule keeps is no way into the state", () => {
  const world = { count: 1 };
  let kept;
  const played = table({ setup: () => world, step: (state) => (kept = state) }).tick({ 0: { dx: 1 } });
  world.count = kept.world.count = kept.players[0].x = 9;
  expect([played.state.world.count, xs(played.tick())]).toEqual([1, [1, 0]]);
});

test("leave may write to the state, and then the player is gone", () => {
  const played = table({
    spawn: (seat) => ({ x: seat + 5 }),
    leave(player, state) {
      state.world.count = player.x + state.players.length;
    },
  }).run((tick) => tick.leaves.push(0));
  expect(played.state).toEqual({ world: { count: 7 }, players: [{ seat: 1, x: 6 }] });
});

test("the idle input is the defaults, or what the game's idle returns without its presses", () => {
  const idle = (parts) => {
    const rules = new RuleRunner(table(parts).model, { moveSeed: 1, stepSeed: 2, settings: {} });
    return rules.idle({ dx: 1, fire: true }, 0, 1);
  };
  expect(idle({})).toEqual({ dx: 0, fire: false });
  expect(idle({ input: t.struct({ dx: t.int(1, 3), fire: t.press() }) })).toEqual({ dx: 1, fire: false });
  expect(idle({ idle: (last) => last })).toEqual({ dx: 1, fire: false });
});

test("a rule that throws is named, with its tick and what it threw", () => {
  const cause = new RangeError("no");
  const played = table({
    move() {
      throw cause;
    },
  });
  expect(() => played.tick()).toThrow(
    expect.objectContaining({ message: "move threw RangeError: no", tick: 2, cause }),
  );
});

test("an async rule is refused", () => {
  expect(() => table({ async move() {} }).tick()).toThrow(/move .* cannot be async/);
});
