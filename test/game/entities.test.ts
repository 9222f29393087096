import { t } from "tickproof";
import { expect, test } from "vitest";
import { RuleRunner } from "../../src/simulate/rule-runner.js";
import { Table } from "../support/table.js";
import { gameWith } from "./support.js";

const things = (max = 16) => t.entities(t.struct({ by: t.string(8), x: t.fixed(0, 9, 1) }), max);
const table = (parts, seats = 1) =>
  new Table(gameWith({ world: t.struct({ things: things() }), setup: () => ({ things: [] }), ...parts }), seats);
const make = (ctx, list, by) => ctx.create(list, { by, x: 1.2 });

test("every rule can create, and the list holds each entity rounded, under its own id, in id order", () => {
  const made = [];
  const create = (ctx, list, by) => made.push({ id: make(ctx, list, by), by, x: 1 });
  const played = table(
    {
      setup(ctx) {
        const list = [];
        create(ctx, list, "setup");
        return { things: list };
      },
      spawn: (_, { world }, ctx) => create(ctx, world.things, "spawn") && { x: 0 },
      move: (_, __, { world }, ctx) => create(ctx, world.things, "move"),
      step: ({ world }, ctx) => create(ctx, world.things, "step"),
      leave: (_, { world }, ctx) => create(ctx, world.things, "leave"),
    },
    2,
  );
  played.tick().run((tick) => tick.leaves.push(0));
  expect(new Set(made.map(({ by }) => by)).size).toBe(5);
  expect(played.state.world.things).toEqual(made.sort((a, b) => a.id - b.id));
  expect(played.faults).toEqual([]);
});

test("what move adds to the world is hidden from the other moves, and step owns it that same tick", () => {
  const seen = [];
  const parts = {
    move: (_, __, { world }, ctx) => seen.push(world.things.length) && make(ctx, world.things, "move"),
    step({ world }) {
      for (const thing of world.things) thing.x++;
    },
  };
  const { state } = table(parts, 2).tick();
  expect([seen, state.world.things.map(({ x }) => x)]).toEqual([
    [0, 0],
    [2, 2],
  ]);
});

test("a client that knows no tick predicts the id, and leaves its snapshot alone", () => {
  const ids = [];
  const played = table({ move: (_, __, { world }, ctx) => ids.push(make(ctx, world.things, "move")) });
  const { model } = played;
  const snapshot = model.state.clone(played.state);
  const client = new RuleRunner(model, { moveSeed: 1, stepSeed: 0, settings: {} });
  client.move(model.player.create(), snapshot.players[0], model.input.create(), snapshot, 2, 77);
  expect(played.tick().state.world.things[0].id).toBe(ids[0]);
  expect(snapshot.world).toEqual({ things: [] });
});

test("move adds to its own player's list at once", () => {
  const played = table({
    player: t.struct({ bag: things() }),
    spawn: () => ({ bag: [] }),
    move: (player, _, __, ctx) => make(ctx, player.bag, "move"),
  });
  expect(played.tick().tick().state.players[0].bag).toMatchObject([{ x: 1 }, { x: 1 }]);
});

test("a full list is a fault, and keeps to its bound", () => {
  const move = (_, __, { world }, ctx) => make(ctx, world.things, "move");
  const played = table({ world: t.struct({ things: things(1) }), move }, 2).tick();
  expect(played.faults).toMatchObject([{ kind: "bad-value", path: "world.things" }]);
  expect(played.state.world.things).toHaveLength(1);
});

test("create refuses what is not a list", () => {
  expect(() => table({ step: ({ world }, ctx) => make(ctx, world, "step") })).toThrow("takes a t.entities list");
});

test("move may not create in a player's list that it can only read", () => {
  const played = table(
    {
      player: t.struct({ bag: things() }),
      spawn: () => ({ bag: [] }),
      move: (player, _, state, ctx) => player.seat === 0 && make(ctx, state.players[1].bag, "move"),
    },
    2,
  );
  const before = played.state;
  expect(() => played.tick()).toThrow(/ctx.create in move takes a list of player or of state.world/);
  expect(before.players[1].bag).toEqual([]);
});
