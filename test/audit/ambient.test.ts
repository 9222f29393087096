import { dependency } from "./game.js";
import { acquit, COMINGS_AND_GOINGS, plant } from "./support.js";

const SCORE = "players[*].score";
const ROLL = "if (input.fire) player.score = Math.floor(ctx.random() * 1000);";

plant("ambient-random", {
  "Math.random in move": {
    move: "if (input.fire) player.score = Math.floor(Math.random() * 1000); // <-",
    twin: ROLL,
    field: SCORE,
    says: "ctx.random()",
  },
  "a rare branch of step": {
    step: `if (ctx.tick === 71) {
      world.round = Math.floor(Math.random() * 1000); // <-
    }`,
    twin: "world.round = Math.floor(ctx.random() * 1000);",
    field: "world.round",
    tick: 71,
  },
  "a helper in another file, which two rules call": {
    top: 'import { between } from "./lib/dice.js";',
    files: { "lib/dice.ts": "export function between(a, b, ctx) {\n  return a + Math.random() * (b - a); // <-\n}" },
    spawned: "x: between(0, 50, ctx),",
    step: "world.ball.x = between(0, 50, ctx);",
    twin: "return a + ctx.random() * (b - a);",
    field: "players[*].x",
  },
  "through globalThis": {
    setup: 'const x = globalThis["Math"].random() * 50; // <-',
    world: "ball: { x, y: 0 },",
    twin: "const x = ctx.random() * 50;",
    field: "world.ball.x",
    tick: 0,
  },
  "destructured from Math": {
    top: "const { random, floor } = Math;",
    move: "if (input.fire) player.score = floor(random() * 1000); // <-",
    twin: ROLL,
    field: SCORE,
  },
  "crypto.getRandomValues": {
    move: "if (input.fire) player.score = crypto.getRandomValues(new Uint16Array(1))[0]; // <-",
    twin: ROLL,
    field: SCORE,
  },
  "crypto through globalThis, in a rare branch": {
    step: `if (ctx.tick === 71) {
      world.round = globalThis.crypto.randomUUID().charCodeAt(0); // <-
    }`,
    twin: "world.round = Math.floor(ctx.random() * 1000);",
    field: "world.round",
    tick: 71,
  },
  "crypto at load, for a value that changes a result": {
    top: "const [BONUS] = crypto.getRandomValues(new Uint16Array(1)); // <-",
    step: "world.round = BONUS;",
    twin: "const BONUS = 7;",
    field: "world.round",
  },
  "node:crypto": {
    top: 'import { randomInt } from "node:crypto";',
    move: "if (input.fire) player.score = randomInt(1000); // <-",
    twin: ROLL,
    field: SCORE,
  },
  "a CommonJS dependency": {
    top: 'import { roll } from "dice";',
    files: dependency("dice", "commonjs", 'exports.roll = () =>\n  require("crypto").randomBytes(1)[0]; // <-'),
    move: "if (input.fire) player.score = roll();",
    twin: { move: ROLL },
    field: SCORE,
  },
  "a shuffle by sort": {
    step: "world.order = [0, 1, 2, 3, 4].sort(() => Math.random() - 0.5); // <-",
    twin: "world.order = [0, 1, 2, 3, 4].map((n) => [ctx.random(), n]).sort((a, b) => a[0] - b[0]).map((p) => p[1]);",
    field: "world.order[*]",
  },
  "a table that is built on first use": {
    top: `let loot;
      const build = () => [1, 2, 3].map(() => Math.floor(Math.random() * 1000)); // <-`,
    move: "if (input.fire) player.score = (loot ??= build())[1];",
    twin: "const build = () => [1, 2, 3];",
    field: SCORE,
  },
  "the builder of derived data": {
    top: "const level = derived(() => ({ gold: Math.floor(Math.random() * 1000) })); // <-",
    step: "world.round = level().gold;",
    twin: "const level = derived(() => ({ gold: Math.floor(createRandom(1)() * 1000) }));",
    field: "world.round",
  },
  "in leave": {
    leave: "world.round = Math.floor(Math.random() * 1000); // <-",
    twin: "world.round = Math.floor(ctx.random() * 1000);",
    field: "world.round",
    options: COMINGS_AND_GOINGS,
  },
  "in idle": {
    rules: "idle: (last) => ({ ...last, dx: Math.random() < 0.5 ? -1 : 1 }), // <-",
    twin: "idle: (last) => ({ ...last, dx: 0 }),",
    field: "input.dx",
    options: COMINGS_AND_GOINGS,
  },
  "at load, for a value that changes a result": {
    top: `const HUE = Math.random();
      const BONUS = Math.floor(Math.random() * 1000); // <-`,
    move: "if (input.fire) player.score = BONUS;",
    twin: "const BONUS = 7;",
    field: SCORE,
  },
  "at load, for a coin that only step reads": {
    top: "const WINDY = Math.random() < 0.5; // <-",
    step: "if (WINDY) world.round++;",
    twin: "const WINDY = true;",
    field: "world.round",
  },
});

const cooldown = (now: string) => ({
  move: `const now = Math.floor(${now}) % 1_000_000; // <-
    if (input.fire && Math.abs(now - player.score) > 500) player.score = now;`,
  twin: "const now = world.round;",
  field: SCORE,
});

