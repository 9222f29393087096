import { type Comparison, isUnproven, type Judgement } from "../../lab/results/balance-report.js";
import { commaSeparated, counted, figure } from "../../text/figures.js";
import { amount, guardLimits, markOf, percent, showBudgets, whyNotJudged, withInterval } from "./estimates.js";
import { type FormatOptions, Screen, verdictLabel } from "./screen.js";

const MAX_MOVEMENTS_SHOWN = 20;
const MAX_MOVEMENTS_NAMED = 3;

/** A comparison as a terminal shows it. */
export function formatComparison(comparison: Comparison, options: FormatOptions = {}): string {
  const screen = new Screen(options);
  const verdict = verdictLabel(comparison.verdict);
  screen.wrap(`${comparison.game}: the second run against the first`, verdict);
  showComparison(screen, comparison);
  showBudgets(screen, comparison.budgets);
  screen.blank();
  screen.wrap(comparisonConclusionOf(comparison), verdict);
  return screen.toString();
}

/** What a gate came to, in a sentence. Undefined if it has no rules. */
export function gateOf(rules: readonly (Judgement & { metric: string })[]): string | undefined {
  if (rules.length === 0) return undefined;
  const sentence = (opening: string, test: (rule: Judgement) => unknown): string[] => {
    const names = [...new Set(rules.filter(test).map(({ metric }) => metric))];
    return names.length === 0 ? [] : [`${opening}: ${names.join(", ")}.`];
  };
  const faults = [...sentence("Broken", ({ broken }) => broken), ...sentence("Too little data to judge", isUnproven)];
  const skipped = sentence("Skipped", (rule) => rule.skipped);
  return [...(faults.length > 0 ? faults : ["No budget or guard is broken."]), ...skipped].join(" ");
}

/** What the gate came to, if there is one, and what moved. */
export function comparisonConclusionOf(comparison: Comparison, budgets = comparison.budgets): string {
  const gate = gateOf([...comparison.guards, ...budgets]);
  return [comparison.doubts ?? [], gate ?? [], movedOf(comparison)].flat().join(" ");
}

function movedOf({ movements, canTell }: Comparison): string {
  const moved = movements.filter((movement) => movement.moved);
  if (moved.length === 0)
    return canTell ? "No metric moved by more than chance would." : "There are too few matches to tell what moved.";
  const named = moved.slice(0, MAX_MOVEMENTS_NAMED).map((one) => `${one.metric} ${percent(one)}`);
  const more = moved.length - named.length;
  return `Moved: ${named.join(", ")}${more > 0 ? ` and ${figure(more)} more` : ""}.`;
}

/** Which metrics moved, and the guards. */
export function showComparison(screen: Screen, comparison: Comparison): void {
  const { pairs, sameSeed, movements, changedSettings } = comparison;
  const moved = movements.filter((movement) => movement.moved);
  const seeds = sameSeed === pairs ? "paired by seed" : `${figure(sameSeed)} with the same seed`;
  screen.section(
    "Moved",
    `${moved.length} of ${counted(movements.length, "metric")}, over ${counted(pairs, "pair")}, ${seeds}`,
  );
  const note = (label: string, phrases: readonly string[]): void =>
    phrases.length > 0 ? screen.wrap(commaSeparated(phrases), { label: `  ${label}: ` }) : undefined;
  note("Settings that differ", changedSettings);
  if (!comparison.canTell)
    screen.wrap("That is too few pairs to be sure of any change. Play more matches.", { label: "  ", style: "yellow" });
  const rows = moved
    .slice(0, MAX_MOVEMENTS_SHOWN)
    .map((one) => [
      one.metric,
      amount(one.before),
      amount(one.after),
      withInterval(one.change),
      percent(one),
      one.p < 0.001 ? "<0.001" : figure(one.p, 3),
    ]);
  if (rows.length > 0) screen.table([["metric", "before", "after", "change", "", "p"]], rows);
  if (moved.length > rows.length)
    screen.wrap(`and ${figure(moved.length - rows.length)} more, in the JSON`, { label: "  ", style: "dim" });
  note("Only in the first", comparison.onlyBefore);
  note("Only in the second", comparison.onlyAfter);

  if (comparison.guards.length > 0) screen.section("Guards", "broken by a change that is both sure and too large");
  for (const guard of comparison.guards) {
    const { metric } = guard;
    const movement = movements.find((one) => one.metric === metric);
    const how = movement === undefined ? "" : ` ${percent(movement)}${movement.moved ? "" : ", within chance"};`;
    screen.wrap(`${metric}${how} may ${guardLimits(guard)}${whyNotJudged(guard)}`, markOf(guard));
  }
}
