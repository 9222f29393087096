import { expect, test } from "vitest";
import { chooseExamples } from "../../src/lab/inspect/examples.js";
import { inspectReport } from "../../src/lab/inspect/index.js";
import { LaneLog } from "../../src/lab/match/lane-log.js";
import { decodeLanes } from "../../src/lab/match/lanes.js";
import { checkFiles, probeFiles } from "../lab/support.js";
import { upTo } from "./support.js";

test("a page holds 12 findings' recordings, and says so if there are more", async () => {
  const files = probeFiles({ step: 'if (ctx.tick === 5) throw new Error("boom");' });
  const report = await checkFiles(files, { matches: 1, shrinkSec: 0 });
  const inspect = (count) =>
    inspectReport({ ...report, findings: upTo(count).map(() => report.findings[0]) }, report.out, {
      maxBytes: 2e6,
      trustCode: true,
    });
  const [all, some] = [await inspect(12), await inspect(13)];
  expect([all.inspections.length, all.leftOut]).toEqual([12, []]);
  expect([some.inspections.length, some.leftOut]).toEqual([12, ["The inspector has the first 12 of 13 recordings."]]);
  expect(some.links.findings.at(-1)).toBeNull();
});

test("8 matches are played again for examples", () => {
  const evidence = { wrote: [], events: [] };
  const pattern = (seed) => ({ cause: `cause ${seed}`, count: 1, fields: [], evidence, example: { seed } });
  expect([7, 8, 9].map((count) => chooseExamples(upTo(count).map(pattern)).length)).toEqual([7, 8, 8]);
});

test("a long match's lanes keep its newest 200,000 ticks and 400,000 packets", () => {
  const [tickListeners, network] = [[], {}];
  const judge = { host: { model: {} }, tickListeners };
  const log = new LaneLog({ judge, clock: { now: () => 0 }, clients: [{ seat: 0, network }] });
  // One more than twice the limit is where the oldest are let go, and fewest are left.
  for (const number of upTo(400_001)) tickListeners[0]({ number, state: { players: [] }, moves: [], moveCount: 0 });
  for (const _ of upTo(800_000)) network.onFate("up", 0, 0, 1, false, Uint8Array.of(0));
  network.onFate("up", 0, 0, 2, false, Uint8Array.of(0, 0));
  const { ticks, packets } = decodeLanes(log.encode());
  expect([ticks.length, ticks.at(-1)[0]]).toEqual([200_001, 400_000]);
  expect([packets.length, packets.at(-1)[4]]).toEqual([400_001, 2]);
});
