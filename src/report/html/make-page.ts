import type { Comparison } from "../../lab/results/balance-report.js";
import { isOfExisting } from "../../lab/results/check-report.js";
import type { InspectionSet } from "../../lab/results/inspection.js";
import { launched, replayCommand } from "../launcher.js";
import { logsOf } from "../terminal/logs.js";
import { gapsOf } from "../terminal/not-reached.js";
import { balanceViewer } from "./balance-view.js";
import type { BalanceView, PageData } from "./data.js";
import { documentOf } from "./document.js";
import { headlineOf } from "./headline.js";
import { CUTS, PAGE_LIMITS, Trimmer } from "./limits.js";
import { cellViewsOf, playViewOf } from "./play-view.js";
import type { Subject } from "./subject.js";

export const MAX_PAGE_BYTES = 5_000_000;

/** An empty set of inspections, with the reasons why it is empty. */
export function noInspections(...leftOut: string[]): InspectionSet {
  return { inspections: [], script: null, links: { findings: [], patterns: [] }, leftOut };
}

/** The HTML of a page, with as much of its subject as fits. `launcher` starts the commands that it shows. */
export function makePage(subject: Subject, inspections: InspectionSet, launcher?: string): string {
  const { report, before } = subject;
  const viewBalance = report && "kind" in report ? balanceViewer(report, before) : undefined;
  for (const set of [inspections, noInspections("The inspector's matches, which were too large.")]) {
    let limits = PAGE_LIMITS;
    for (const cut of [{}, ...CUTS]) {
      limits = { ...limits, ...cut };
      const trim = new Trimmer(limits);
      const html = documentOf(dataOf(subject, set, viewBalance?.(trim) ?? null, trim, launcher));
      if (Buffer.byteLength(html) < MAX_PAGE_BYTES) return html;
    }
  }
  throw new RangeError(`even the least of it takes more than ${MAX_PAGE_BYTES / 1e6} MB`);
}

function dataOf(
  subject: Subject,
  set: InspectionSet,
  balance: BalanceView | null,
  trim: Trimmer,
  launcher?: string,
): PageData {
  const { report } = subject;
  const measured = report && "kind" in report ? report : undefined;
  const checked = report && !("kind" in report) ? report : undefined;
  const comparison = subject.comparison ?? measured?.comparison ?? null;
  const play = report ? playViewOf(report, set.links.patterns, trim) : null;
  const budgets = trim.first(measured?.budgets ?? comparison?.budgets ?? [], "names", "budgets");
  const findings = trim.first(report?.findings ?? [], "findings", "findings").map((finding, index) => {
    const replay = replayCommand(finding);
    return {
      ...finding,
      ...(finding.logs && { logs: trim.first(logsOf(finding), "seats", "logs of a finding") }),
      reproduce: launched(finding.reproduce, launcher),
      replay: replay && launched(replay, launcher),
      inspect: set.links.findings[index] ?? null,
    };
  });
  const data = trim.clipped<Omit<PageData, "inspections" | "leftOut">>({
    game: checked?.game ?? measured?.setup.game ?? comparison?.game ?? subject.recording ?? "",
    command: subject.comparison ? "compare" : measured ? "balance" : checked ? "check" : "recording",
    isExisting: report !== undefined && isOfExisting(report),
    headline: headlineOf(subject, play),
    findings,
    ...(report?.allowed && { allowed: trim.first(report.allowed, "names", "entries of allow") }),
    play,
    notReached: checked?.notReached
      ? {
          gaps: gapsOf(checked.notReached, checked.matches),
          lines: trim.first(checked.notReached.lines, "names", "places that never ran"),
        }
      : null,
    cells: report ? cellViewsOf(report, trim) : [],
    balance,
    comparison: comparison && trimComparison(comparison, trim),
    budgets: report?.campaign?.shard ? budgets.map((budget) => ({ ...budget, broken: null })) : budgets,
  });
  return { ...data, inspections: set, leftOut: [...trim.notes] };
}

function trimComparison(comparison: Comparison, trim: Trimmer): Comparison {
  const guarded = new Set(comparison.guards.map(({ metric }) => metric));
  const needed = comparison.movements.toSorted((a, b) => Number(guarded.has(b.metric)) - Number(guarded.has(a.metric)));
  const kept = new Set(trim.first(needed, "metrics", "compared metrics"));
  return {
    ...comparison,
    movements: comparison.movements.filter((movement) => kept.has(movement)),
    changedSettings: trim.first(comparison.changedSettings, "names", "changed settings"),
    onlyBefore: trim.first(comparison.onlyBefore, "names", "metrics of the first run alone"),
    onlyAfter: trim.first(comparison.onlyAfter, "names", "metrics of the second run alone"),
    guards: trim.first(comparison.guards, "names", "guards"),
    budgets: [],
  };
}
