import { describe, expect, test } from "vitest";
import { playableGame } from "../../src/lab/diagnose/playable-game.js";
import { investigate } from "../../src/lab/diagnose/shrink.js";
import { Findings, mergeCases, toFinding } from "../../src/lab/faults/findings.js";
import { programOf } from "../../src/lab/machine/program.js";
import { runMatch } from "../../src/lab/match/run-match.js";
import type { CheckOptions } from "../../src/lab/plan/options.js";
import { makePlan } from "../../src/lab/plan/plan.js";
import { reproduceCommand } from "../../src/lab/plan/reproduce.js";
import { specOf } from "../../src/lab/plan/specs.js";
import type { Finding, FindingKind } from "../../src/lab/results/check-report.js";
import { bundleProject } from "../../src/project/bundle.js";
import { showFinding } from "../../src/report/terminal/findings.js";
import { Screen } from "../../src/report/terminal/screen.js";
import { writeProject } from "../support/project.js";
import { gameFiles, markedLines, type Parts } from "./game.js";

const SCREEN = { columns: 80, rows: 24 };

/** A check in this thread, which spares starting a worker. It shrinks only if `options.shrinkSec` says so. */
export async function findingsOf(parts: Parts, options: CheckOptions = {}): Promise<Finding[]> {
  const program = await programOf(await bundleProject(writeProject(gameFiles(parts))));
  const plan = makePlan({ network: "wifi", matches: 2, seconds: 3, shrinkSec: 0, ...options }, program.config);
  const findings = new Findings();
  for (let index = 0; index < plan.matches; index++) {
    const spec = specOf(plan, plan.networks[0], index);
    findings.add(spec, (await runMatch(program, spec)).faults);
  }
  const cases = [];
  for (const one of findings.cases) {
    const effort = { budgetMs: 1000 * plan.shrinkSec, oneIn: plan.matches / one.count };
    cases.push({ ...one, ...(await investigate(playableGame(program), one, effort)) });
  }
  return mergeCases(cases).map((one) => toFinding(one, reproduceCommand("/game", plan, one.spec), "/game/1.tpr"));
}

/** Expects a finding to fit a terminal, counting the rows into which its long lines break. */
export function expectOneScreen(finding: Finding): void {
  const screen = new Screen({ columns: SCREEN.columns, color: false });
  showFinding(screen, finding, 300);
  const lines = screen.toString().split("\n");
  expect(lines.length).toBeGreaterThan(5);
  const rows = lines.reduce((sum, line) => sum + Math.max(1, Math.ceil(line.length / SCREEN.columns)), 0);
  expect(rows).toBeLessThanOrEqual(SCREEN.rows);
}

/** A game with one bug, whose line ends in `// <-` if a line is to blame. */
export interface Planted extends Parts {
  /** What mends it: parts in place of those above, or a string in place of the marked line. */
  twin: Parts | string;
  /** `*` stands for any seat, id or index. */
  field: string | null;
  severity?: "warning";
  /** The first tick, where no bot decides it. */
  tick?: number;
  /** What the message and the fix must say between them. */
  says?: string | RegExp;
  options?: CheckOptions;
}

function mended(bug: Planted): Parts {
  const { twin } = bug;
  if (typeof twin !== "string") return { ...bug, ...twin };
  const mend = (text: unknown) => (typeof text === "string" ? text.replace(/^.*\/\/ <-$/m, () => twin) : text);
  const all = (texts: object) => Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, mend(text)]));
  return { ...all(bug), files: all(bug.files ?? {}) as Record<string, string> };
}

/** Two tests for each bug: that it gives exactly its finding, and that its twin gives none. */
export function plant(kind: FindingKind, bugs: Record<string, Planted>): void {
  describe.each(Object.entries(bugs))(`${kind}: %s`, (_name, bug) => {
    test("is named, down to its line", async () => {
      const findings = await findingsOf(bug, bug.options);
      const [site = null] = markedLines(gameFiles(bug));
      const seen = findings.map((one) => ({ ...one, field: one.field?.replace(/\[#?\d+\]/g, "[*]") ?? null }));
      const told = findings.map((one) => `${one.kind} ${one.field} ${one.site} ${one.source}: ${one.message}`);
      expect(seen, told.join("\n")).toMatchObject([
        { kind, severity: bug.severity ?? "error", site, field: bug.field },
      ]);
      const [finding] = findings;
      expect(finding.tick).toSatisfy((tick) => Number.isInteger(tick) && tick >= 0);
      if (bug.tick !== undefined) expect(finding.tick).toBe(bug.tick);
      expect(finding.fix).toMatch(/^[A-Z](?!.*\. [A-Z]).+\.$/);
      if (bug.says !== undefined) expect(`${finding.message} ${finding.fix}`).toMatch(bug.says);
      expectOneScreen(finding);
    });

    test("has a twin with no finding", () => expectClean(mended(bug), bug.options));
  });
}

/** A test for each correct game, that it gives no finding. */
export function acquit(games: Record<string, Parts & { options?: CheckOptions }>): void {
  test.each(Object.entries(games))("is no fault: %s", (_name, game) => expectClean(game, game.options));
}

async function expectClean(parts: Parts, options?: CheckOptions): Promise<void> {
  const findings = await findingsOf(parts, options);
  expect(findings, findings.map(({ kind, source, message }) => `${kind} ${source}: ${message}`).join("\n")).toEqual([]);
}

/** A match in which one player leaves, and another's uplink fails for long enough that `idle` runs. */
export const COMINGS_AND_GOINGS: CheckOptions = { network: "chaos", players: 3, matches: 1, seconds: 5, seed: 1693 };
