import { expect, test } from "vitest";
import { dependency, type Parts } from "./game.js";
import { acquit, findingsOf, plant } from "./support.js";

const options = { matches: 1, players: 1, seconds: 2.5 };
const ROUND = { twin: "", field: "world.round", options };

/** An engine that times itself, as Rapier and planck do, and gives its objects ids by chance. */
const ENGINE: Parts = {
  top: 'import { advance } from "engine";',
  files: dependency(
    "engine",
    "module",
    `export const profile = { totalMs: 0, id: 0 };
    export function advance(x) {
      const startMs = performance.now();
      do profile.id = Math.random(); while (profile.id === 0);
      profile.totalMs += Date.now() - startMs;
      return (x + 1) % 50;
    }`,
  ),
  step: "world.ball.x = advance(world.ball.x);",
};
const besideEngine = (statement: string, top = ""): Parts => ({
  ...ENGINE,
  top: `${ENGINE.top} ${top}`,
  step: `${ENGINE.step}\n${statement}`,
});

plant("ambient-random", {
  "a chance of one in ten thousand": { ...ROUND, step: "if (Math.random() < 0.0001) world.round++; // <-" },
  "a chance near 1, in one tick only": {
    ...ROUND,
    step: "if (Math.random() > 0.99999 && ctx.tick === 53) world.round++; // <-",
    tick: 53,
  },
  "two rare chances in a row": {
    ...ROUND,
    step: "if (Math.random() < 0.001 && Math.random() > 0.999) world.round++; // <-",
  },
  "a rare chance that only decides an event": {
    ...ROUND,
    step: 'if (Math.random() < 1e-9) ctx.emit("hit", { power: 1 }); // <-',
    field: "events.hit",
  },
  "a rare chance at load": {
    top: "const GOLDEN = Math.random() < 0.0001; // <-",
    step: "if (GOLDEN) world.round++;",
    twin: "const GOLDEN = false;",
    field: "world.round",
    options,
  },
  "once, beside an engine that draws all the time": {
    ...ROUND,
    ...besideEngine("if (ctx.tick === 71) world.round = Math.floor(Math.random() * 1000); // <-"),
  },
});

plant("ambient-clock", {
  "a deadline in 2090": { ...ROUND, step: "if (Date.now() > Date.UTC(2090, 0)) world.round++; // <-" },
  "a deadline at load": {
    top: "const IS_LATE = Date.now() > Date.UTC(2090, 0); // <-",
    step: "if (IS_LATE) world.round++;",
    twin: "const IS_LATE = false;",
    field: "world.round",
    options,
  },
  "a time budget within the call": {
    ...ROUND,
    step: "for (let n = 0, t0 = performance.now(); n < 9 && performance.now() - t0 < 4; n++) world.round++; // <-",
  },
  "an hour since the first call": {
    ...ROUND,
    top: "let since;",
    step: "if (Date.now() - (since ??= Date.now()) > 3_600_000) world.round++; // <-",
  },
  "a day of the week": { ...ROUND, step: "if (new Date().getUTCDay() === 6) world.round++; // <-" },
  "a dependency's clock, which is used in one tick only": {
    ...ROUND,
    top: 'import { now } from "clock";',
    files: dependency("clock", "module", "export const now = () => Date.now(); // <-"),
    step: "const time = now(); if (ctx.tick === 53) world.round = time % 1000;",
    twin: { step: "now();" },
  },
  "a time that only a profile keeps": {
    top: "let lastMs;",
    step: "if (ctx.tick === 9) lastMs = Date.now(); // <-",
    twin: "",
    field: null,
    severity: "warning",
    options,
  },
});

plant("hidden-state", {
  "beside an engine that reads the clock": {
    ...ROUND,
    ...besideEngine("world.round = calls++; // <-", "let calls = 0;"),
  },
  "that shows once, beside an engine that reads the clock": {
    ...ROUND,
    ...besideEngine("if (!began) world.round++; // <-\nbegan = true;", "let began = false;"),
  },
});

acquit({
  "an engine that times itself": { ...ENGINE, options },
  "the same between peers": { ...ENGINE, options: { ...options, mode: "rollback" } },
});

const summary = async (parts: Parts, mode = "server") =>
  (await findingsOf(parts, { ...options, mode })).map(({ severity, kind, field }) => `${severity} ${kind} ${field}`);

test("chance that decides one field hides neither hidden state nor a clock in the same rule", async () => {
  const step = `world.goal.x = calls++ % 50;
    world.round = Math.floor(Math.random() * 1000);
    if (ctx.tick === 60 && Date.now() > 4e12) world.ball.y = 1;
    spentMs += performance.now();`;
  expect((await summary({ top: "let calls = 0, spentMs = 0;", step })).sort()).toEqual([
    "error ambient-clock world.ball.y",
    "error ambient-random world.round",
    "error hidden-state world.goal.x",
    "warning ambient-clock null",
  ]);
});

test("each line of the engine's maths names its own field", async () => {
  const parts = {
    spawned: "y: Math.sin(seat + 1),",
    step: `world.ball.x = Math.sin(ctx.tick);
      world.ball.y = Math.sin(ctx.tick * 2);
      world.round = Math.hypot(ctx.tick, 3) < 40.5 ? 1 : 0;
      globalThis.tide = Math.cos(ctx.tick);`,
  };
  expect(await summary(parts, "lockstep")).toEqual(
    ["players[0].y", "world.ball.x", "world.ball.y", "world.round", null].map((field) => `error engine-math ${field}`),
  );
});
