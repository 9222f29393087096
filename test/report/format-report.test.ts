import { fileURLToPath } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { formatReport } from "../../src/report/terminal/format-report.js";
import { cell, finding, report } from "./sample.js";

test("a pass fits one screen", () => {
  const lines = formatReport(report()).split("\n");
  expect(lines[0]).toBe("PASS  duel: 300 matches of 2 players on 6 networks, seed 1");
  expect(lines[1]).toContain("5.0 h of play in 13 s, 1,440 times real time");
  expect(lines.length).toBeLessThanOrEqual(40);
  expect(lines.filter((line) => line.length > 80)).toEqual([]);
});

test("colour changes nothing but colour", () => {
  const failed = report({ verdict: "fail", findings: [finding] });
  const colored = formatReport(failed, { color: true });
  expect(colored).toContain("\x1b[1m\x1b[31mFAIL");
  expect(stripVTControlCharacters(colored)).toBe(formatReport(failed));
});

test.each([
  [300, "No failures in 300 matches: under 1 in 100 would fail, at 95% confidence"],
  [298, "under 1 in 99 would fail,"],
  [5, "under 1 in 2 would fail,"],
  [4, "No failures in 4 matches: too few"],
  [1, "No failures in 1 match: too few"],
])("%i clean matches prove no more than they do", (matches, claim) => {
  expect(formatReport(report({ matches }))).toContain(claim);
});

test("a finding shows all that is known of it, and its command stays on one line", () => {
  const text = formatReport(report({ verdict: "fail", findings: [finding] }), { columns: 50 });
  const page = fileURLToPath(new URL("../../docs/failures.md", import.meta.url));
  const { field, site, source, fix, reproduce, recording } = finding;
  for (const part of [field, site, source, fix, reproduce, recording, "tick 88", "unexplained in 2 matches"]) {
    expect(text).toContain(part);
  }
  expect(text).toContain(`${page}#ambient-random\n`);
  expect(text).not.toContain("confidence");
});

test("an invalid run names what did not happen, and where", () => {
  const mustHappen = [
    { event: "parry", matches: 3, matchesPct: 20, met: false },
    { event: "hit", matches: 50, matchesPct: null, met: true },
  ];
  const text = formatReport(report({ verdict: "invalid", cells: [{ ...cell("wifi", 80), mustHappen }] }));
  expect(text).toMatch(/parry must happen in 20% of matches.*\n +3 of 50 on wifi/);
  expect(text).not.toMatch(/hit must|confidence/);
});

test("a rare pattern is shown if what step wrote is not what was mispredicted", () => {
  const text = formatReport(report());
  expect(text).toContain("2× action: predicted slash, was massive");
  expect(text).toContain("(hit)");
  expect(text).not.toContain("(clash)");
});

test("each network has its own row, where no data is a dash and a little is not zero", () => {
  const none = { min: null, mean: null, max: null, p95: null, samples: 0 };
  const bytesPerSec = { up: null, down: null };
  const silent = { rttMs: none, tickSkewMs: none, missedTickPct: null, correctionsPerMin: null, bytesPerSec };
  const text = formatReport(
    report({ cells: [cell("wifi", 80), { ...cell("dead", 0), netcodeHealth: { 0: silent } }] }),
  );
  expect(text).toMatch(/wifi +81 +82 +<0.01 +12.3 +-0.4 +840 +1,900\n +dead( +–){7}\n/);
});

test("only the networks on which a seat was limited are listed as such", () => {
  const health = cell("slow", 80).netcodeHealth[0];
  const netcodeHealth = { 0: { ...health, limitedPct: 60 }, 1: { ...health, limitedPct: 0 } };
  expect(formatReport(report())).not.toContain("Limited");
  expect(formatReport(report({ cells: [cell("wifi", 80), { ...cell("slow", 80), netcodeHealth }] }))).toMatch(
    /Limited by bandwidth.*\n.*worst seat\n +slow +30.0 +60.0\n/,
  );
});

test("no text of a user's can steer the terminal", () => {
  const text = "a\x1b[2J\r\x9b\u202eb";
  const texts = { message: text, fix: text, field: text, site: text, source: text, reproduce: text, recording: text };
  const findings = [{ ...finding, ...texts }];
  const shown = formatReport(
    report({ game: text, out: text, events: { [text]: 1 }, findings, cells: [cell(text, 1)] }),
  );
  expect(shown).toContain("a\\u001b[2J\\r\\u009b\\u202eb");
  expect(shown.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
});
