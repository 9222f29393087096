import { expect, test } from "vitest";
import { dependency } from "./game.js";
import { acquit, findingsOf, type Planted, plant } from "./support.js";

const options = { matches: 1, players: 1, seconds: 2, network: "perfect" } as const;
const short = <T extends object>(games: Record<string, T>) =>
  Object.fromEntries(Object.entries(games).map(([name, game]) => [name, { options, ...game }]));

const SCORES = { move: "player.score = bonus;", field: "players[*].score", twin: "bonus = 5;" };

plant(
  "machine-dependent",
  short<Planted>({
    "a timer of an hour, beside one that changes nothing": {
      ...SCORES,
      top: `let bonus = 0, beats = 0;
        setInterval(() => beats++, 10).unref();
        globalThis.setTimeout(() => { bonus = 5; }, 3_600_000); // <-
        setTimeout(() => beats--, 20);`,
    },
    "a promise chained on node:timers/promises": {
      ...SCORES,
      top: `import { setTimeout as sleep } from "node:timers/promises";
        let bonus = 0;
        sleep(50).then(() => sleep(50)).then(() => { bonus = 5; }); // <-`,
      options: { ...options, seconds: 3 },
    },
    "a value that a chain of timers sets and takes back": {
      ...SCORES,
      top: `import { setImmediate as soon } from "node:timers";
        let bonus = 0;
        soon(() => { bonus = 5; setTimeout(() => { bonus = 0; }, 9000); }); // <-`,
    },
    "frames that are counted where there are any": {
      ...SCORES,
      top: `let bonus = 0;
        const frame = () => { bonus++; requestAnimationFrame(frame); };
        if (typeof requestAnimationFrame === "function") requestAnimationFrame(frame); // <-`,
    },
  }),
);

plant(
  "deferred-write",
  short<Planted>({
    "a timer that stores the value which is there, after one that only reads": {
      move: `setTimeout(() => player.x, 1);
        setTimeout(() => { player.mode = "walk"; }, 500); // <-`,
      field: "players[*].mode",
      twin: 'player.mode = "walk";',
    },
    "an async helper": {
      top: `async function heal(gear) {
          await null;
          gear.sword.level++; // <-
        }`,
      move: "void heal(player.gear);",
      field: "players[*].gear.sword.level",
      twin: "return gear.sword.level;",
    },
    "a then on a module's promise, which writes to the world that move is shown": {
      top: "const ready = Promise.resolve();",
      move: "ready.then(() => { world.round++; }); // <-",
      field: "world.round",
      twin: "ready.then(() => world.round);",
    },
    "a microtask that adds to a list": {
      step: "queueMicrotask(() => world.order.push(0)); // <-",
      field: "world.order",
      twin: "queueMicrotask(() => [...world.order].push(0));",
    },
    "an event from process.nextTick": {
      step: 'process.nextTick(() => ctx.emit("hit", { power: 1 })); // <-',
      field: "events.hit",
      twin: 'ctx.emit("hit", { power: 1 });',
    },
    "an entity from a promise": {
      step: "Promise.resolve().then(() => ctx.create(world.shots, { at: { x: 0, y: 0 }, life: 1 })); // <-",
      field: "world.shots",
      twin: "ctx.create(world.shots, { at: { x: 0, y: 0 }, life: 1 });",
    },
    "a countdown that ends in a write to what spawn returned": {
      spawn: `const home = { x: 0, y: 0 };
        let left = 10;
        const id = setInterval(() => { if (--left === 0) { home.x = 1; clearInterval(id); } }, 1000); // <-`,
      spawned: "home,",
      field: "players[*].home.x",
      twin: "clearTimeout(setTimeout(() => { home.x = 1; }, left));",
    },
    "a dependency's delay": {
      top: 'import { delay } from "later";',
      files: dependency("later", "module", "export const delay = (ms) => new Promise((done) => setTimeout(done, ms));"),
      step: "if (ctx.tick === 40) delay(100).then(() => { world.ball.x = 3; }); // <-",
      field: "world.ball.x",
      twin: "if (ctx.tick === 40) delay(100).then(() => { throw new Error('Nobody waits for this.'); });",
    },
    "a timer that sets a module's variable": {
      top: "let bonus = 0;",
      setup: "setTimeout(() => { bonus = 5; }, 60_000); // <-",
      ...SCORES,
      twin: "setTimeout(() => bonus, 60_000);",
    },
    "an async rule": {
      rules: "async move(player) { await null; player.x = 1; }, // <-",
      field: null,
      twin: "move(player) { player.x = 1; },",
    },
  }),
);

acquit(
  short({
    "a module that awaits timers as it loads": {
      top: `import { scheduler } from "node:timers/promises";
        let bonus = 0;
        await new Promise((resolve) => setTimeout(() => resolve(bonus++), 1));
        await scheduler.wait(1);`,
      move: "player.score = bonus;",
    },
    "a timer that sweeps a cache": {
      top: "const squares = new Map(); setInterval(() => squares.clear(), 1000);",
      move: "if (!squares.has(input.dx)) squares.set(input.dx, input.dx * input.dx); player.score = squares.get(input.dx);",
    },
    "timers that throw, reject or exit": {
      top: `setTimeout(() => { throw new Error("late"); }, 1e6);
        new Promise((_, reject) => setTimeout(reject, 1e6));
        setTimeout(() => process.exit(1), 1e6);`,
    },
    "a renderer with timers": {
      top: "let flashes = 0;",
      config: "renderer: () => (view) => { setTimeout(() => flashes++, 5); },",
    },
  }),
);

test("a promise that sets a module's variable is found as hidden state", async () => {
  const parts = { top: "let bonus = 0;", move: "player.score = bonus; Promise.resolve().then(() => bonus++);" };
  expect(await findingsOf(parts, options)).toMatchObject([{ kind: "hidden-state", severity: "error" }]);
});

test("a match leaves no real timer behind", async () => {
  const count = () => process.getActiveResourcesInfo().filter((name) => name === "Timeout").length;
  const before = count();
  await findingsOf({ top: "setInterval(() => {}, 1e6);", move: "setTimeout(() => {}, 1e6);" }, options);
  expect(count()).toBeLessThanOrEqual(before);
});
