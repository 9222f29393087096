import { t } from "tickproof";
import { expect, test } from "vitest";
import { RuleRunner } from "../../src/simulate/rule-runner.js";
import { Table } from "../support/table.js";
import { gameWith } from "./support.js";

const table = (parts, seats = 2, options = {}) => new Table(gameWith(parts), seats, options);
const events = { shot: t.struct({ power: t.fixed(0, 10, 1) }), ping: t.struct({}) };

test("only step is told the tick, and only spawn the join", () => {
  const keys: any = {};
  const note =
    (rule, result?) =>
    (...args) => {
      keys[rule] = Object.keys(args.at(-1)).sort();
      return result;
    };
  const rules = { setup: note("setup", { count: 0 }), spawn: note("spawn", { x: 0 }) };
  table({ ...rules, move: note("move"), step: note("step"), leave: note("leave") })
    .tick()
    .run((tick) => tick.leaves.push(0));
  const all = ["create", "dt", "emit", "random", "settings", "teleport"];
  const step = [...all, "commands", "end", "events", "seenBy", "tick"].sort();
  expect(keys).toEqual({ setup: all, move: all, leave: all, spawn: [...all, "join"].sort(), step });
});

test("a rule reads dt, its join, and settings that it cannot change", () => {
  const parts = {
    settings: t.struct({ size: t.int(0, 9) }),
    join: t.struct({ hero: t.int(0, 9) }),
    spawn: (_, __, { dt, settings, join }) => ({ x: 1 / dt + settings.size + join.hero }),
    move: (_, __, ___, { settings }) => settings.size++,
  };
  const played = table(parts, 0, { settings: { size: 3 } }).run((tick) =>
    tick.joins.push({ seat: 2, data: { hero: 7 } }),
  );
  expect(played.state.players).toEqual([{ seat: 2, x: 60 }]);
  expect(() => played.tick()).toThrow(/move threw TypeError/);
});

test("a context that is kept for later refuses to work", () => {
  let kept;
  table({ step: (_, ctx) => (kept = ctx) });
  for (const name of ["random", "emit", "create", "end"]) expect(kept[name]).toThrow(`ctx.${name} works only while`);
});

function draws({ moveSeed = 1, stepSeed = 2, seat = 0, number = 1, tick = 1 }) {
  const drawn = { move: [], step: [] };
  const draw =
    (rule) =>
    (...args) =>
      drawn[rule].push(args.at(-1).random(), args.at(-1).random());
  const { model, state } = table({ move: draw("move"), step: draw("step") });
  drawn.step.length = 0;
  const rules = new RuleRunner(model, { moveSeed, stepSeed, settings: {} });
  rules.move(model.player.create(), state.players[seat], model.input.create(), state, number, tick);
  rules.step(model.state.create(), state, tick);
  return drawn;
}

test("move's random numbers follow from its seed, seat and input number, and not from the tick", () => {
  expect(draws({ tick: 99, stepSeed: 7 }).move).toEqual(draws({}).move);
  const all = [{}, { moveSeed: 3 }, { seat: 1 }, { number: 2 }].flatMap((call) => draws(call).move);
  expect(new Set(all).size).toBe(8);
});

test("step's random numbers follow from the tick and a seed that move does not have", () => {
  expect(draws({ moveSeed: 9, number: 5 }).step).toEqual(draws({}).step);
  expect(new Set([{}, { stepSeed: 3 }, { tick: 2 }].flatMap((call) => draws(call).step)).size).toBe(6);
});

test("events are rounded and in order, and step reads its own copies of this tick's moves' events", () => {
  const heard = [];
  const played = table({
    events,
    move: (player, input, _, ctx) => input.fire && ctx.emit("shot", { power: player.seat + 0.9 }),
    step(_, ctx) {
      for (const event of ctx.events) heard.push([ctx.tick, event.seat, event.data.power++]);
      if (ctx.events.length > 0) ctx.emit("ping");
    },
  });
  played.tick({ 0: { fire: true }, 1: { fire: true } }).tick();
  expect(heard).toEqual([
    [2, 0, 1],
    [2, 1, 2],
  ]);
  expect(played.events).toEqual([
    { name: "shot", data: { power: 1 }, seat: 0, tick: 2 },
    { name: "shot", data: { power: 2 }, seat: 1, tick: 2 },
    { name: "ping", data: {}, seat: null, tick: 2 },
  ]);
});

test("an undeclared event, or bad data in one, is a fault", () => {
  const played = table({
    events,
    step(_, { emit }) {
      emit("shott");
      emit("shot", { power: 11 });
    },
  });
  expect(played.faults).toMatchObject([
    { kind: "not-in-schema", path: "events.shott", message: expect.stringMatching(/Did you mean.*shot/) },
    { kind: "bad-value", path: "events.shot.power" },
  ]);
  expect(played.events.map(({ data }) => data)).toEqual([{ power: 10 }]);
});

test("a rule that emits without end is stopped", () => {
  const step = (_, ctx) => {
    for (;;) ctx.emit("ping");
  };
  expect(() => table({ events, step })).toThrow("More than 4096 events in one tick");
});

test("step reads a command once, with its seat", () => {
  const heard = [];
  const command = { name: "buy", data: { item: 3 }, seat: 1 };
  table({ commands: { buy: t.struct({ item: t.int(0, 9) }) }, step: (_, ctx) => heard.push(...ctx.commands) })
    .run((tick) => tick.commands.push(command))
    .tick()
    .tick();
  expect(heard).toEqual([command]);
});

test("the first ctx.end of a tick gives the outcome, rounded", () => {
  const played = table({
    outcome: t.struct({ score: t.fixed(0, 9, 1) }),
    step(_, ctx) {
      if (ctx.tick === 2) for (const score of [2.2, 5]) ctx.end({ score });
    },
  });
  expect(played.outcome).toBeUndefined();
  expect(played.tick().outcome).toEqual({ score: 2 });
});
