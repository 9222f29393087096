import type { Guard } from "../../project/config/balance.js";
import { type Comparison, type Judgement, type Measured, type Movement, someOf } from "../results/balance-report.js";
import type { PairedSums } from "./paired-sums.js";
import { type Reading, readingAt } from "./readings.js";
import type { RunMatches } from "./run-matches.js";
import { MIN_PAIRS } from "./statistics.js";

/** What a comparison has found, as far as its guards need it. */
export interface Evidence {
  readonly before: Measured;
  readonly after: Measured;
  readonly earlier: RunMatches;
  readonly later: RunMatches;
  readonly sums: ReadonlyMap<Reading, PairedSums>;
  readonly movements: readonly Movement[];
}

/** Holds a comparison against the later run's guards. One that has too little to judge says what it lacks. */
export function judgeGuards(evidence: Evidence): Comparison["guards"] {
  return Object.entries(evidence.after.guards).map(([metric, guard]) => ({
    metric,
    ...guard,
    ...judge(metric, guard, evidence),
  }));
}

function judge(metric: string, guard: Guard, evidence: Evidence): Judgement {
  const { before, after, earlier, later, sums, movements } = evidence;
  const lacking = (reason: string): Judgement => ({ broken: null, reason });
  if (readingAt(after.metrics, metric) === undefined) return lacking("the second run does not declare it");
  const movement = movements.find((one) => one.metric === metric);
  if (movement?.moved && exceeds(movement, guard)) return { broken: true };

  const fedCells = ({ cells }: RunMatches): string[] =>
    [...cells].flatMap(([name, { fed }]) => (fed.has(metric) ? [name] : []));
  const [had, has] = [fedCells(earlier), new Set(fedCells(later))];
  if (has.size === 0) return lacking(`it has no data in ${had.length === 0 ? "either" : "the second"} run`);
  if (readingAt(before.metrics, metric) === undefined) {
    const dropped = Object.keys(before.guards).filter((name) => readingAt(after.metrics, name) === undefined);
    if (dropped.length === 0) return { ...lacking("it is new in the second run"), skipped: true };
    return lacking(`it is new, and the guarded ${someOf(dropped)} is gone. After a renaming, make the baseline again`);
  }
  const lost = had.filter((name) => !has.has(name));
  if (lost.length > 0) return lacking(`the second run has no data on it in ${someOf(lost)}, where the first has`);
  const entries = [...sums];
  const own = entries.find(([{ path }]) => path === metric)?.[1];
  if (own === undefined) return lacking("no match of either run has that key. To forbid a key, give it a budget");
  if (movement === undefined) return lacking(`${had.length === 0 ? "the first run has no" : "no pair has"} data on it`);
  // A rare key may be absent by chance.
  const lostKeys = entries
    .filter(([{ info }, { after, fedPairs }]) => info.name === metric && after[1] === 0 && fedPairs >= MIN_PAIRS)
    .map(([{ path }]) => path);
  if (lostKeys.length > 0) return lacking(`the second run has no data on ${someOf(lostKeys)}, where the first has`);
  if (own.fedPairs < MIN_PAIRS && exceeds(movement, guard))
    return lacking(`the change is too large, but it takes ${MIN_PAIRS} pairs with data to be sure. Play more matches`);
  return { broken: false };
}

function exceeds({ before, after, changePct }: Movement, guard: Guard): boolean {
  const allowedPct = after > before ? guard.maxRisePct : guard.maxFallPct;
  return after !== before && allowedPct !== undefined && Math.abs(changePct ?? Number.POSITIVE_INFINITY) > allowedPct;
}
