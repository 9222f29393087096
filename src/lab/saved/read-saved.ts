import * as v from "valibot";
import { readJson } from "../../node/saved-files.js";
import { UsageError } from "../../node/usage-error.js";
import { isRecord, show } from "../../node/values.js";
import { figure } from "../../text/figures.js";
import { keepNamed } from "../campaign/pruning.js";
import { BALANCE_FORMAT, type BalanceReport, type Comparison } from "../results/balance-report.js";
import { BALANCE_REPORT, COMPARISON } from "../results/balance-shapes.js";
import { CHECK_REPORT, REPORT_FORMAT, type Report } from "../results/check-report.js";

const FIX = "Give a report.json, the --out folder of a run, or a .tpr recording.";

/** Reads what `check`, `balance` or `compare` saved or printed. Whatever is wrong is thrown as one UsageError. */
export async function readSaved(path: string): Promise<Report | BalanceReport | Comparison> {
  await keepNamed(path);
  return checkSaved(await readJson(path, FIX), path);
}

/** Checks the JSON that was read from `path`, and throws a UsageError if it is no such report. */
export function checkSaved(json: unknown, path: string): Report | BalanceReport | Comparison {
  const refuse = (problem: string): UsageError => new UsageError(`${path} ${problem}`);
  const kind = isRecord(json) ? (json.kind ?? ("cells" in json ? "check" : undefined)) : undefined;
  const schema =
    kind === "check"
      ? CHECK_REPORT
      : kind === "balance"
        ? BALANCE_REPORT
        : kind === "comparison"
          ? COMPARISON
          : undefined;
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
