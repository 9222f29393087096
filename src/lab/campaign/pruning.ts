// Removes old runs from `.tickproof/`. A folder goes only if all of it is known to be disposable, so any doubt keeps it.
import { existsSync } from "node:fs";
import { readdir, realpath, rm, stat, unlink, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { readJson } from "../../node/saved-files.js";
import { isRecord } from "../../node/values.js";
import { holderOf } from "./lock.js";
import { isCampaign, readManifest } from "./manifest.js";

/** How many runs are kept, counting the new one. */
const KEPT_RUNS = 5;
/** From this many on, each new run says that unfinished ones are piling up. */
const MANY_UNFINISHED = 5;
/** The start time, the process id and a random suffix. Nothing with another name is ever removed. */
const RUN_NAME = /^\d{8}-\d{6}-\d{3}-\d+-\w{6}$/;
/** Only a folder with this file may be removed. Naming the folder removes the file. */
const MARK = ".prunable";
const MARK_TEXT = "tickproof may remove this folder once its run has finished. Delete this file to keep it.\n";
/** What a run writes, beside the recordings that its report names. */
const OWN_FILES = [MARK, "campaign.json", "project.json", "results", "report.json", "report.html", "matches.csv"];
const RESULTS_FILE = /^\w+\.\d+\.bin$/;

/** Marks a new folder as one that nobody has named. */
export function markPrunable(folder: string): Promise<void> {
  return writeFile(join(folder, MARK), MARK_TEXT);
}

/** Keeps a run for good, because the user named its folder or a file in it. Any other path is left as it is. */
export async function keepNamed(path: string): Promise<void> {
  const real = await realpath(path).catch(() => "");
  const folder = [real, dirname(real)].find((each) => RUN_NAME.test(basename(each)));
  // Where the mark cannot be removed, neither can the run.
  if (folder !== undefined) await unlink(join(folder, MARK)).catch(() => {});
}

/** Removes all but the last few of the finished runs that nobody named. `fresh` is the folder of the run that begins. */
export async function prune(fresh: string, onNotice?: (text: string) => void): Promise<void> {
  const runs = dirname(fresh);
  const finished: { folder: string; endedAtMs: number }[] = [];
  const unfinished: string[] = [];
  for (const entry of await readdir(runs, { withFileTypes: true })) {
    const folder = join(runs, entry.name);
    if (!entry.isDirectory() || !RUN_NAME.test(entry.name) || folder === fresh) continue;
    try {
      if (holderOf(folder) !== undefined) continue;
      const manifest = isCampaign(folder) ? await readManifest(folder) : undefined;
      const report = join(folder, "report.json");
      if (manifest?.finished === false || !existsSync(report)) unfinished.push(entry.name);
      else if (!manifest?.shard && existsSync(join(folder, MARK)))
        finished.push({ folder, endedAtMs: (await stat(report)).mtimeMs });
    } catch {
      // It is damaged, or another run is removing it.
    }
  }
  // Runs are ordered by when they ended, so that a long run does not go as soon as it has finished.
  finished.sort((a, b) => a.endedAtMs - b.endedAtMs || (a.folder < b.folder ? -1 : 1));
  for (const { folder } of finished.slice(0, -(KEPT_RUNS - 1))) await removeIfUntouched(folder).catch(() => {});
  if (unfinished.length < MANY_UNFINISHED) return;
  onNotice?.(
    `${runs} holds ${unfinished.length} unfinished runs, which are never pruned. The oldest is ${unfinished.sort()[0]}. Resume one with --out, or delete those that you do not need.`,
  );
}

/** Leaves a folder that was copied here, or that holds anything which its run did not write. */
async function removeIfUntouched(folder: string): Promise<void> {
  const report = await readJson(join(folder, "report.json"), "");
  if (!isRecord(report) || !Array.isArray(report.findings) || typeof report.out !== "string") return;
  if ((await realpath(report.out)) !== (await realpath(folder))) return;
  const own = new Set([...OWN_FILES, ...report.findings.map(({ recording }) => recording && basename(recording))]);
  const names = await readdir(folder);
  const results = names.includes("results") ? await readdir(join(folder, "results")) : [];
  const isUntouched = names.every((name) => own.has(name)) && results.every((name) => RESULTS_FILE.test(name));
  // This throws if the folder was named meanwhile. Without its mark, a folder that stays is not read again.
  await unlink(join(folder, MARK));
  if (isUntouched) await rm(folder, { recursive: true, force: true });
}
