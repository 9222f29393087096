import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { defineGame, t } from "tickproof";
import { replay } from "tickproof/lab";
import { expect, it } from "vitest";
import { modelOf } from "../../src/game/model.js";
import { excerptOf } from "../../src/lab/inspect/excerpt.js";
import { DesyncStory } from "../../src/lab/replay/desync.js";
import { desyncMessage } from "../../src/netcode/wire/desync.js";
import { Recording } from "../../src/recording/recording.js";
import { Party } from "../peers/party.js";
import { writeProject } from "../support/project.js";
import { joined, player, serveInMemory, until } from "./support.js";

/** `step` gets more source. The game is text, so that a project and the test can both make it. */
const source = (step = "") => `defineGame({
  name: "ball", tickRate: 20, seats: { min: 1, max: 2 }, netcode: { mode: "rollback" },
  input: t.struct({ dx: t.int(0, 1) }), player: t.struct({ x: t.f64() }),
  world: t.struct({
    ball: t.f64(), dust: t.list(t.f64(), 3000),
    engine: t.opaque({ save: (cells) => cells, load: (bytes) => bytes }),
  }),
  setup: () => ({ ball: 0, dust: [], engine: new Uint8Array(20000) }), spawn: () => ({ x: 0 }),
  move(player, { dx }) { player.x += dx; },
  step({ world }, { tick }) { world.ball++; ${step} },
})`;
const make = (step?: string) => new Function("defineGame", "t", `return ${source(step)}`)(defineGame, t);
const DRIFT = "if (tick === 40) world.ball += 0.5;";
const VALUES = "world.ball: the peer has 40.5, the sequencer 40.";

function replayWith(file: string, step?: string) {
  const config = `import { defineGame, t } from "tickproof"; export default { game: ${source(step)} };`;
  return replay(file, { project: writeProject({ "tickproof.config.ts": config }) });
}

async function room({ step = "", limits = {}, internals = {} } = {}) {
  const recordingsDir = writeProject({});
  const files: string[] = [];
  const onDesync = (_room, { recordingFile }) => files.push(recordingFile);
  const server = await serveInMemory({ game: make(step), recordingsDir, onDesync, limits }, internals);
  return { server, files, recordingsDir, saved: () => until(() => files.find(Boolean)) };
}

const storyOf = (file: string) => DesyncStory.of(new Recording(readFileSync(file)), modelOf(make()));

it("the server saves one file, whose replay and page name the tick, the field and both values", async () => {
  const { server, files, recordingsDir, saved } = await room();
  player(server, { game: make("if (tick % 40 === 0) world.ball += 0.5;") });
  const file = await saved();
  await until(() => files.length === 2);
  expect(readdirSync(recordingsDir)).toHaveLength(1);

  const report = await replayWith(file);
  expect(report).toMatchObject({ verdict: "fail", tick: 40, savedFor: { kind: "desync", tick: 40 } });
  expect(report.findings).toMatchObject([{ kind: "desync", severity: "error", tick: 40, field: "world.ball" }]);
  expect(report.findings[0].message).toBe(
    `Seat 0 desynced at tick 40. ${VALUES} The replay gives the sequencer's state. ` +
      `The audit found no cause in today's rules.`,
  );
  expect((await replayWith(file, DRIFT)).findings[0].message).toContain("so suspect the sequencer");

  const opened = { recording: new Recording(readFileSync(file)), model: modelOf(make()), rules: "unusable" };
  const { inspection } = excerptOf(opened as never, { fromTick: 0, toTick: 1e9, maxBytes: 1e6 });
  expect(inspection).toMatchObject({ focusTick: 40, fault: { tick: 40, message: expect.stringContaining(VALUES) } });
});

it("a cause that the audit finds is named, and the desync stays a finding of its own", async () => {
  const step = "if (tick === 40) world.ball += Math.random();";
  const { server, saved } = await room({ step });
  player(server, { game: make(step) });
  const { findings } = await replayWith(await saved(), step);
  expect(findings.map(({ kind }) => kind)).toEqual(["desync", "ambient-random"]);
  expect(findings[0].message).toMatch(/neither state.*can cause a desync: ambient-random at tickproof.config.ts:\d+/);
});

it.each([
  ["a t.opaque", "if (tick === 40) world.engine[5] = 1;", {}, 64, "world.engine", /peer has "opaque #\w+", the seq/],
  [
    "a difference too large to send",
    "if (tick === 40) { world.ball += 0.5; world.dust = Array.from({ length: 3000 }, (_, i) => 1 / (i + 3)); }",
    {},
    40,
    "world.ball",
    /by its own account: "world.ball: the peer has 40.5, the sequencer 40;/,
  ],
  ["a tick that has left the journal", DRIFT, { internals: { neverExplains: true } }, 40, "world.ball", /has 40.5/],
])("%s still has its field and values", async (_name, step, options, tick, field, summary) => {
  const { server, saved } = await room(options);
  player(server, { game: make(step) });
  expect(storyOf(await saved())).toMatchObject({ tick, field, summary: expect.stringMatching(summary) });
});

it("the file holds the wrong tick, though the room's recording has dropped it", async () => {
  const { server, saved } = await room({ limits: { recordingSec: 1 } });
  const tamper = (link) => {
    const send = link.send.bind(link);
    return Object.assign(link, { send: (packet) => (end.tick < 95 || end.tick > 130) && send(packet) });
  };
  const { end } = player(server, { game: make("if (tick === 99) world.ball += 0.5;"), tamper });
  const report = await replayWith(await saved());
  expect(report).toMatchObject({ firstTick: 98, lastTick: 99, findings: [{ tick: 99, field: "world.ball" }] });
  expect(report.findings[0].message).toContain("has 99.5, the sequencer 99. The replay gives the sequencer's state.");
});

it("a report of nonsense is saved as the peer's word, and its text stays text", async () => {
  const { server, saved } = await room();
  const { end } = await joined(server, { game: make() });
  await until(() => end.tick > 10);
  const evidence = { engine: "\u009b2J", delta: { baseTick: 2, bytes: new Uint8Array(99).fill(255) } };
  end.channel.send(desyncMessage({ tick: 2 ** 40, field: "\u001b[2J", explanation: "a\nb" }, evidence));
  const { findings } = await replayWith(await saved());
  expect(findings[0].message).toContain('by its own account: "a\\nb". The recording does not hold that tick.');
  expect(findings[0].message + findings[0].field).not.toMatch(/\p{Cc}/u);
});

it("the peer's own recording tells the same story", async () => {
  const party = new Party(make());
  const [, peer] = party.seat({}, { game: make(DRIFT) });
  party.until(() => peer.desyncs[0]);
  const file = `${writeProject({})}/peer.tpr`;
  writeFileSync(file, peer.desyncs[0].recording);
  const { verdict, findings } = await replayWith(file);
  expect([verdict, findings]).toMatchObject(["fail", [{ kind: "desync", tick: 40, field: "world.ball" }]]);
  expect(findings[0].message).toContain(
    `Seat 1 desynced at tick 40. ${VALUES} The replay gives the sequencer's state.`,
  );
  expect(findings[0].message).toContain(`The peer's engine is "Node.js`);
});
