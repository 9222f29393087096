import { join } from "node:path";
import { defineGame, t } from "tickproof";
import { balance, check, replay, scenario } from "tickproof/lab";
import { describe, expect, test } from "vitest";
import { modelOf, withMode } from "../../src/game/model.js";
import { loadForRecordings } from "../../src/project/load.js";
import { Recorder } from "../../src/recording/recorder.js";
import { runCli, writeProject } from "../support/project.js";
import { Room } from "../support/wired.js";

const nothing = t.struct({});
const base = {
  name: "quiz",
  tickRate: 20,
  seats: { min: 1, max: 2 },
  input: nothing,
  player: nothing,
  world: nothing,
  setup: () => ({}),
  spawn: () => ({}),
  move() {},
};

describe.each(["lockstep", "rollback"])("%s", (mode) => {
  const secret = t.serverOnly(t.bool());
  const holder = t.struct({ secret });
  test.each([
    ...["input", "player", "world", "settings", "join", "outcome"].map((key) => [key, { [key]: holder }]),
    ["a whole event", { events: { e: secret } }],
    ["a command", { commands: { c: holder } }],
    ["a deep field", { world: t.struct({ a: t.entities(t.struct({ b: t.list(t.optional(holder), 2) }), 2) }) }],
    ["a press", { input: t.struct({ p: t.press(holder) }) }],
    ["join, for its owner", { join: t.struct({ a: t.ownerOnly(t.bool()) }) }],
    ["a command, for its owner", { commands: { c: t.ownerOnly(t.bool()) } }],
  ])("refuses a secret in %s", (_where, parts) => {
    expect(() => defineGame({ ...base, ...parts })).not.toThrow();
    expect(() => defineGame({ ...base, ...parts, netcode: { mode } })).toThrow("t.serverOnly need server mode");
  });
});

const quiz = (mode) => `import { defineGame, t } from "tickproof";
const game = defineGame({
  name: "quiz", tickRate: 20, seats: { min: 1, max: 2 }, netcode: { mode: "${mode}" },
  input: t.struct({}), player: t.struct({}), world: t.struct({ answer: t.serverOnly(t.int(0, 99)) }),
  setup: () => ({ answer: 42 }), spawn: () => ({}), move() {},
});
export default { game };`;
const projectIn = (mode, more = {}) => writeProject({ "tickproof.config.ts": quiz(mode), ...more });

test("no command plays a game with t.serverOnly between peers, however the mode is chosen", async () => {
  const [own, chosen] = [projectIn("lockstep"), projectIn("server")];
  for (const run of [check, balance, scenario]) {
    await expect(run({ project: own })).rejects.toThrow("need server mode");
    await expect(run({ project: chosen, mode: "rollback" })).rejects.toThrow(/server/);
  }
  for (const args of [
    ["serve", own, "--host", "127.0.0.1"],
    ["play", own],
    ["play", chosen, "--mode", "lockstep"],
  ]) {
    const { status, stderr } = await runCli([...args, "--port", "0"]);
    expect([status, stderr]).toEqual([2, expect.stringContaining("every peer knows the whole state")]);
  }
});

test("such a game still loads for reading what it recorded", async () => {
  const { config } = await loadForRecordings(projectIn("lockstep"));
  expect(modelOf(config.game).netcode.mode).toBe("lockstep");
});

test.each(["server", "lockstep"])(
  "a recording of such a game between peers replays, with the project in %s",
  async (mode) => {
    const world = t.struct({ answer: t.serverOnly(t.int(0, 99)) });
    const game = withMode(defineGame({ ...base, world, setup: () => ({ answer: 42 }) }), "lockstep");
    const room = new Room(game, { explain: false });
    const match = { moveSeed: 1_234_567_891, stepSeed: 2, settings: {} };
    const recorder = new Recorder({ model: modelOf(game), match });
    room.onTick = (tick) => recorder.addTick(tick);
    room.join({ isChecked: false });
    const project = projectIn(mode, { "old.tpr": recorder.finish({}) });
    const report = await replay(join(project, "old.tpr"), { project });
    expect(report).toMatchObject({ verdict: "pass", state: { world: { answer: 42 } } });
  },
);

test("a seat's next player does not own an entity that was put aside when they joined", () => {
  const notes = t.entities(t.struct({ text: t.ownerOnly(t.int(0, 99)) }), 4);
  const game = defineGame({
    ...base,
    input: t.struct({ write: t.press() }),
    world: t.struct({ notes, aside: t.serverOnly(t.list(notes, 1)) }),
    commands: { restore: nothing },
    setup: () => ({ notes: [], aside: [] }),
    move: (_player, { write }, { world }, ctx) => void (write && ctx.create(world.notes, { text: 7 })),
    leave(_player, { world }) {
      world.aside = [world.notes.splice(0)];
    },
    step({ world }, ctx) {
      if (ctx.commands.length > 0) world.notes.push(...world.aside.pop());
    },
  });
  const room = new Room(game, { explain: false });
  const first = room.join();
  first.pressed = { write: true };
  room.run(500);
  first.driver.stop(true);
  room.run(500);
  const next = room.join();
  next.pressed = { write: true };
  next.end.command("restore", {});
  room.run(500);
  expect([next.end.welcome.seat, next.end.state.world.notes.map(({ text }) => text)]).toEqual([0, [0, 7]]);
});
