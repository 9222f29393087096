import { truncateSync } from "node:fs";
import { join } from "node:path";
import { t } from "tickproof";
import { expect, test } from "vitest";
import { planBalance } from "../../src/lab/balance/plan.js";
import { FaultLog } from "../../src/lab/faults/fault-log.js";
import { Findings } from "../../src/lab/faults/findings.js";
import { campaignLimitsOf } from "../../src/lab/plan/campaign-limits.js";
import { makePlan } from "../../src/lab/plan/plan.js";
import { openRecording } from "../../src/lab/replay/open.js";
import { Patterns } from "../../src/lab/results/patterns.js";
import { readJson } from "../../src/node/saved-files.js";
import { checkConfig } from "../../src/project/config/check-config.js";
import { checkDetectors } from "../../src/project/config/detectors.js";
import { gameWith } from "../game/support.js";
import { writeProject } from "../support/project.js";
import { edges, keyed, upTo } from "./support.js";

const game = gameWith({
  seats: { min: 1, max: 256 },
  settings: t.struct({ level: t.int(0, 9999) }),
  events: { hit: t.bool() },
});
const check =
  (name, more = {}) =>
  (value) =>
    makePlan({ ...more, [name]: value }, { game });
const balance =
  (name, more = {}) =>
  (value) =>
    planBalance({ ...more, [name]: value }, { game });
const cells = (count) =>
  expect(planBalance({}, { game, matrix: { settings: { level: upTo(count) } } }).cells).toHaveLength(count);
const threshold = (name) => (value) => checkDetectors({ thresholds: { [name]: value } });
const SHARES = [[0.001, 100], [0, 100.001], "above 0, up to 100"] as const;

edges([
  ["--players", check("players"), [1, 256], [0, 257], "from 1 to 256"],
  ["--players between peers", check("players", { mode: "rollback" }), [8], [9], "at most 8 players"],
  ["--shrink-sec", check("shrinkSec"), [0, 86_400], [-0.1, 86_400.1], "--shrink-sec must be from 0 to 86400"],
  ["--for", (time) => campaignLimitsOf({ for: time }), ["0.1s", "30d", "29d24h"], ["0s", "30d1s"], "up to 30d"],
  ["--shard", (shard) => campaignLimitsOf({ shard }), ["1/1", "1024/1024"], ["0/1", "1/1025"], "up to 1024"],
  ["balance's --players between peers", balance("players", { mode: "lockstep" }), [8], [9], "at most 8 players"],
  ["balance's --matches", balance("matches"), [1, 1e6], [0, 1e6 + 1], "--matches must be"],
  ["balance's --seconds", balance("seconds"), [0.02, 86_400], [0.019, 86_401], "--seconds must be"],
  ["--qualifying", balance("qualifying"), [1, 1e6], [0, 1e6 + 1], "--qualifying must be"],
  ["--attempts", balance("attempts", { qualifying: 5 }), [5, 1e6], [4, 1e6 + 1], "from 5 to 1000000"],
  ["a number of cells", cells, [1000], [1001], "Vary fewer settings"],
  ["a number of networks", (n) => checkConfig({ game, networks: keyed(n, { rttMs: 1 }) }), [256], [257], "at most 256"],
  ["matchesPct", (matchesPct) => checkConfig({ game, mustHappen: [{ event: "hit", matchesPct }] }), ...SHARES],
  [
    "correctedSnapshotsPct",
    (correctedSnapshotsPct) => checkConfig({ game, budgets: { correctedSnapshotsPct } }),
    ...SHARES,
  ],
  ["oscillationSec", threshold("oscillationSec"), [0.001, 60], [0, 60.001], "above 0, up to 60"],
  ["oscillationRatio", threshold("oscillationRatio"), [1.001], [1], "above 1"],
]);

test.each([
  ["a report", (path) => readJson(path, ""), 500, "at most 500 MiB"],
  ["a recording", openRecording, 256, "at most 256 MiB"],
])("%s that is a byte too large is refused unread", async (_what, open, mib, says) => {
  const path = join(writeProject({ sparse: "" }), "sparse");
  truncateSync(path, mib * 2 ** 20 + 1);
  await expect(open(path)).rejects.toThrow(says);
});

test("a match keeps 16 faults of a kind and a run 64, which crowd out no other kind", () => {
  const findings = new Findings();
  for (const match of upTo(5)) {
    const log = new FaultLog(undefined);
    for (const n of upTo(17)) log.add({ kind: "bad-value", message: "", tick: 1, about: `${match} ${n}` });
    log.add({ kind: "threw", message: "", tick: 2, about: `${match}` });
    expect(log.all).toHaveLength(16 + 1);
    findings.add({}, log.all);
  }
  expect(findings.size).toBe(64 + 5);
});

test("a finding's message and field keep 2,000 characters: their start and their end", () => {
  const kept = (text) => {
    const log = new FaultLog(undefined);
    log.add({ kind: "not-in-schema", message: text, field: text, tick: 1 });
    const [{ message, field, key }] = log.all;
    expect([field, key]).toEqual([message, `not-in-schema ${message}`]);
    return message;
  };
  expect(kept("a".repeat(2000))).toBe("a".repeat(2000));
  expect(kept(`${"a".repeat(2000)}z`)).toBe(`${"a".repeat(1000)}…${"a".repeat(998)}z`);
  expect(kept(`a${"🎲".repeat(1e6)}`)).toMatch(/^a🎲{499}…🎲{499}$/u);
});

test("past 2,000 patterns, only the first of a new cause is kept", () => {
  const patterns = new Patterns();
  const add = (cause, field) => patterns.merge({ cause, causes: [cause], fields: [field], evidence: {}, count: 1 });
  for (const field of upTo(2001)) add("authority", field);
  expect(patterns.all).toHaveLength(2000);
  for (const field of upTo(2)) add("roster", field);
  expect(patterns.all).toHaveLength(2001);
});
