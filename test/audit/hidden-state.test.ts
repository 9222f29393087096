import { dependency } from "./game.js";
import { acquit, COMINGS_AND_GOINGS, plant } from "./support.js";

plant("hidden-state", {
  'a "dash used" flag in a module variable': {
    top: "let dashUsed = false;",
    move: `if (input.fire && !dashUsed) { // <-
      dashUsed = true;
      player.score += 5;
    }`,
    twin: { move: 'if (input.fire && player.mode === "walk") { player.mode = "dash"; player.score += 5; }' },
    field: "players[*].score",
    says: "`dashUsed`",
  },
  "an id counter that survives into the next match": {
    top: "let nextId = 1;",
    setup: "const id = nextId++; // <-",
    world: "round: id,",
    twin: "const id = 1;",
    field: "world.round",
    tick: 0,
  },
  "a counter in a closure, in another file": {
    top: 'import { nextId } from "./ids.js";',
    files: {
      "ids.ts": `function counter() {
        let last = 0;
        return () => ++last; // <-
      }
      export const nextId = counter();`,
    },
    spawned: "score: nextId(),",
    twin: { spawned: "score: seat + 1," },
    field: "players[*].score",
  },
  "a static field of a class": {
    top: `class Wave {
      static spawned = 0;
      static next() {
        return Wave.spawned++; // <-
      }
    }`,
    step: "if (ctx.tick % 20 === 0) world.round = Wave.next();",
    twin: { step: "if (ctx.tick % 20 === 0) world.round++;" },
    field: "world.round",
  },
  "a #private field of a long-lived object": {
    top: `class Combo {
      #hits = 0;
      hit() {
        this.#hits += 1;
        return this.#hits; // <-
      }
    }
    const combo = new Combo();`,
    move: "if (input.fire) player.score = combo.hit();",
    twin: { move: "if (input.fire) player.score += new Combo().hit();" },
    field: "players[*].score",
  },
  "a cache that a late joiner lacks": {
    top: "const speeds = new Map<string, number>();",
    setup: 'speeds.set("boost", 3);',
    move: 'if (input.fire) player.score += speeds.get("boost") ?? 0; // <-',
    twin: { top: 'const speeds = new Map([["boost", 3]]);', setup: "" },
    field: "players[*].score",
  },
  "a cache whose absence makes a client throw": {
    top: "let level;",
    setup: "level = { bonus: 3 };",
    move: "if (input.fire) player.score += level.bonus; // <-",
    twin: { top: "const level = { bonus: 3 };", setup: "" },
    field: null,
  },
  "a memo whose key leaves out an argument": {
    top: `const memo = {};
    function reward(seat, x) {
      return (memo[seat] ??= Math.abs(Math.round(x * 10))); // <-
    }`,
    move: "if (input.fire) player.score = reward(player.seat, player.x);",
    twin: 'return (memo[seat + " " + x] ??= Math.abs(Math.round(x * 10)));',
    field: "players[*].score",
  },
  "a Map that each machine fills in its own order": {
    top: "const shooters = new Map<number, boolean>();",
    step: `for (const { seat } of ctx.events) shooters.set(seat, true);
      for (const { seat } of players) if (ctx.events.length > 0) shooters.set(seat, true);
      if (ctx.events.length > 0) world.order = [...shooters.keys()]; // <-`,
    move: 'if (input.fire) ctx.emit("hit", { power: 1 });',
    twin: "if (ctx.events.length > 0) world.order = players.map(({ seat }) => seat);",
    field: "world.order[*]",
    options: { players: 4 },
  },
  "a Set that a for-of walks": {
    top: "const present = new Set<number>();",
    spawn: "present.add(seat);",
    step: `world.order = [];
      for (const seat of present) { // <-
        world.order.push(seat);
      }`,
    twin: "for (const { seat } of players) {",
    field: "world.order",
  },
  '"the local player", which the renderer sets': {
    top: "let localSeat = -1;",
    move: "if (player.seat === localSeat && input.fire) player.score++; // <-",
    config: "renderer: () => ({ self }) => { localSeat = self.seat; },",
    twin: "if (input.fire) player.score++;",
    field: "players[*].score",
  },
  "a WeakMap keyed by a module's objects": {
    top: "const heat = new WeakMap<object, number>(); const GUNS = [{}, {}, {}, {}, {}, {}];",
    move: `const was = heat.get(GUNS[player.seat]) ?? 0; // <-
      if (input.fire) { heat.set(GUNS[player.seat], was + 1); player.score = was + 1; }`,
    twin: "const was = player.score;",
    field: "players[*].score",
  },
  "a WeakSet of the pickups that are gone": {
    top: "const taken = new WeakSet<object>(); const COINS = [{ x: 0 }, { x: 1 }];",
    step: `for (const coin of COINS) {
      if (taken.has(coin)) continue; // <-
      if (!players.some(({ x }) => Math.abs(x - coin.x) < 0.5)) continue;
      taken.add(coin);
      world.round |= 1 << coin.x;
      world.ball.x = coin.x;
    }`,
    twin: "if (world.round & (1 << coin.x)) continue;",
    field: "world.round",
  },
  "a property of globalThis": {
    step: `globalThis.frames ??= 0;
      world.round = ++globalThis.frames; // <-`,
    twin: "world.round++;",
    field: "world.round",
  },
  "a counter in a CommonJS dependency": {
    top: 'import uniqueId from "unique-id";',
    files: dependency(
      "unique-id",
      "commonjs",
      "var last = 0;\nmodule.exports = function () {\n  return ++last; // <-\n};",
    ),
    move: "if (input.fire) player.score = uniqueId();",
    twin: { move: "if (input.fire) player.score++;" },
    field: "players[*].score",
  },
  "a seeded generator in an ESM dependency": {
    top: 'import { lcg } from "lcg";\nconst roll = lcg(7);',
    files: dependency("lcg", "module", "export function lcg(s) {\n  return () => (s = (s * 75) % 65537); // <-\n}"),
    step: "world.round = roll();",
    twin: { step: "world.round = lcg(ctx.tick)();" },
    field: "world.round",
  },
  "createRandom's generator, kept in a module": {
    top: "const roll = createRandom(7);",
    step: "world.round = Math.floor(roll() * 1000); // <-",
    twin: "world.round = Math.floor(ctx.random() * 1000);",
    field: "world.round",
  },
  "a scratch vector that is not reset": {
    top: "const push = { x: 0 };",
    move: `if (input.fire) push.x = 1;
      player.vx = push.x; // <-`,
    twin: { move: "push.x = input.fire ? 1 : 0; player.vx = push.x;" },
    field: "players[*].vx",
  },
  "a queue from move to step": {
    top: "const pending: number[] = [];",
    move: "if (input.fire) pending.push(player.seat);",
    step: "world.round += pending.splice(0).length; // <-",
    twin: { move: 'if (input.fire) ctx.emit("hit", { power: 1 });', step: "world.round += ctx.events.length;" },
    field: "world.round",
  },
  "a variable in a shorthand property": {
    top: "let x = 0;",
    step: `if (ctx.tick % 10 === 0) x++;
      world.ball = { x, y: 0 }; // <-`,
    twin: "world.ball = { x: ctx.tick % 50, y: 0 };",
    field: "world.ball.x",
  },
  "a static #private field, read by two rules": {
    top: `class Ids {
      static #next = 0;
      static take = () => Ids.#next++; // <-
    }`,
    move: "if (input.fire) player.score = Ids.take();",
    step: "if (ctx.tick % 10 === 0) world.round = Ids.take();",
    twin: "static take = () => Ids.#next;",
    field: "world.round",
  },
  "a generator": {
    top: "function* waves() { for (let n = 0; ; n++) yield n; } // <-\nconst wave = waves();",
    step: "if (ctx.tick % 10 === 0) world.round = wave.next().value;",
    twin: { step: "if (ctx.tick % 10 === 0) world.round = waves().next().value;" },
    field: "world.round",
  },
  "the lastIndex of a regular expression": {
    top: "const DASH = /a/g;",
    move: "if (input.fire && DASH.test(player.mode)) player.score++; // <-",
    twin: { top: "const DASH = /a/;" },
    field: "players[*].score",
  },
  "a variable that the bot sets": {
    top: "let me = -1;",
    move: "if (player.seat === me) player.score++; // <-",
    config: "bot: ({ seat }) => { me = seat; return () => ({ dx: 0, dy: 0, fire: false }); },",
    twin: "player.score++;",
    field: "players[*].score",
  },
  "a typed array of derived data that a rule digs into": {
    top: "const terrain = derived(() => new Uint8Array(4).fill(200));",
    step: "if (ctx.tick % 10 === 0) world.round = terrain()[0]--; // <-",
    twin: "if (ctx.tick % 10 === 0) world.round = terrain()[0];",
    field: "world.round",
  },
  "a flag that is set once, late in the match": {
    top: "let overtime = false;",
    step: `if (ctx.tick === 70) overtime = true;
      if (overtime) world.round++; // <-`,
    twin: "if (ctx.tick >= 70) world.round++;",
    field: "world.round",
    options: { seconds: 8 },
  },
  "a count kept by leave": {
    top: "let quitters = 0;",
    leave: "world.round = ++quitters; // <-",
    twin: "world.round++;",
    field: "world.round",
    options: COMINGS_AND_GOINGS,
  },
});

