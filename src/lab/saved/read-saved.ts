import * as v from "valibot";
import { CAUSES } from "../../explain/explanation.js";
import { readJson } from "../../node/saved-files.js";
import { UsageError } from "../../node/usage-error.js";
import { isRecord, show } from "../../node/values.js";
import { GUARD } from "../../project/config/balance.js";
import { DETECTORS } from "../../project/config/built-in-metrics.js";
import { figure } from "../../text/figures.js";
import { ESTIMATE, JUDGEMENT, MEASURED } from "../balance/read-report.js";
import { keepNamed } from "../campaign/pruning.js";
import { BALANCE_FORMAT, type BalanceReport, type Comparison } from "../results/balance-report.js";
import { LIVE_MODES, REPORT_FORMAT, type Report } from "../results/check-report.js";
import {
  all,
  CLOSE_UP,
  counts,
  flag,
  maybe,
  maybeText,
  number,
  numbers,
  PATTERN,
  PLACE,
  text,
  texts,
} from "../results/shapes.js";

const SUMMARY = v.object({ ...all(["min", "mean", "max", "p95"], maybe), samples: number });
const INPUTS = v.object(numbers("sent", "applied", "lost", "late", "evicted", "pending", "filled"));
const CORRECTIONS = { ...numbers("total", "abnormal"), byCause: v.object(numbers(...CAUSES)) };
const HEALTH = v.object({
  ...all(["rttMs", "tickSkewMs", "inputDelayMs", "rollbackTicks"], SUMMARY),
  ...all(["missedTickPct", "correctionsPerMin", "heldInputs"], maybe),
  transportRttMs: v.optional(SUMMARY),
  missedTicks: number,
  corrections: v.object({ ...CORRECTIONS, ...numbers("smoothed", "snapped"), size: SUMMARY }),
  inputs: INPUTS,
  bytesPerSec: v.object({ up: maybe, down: maybe }),
});
const ANOMALY = v.object({ ...numbers("count", "perMin"), example: v.nullable(v.object(PLACE)) });
const BYSTANDERS = numbers("longestGapMs", "corrections");
const CELL = {
  ...all(["mode", "network"], text),
  netcodeHealth: v.record(text, HEALTH),
  closeUp: v.nullish(CLOSE_UP),
  anomalies: v.object(all(DETECTORS, v.nullable(ANOMALY))),
  isolation: v.nullable(
    v.object({ score: number, ...BYSTANDERS, control: v.object(BYSTANDERS), removedAfterMs: maybe }),
  ),
  barren: flag,
};
const FINDING = v.object({
  ...all(["kind", "message", "fix", "reproduce"], text),
  ...all(["field", "site", "source", "recording"], maybeText),
  ...numbers("seed", "tick", "count"),
  severity: v.picklist(["error", "warning"]),
  consequences: counts,
});
const RUN = {
  ...numbers("seed", "simulatedSec", "wallSec"),
  verdict: v.picklist(["pass", "fail", "invalid"]),
  digest: text,
  campaign: v.nullable(v.object({ finished: flag, resumedMatches: number, shard: maybeText })),
  findings: v.array(FINDING),
};
const DEMAND = v.object({ event: text, matches: number, matchesPct: maybe, met: flag });

const CHECK = v.object({
  ...RUN,
  ...numbers("matches", "droppedTicks"),
  ...{ game: text, live: v.nullable(v.picklist(LIVE_MODES)), out: maybeText, events: counts, inputs: INPUTS },
  corrections: v.object({ ...CORRECTIONS, patterns: v.array(PATTERN) }),
  cells: v.array(v.object({ ...CELL, ...numbers("players", "matches"), mustHappen: v.array(DEMAND) })),
});

const COMPARISON = v.object({
  ...numbers("pairs", "sameSeed"),
  ...all(["changedSettings", "onlyBefore", "onlyAfter"], texts),
  ...{ verdict: RUN.verdict, game: text, canTell: flag, budgets: MEASURED.entries.budgets },
  movements: v.array(
    v.object({ ...numbers("before", "after", "p"), metric: text, change: ESTIMATE, changePct: maybe, moved: flag }),
  ),
  guards: v.array(v.object({ ...GUARD.entries, metric: text, ...JUDGEMENT })),
  doubts: v.optional(texts),
});

const CATEGORIES = v.record(text, v.record(text, ESTIMATE));
const BALANCE = v.object({
  ...MEASURED.entries,
  ...RUN,
  ...numbers("attempts", "qualified"),
  ...{ out: text, unfed: texts, comparison: v.nullable(COMPARISON) },
  margins: v.array(v.object({ by: text, value: text, categories: CATEGORIES })),
  cells: v.array(
    v.object({
      ...CELL,
      ...numbers("attempts", "qualified"),
      ...{ name: text, lineup: text, profiles: texts, settings: v.record(text, v.unknown()) },
      ...{ failures: counts, capped: flag, categories: CATEGORIES },
    }),
  ),
});

const FIX = "Give a report.json, the --out folder of a run, or a .tpr recording.";

/** Reads what `check`, `balance` or `compare` saved or printed. Whatever is wrong is thrown as one UsageError. */
export async function readSaved(path: string): Promise<Report | BalanceReport | Comparison> {
  await keepNamed(path);
  return checkSaved(await readJson(path, FIX), path);
}

/** The same, for what has been read from `path`. */
export function checkSaved(json: unknown, path: string): Report | BalanceReport | Comparison {
  const refuse = (problem: string): UsageError => new UsageError(`${path} ${problem}`);
  const kind = isRecord(json) ? (json.kind ?? ("cells" in json ? "check" : undefined)) : undefined;
  const schema =
    kind === "check" ? CHECK : kind === "balance" ? BALANCE : kind === "comparison" ? COMPARISON : undefined;
  if (!isRecord(json) || schema === undefined) throw refuse(`is not a report of check, balance or compare. ${FIX}`);
  const format = kind === "check" ? REPORT_FORMAT : BALANCE_FORMAT;
  if (typeof json.format === "number" && json.format > format)
    throw refuse(`has format ${show(json.format)}, and this version reads ${format}. Update tickproof.`);
  const issue = v.safeParse(schema, json, { abortEarly: true }).issues?.[0];
  const isMarked = json.format === format && (kind !== "check" || !("kind" in json));
  if (issue === undefined && isMarked) return kind === "balance" ? doubtingPartial(json as never) : (json as never);
  throw refuse(`is damaged: it has no valid ${issue ? v.getDotPath(issue) : "format"}. Run its command again.`);
}

/** A comparison with no `doubts` was made by 0.1.0, which compared only the matches that its report lists. */
function doubtingPartial(report: BalanceReport): BalanceReport {
  const { comparison, matches, attempts } = report;
  if (comparison === null || comparison.doubts !== undefined || matches.length >= attempts) return report;
  const doubts = [
    `Only ${figure(matches.length)} of this run's ${figure(attempts)} matches were compared. Run tickproof compare on the two folders.`,
  ];
  const doubted = ({ verdict }: Pick<Comparison, "verdict">) => (verdict === "pass" ? "invalid" : verdict);
  return { ...report, verdict: doubted(report), comparison: { ...comparison, verdict: doubted(comparison), doubts } };
}