plant("ambient-clock", {
  "a cooldown from Date.now": cooldown("Date.now()"),
  "a cooldown from new Date": cooldown("new Date().getTime()"),
  "a cooldown from performance.now": cooldown("performance.now()"),
  "a cooldown from node:perf_hooks": {
    ...cooldown("perf.now()"),
    top: 'import { performance as perf } from "node:perf_hooks";',
  },
  "a cooldown from process.hrtime": cooldown("process.hrtime()[0] * 1000"),
  "a cooldown from process.hrtime.bigint": cooldown("Number(process.hrtime.bigint() / 1_000_000n)"),
  "a cooldown from node:process": { ...cooldown("uptime() * 1000"), top: 'import { uptime } from "node:process";' },
  "the time since the module loaded": {
    top: "const START = Date.now();",
    step: "world.round = Math.floor((Date.now() - START) / 1000); // <-",
    twin: "world.round = Math.floor(ctx.tick * ctx.dt);",
    field: "world.round",
  },
  "a seed from the time at load": {
    top: "const SEED = Date.now() % 1000; // <-",
    world: "round: SEED,",
    twin: "const SEED = 7;",
    field: "world.round",
  },
});

const engine = (name: string, call: string, exact: string) => ({
  top: `import { ${name} } from "tickproof";`,
  move: `player.vx = ${call}; // <-`,
  twin: `player.vx = ${exact};`,
  field: "players[*].vx",
  severity: "warning" as const,
  says: new RegExp(`Use ${name}\\b.*"tickproof"`),
});

plant("engine-math", {
  "Math.sin": engine("sin", "Math.sin(player.x)", "sin(player.x)"),
  "Math.atan2": engine("atan2", "Math.atan2(player.y, player.x)", "atan2(player.y, player.x)"),
  "Math.pow": engine("pow", "Math.pow(1.01, player.x)", "pow(1.01, player.x)"),
  "Math.hypot": engine("hypot", "Math.hypot(input.dx, input.dy)", "hypot(input.dx, input.dy)"),
  "the ** operator": engine("pow", "1.01 ** player.x", "pow(1.01, player.x)"),
  "Math.log2, which has no namesake": engine("log", "Math.log2(200 + player.x)", "log(200 + player.x) / Math.LN2"),
  "an ESM dependency": {
    ...engine("cos", "", "cos(player.x)"),
    top: 'import { cos } from "tickproof"; import { ease } from "easing";',
    files: dependency("easing", "module", "const { cos } = Math;\nexport const ease = (x) => cos(x); // <-"),
    says: /Call installExactMath\(\).*before easing/,
    move: "player.vx = ease(player.x);",
    twin: { move: "player.vx = cos(player.x);" },
  },
  "a table built at load": {
    ...engine("sin", "", ""),
    top: "const SINES = Array.from({ length: 360 }, (_, degrees) => Math.sin((degrees * Math.PI) / 180)); // <-",
    move: "player.vx = SINES[Math.abs(Math.round(player.x * 10)) % 360];",
    twin: 'import { sin } from "tickproof"; const SINES = Array.from({ length: 360 }, (_, n) => sin(n / 57));',
  },
  ...Object.fromEntries(
    ["lockstep", "rollback"].map((mode) => [
      `an error in ${mode}`,
      { ...engine("sin", "Math.sin(player.x)", "sin(player.x)"), severity: undefined, options: { mode, matches: 1 } },
    ]),
  ),
  "a result that is rounded away": { ...engine("sin", "Math.sin(player.x) / 1e6", "sin(player.x) / 1e6"), field: null },
});

acquit({
  "a bot's chance, time and maths": {
    top: "const PHASE = Math.random() + Date.now() + Math.sin(1);",
    config: `bot: () => () =>
      ({ dx: Math.sign(Math.sin(PHASE + performance.now() / 500)), dy: new Date().getSeconds() % 2, fire: Math.random() < 0.1 }),`,
  },
  "a renderer's chance, time and maths": {
    top: 'import { renderer } from "./draw.js";',
    files: {
      "draw.ts": `const STARS = Array.from({ length: 200 }, () => [Math.random(), Math.cos(Date.now()) ** 2]);
        export const renderer = (canvas) => () => {
          for (const [x, y] of STARS) canvas.getContext("2d").fillRect(x + Math.random(), y * Math.sin(Date.now()), 1, 1);
        };`,
    },
    config: "renderer,",
  },
  "a bot's and a renderer's crypto": {
    top: "const byte = () => crypto.getRandomValues(new Uint8Array(1))[0]; const TINT = byte();",
    config: `bot: () => () => ({ dx: byte() % 2, dy: TINT % 2, fire: false }),
      renderer: (canvas) => () => canvas.getContext("2d").fillRect(byte(), TINT, 1, 1),`,
  },
  "the functions that every engine rounds alike": {
    move: "player.vx = Math.fround(Math.sqrt(Math.abs(player.x))) + Math.trunc(Math.imul(input.dx, 3)) + 2 ** input.dy;",
  },
  "a date that is given, and a hash": {
    top: 'import { createHash } from "node:crypto";',
    step: 'world.round = new Date(ctx.tick * 1e8).getUTCDay() + createHash("md5").update("a").digest()[0];',
  },
  "the rest of process": {
    top: 'import { env } from "node:process";',
    step: 'if (process.env.NODE_ENV === env.NODE_ENV && process.cwd() !== "") world.round++; else throw new Error("no");',
  },
});
