import { join } from "node:path";
import { writeWhole } from "../../node/saved-files.js";
import { outlineOf } from "../../project/config/outline.js";
import { loadAnyProject } from "../../project/load.js";
import type { Campaign } from "../campaign/campaign.js";
import { manifestConditions } from "../campaign/differences.js";
import { inLiveFolder, runCampaign } from "../campaign/run-campaign.js";
import type { CellPlan } from "../campaign/schedule.js";
import { Findings } from "../faults/findings.js";
import { campaignLimitsOf } from "../plan/campaign-limits.js";
import type { CheckOptions, Plan } from "../plan/options.js";
import { describeRun, makePlan } from "../plan/plan.js";
import { reproduceCommand } from "../plan/reproduce.js";
import { specOf } from "../plan/specs.js";
import { countedPartOf, describeWidening, wideningOf } from "../plan/wide.js";
import type { Report } from "../results/check-report.js";
import type { MatchSpec } from "../results/match-spec.js";
import { MAX_MATCHES } from "../results/match-spec.js";
import { conclude } from "../tally/conclude.js";
import { addExcerpts } from "../tally/gap-tally.js";
import { RunTally } from "../tally/run-tally.js";

/**
 * Plays a project's game with bots over simulated networks, and returns the report that `tickproof check` prints.
 * A failed check is a report too. Only a wrong option, project or folder throws.
 */
export async function check(options: CheckOptions = {}): Promise<Report> {
  const startMs = performance.now();
  const limits = campaignLimitsOf(options);
  const project = await loadAnyProject(options.project ?? ".");
  const { bundle, config } = project;
  const ordinary = makePlan(
    limits.forSec === null ? options : { ...options, matches: options.matches ?? MAX_MATCHES },
    config,
  );
  const widening = wideningOf(options, ordinary, outlineOf(config));
  const plan = { ...ordinary, widening };
  const { live, modes, networks, without, players, profiles, matches, seconds, seed, workers } = plan;
  const description = describeRun(config);
  if (live !== null) {
    return inLiveFolder(bundle, options.out, async (out) => {
      const run = {
        bundle,
        plan,
        tally: new RunTally(plan, description),
        out,
        onProgress: options.onProgress,
        startMs,
      };
      // The server and its sockets are loaded only for a run that needs them.
      const report = await (await import("../live/check-live.js")).checkLive(run, live);
      return saveCheck({ ...report, serverOnly: description.serverOnly }, out);
    });
  }

  const flags = {
    "--mode": modes.join(),
    "--network": networks.join(),
    "--without": [...without].sort().join() || undefined,
    "--churn": plan.churn && "given",
    "--players": players,
    "--profiles": profiles?.join(),
    "--seconds": seconds,
    "--seed": seed,
    "what the wide matches add": widening && describeWidening(widening, plan),
  };
  const resolved = {
    mode: modes,
    network: networks,
    ...(without.length > 0 && { without }),
    churn: plan.churn,
    players,
    profiles,
    matches,
    seconds,
    seed,
    settings: plan.settingsOption,
    shrinkSec: plan.shrinkSec,
  };
  const conditions = manifestConditions(flags, plan.settings);
  const runSetup = {
    ...limits,
    command: "check",
    conditions,
    options: resolved,
    widening,
    description,
    project,
    workers,
  } as const;
  return runCampaign(runSetup, options, (campaign) => reportCheck(campaign, plan));
}

/** Plays a check's campaign until it is done or reaches a limit, and saves the report. */
export async function reportCheck(campaign: Campaign, plan: Plan): Promise<Report> {
  const { configFile, description, out, pool } = campaign;
  const tally = new RunTally(plan, description);
  const cells = tally.cells.map(
    (cell) =>
      ({
        cell,
        limit: plan.matches,
        wanted: Number.POSITIVE_INFINITY,
        specAt: (index: number): MatchSpec => ({
          ...specOf(plan, cell.network, index, cell.mode),
          ...(!description.existing && { gaps: true }),
        }),
        add: (spec, result, index) => cell.add(countedPartOf(result, spec), spec, index),
      }) satisfies CellPlan & { cell: unknown },
  );
  await campaign.play(cells);

  // One match with no shrinking is a reproduce command, which is to show its fault and be quick.
  const isQuick = plan.matches === 1 && plan.shrinkSec === 0;
  await Promise.all(
    cells.map(async ({ cell, specAt }, index) => {
      cell.isBarren = campaign.isBarren(index);
      if (!isQuick && !description.existing) cell.isolation = await campaign.isolate(index, specAt(0));
    }),
  );
  const { cases } = Findings.of(tally.cells.map(({ findings }) => findings));
  const reproduce = (spec: MatchSpec): string => reproduceCommand(configFile, plan, spec);
  const findings = await conclude(cases, pool, { ...plan, matches: tally.matches }, reproduce, out, description.allow);
  const report = tally.toReport(findings, out, campaign.wallSec, campaign.figures);
  if (report.notReached?.lines.length) addExcerpts(report.notReached.lines, (await campaign.code()).map);
  return saveCheck({ ...report, serverOnly: description.serverOnly }, out);
}

export async function saveCheck(report: Report, out: string): Promise<Report> {
  await writeWhole(join(out, "report.json"), `${JSON.stringify(report, null, 2)}\n`);
  return report;
}
