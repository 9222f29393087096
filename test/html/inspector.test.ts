import { renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { inspectRecording, inspectReport } from "../../src/lab/inspect/index.js";
import { decodeLanes } from "../../src/lab/match/lanes.js";
import { RENDERER_GLOBAL } from "../../src/lab/results/inspection.js";
import { patched, patchOf } from "../../src/lab/results/patch.js";
import { bookmarkOf, selectedOf } from "../../src/report/html/page/inspector/place.js";
import { UnpackedLog } from "../../src/report/html/page/inspector/unpacked-log.js";
import { packetText } from "../../src/report/html/page/inspector/words.js";
import { checkFiles, duelFiles, edit } from "../lab/support.js";
import { editGame, FREEZE, record, suspectHangsEarly, tagProject } from "../replay/support.js";
import { tagFiles, writeProject } from "../support/project.js";

const ROOMY = { maxBytes: 2_000_000, trustCode: true };

async function follow(set, link) {
  const [, id, query] = /^#\/inspect\/(\d+)\?(.*)$/.exec(link);
  const log = await UnpackedLog.open(set.inspections.find((each) => each.id === id));
  return { log, place: bookmarkOf(log, new URLSearchParams(query)) };
}

test("a patch turns one value of a schema into another, and leaves the first alone", () => {
  const item = fc.record({ id: fc.nat(3), length: fc.nat(2), tags: fc.array(fc.option(fc.array(fc.nat(2)))) });
  const value = fc.record({ items: fc.array(item), held: fc.option(item), name: fc.string() });
  const plain = (of) => JSON.parse(JSON.stringify(of));
  fc.assert(
    fc.property(value.map(plain), value.map(plain), (before, after) => {
      const kept = plain(before);
      expect(patched(before, plain({ patch: patchOf(before, after) }).patch)).toEqual(after);
      expect(before).toEqual(kept);
    }),
    { seed: 1 },
  );
});

test("a damaged patch makes a list no longer than the items that it holds", () => {
  expect(patched([1], { length: 1e9, 1: 2, 4000000000: 3 })).toEqual([1, 2]);
  expect(patched([1], { length: -1 })).toEqual([]);
});

test("each pattern's link leads to its own example, in its own mode, among packets and predictions", async () => {
  const report = await checkFiles(duelFiles(), { mode: "server,rollback", network: "mobile", matches: 1, seconds: 5 });
  const set = await inspectReport(report, report.out, ROOMY);
  const authorities = new Set();
  for (const [index, { example }] of report.corrections.patterns.entries()) {
    if (set.links.patterns[index] === null) continue;
    const { log, place } = await follow(set, set.links.patterns[index]);
    authorities.add(log.tickLog.authority);
    expect(log.inspection.facts).toContain(`${example.mode} mode`);
    expect(selectedOf(log, place)).toMatchObject({
      tick: example.tick,
      seat: example.seat,
      text: example.explanation,
    });
    expect(log.players(place.tick, place.seat).predicted).toBeDefined();
    expect(log.tickLog.packets.some(([, , , flightMs]) => flightMs > 20)).toBe(true);
    expect(log.tickLog.packets.map(packetText)).toContainEqual(expect.stringMatching(/^Snapshot: \d+ bytes to seat/));
    // A misprediction lasts until the client hears of it, which under a server takes a round trip.
    const wrong = log.tickLog.frames.filter((frame) => frame.predicted?.[place.seat]).length;
    expect(wrong).toBeGreaterThan(example.mode === "server" ? 10 : 0);
    expect(wrong).toBeLessThan(log.tickLog.frames.length * 0.75);
  }
  expect([...authorities].sort()).toEqual(["Sequencer", "Server"]);
  expect(await runInNewContext(`${set.script}; ${RENDERER_GLOBAL}()`)).toBeTypeOf("function");
});

test("a finding's recording keeps its causes when the rules change, moves with its folder, and may be gone", async () => {
  const files = edit(tagFiles(), "game.ts", FREEZE, `${FREEZE} if (ctx.tick > 200) throw new Error("<b>boom</b>");`);
  const report = await checkFiles(files, { network: "mobile", players: 3, matches: 1, seed: 3, shrinkSec: 0 });
  const [finding] = report.findings;
  const moved = `${report.out} moved`;
  renameSync(report.out, moved);
  const file = join(moved, basename(finding.recording));
  const set = await inspectReport(report, moved, ROOMY);
  const { log, place } = await follow(set, set.links.findings[0]);
  expect(place.tick).toBe(finding.tick);
  expect(set.script).toBeNull();
  expect(log.inspection.fault.message).toContain("<b>boom</b>");
  expect(log.tickLog.corrections[0].calls).toMatchObject([{ rule: "step", did: "wrote", events: ["tagged"] }]);

  const changed = writeProject(edit(tagFiles(), "game.ts", "RUN_SPEED = 6", "RUN_SPEED = 2"));
  const later = await inspectRecording(file, changed, ROOMY);
  expect(later.inspections[0].log).toBe(log.inspection.log);

  rmSync(file);
  const without = await inspectReport({ ...report, corrections: { patterns: [] } }, moved, ROOMY);
  expect(without).toMatchObject({ links: { findings: [null] }, leftOut: [expect.stringContaining("no longer there")] });
  const homeless = await inspectReport(report, join(moved, "nowhere"), ROOMY);
  expect(homeless).toMatchObject({ inspections: [], leftOut: [expect.stringContaining("There is no inspector")] });
});

test("a live room's recording shows its states under any rules, and its causes where they can be proven", async () => {
  const project = tagProject();
  const { file, states, explanations } = await record(project);
  const open = async (options = ROOMY) =>
    UnpackedLog.open((await inspectRecording(file, project, options)).inspections[0]);
  const log = await open();
  expect(states.map((_, tick) => log.state(tick))).toEqual(states);
  expect(log.tickLog.corrections.map(({ text }) => text).sort()).toEqual(
    explanations.map((one) => one.explanation).sort(),
  );
  expect(log.inspection.notes).toEqual([expect.stringContaining("holds no packets")]);

  editGame(project, "if (player.frozenTicks > 0) {", "for (;;); if (player.frozenTicks > 0) {");
  suspectHangsEarly();
  const small = await open({ maxBytes: 8000 });
  expect(JSON.stringify(small.inspection).length).toBeLessThan(8000);
  expect(small.state(states.length - 1)).toEqual(states.at(-1));
  expect(small.inspection.notes[0]).toMatch(/^To fit the page, only ticks \d+ to 600 of 0 to 600/);
  expect(small.tickLog.corrections.at(-1)).toMatchObject({ cause: null, text: expect.stringContaining("predicted") });
});

test("a file that is no recording is refused in one sentence, and lanes that make no sense are passed over", async () => {
  const project = tagProject();
  writeFileSync(join(project, "notes.tpr"), "hello");
  await expect(inspectRecording(join(project, "notes.tpr"), project, ROOMY)).rejects.toThrow(
    "not a tickproof recording",
  );
  expect(decodeLanes(Uint8Array.of(1, 2, 3))).toBeUndefined();
});
