// What people write in their first game, before they know the rules' conventions.
import { expect, test } from "vitest";
import { gameWith } from "../game/support.js";
import { acquit, plant } from "./support.js";

const METRICS = 'import { defineMetrics } from "tickproof";';
const metric = (owner: string) =>
  `metrics: defineMetrics(game, (m) => ({ play: { hits: m.player.on("hit"${owner}).count() } })),`;

plant("bad-value", {
  "move returns a new player": {
    move: "return { ...player, vx: input.dx }; // <-",
    twin: "player.vx = input.dx;",
    field: "players[*].vx",
    says: "what move returns is ignored. Assign to the player",
  },
  "step returns a new state": {
    step: "return { players, world: { ...world, round: ctx.tick } }; // <-",
    twin: "world.round = ctx.tick;",
    field: "world",
  },
  "step returns a new world": {
    step: "return { ...world, round: ctx.tick }; // <-",
    twin: "world.round = ctx.tick;",
    field: "world.round",
    tick: 1,
  },
  "an entity is pushed, and its list then filtered": {
    step: `if (ctx.tick === 9) world.shots.push({ at: { x: 0, y: 0 }, life: 9 }); // <-
      world.shots = world.shots.filter((shot) => shot.life > 1);`,
    twin: "if (ctx.tick === 9) ctx.create(world.shots, { at: { x: 0, y: 0 }, life: 9 });",
    field: "world.shots",
    says: "ctx.create(list, fields)",
  },
});

plant("not-in-schema", {
  "a misspelt event": {
    step: 'ctx.emit("hits", { power: 1 }); // <-',
    twin: 'ctx.emit("hit", { power: 1 });',
    field: "events.hits",
    says: /Did you mean "hit"\? Declare it in the game's events/,
  },
});

plant("threw", {
  "move reads the tick": {
    move: "if (ctx.tick % 60 === 0) player.score = 0; // <-",
    twin: "if (player.score % 60 === 0) player.score = 0;",
    field: null,
    says: "Only step has ctx.tick.",
  },
  "spawn ends the match": {
    spawn: "if (seat === 1) ctx.end(); // <-",
    twin: "",
    field: null,
    says: "Only step has ctx.end.",
  },
  "a bot is one function": {
    config: "bot: ({ state }) => ({ dx: state.world.round, dy: 0, fire: false }), // <-",
    twin: "bot: () => ({ state }) => ({ dx: state.world.round, dy: 0, fire: false }),",
    field: null,
    says: "a bot is two functions",
  },
  "a renderer expects an entity": {
    config: `renderer: (canvas) => ({ state }) => {
      canvas.getContext("2d").fillText(state.world.shots[0].life, 0, 0); // <-
    },`,
    twin: 'for (const { life } of state.world.shots) canvas.getContext("2d").fillText(life, 0, 0);',
    field: null,
    severity: "warning",
    says: "the renderer threw TypeError",
  },
  "a player's metric of an event that step emits has no owner": {
    top: METRICS,
    step: 'ctx.emit("hit", { power: 1 });',
    config: metric(""),
    twin: { config: metric(", () => 0") },
    field: null,
    says: /needs an owner(?!.*ends its room)/,
  },
});

acquit({
  "move returns what it assigned": { move: "return (player.home = { x: 1, y: 2 });" },
  "move returns its player": { move: "return Object.assign(player, { vx: 1 });" },
  "move returns something of its own": { move: "return { x: 99, didFire: input.fire };" },
  "step returns a copy of what it left": { step: "world.round++; return structuredClone({ world, players });" },
  "a helper asks which ctx it has": { move: 'if ("tick" in ctx) player.score = ctx.tick; String(ctx);' },
  "a renderer needs the document": { config: "renderer: () => () => document.body.append('a')," },
  "a renderer cannot start on a blank canvas": { config: "renderer: (canvas) => [...canvas.children]," },
});

test("an option of netcode is sent to its place", () => {
  expect(() => gameWith({ mode: "rollback" })).toThrow("mode is an option of netcode. Write netcode: { mode: … }.");
});
