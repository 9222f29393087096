import { type BalanceReport, type Comparison, isUnproven, type Judgement } from "../../lab/results/balance-report.js";
import type { Report } from "../../lab/results/check-report.js";
import { counted, duration, figure } from "../../text/figures.js";
import { campaignRemark } from "../terminal/campaign.js";
import { describeNoTraffic } from "../terminal/findings.js";
import { balanceConclusionOf, balanceScopeOf } from "../terminal/format-balance.js";
import { comparisonConclusionOf } from "../terminal/format-comparison.js";
import { conclusionOf, scopeOf, speedOf } from "../terminal/format-report.js";
import type { Headline, PlayView } from "./data.js";
import type { Subject } from "./subject.js";

type Fact = Headline["facts"][number];

/** The top of the overview. */
export function headlineOf({ report, comparison }: Subject, play: PlayView | null): Headline | null {
  if (comparison !== undefined) return comparisonHeadline(comparison, report);
  if (report === undefined || play === null) return null;
  const isBalance = "kind" in report;
  const matches = isBalance ? report.attempts : report.matches;
  const errors = report.findings.filter(({ severity }) => severity === "error").length;
  const { total, abnormal, byCause } = play.corrections;
  const explained = byCause.unexplained ? `${figure(byCause.unexplained)} unexplained` : "all explained";
  const remark = total === 0 ? "nothing to explain" : `${explained}, ${figure(abnormal)} abnormal`;
  const { sent, applied } = play.inputs;
  const time = isBalance
    ? `${duration(report.simulatedSec)} of play in ${duration(report.wallSec)}${report.setup.live === null ? "" : ", live"}`
    : speedOf(report);
  const scope = isBalance ? balanceScopeOf(report) : report.cells.length > 0 ? scopeOf(report) : report.game;
  return {
    verdict: report.verdict,
    conclusion: isBalance ? balanceConclusionOf(report) : conclusionOf(report),
    scope: `${scope}. ${time}${campaignRemark(report.campaign)}.`,
    cautions: cautionsOf(report),
    matches,
    facts: [
      { label: "Matches", value: figure(matches), remark: `in ${counted(report.cells.length, "cell")}` },
      { label: "Errors", value: figure(errors), remark: counted(report.findings.length - errors, "warning") },
      ...(total === null ? [] : [{ label: "Corrections", value: figure(total), remark }]),
      ...(sent !== null && applied === null ? [{ label: "Inputs", value: figure(sent), remark: "sent" }] : []),
      isBalance && report.comparison !== null
        ? movedFact(report.comparison)
        : { label: "Play", value: duration(report.simulatedSec), remark: `seed ${report.seed}` },
    ],
  };
}

function movedFact({ movements }: Comparison): Fact {
  const value = figure(movements.filter(({ moved }) => moved).length);
  return { label: "Moved", value, remark: `of ${counted(movements.length, "metric")}` };
}

function comparisonHeadline(comparison: Comparison, after: Subject["report"]): Headline {
  const { verdict, game, pairs, sameSeed, guards, budgets } = comparison;
  const broken = (label: string, rules: readonly Judgement[]): Fact => ({
    label,
    value: figure(rules.filter((rule) => rule.broken).length),
    remark: `of ${figure(rules.length)}${rules.some(isUnproven) ? `; ${figure(rules.filter(isUnproven).length)} not judged` : ""}`,
  });
  return {
    verdict,
    conclusion: comparisonConclusionOf(comparison),
    scope: `${game}: the second run against the first.${after ? " Figures that are not comparisons are the second run's." : ""}`,
    cautions: after ? cautionsOf(after) : [],
    matches: after && "kind" in after ? after.attempts : pairs,
    facts: [
      { label: "Pairs of matches", value: figure(pairs), remark: `${figure(sameSeed)} with the same seed` },
      movedFact(comparison),
      broken("Broken guards", guards),
      broken("Broken budgets", budgets),
    ],
  };
}

function cautionsOf(report: Report | BalanceReport): string[] {
  const { campaign, cells } = report;
  const barren = cells.filter((cell) => cell.barren).length;
  const capped = "kind" in report ? report.cells.filter((cell) => cell.capped).length : 0;
  const dropped = "kind" in report ? 0 : report.droppedTicks;
  return [
    !("kind" in report) && report.verdict === "invalid" && describeNoTraffic(report.cells),
    campaign?.finished === false && "This run is unfinished. The figures are of the matches played so far.",
    campaign?.shard && `This is shard ${campaign.shard}. The merge will judge mustHappen and the budgets.`,
    barren > 0 &&
      `${counted(barren, "cell was", "cells were")} given up, after ten matches in a row that hung, ended their worker or never began.`,
    capped > 0 && `${counted(capped, "cell")} ran out of attempts before enough matches had qualified.`,
    dropped > 0 &&
      `The machine did not keep up, and dropped ${counted(dropped, "tick")}. The figures are worse than the networks alone would make them.`,
  ].filter((caution) => typeof caution === "string");
}
