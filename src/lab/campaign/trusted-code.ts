// Decides which code may run to make a report. A folder may come from anyone, so its own copy runs only on request.
import { realpath } from "node:fs/promises";
import { sep } from "node:path";
import { UsageError } from "../../node/usage-error.js";
import { bundleProject, type ProjectCode } from "../../project/bundle.js";
import { type ExistingProject, loadForRecordings, openBundle, type Project } from "../../project/load.js";
import { hasSameCode } from "./differences.js";
import { isCampaign, readBundle, readManifest } from "./manifest.js";

/** Where a game's rules may come from. */
export interface TrustOptions {
  /** The user's own project. Default: the working directory, if it holds one. */
  readonly project?: string | undefined;
  /** Runs the copy of the project that a campaign's folder holds. */
  readonly trustCode?: boolean | undefined;
}

/** Code that may run, and whether it is what played a campaign's matches. */
export interface TrustedCode {
  readonly bundle: ProjectCode;
  readonly isSame: boolean;
}

export const HOW_TO_GET_RULES =
  "Run this in the project that played the matches, or name that project. If you trust the folder's own copy of the code, add --trust-code.";

/** The code that may run for the report or the campaign in `folder`, if there is any. */
export async function findTrustedCode(
  folder: string,
  { project, trustCode }: TrustOptions,
): Promise<TrustedCode | undefined> {
  const manifest = isCampaign(folder) ? await readManifest(folder) : undefined;
  if (trustCode && manifest !== undefined) return { bundle: await readBundle(folder, manifest), isSame: true };
  const bundleOwn = manifest?.description?.existing ? bundleWithPrograms : bundleProject;
  const bundle = await (project === undefined
    ? bundleWorkingDirectory(manifest && folder, bundleOwn)
    : bundleOwn(project));
  if (bundle === undefined || manifest === undefined) return bundle && { bundle, isSame: false };
  if (bundle.hash === manifest.codeHash) return { bundle, isSame: true };
  // The hash also covers the names that tickproof exports, which differ between its versions.
  const saved = await readBundle(folder, manifest).catch(() => undefined);
  return { bundle, isSame: saved !== undefined && hasSameCode(bundle, saved) };
}

/** This runs the config, since only that tells where the programs of an existing game are. */
async function bundleWithPrograms(path: string): Promise<ProjectCode> {
  return (await loadForRecordings(path)).bundle;
}

/** A config that lies in a campaign's folder came with that folder, and is not the user's own. */
async function bundleWorkingDirectory(
  campaign: string | undefined,
  bundle: typeof bundleProject,
): Promise<ProjectCode | undefined> {
  const here = await realpath(".");
  if (isCampaign(here) || (campaign !== undefined && here.startsWith((await realpath(campaign)) + sep)))
    return undefined;
  return bundle(here).catch((error: unknown) => (error instanceof UsageError ? undefined : Promise.reject(error)));
}

/** The default project of a command that cannot do without one. */
export function ownWorkingDirectory(): string {
  if (!isCampaign(".")) return ".";
  throw new UsageError(
    "The working directory is a campaign's folder, and code in it may have come from anyone. Name your project.",
  );
}

/** Loads the project that played a campaign, if it may run. Different code would not play the same matches. */
export async function openPlayedProject(
  folder: string,
  options: TrustOptions,
): Promise<Project | ExistingProject | undefined> {
  const rules = await findTrustedCode(folder, options);
  if (!rules?.isSame) return undefined;
  const wasAskedFor = options.project !== undefined || options.trustCode === true;
  // This version may refuse a config that an earlier one played. The report is then made without the project.
  return openBundle(rules.bundle).catch((error: unknown) =>
    error instanceof UsageError && !wasAskedFor ? undefined : Promise.reject(error),
  );
}
