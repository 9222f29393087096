import { UsageError } from "../../node/usage-error.js";
import type { ProjectCode } from "../../project/bundle.js";
import type { Project } from "../../project/load.js";
import type { CampaignLimits } from "../plan/campaign-limits.js";
import type { CheckOptions } from "../plan/options.js";
import { Campaign, type CampaignSetup } from "./campaign.js";
import { differences, type Identity } from "./differences.js";
import { FolderLock } from "./lock.js";
import {
  CAMPAIGN_FORMAT,
  type DescribedManifest,
  isCampaign,
  readBundle,
  readManifest,
  writeBundle,
  writeManifest,
} from "./manifest.js";
import { discardIfEmpty, prepareOut } from "./out-folder.js";

const FULL = ["ENOSPC", "EDQUOT", "EFBIG"];

/** A run of `check` or `balance`, checked and ready. */
export interface RunSetup
  extends CampaignLimits,
    Pick<DescribedManifest, "command" | "conditions" | "options" | "widening" | "description"> {
  readonly project: Pick<Project, "bundle">;
  readonly workers: number;
}

/** Starts a run's campaign, or resumes it, and has `work` make the report. */
export async function runCampaign<Report>(
  { project, workers, ...runSetup }: RunSetup,
  { out: given, queue, onProgress, onNotice }: Pick<CheckOptions, "out" | "queue" | "onProgress" | "onNotice">,
  work: (campaign: Campaign) => Promise<Report>,
): Promise<Report> {
  const { bundle } = project;
  // The queue is opened before the folder is made, so that a wrong address leaves nothing behind. Nothing else loads a
  // Redis client.
  const remote =
    queue === undefined
      ? undefined
      : await (await import("./queue/dispatcher.js")).Dispatcher.open(queue, bundle, onNotice);
  try {
    const out = await prepareOut(bundle.root, given, onNotice);
    return await inFolder(out, async (lock) => {
      const head = { format: CAMPAIGN_FORMAT, kind: "campaign", codeHash: bundle.hash, finished: false } as const;
      const wallSec = await requireSame(out, { ...runSetup, ...head, bundle });
      const manifest = { ...head, ...runSetup, wallSec };
      await writeManifest(out, manifest);
      await writeBundle(out, bundle);
      const { configFile } = bundle;
      return withCampaign(
        { out, bundle, configFile, manifest, workers, lock, runner: remote ?? "threads", onProgress },
        work,
      ).catch(async (error: unknown) => {
        if (error instanceof UsageError) {
          lock.confirm();
          await discardIfEmpty(out, given === undefined);
        }
        throw error;
      });
    });
  } finally {
    await remote?.close();
  }
}

/** Opens a campaign for the length of `work`. */
export async function withCampaign<Report>(
  setup: CampaignSetup,
  work: (campaign: Campaign) => Promise<Report>,
): Promise<Report> {
  const campaign = new Campaign(setup);
  try {
    return await work(campaign);
  } finally {
    await campaign.close();
  }
}

/** Does `work` with a folder locked. */
export function inFolder<Result>(out: string, work: (lock: FolderLock) => Promise<Result>): Promise<Result> {
  return explainingDisk(out, async () => {
    const lock = await FolderLock.take(out);
    return work(lock).finally(() => lock.release());
  });
}

/** Turns what a disk refuses in the course of `work` into one message. */
export async function explainingDisk<Result>(out: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    const { code, syscall, message } = (error ?? {}) as NodeJS.ErrnoException;
    if (code === undefined || syscall === undefined) throw error;
    const [cause, fix] = FULL.includes(code) ? ["is full", "Make room"] : [`failed (${message})`, "Put that right"];
    throw new UsageError(
      `The disk of ${out} ${cause}. What was saved there is safe. ${fix}, and run the same command again.`,
    );
  }
}

/** Throws unless a folder is new or holds a campaign that is like this one. Returns how long that has run. */
export async function requireSame(out: string, identity: Identity): Promise<number> {
  if (!isCampaign(out)) return 0;
  const manifest = await readManifest(out);
  const bundle =
    manifest.codeHash === identity.codeHash ? undefined : await readBundle(out, manifest).catch(() => undefined);
  const found = differences({ ...manifest, bundle }, identity, ["was", "is now"]);
  if (found === undefined) return manifest.wallSec;
  throw new UsageError(
    `${out} holds a campaign whose results cannot be mixed with these: ${found}. Name another folder with --out, or remove that one.`,
  );
}

/** Does a live run in its folder. No seed decides its matches, so it is no campaign: its report replaces the last. */
export async function inLiveFolder<Report>(
  bundle: ProjectCode,
  given: string | undefined,
  work: (out: string) => Promise<Report>,
): Promise<Report> {
  const out = await prepareOut(bundle.root, given);
  if (isCampaign(out))
    throw new UsageError(`${out} holds a campaign, which a live run cannot join. Name another folder.`);
  return inFolder(out, () => work(out));
}
