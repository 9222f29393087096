// What the inspector shows of each seat in a game whose seats are not all sent the same.
import { expect, test } from "vitest";
import { inspectRecording, inspectReport } from "../../src/lab/inspect/index.js";
import { UnpackedLog, unpack } from "../../src/report/html/page/inspector/unpacked-log.js";
import { checkFiles } from "../lab/support.js";
import { editGame, record } from "../replay/support.js";
import { writeProject } from "../support/project.js";

const ROOMY = { maxBytes: 2_000_000, trustCode: true };

/** A seat sees itself and the next, and hears only its own bell. The motes are too many for a small budget. */
const gameFiles = (netcode = {}) => ({
  "tickproof.config.ts": `import { defineGame, t } from "tickproof";
const count = t.int(0, 1_000_000);
const game = defineGame({
  name: "fog", tickRate: 20, seats: { min: 1, max: 3 }, netcode: ${JSON.stringify(netcode)}, input: t.struct({}),
  player: t.struct({ x: count, gold: t.ownerOnly(count), note: t.serverOnly(t.string(20)) }),
  world: t.struct({ clock: count, motes: t.entities(t.struct({ x: count }), 80) }),
  events: { bell: t.struct({ who: t.seat(), note: t.serverOnly(t.string(20)) }) },
  visibility: {
    players: { when: (viewer, other) => other.seat === viewer.seat + 1 },
    events: { bell: (viewer, { data }) => data.who === viewer.seat },
  },
  setup: () => ({ clock: 0, motes: [] }), spawn: (seat) => ({ x: 0, gold: 7 + seat, note: "HIDDEN" }), move() {},
  step({ world, players }, ctx) {
    world.clock = ctx.tick;
    while (world.motes.length < ${"maxBytesPerSec" in netcode ? 80 : 2}) ctx.create(world.motes, { x: 0 });
    for (const mote of world.motes) mote.x = Math.floor(ctx.random() * 1e6);
    if (ctx.tick % 20 === 0) for (const player of players) { player.x++; ctx.emit("bell", { who: player.seat, note: "HIDDEN" }); }
  },
});
export default { game };`,
});

const goldOf = ({ players }) => players.map(({ seat, gold }) => [seat, gold]);

test("a match that is played again shows what each client held, through loss and a byte budget", async () => {
  const options = { network: "mobile", players: 3, matches: 1, seconds: 6 };
  const report = await checkFiles(gameFiles({ maxBytesPerSec: 2000 }), options);
  const log = await UnpackedLog.open((await inspectReport(report, report.out, ROOMY)).inspections[0]);
  const ticks = Array.from({ length: 50 }, (_, index) => 25 + index);
  for (const tick of ticks) {
    expect(goldOf(log.state(tick, 0))).toEqual([
      [0, 7],
      [1, 0],
    ]);
    expect(goldOf(log.state(tick, 2))).toEqual([[2, 9]]);
    expect(log.state(tick, 1).world.clock).toBe(log.sent.heldAt(tick, 1).tick);
  }
  expect(log.events(40, 1).map(({ data }) => data)).toEqual([{ who: 1, note: "" }]);
  expect(log.events(40)).toHaveLength(3);
  const captions = ticks.flatMap((tick) => [0, 1, 2].map((seat) => log.sent.captionAt(tick, seat))).join("\n");
  expect(captions).toMatch(/client held after the snapshot of tick \d+, its last up to this tick/);
  const partial = ticks.find((tick) => /of this tick\. The byte budget/.test(log.sent.captionAt(tick, 0)));
  expect(log.state(partial, 0).world.motes).not.toEqual(log.state(partial).world.motes);
  expect(JSON.stringify(await unpack(log.inspection.sent))).not.toContain("HIDDEN");
});

test("a recording shows what the rules let each seat see, says whose rules, and keeps to its size", async () => {
  const project = writeProject(gameFiles());
  const { file, states } = await record(project);
  const open = async (options = ROOMY) =>
    UnpackedLog.open((await inspectRecording(file, project, options)).inspections[0]);
  const log = await open();
  expect(log.state(40, 1).world).toEqual(states[40].world);
  expect(goldOf(log.state(40, 1))).toEqual([
    [1, 8],
    [2, 0],
  ]);
  expect(log.events(40, 2).map(({ data }) => data.who)).toEqual([2]);
  expect(log.sent.captionAt(40, 1)).toMatch(/^What the rules let seat 1 see/);
  expect(JSON.stringify(await unpack(log.inspection.sent))).not.toContain("HIDDEN");

  const small = await open({ maxBytes: 7000 });
  const { firstTick, lastTick } = small.inspection;
  expect(JSON.stringify(small.inspection).length).toBeLessThan(7000);
  expect(small.state(lastTick, 1)).toEqual(log.state(lastTick, 1));
  expect(small.state(firstTick, 1)).toBeUndefined();
  expect(small.sent.captionAt(firstTick, 1)).toMatch(/only for ticks \d+ to 200/);

  editGame(project, "other.seat === viewer.seat + 1", "viewer.seat === 0 || viewer.no.such", "tickproof.config.ts");
  const changed = await open();
  expect(changed.state(40, 0).players).toHaveLength(3);
  expect(changed.sent.captionAt(40, 0)).toContain("today's rules, which are not the recorded ones");
  expect(changed.sent.captionAt(40, 1)).toContain("cannot be worked out");
});
