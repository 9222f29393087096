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

/** How lopsided an even interval can seem, as a share of its size, once a page has cut its ends to five figures. */
const ROUNDING_SHARE = 0.0002;

/** How many decimals give a number of this size about three figures. */
function decimalsFor(size: number): number {
  return size === 0 ? 0 : Math.max(0, Math.min(3, 2 - Math.floor(Math.log10(Math.abs(size)))));
}

/** A number to about three figures. */
export function amount(value: number | null): string {
  return figure(value, decimalsFor(value ?? 0));
}

/** Such as "41.2 ±3.5". A lopsided interval, as of a share near 0 or 100, is given by its ends: "100 (72–100)". */
export function withInterval({ value, low, high }: Estimate): string {
  if (value === null) return NO_DATA;
  if (low === null || high === null) return amount(value);
  const reach = Math.max(value - low, high - value);
  const decimals = decimalsFor(Math.max(Math.abs(value), reach));
  const lopsidedBy = Math.abs(high - value - (value - low));
  if (lopsidedBy <= Math.max(10 ** -decimals / 2, ROUNDING_SHARE * (Math.abs(value) + reach)))
    return `${figure(value, decimals)} ±${figure(reach, decimals)}`;
  const [middle, from, to] = [value, low, high].map((each) => figure(each, high - low >= 10 ? 0 : decimals));
  return `${middle} (${from}–${to})`;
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
      `${subject} is ${withInterval(budget.estimate)}, and may be ${bounds}${whyNotJudged(budget)}`,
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
