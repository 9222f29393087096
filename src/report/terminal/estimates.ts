import {
  type BudgetResult,
  type Comparison,
  type Estimate,
  type Judgement,
  type Movement,
  settingText,
} from "../../lab/results/balance-report.js";
import { counted, figure, NO_DATA } from "../../text/figures.js";
import type { Screen } from "./screen.js";

/** How lopsided an even interval can seem, as a share of its size, once a report has cut its ends to six figures. */
const ROUNDING_SHARE = 0.00002;
/** Fewer matches than this often agree by chance, so an interval from them is shown only if it is wide. */
const MIN_NARROW_MATCHES = 5;
/** An interval is narrow if it reaches less than this share of its value. */
const NARROW_SHARE = 0.1;

/** Says how to read what `withInterval` writes. */
export const INTERVAL_LEGEND =
  "± or a range is a 95% interval, ±? means too few matches for one, and (same) that every match gave that value";

/** How many decimals give a number of this size about three figures. */
function decimalsFor(size: number): number {
  return size === 0 ? 0 : Math.max(0, Math.min(3, 2 - Math.floor(Math.log10(Math.abs(size)))));
}

/** A number to about three figures. */
export function amount(value: number | null): string {
  return figure(value, decimalsFor(value ?? 0));
}

/** The ends of an estimate's interval, or why it has none that is fit to show. */
function intervalOf({ value, low, high, matches }: Estimate): [low: number, high: number] | "few" | "same" {
  if (value === null || low === null || high === null) return "few";
  if (matches < MIN_NARROW_MATCHES && (high - low) / 2 <= NARROW_SHARE * Math.abs(value)) return "few";
  return low === high ? "same" : [low, high];
}

/** The ends that a chart draws. Both are null where the text shows no interval. */
export function drawnEnds(estimate: Estimate): [low: number | null, high: number | null] {
  const interval = intervalOf(estimate);
  return typeof interval === "string" ? [null, null] : interval;
}

/**
 * Such as "41.2 ±3.5". A lopsided interval, as of a share near 0 or 100, is given by its ends: "100 (72–100)". No
 * interval reads as having no width. The terminal and the page both write every estimate with this.
 */
export function withInterval(estimate: Estimate): string {
  const { value } = estimate;
  if (value === null) return NO_DATA;
  const interval = intervalOf(estimate);
  if (typeof interval === "string") return `${amount(value)} ${interval === "few" ? "±?" : "(same)"}`;
  const [low, high] = interval;
  const reach = Math.max(value - low, high - value);
  // The first figure of the reach is always shown, however small it is beside the value.
  const decimals = Math.max(decimalsFor(Math.max(Math.abs(value), reach)), -Math.floor(Math.log10(reach * 1.05)));
  const lopsidedBy = Math.abs(high - value - (value - low));
  if (lopsidedBy <= Math.max(10 ** -decimals / 2, ROUNDING_SHARE * (Math.abs(value) + reach)))
    return `${figure(value, decimals)} ±${figure(reach, decimals)}`;
  const [middle, from, to] = [value, low, high].map((each) => figure(each, high - low >= 10 ? 0 : decimals));
  return `${middle} (${from}–${to})`;
}

/** Such as "41.2 ±3.5 over 12 matches". */
export function withSample(estimate: Estimate): string {
  const sample = estimate.value === null ? "" : ` over ${counted(estimate.matches, "match", "matches")}`;
  return withInterval(estimate) + sample;
}

/** The sample size that heads a column of estimates: the one that most of them have. */
export function usualSample(estimates: readonly (Estimate | undefined)[]): number {
  const counts = new Map<number, number>();
  for (const each of estimates) if (each?.matches) counts.set(each.matches, (counts.get(each.matches) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0]?.[0] ?? 0;
}

/** Such as "n=3", for an estimate that comes from another number of matches than its row or column says. */
export function unusualSample(estimate: Estimate | undefined, usual: number): string {
  return estimate?.value == null || estimate.matches === usual ? "" : `n=${figure(estimate.matches)}`;
}

/** The mark of a budget or a guard. */
export function markOf({ broken, skipped }: Judgement): { label: string; labelStyle: "red" | "green" | "yellow" } {
  if (broken === null) return { label: skipped ? "  skipped  " : "  no data  ", labelStyle: "yellow" };
  return broken ? { label: "  BROKEN   ", labelStyle: "red" } : { label: "  ok       ", labelStyle: "green" };
}

/** What follows the words of a budget or a guard that was not judged, and otherwise nothing. */
export function whyNotJudged({ reason }: Judgement): string {
  return reason === undefined ? "" : `. Not judged: ${reason}`;
}

/** What a budget is about, and what it allows. */
export function budgetWords({ metric, min, max, profile, players, settings = {} }: BudgetResult): {
  subject: string;
  bounds: string;
} {
  const scope = [
    profile ?? [],
    players === undefined ? [] : counted(players, "player"),
    Object.entries(settings).map(([name, value]) => `${name}=${settingText(value)}`),
  ].flat();
  return {
    subject: `${metric}${scope.length > 0 ? ` (${scope.join(", ")})` : ""}`,
    bounds: min === undefined ? `at most ${max}` : max === undefined ? `at least ${min}` : `from ${min} to ${max}`,
  };
}

export function showBudgets(screen: Screen, budgets: readonly BudgetResult[]): void {
  if (budgets.length > 0) screen.section("Budgets", "");
  for (const budget of budgets) {
    const { subject, bounds } = budgetWords(budget);
    screen.wrap(
      `${subject} is ${withSample(budget.estimate)}, and may be ${bounds}${whyNotJudged(budget)}`,
      markOf(budget),
    );
  }
}

/** A metric's change, such as "+12%". */
export const percent = ({ changePct }: Movement): string =>
  changePct === null ? "from 0" : `${changePct > 0 ? "+" : ""}${figure(changePct)}%`;

/** Such as "rise 10% or fall 5%". */
export function guardLimits({ maxRisePct, maxFallPct }: Comparison["guards"][number]): string {
  return [maxRisePct === undefined ? [] : `rise ${maxRisePct}%`, maxFallPct === undefined ? [] : `fall ${maxFallPct}%`]
    .flat()
    .join(" or ");
}
