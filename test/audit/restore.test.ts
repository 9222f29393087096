import { expect, test } from "vitest";
import { programOf } from "../../src/lab/machine/program.js";
import { runMatch } from "../../src/lab/match/run-match.js";
import { bundleProject } from "../../src/project/bundle.js";
import { writeProject } from "../support/project.js";
import { gameFiles, type Parts } from "./game.js";
import { acquit, plant } from "./support.js";

const SAVE = "save: (sim) => new Uint8Array(Float64Array.of(sim.x, sim.speed, sim.age).buffer),";
const LOAD = "load(bytes) { const [x, speed, age] = new Float64Array(bytes.buffer); return { x, speed, age }; },";

const engine = ({ save = SAVE, load = LOAD, top = "", step = "", setup = "" } = {}): Parts => ({
  top: `${top}\nconst sim = t.opaque({\n${save}\n${load}\n});`,
  worldFields: "sim,",
  setup: `const made = { x: 0, speed: 0, age: 0 }; ${setup}`,
  world: "sim: made,",
  step: `world.sim.speed = (world.sim.speed + 1 + players.length) % 5;
    world.ball.x = world.sim.x = (world.sim.x + world.sim.speed) % 90;
    if (++world.sim.age % 50 === 0) world.round++;
    ${step}`,
});
const options = { matches: 1 };
const lossy = (fields: string, mode: string, field: string) => ({
  ...engine({ save: `save: (sim) => new Uint8Array(Float64Array.of(${fields}).buffer), // <-` }),
  twin: SAVE,
  field,
  options: { ...options, mode },
});

plant("bad-restore", {
  "a speed that is not saved": lossy("sim.x, 0, sim.age", "server", "world.ball.x"),
  "the same under rollback, with no desync beside it": lossy("sim.x, 0, sim.age", "rollback", "world.ball.x"),
  "a count that shows only much later": lossy("sim.x, sim.speed, 0", "lockstep", "world.round"),
  "a part of the object in a module's variable": {
    ...engine({
      save: `${SAVE} // <-`,
      top: "let kept;",
      setup: "kept = made;",
      step: "if (kept) world.goal.x = kept.speed;",
    }),
    twin: engine(),
    field: "world.goal.x",
    options,
  },
  "a load that throws": {
    ...engine({ load: 'load() { throw new Error("no"); }, // <-' }),
    twin: LOAD,
    field: null,
    says: "the load of world.sim threw Error: no",
    options,
  },
});

plant("hidden-state", {
  "beside a t.opaque that restores well": {
    ...engine({ top: "let calls = 0;", step: "world.goal.y = calls++ % 50; // <-" }),
    twin: "",
    field: "world.goal.y",
    options,
  },
});

plant("bad-value", {
  "beside an object with private fields": {
    ...engine({
      top: "class Sim { #n = 0; next() { return this.#n; } }",
      setup: "made.part = new Sim();",
      step: "world.round = (world.sim.part?.next() ?? 0) - 1; // <-",
    }),
    twin: "",
    field: "world.round",
    options,
  },
});

acquit({
  "a t.opaque with churn": { ...engine(), options: { matches: 1, mode: "rollback", churn: true, seconds: 8 } },
});

test.each(["server", "rollback"])("a match in %s frees every copy", async (mode) => {
  const parts = engine({
    top: "const tally = (by) => { process.tickproofLive += by; }; new Map(); Date.now(); setTimeout(() => {});",
    load: `${LOAD.replace("{ const", "{ tally(1); const")} free: () => tally(-1),`,
    setup: "tally(1);",
    step: "performance.now(); 'a'.localeCompare('b');",
  });
  const program = await programOf(await bundleProject(writeProject(gameFiles(parts))));
  Object.assign(process, { tickproofLive: 0 });
  const spec = { mode, network: "chaos", without: [], players: 3, seconds: 5, seed: 1693, settings: { speed: 6 } };
  const { ticks } = await runMatch(program, spec);
  expect([ticks, process.tickproofLive]).toEqual([150, 0]);
  delete process.tickproofLive;
});
