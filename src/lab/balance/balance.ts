import { toJson } from "../../game/json-form.js";
import { UsageError } from "../../node/usage-error.js";
import { metricNamesOf, requireMetric } from "../../project/config/balance.js";
import { loadAnyProject, requireGame } from "../../project/load.js";
import type { Campaign } from "../campaign/campaign.js";
import { manifestConditions } from "../campaign/differences.js";
import { inLiveFolder, runCampaign } from "../campaign/run-campaign.js";
import { campaignLimitsOf } from "../plan/campaign-limits.js";
import type { BalanceReport, Measured } from "../results/balance-report.js";
import type { TalliedGame } from "../results/description.js";
import { MAX_MATCHES } from "../results/match-spec.js";
import { assembleReport } from "./assemble.js";
import { CellRun } from "./cell-run.js";
import { requireAlike } from "./compare.js";
import { type BalanceOptions, type BalancePlan, describeBalance, planBalance } from "./plan.js";
import { playLiveCell, playSimulated } from "./play-cells.js";
import { readReport } from "./read-report.js";

/** The options that a campaign saves. With the seed and the length, they are enough to plan its cells again. */
const SAVED_OPTIONS = [
  "mode",
  "network",
  "lineup",
  "lineupsWith",
  "players",
  "settings",
  "matches",
  "qualifying",
  "attempts",
  "scan",
] as const;

/**
 * Plays a project's matrix with bots, and returns the report that `tickproof balance` prints. It also saves that as
 * report.json and matches.csv. A broken gate is a report too. Only a wrong option, project or baseline throws.
 */
export function balance(options: BalanceOptions = {}): Promise<BalanceReport> {
  return runBalance(options, []);
}

/** Like `balance`, but first makes sure that the project has the metrics that its caller is going to print. */
export async function runBalance(options: BalanceOptions, wanted: readonly string[]): Promise<BalanceReport> {
  const startMs = performance.now();
  const limits = campaignLimitsOf(options);
  const project = await loadAnyProject(options.project ?? ".");
  const { config } = project;
  const isEndless =
    limits.forSec !== null && [options.matches, options.qualifying, options.attempts].every((n) => n === undefined);
  const counted = isEndless ? { ...options, matches: MAX_MATCHES } : options;
  const plan = planBalance(counted, config);
  const { setup, seed, cells, workers } = plan;
  for (const name of wanted) requireMetric(name, metricNamesOf(config), "--metric: ");
  if (limits.shard !== null && setup.qualifying !== null)
    throw new UsageError(
      "A shard cannot know how many matches qualify in the others. Give --matches, --scan or --for.",
    );
  if (limits.shard !== null && options.baseline !== undefined)
    throw new UsageError("A shard is too little to compare. Leave out --baseline, and run compare after the merge.");
  // This comes before any match is played, and before the folder is made, which may remove an old run.
  const baseline = options.baseline === undefined ? undefined : await readReport(options.baseline);
  if (baseline !== undefined) requireAlike(baseline.setup, setup);
  const description = describeBalance(config, plan);
  if (setup.live !== null) {
    return inLiveFolder(project.bundle, options.out, async (out) => {
      const runs = runsOf(plan, description);
      const findings = await playLiveCell(requireGame(project), runs[0] as CellRun, out, options.onProgress);
      return assembleReport({
        plan,
        description,
        runs,
        findings,
        baseline,
        out,
        wallSec: Math.round(performance.now() - startMs) / 1000,
      });
    });
  }

  const names = Object.fromEntries(
    cells.map(({ name, profiles }, index) => [`cell ${index + 1}`, `${name} (${profiles})`]),
  );
  const flags = { "--seed": seed, "--seconds": setup.seconds, "the number of cells": cells.length, ...names };
  const conditions = manifestConditions(flags, cells[0]?.plan.settings);
  const resolved = {
    ...Object.fromEntries(SAVED_OPTIONS.map((name) => [name, toJson(counted[name])])),
    seed,
    seconds: setup.seconds,
  };
  const runSetup = {
    ...limits,
    command: "balance",
    conditions,
    options: resolved,
    description,
    project,
    workers,
  } as const;
  return runCampaign(runSetup, options, (campaign) => reportBalance(campaign, plan, baseline));
}

/** Plays a matrix's campaign until it is done or reaches a limit, and saves the report. */
export async function reportBalance(
  campaign: Campaign,
  plan: BalancePlan,
  baseline?: Measured,
): Promise<BalanceReport> {
  const { description, out } = campaign;
  const runs = runsOf(plan, description);
  const findings = await playSimulated(campaign, runs);
  return assembleReport({ plan, description, runs, findings, baseline, out, wallSec: campaign.wallSec, campaign });
}

function runsOf({ cells, setup }: BalancePlan, config: TalliedGame): CellRun[] {
  return cells.map((cell, index) => new CellRun(cell, index, setup, config));
}
