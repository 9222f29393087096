import { mkdtemp, readdir, rm, rmdir, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { makeFolder, unless } from "../../node/make-folder.js";
import { readJson } from "../../node/saved-files.js";
import { UsageError } from "../../node/usage-error.js";
import { isRecord, show } from "../../node/values.js";
import { isCampaign, MANIFEST_FILE, PROJECT_FILE, readManifest } from "./manifest.js";
import { keepNamed, markPrunable, prune } from "./pruning.js";

/** What a run writes beside its report.json. */
const REPORT_FILES = /^(matches\.csv|report\.html|\d+-[a-z-]+\.tpr)$/;

/** Makes the folder for a run's campaign and report, and returns its absolute path. */
export async function prepareOut(
  root: string,
  out: string | undefined,
  onNotice?: (text: string) => void,
): Promise<string> {
  if (out !== undefined) return prepareGiven(out);
  try {
    return await freshRun(root, onNotice)
      .catch(() => freshRun(process.cwd(), onNotice))
      .catch(() => mkdtemp(join(tmpdir(), "tickproof-")));
  } catch {
    throw new UsageError("Cannot write in the project, the working directory or the temporary one. Give --out DIR.");
  }
}

/**
 * Removes a campaign that has saved nothing, which would otherwise refuse the same command once the project is mended.
 * A folder that the user named stays, with whatever else it holds.
 */
export async function discardIfEmpty(out: string, isFresh: boolean): Promise<void> {
  const names = await readdir(out);
  if (names.includes("results") || names.includes("report.json")) return;
  if (isFresh) await rm(out, { recursive: true, force: true });
  else for (const name of [PROJECT_FILE, MANIFEST_FILE]) await rm(join(out, name), { force: true });
}

async function freshRun(base: string, onNotice?: (text: string) => void): Promise<string> {
  const runs = resolve(base, ".tickproof");
  await makeFolder(runs);
  await writeFile(join(runs, ".gitignore"), "*\n", { flag: "wx" }).catch(unless("EEXIST"));
  const time = new Date().toISOString().replace(/[-:Z]/g, "").replace(/[T.]/g, "-");
  const folder = await mkdtemp(join(runs, `${time}-${process.pid}-`));
  await markPrunable(folder);
  await prune(folder, onNotice);
  return folder;
}

async function prepareGiven(out: string): Promise<string> {
  if (typeof out !== "string" || out === "") throw new UsageError(`--out must name a folder, not ${show(out)}.`);
  const folder = resolve(out);
  await keepNamed(folder);
  try {
    await makeFolder(folder);
    if (!(await stat(folder)).isDirectory()) throw new UsageError(`--out ${folder} is a file. Name a folder.`);
    // Permission bits do not tell of a read-only mount, so write something.
    await rmdir(await mkdtemp(join(folder, ".probe-")));
    await requireOurs(folder);
    return folder;
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const reason = (error as Error).message.split(",")[0];
    throw new UsageError(`--out ${folder} cannot be written (${reason}). Name another folder.`);
  }
}

/** Throws if a run might overwrite a file that tickproof did not write. Files of other names are left alone. */
async function requireOurs(folder: string): Promise<void> {
  const refuse = (name: string, what: string): UsageError =>
    new UsageError(`--out would overwrite ${join(folder, name)}, which is not ${what}. Name another folder.`);
  const names = await readdir(folder);
  const hasReport = names.includes("report.json");
  if (hasReport) {
    const report = await readJson(join(folder, "report.json"), "").catch(() => undefined);
    const isOurs = isRecord(report) && ["format", "verdict", "digest", "cells"].every((key) => key in report);
    if (!isOurs) throw refuse("report.json", "a tickproof report");
  }
  if (isCampaign(folder)) await readManifest(folder);
  else {
    const foreign = names.find(
      (name) => name === PROJECT_FILE || name === "results" || (!hasReport && REPORT_FILES.test(name)),
    );
    if (foreign !== undefined) throw refuse(foreign, "tickproof's");
  }
}
