import * as v from "valibot";
import { readBundle, readManifest } from "../../lab/campaign/manifest.js";
import { ANY_STATE, MASK, serverOnlyInCode, TextMask } from "../../lab/inspect/server-only.js";
import {
  type BalanceReport,
  type BudgetResult,
  type Comparison,
  type Judgement,
  settingText,
} from "../../lab/results/balance-report.js";
import type { Finding, Report } from "../../lab/results/check-report.js";
import type { Subject } from "./subject.js";

type Settings = Readonly<Record<string, unknown>>;

const MARKED = v.object({ serverOnly: v.array(v.string()) });

/** The server-only paths of a report's game. One from 0.1.0 does not say, so the code in its folder is searched. */
export async function serverOnlyOf(saved: object | undefined, folder: string): Promise<readonly string[]> {
  if (v.is(MARKED, saved)) return saved.serverOnly;
  return readManifest(folder)
    .then((manifest) => readBundle(folder, manifest))
    .then(serverOnlyInCode, () => ANY_STATE);
}

/** The rules of a game with secrets may hold their values, so its page only names the lines that never ran. */
function withoutExcerpts(subject: Subject): Subject {
  const { report } = subject;
  if (report === undefined || "kind" in report || report.notReached === undefined) return subject;
  const lines = report.notReached.lines.map((place) => ({ ...place, excerpt: null }));
  return { ...subject, report: { ...report, notReached: { ...report.notReached, lines } } };
}

/** A page's subject, with no value of the fields at these server-only paths. Its figures are unchanged. */
export function maskSubject(whole: Subject, serverOnly: readonly string[]): Subject {
  if (serverOnly.length === 0) return whole;
  const subject = withoutExcerpts(whole);
  const mask = new TextMask(serverOnly);
  const isSecret = (setting: string): boolean => mask.covers(setting, ["settings"]);
  // The values of a setting that the matrix varies are numbered, so that its cells can still be told apart.
  const labels = new Map<string, string>();
  const labelOf = (name: string, value: unknown): string => {
    const key = `${name}=${settingText(value)}`;
    if (!labels.has(key)) labels.set(key, `(masked ${labels.size + 1})`);
    return labels.get(key) as string;
  };
  const settingsOf = (settings: Settings): Settings =>
    Object.fromEntries(
      Object.entries(settings).map(([name, value]) => [name, isSecret(name) ? labelOf(name, value) : value]),
    );
  // The reason why a gate was not judged names cells, and a cell's name has its settings.
  const gateOf = <Gate extends Judgement>(gate: Gate): Gate =>
    gate.reason !== undefined && isSecret("") ? { ...gate, reason: `its reason names settings ${MASK}` } : gate;
  const budgetOf = (budget: BudgetResult): BudgetResult => ({
    ...gateOf(budget),
    ...(budget.settings && { settings: settingsOf(budget.settings) }),
  });
  const comparisonOf = (comparison: Comparison): Comparison => ({
    ...comparison,
    guards: comparison.guards.map(gateOf),
    budgets: comparison.budgets.map(budgetOf),
    changedSettings: comparison.changedSettings.map((change) => {
      const name = change.slice(0, change.indexOf(": "));
      return isSecret(name) ? `${name}: ${MASK}` : change;
    }),
  });
  const hasSettings = isSecret("") || serverOnly === ANY_STATE;
  const findingOf = (finding: Finding): Finding => ({
    ...finding,
    field: finding.field && mask.path(finding.field),
    message: mask.message(finding),
    reproduce: hasSettings ? finding.reproduce.replace(/ --settings .*$/s, ` --settings "${MASK}"`) : finding.reproduce,
  });
  const reportOf = (report: Report | BalanceReport): Report | BalanceReport => {
    const findings = report.findings.map(findingOf);
    if (!("kind" in report)) {
      const patterns = report.corrections.patterns.map((pattern) => mask.pattern(pattern));
      return { ...report, findings, corrections: { ...report.corrections, patterns } };
    }
    return {
      ...report,
      findings,
      cells: report.cells.map((cell) => ({ ...cell, settings: settingsOf(cell.settings) })),
      margins: report.margins.map((margin) =>
        margin.by !== "profile" && isSecret(margin.by)
          ? { ...margin, value: labelOf(margin.by, margin.value) }
          : margin,
      ),
      budgets: report.budgets.map(budgetOf),
      comparison: report.comparison && comparisonOf(report.comparison),
    };
  };
  const { report, comparison } = subject;
  return { ...subject, report: report && reportOf(report), comparison: comparison && comparisonOf(comparison) };
}
