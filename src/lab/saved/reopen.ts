import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, win32 } from "node:path";
import * as v from "valibot";
import { UsageError } from "../../node/usage-error.js";
import { outlineOf } from "../../project/config/outline.js";
import type { ExistingProject, Project } from "../../project/load.js";
import { requireGame } from "../../project/load.js";
import { saveBalance } from "../balance/assemble.js";
import { reportBalance } from "../balance/balance.js";
import { type BalanceOptions, describeBalance, describedPlan, planBalance } from "../balance/plan.js";
import type { FolderLock } from "../campaign/lock.js";
import { type Manifest, readBundle, readManifest } from "../campaign/manifest.js";
import { explainingDisk, withCampaign } from "../campaign/run-campaign.js";
import { HOW_TO_GET_RULES } from "../campaign/trusted-code.js";
import { reportCheck, saveCheck } from "../check/check.js";
import type { CheckOptions, Plan } from "../plan/options.js";
import { describeRun, resolveSettings } from "../plan/plan.js";
import type { BalanceReport } from "../results/balance-report.js";
import type { Finding, Report } from "../results/check-report.js";
import type { Description } from "../results/description.js";
import { CHECK_OPTIONS } from "../results/description.js";
import { recoverDescription } from "./recover-description.js";

export interface ReopenOptions extends Pick<CheckOptions, "onProgress" | "onNotice"> {
  /** The project that played the matches. Without it no finding is shrunk, located or recorded. */
  readonly project?: Project | ExistingProject | undefined;
  /** The report that the folder holds. What it says beyond the saved results is kept, if it is of the same matches. */
  readonly earlier?: Report | BalanceReport | undefined;
  readonly lock?: FolderLock;
}

/**
 * Makes the report of whatever a campaign has saved. It plays no new match and needs no lock, so the campaign may
 * still be running.
 */
export async function reportCampaign(
  out: string,
  { project, earlier, lock, onProgress, onNotice }: ReopenOptions = {},
): Promise<Report | BalanceReport> {
  const saved = await readManifest(out);
  const manifest = { ...saved, description: await descriptionOf([out], saved, project) };
  const { configFile } = project?.bundle ?? (await readBundle(out, manifest));
  const workers = availableParallelism();
  const setup = { out, bundle: project?.bundle, configFile, manifest, workers, lock, onProgress };
  const report = await explainingDisk(out, async () => {
    const made = await withCampaign<Report | BalanceReport>(setup, (campaign) =>
      manifest.command === "check"
        ? reportCheck(campaign, savedPlan(out, manifest, project))
        : reportBalance(campaign, describedPlan(manifest.description, manifest.options, workers)),
    );
    if (earlier?.digest !== made.digest) return made;
    const findings = project === undefined ? earlier.findings.map((finding) => movedTo(out, finding)) : made.findings;
    const { allowed } = project === undefined ? earlier : made;
    const found = { findings, ...(allowed && { allowed }) };
    if (!("kind" in made)) return saveCheck({ ...made, ...found }, out);
    // The baseline is not in the folder, so its comparison cannot be made again.
    const comparison = "comparison" in earlier ? earlier.comparison : null;
    const verdict =
      comparison === null || made.verdict === "fail" || comparison.verdict === "pass"
        ? made.verdict
        : comparison.verdict;
    return saveBalance({ ...made, ...found, comparison, verdict });
  });
  if (project === undefined && report.findings.some(({ recording }) => recording === null))
    onNotice?.(
      `The findings were not shrunk, traced to their lines or recorded, since that runs the game's code. ${HOW_TO_GET_RULES}`,
    );
  return report;
}

/** A check's plan. The game's settings are needed only to play a match, so they are absent without the project. */
function savedPlan(out: string, manifest: Manifest, project: Project | ExistingProject | undefined): Plan {
  const result = v.safeParse(CHECK_OPTIONS, manifest.options, { abortEarly: true });
  if (!result.success)
    throw new UsageError(
      `The campaign in ${out} is damaged: it has no valid options.${v.getDotPath(result.issues[0])}. Name another folder.`,
    );
  const { mode, network, settings, profiles, ...rest } = result.output;
  return {
    ...rest,
    isExisting: manifest.description?.existing === true,
    modes: mode,
    networks: network,
    profiles,
    churn: manifest.options.churn === true,
    widening: manifest.widening,
    live: null,
    settings: project && resolveSettings(settings, outlineOf(project.config)),
    settingsOption: settings,
    workers: availableParallelism(),
  };
}

/** The folder may have been written elsewhere, and on Windows, whose `basename` knows both separators. */
function movedTo(out: string, finding: Finding): Finding {
  const path = finding.recording && join(out, win32.basename(finding.recording));
  return { ...finding, recording: path && existsSync(path) ? path : null };
}

/** The description of a campaign, or of the shards in `folders`. */
export async function descriptionOf(
  folders: readonly string[],
  manifest: Manifest,
  project: Project | ExistingProject | undefined,
): Promise<Description> {
  if (manifest.description !== undefined) return manifest.description;
  try {
    if (project !== undefined) {
      if (manifest.command === "check") return describeRun(project.config);
      const { config } = requireGame(project);
      // Only a folder from 0.1.0 has no description, and it stores `lineupsWith` as `profile`.
      const { profile, ...options } = manifest.options;
      const lineupsWith = profile as BalanceOptions["lineupsWith"];
      return describeBalance(config, planBalance({ ...options, ...(lineupsWith && { lineupsWith }) }, config));
    }
  } catch (error) {
    // This version may refuse options that an earlier one played with.
    if (!(error instanceof UsageError)) throw error;
  }
  return recoverDescription(folders, manifest, await readBundle(folders[0] as string, manifest), HOW_TO_GET_RULES);
}