acquit({
  "a pool of objects that are reset when taken": {
    top: `const pool = [];
      const take = () => Object.assign(pool.pop() ?? {}, { x: 0, y: 0 });`,
    move: "const v = take(); v.x += input.dx; player.vx = v.x; pool.push(v);",
  },
  "a spatial grid that step clears first": {
    top: "const grid = new Map();",
    step: "grid.clear(); for (const p of players) grid.set(Math.round(p.x), p); world.round = grid.size;",
  },
  "constants, frozen or not": {
    top: "const BOOST = Object.freeze({ by: 2 }); const TABLE = [1, 2, 3]; let tuning = 4;",
    move: "if (input.fire) player.score += BOOST.by + TABLE[input.dx + 1] + tuning;",
  },
  "a pure memo": {
    top: `const memo = new Map();
      function fib(n) { if (!memo.has(n)) memo.set(n, n < 2 ? n : fib(n - 1) + fib(n - 2)); return memo.get(n); }`,
    move: "player.score = fib(Math.abs(Math.round(player.x)) % 20);",
  },
  "a table that is built on first use": {
    top: "let table; const squares = () => (table ??= Array.from({ length: 101 }, (_, n) => n * n));",
    step: "world.round = squares()[ctx.tick % 101];",
  },
  "derived data": {
    top: "const level = derived((seed) => { const random = createRandom(seed); return { cells: [random(), random()] }; });",
    world: "round: Math.floor(ctx.random() * 1000),",
    move: "player.vx = level(world.round).cells[input.dx & 1];",
  },
  "a scratch vector that each call fills before it reads": {
    top: "const scratch = { x: 0, y: 0 }; const set = (x, y) => Object.assign(scratch, { x, y });",
    move: "const { x, y } = set(input.dx, input.dy); player.home.x = x; player.home.y = y;",
  },
  "a counter that no result depends on": { top: "let calls = 0;", move: "calls++;" },
  "a renderer's own variables": {
    top: "let frames = 0;",
    config: "renderer: (canvas) => ({ self }) => canvas.getContext('2d').fillRect(self.x, frames++, 1, 1),",
  },
});
