import { readFileSync } from "node:fs";
import { join } from "node:path";
import { check } from "tickproof/lab";
import { expect, test } from "vitest";
import { toExistingFinding } from "../../src/lab/faults/findings.js";
import { lostMatch } from "../../src/lab/results/match-result.js";
import { SeatHealth } from "../../src/lab/results/seat-health.js";
import { readSaved } from "../../src/lab/saved/read-saved.js";
import { junitOfCheck } from "../../src/report/junit.js";
import { formatReport } from "../../src/report/terminal/format-report.js";
import { logRows } from "../../src/report/terminal/logs.js";
import { dataIn } from "../html/support.js";
import { callCli } from "../support/call-cli.js";
import { CLIENT_LINE, counterProject, QUICK } from "./reports-support.js";

const FOREIGN_WORDS = /\b(rules?(?! out)|bots?|ticks?|corrections?|anomalies|server mode)\b/i;

test("what was not measured is null, and is not shown", async () => {
  const report = await check({ ...QUICK, project: counterProject() });
  const fates = { applied: null, lost: null, late: null, evicted: null, pending: null, filled: null };
  expect(report).toMatchObject({ verdict: "pass", inputs: fates, corrections: { total: null, abnormal: null } });
  expect(report.inputs.sent).toBeGreaterThan(70);
  expect(new Set(Object.values(report.corrections.byCause))).toEqual(new Set([null]));
  const [cell] = report.cells;
  expect(cell).toMatchObject({ mode: "existing", closeUp: null, isolation: null });
  expect(new Set(Object.values(cell.anomalies))).toEqual(new Set([null]));
  expect(Object.keys(cell.netcodeHealth)).toEqual(["0", "1"]);
  for (const seat of Object.values(cell.netcodeHealth)) {
    expect(seat).toMatchObject({ missedTicks: null, missedTickPct: null, correctionsPerMin: null, inputs: fates });
    expect(seat).toMatchObject({ corrections: { total: null, snapped: null }, tickSkewMs: { mean: null } });
    expect(Math.min(seat.rttMs.mean, seat.bytesPerSec.up, seat.bytesPerSec.down)).toBeGreaterThan(0);
  }
  expect(formatReport(report)).toMatch(/network +mean +p95 +B\/s +B\/s\n/);
  expect(formatReport(report) + junitOfCheck(report)).not.toMatch(FOREIGN_WORDS);
  expect(await readSaved(join(report.out, "report.json"))).toEqual(report);
});

test("inputs are unknown until probe.input is called", async () => {
  const report = await check({ ...QUICK, project: counterProject(), settings: { marks: false } });
  expect(report.inputs.sent).toBeNull();
  expect(formatReport(report)).not.toContain("Inputs");
});

test("a figure is known once a match says that it measured it", () => {
  const [played, sum] = [new SeatHealth(), new SeatHealth()];
  played.measured.add("ledger");
  sum.merge(played.toData());
  expect(sum.figures(1000, false, [])).toMatchObject({ inputs: { sent: 0, lost: 0 }, corrections: { total: null } });
});

test("a finding has its machine, its time and the logs, as text in every form", async () => {
  const project = counterProject();
  const [out, junit] = [join(project, "out"), join(project, "junit.xml")];
  const flags = "--network wifi --matches 1 --seconds 2 --shrink-sec 0 --workers 1".split(" ");
  const run = await callCli(["check", project, ...flags, "--settings", '{"bug":true}', "--out", out, "--junit", junit]);
  const [report, xml, html] = [join(out, "report.json"), junit, join(out, "report.html")].map((path) =>
    readFileSync(path, "utf8"),
  );
  const [finding] = JSON.parse(report).findings;
  expect([run.status, finding]).toMatchObject([1, { kind: "threw", machine: "server", site: "server.ts:12" }]);
  expect(finding.logs.map(({ machine }) => machine)).toEqual(["server", "seat 0", "seat 1"]);
  expect(finding.logs[0].lines.at(-1)).toEqual({ atMs: finding.tick, text: "total 12" });
  for (const text of [run.stdout, xml]) {
    expect(text).toContain(`${(finding.tick / 1000).toFixed(3)} s of seed 1`);
    expect(text).toMatch(/machine:? +server[\s\S]* s {2}total 12[\s\S]*seat 1 .* s {2}heard 1/);
    expect(text).not.toMatch(FOREIGN_WORDS);
  }
  expect(xml + html).not.toContain("<b>twelve");
  expect(dataIn(html)).toMatchObject({
    findings: [{ logs: finding.logs }],
    inspections: {
      inspections: [{ isExisting: true, notes: [expect.stringContaining("existing.step")] }],
      leftOut: [],
    },
  });
  expect(html).not.toContain(CLIENT_LINE);
});

test("the logs of many seats stay short, with the finding's machine and the server first and whole", () => {
  const linesOf = (text) => Array.from({ length: 10 }, (_, index) => ({ atMs: 1000 + index, text: text(index) }));
  const seats = Array.from({ length: 64 }, (_, seat) => ({ machine: `seat ${seat}`, lines: linesOf(String) }));
  const logs = [{ machine: "server", lines: linesOf(() => "\u001b[31mfull\u001b[0m") }, ...seats];
  const rows = logRows({ machine: "seat 40", logs });
  expect(rows).toHaveLength(10 + 1 + 7 * 3 + 1);
  expect([rows[0], rows[10], rows[11], rows.at(-1)]).toEqual([
    "seat 40  1.000 s  0",
    "server   1.009 s  full (10 times)",
    "seat 0   1.007 s  7",
    "--json has more, with the logs of 56 other machines.",
  ]);
});

test("a run with no traffic is invalid and says so, even as a shard", async () => {
  const options = { ...QUICK, project: counterProject(), settings: { connects: false } };
  for (const more of [{ matches: 12 }, { shard: "1/2" }]) {
    const report = await check({ ...options, ...more });
    const text = formatReport(report).replace(/\s+/g, " ");
    expect(text).toContain("INVALID There was no traffic, so this run proves nothing.");
    expect(text).not.toMatch(/mustHappen|Given up|Netcode health/);
    for (const form of [text, junitOfCheck(report)]) expect(form).toContain("the client's entry never connects");
  }
});

test("a match that ended its thread gets advice that fits an existing game", () => {
  const [fault] = lostMatch("threw", "The match filled 2048 MB of memory.", 5).faults;
  const finding = toExistingFinding({ spec: { seed: 1 }, fault, count: 1, consequences: {} }, "", null);
  expect(finding).toMatchObject({ machine: null, logs: [], fix: expect.not.stringMatching(FOREIGN_WORDS) });
});
