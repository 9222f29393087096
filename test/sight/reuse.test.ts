import { expect, test } from "vitest";
import { modelOf } from "../../src/game/model.js";
import { defineGame, t } from "../../src/index.js";
import { Tick } from "../../src/simulate/tick.js";
import { Table } from "../support/table.js";

const rules = {
  name: "counter",
  tickRate: 60,
  seats: { min: 1, max: 12 },
  netcode: { maxRewindMs: 100 },
  input: t.struct({}),
  player: t.struct({ moves: t.int(0, 99) }),
  world: t.struct({}),
  setup: () => ({}),
  spawn: () => ({ moves: 0 }),
  move(player) {
    player.moves++;
  },
};

test("every answer of seenBy holds until its step ends", () => {
  let answers: number[][] = [];
  const step = ({ players }, ctx) => {
    answers = players.map((player) => ctx.seenBy(player)).map((seen) => seen.players.map(({ moves }) => moves));
  };
  new Table(defineGame({ ...rules, step }), 12).tick().tick();
  expect(answers).toHaveLength(12);
  for (const [seat, moves] of answers.entries()) expect(moves).toEqual(answers.map((_, at) => (at === seat ? 2 : 1)));
});

test("a tick keeps its own copy of what each move saw", () => {
  const tick = new Tick(modelOf(defineGame(rules))).begin(9);
  const seen = { from: 3, gap: 3, steps: 8 };
  tick.addMove(0, 1, {}, null, seen);
  seen.from = 6;
  tick.addMove(1, 1, {}, null, seen);
  expect(tick.moves.map((move) => move.seen.from)).toEqual([3, 6]);
});
