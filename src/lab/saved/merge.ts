import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { UsageError } from "../../node/usage-error.js";
import type { ProjectCode } from "../../project/bundle.js";
import { differences } from "../campaign/differences.js";
import { type Manifest, readBundle, readManifest, writeBundle, writeManifest } from "../campaign/manifest.js";
import { prepareOut } from "../campaign/out-folder.js";
import { keepNamed } from "../campaign/pruning.js";
import { Results } from "../campaign/results.js";
import { inFolder, requireSame } from "../campaign/run-campaign.js";
import { openPlayedProject, type TrustOptions } from "../campaign/trusted-code.js";
import type { CheckOptions } from "../plan/options.js";
import type { BalanceReport } from "../results/balance-report.js";
import type { Report } from "../results/check-report.js";
import { descriptionOf, reportCampaign } from "./reopen.js";

const MAX_NAMED_SHARDS = 12;

interface ShardFolder {
  readonly folder: string;
  readonly manifest: Manifest;
}

/** Puts the results of like campaigns together in one, and returns its report. A match that several have counts once. */
export async function merge(
  folders: readonly string[],
  { out: given, onProgress, onNotice, ...rules }: Pick<CheckOptions, "out" | "onProgress" | "onNotice"> & TrustOptions,
): Promise<Report | BalanceReport> {
  const sources = await readSources(folders, given);
  const [first] = sources as [ShardFolder];
  const bundle = await readBundle(first.folder, first.manifest);
  for (const source of sources) await requireAlike(first, bundle, source);
  const absent = absentShards(sources);
  const manifests = sources.map(({ manifest }) => manifest);
  const largest = manifests.reduce((a, b) => (Number(b.options.matches) > Number(a.options.matches) ? b : a));
  const project = await openPlayedProject(first.folder, rules);
  const description = await descriptionOf(
    sources.map(({ folder }) => folder),
    largest,
    project,
  );
  const out = await prepareOut(process.cwd(), given, onNotice);

  return inFolder(out, async (lock) => {
    const earlierSec = await requireSame(out, { ...first.manifest, bundle });
    const wallSec = Math.max(
      earlierSec,
      manifests.reduce((sum, manifest) => sum + manifest.wallSec, 0),
    );
    const merged = { ...largest, description, shard: null, wallSec, finished: false };
    await writeManifest(out, merged);
    await writeBundle(out, bundle);
    const results = new Results(out);
    for (const { folder } of sources) for (const _ of results.absorb(new Results(folder))) await nextTurn();
    await results.sync();
    await writeManifest(out, {
      ...merged,
      finished: absent === undefined && manifests.every(({ finished }) => finished),
    });

    const report = await reportCampaign(out, { project, lock, onProgress, onNotice });
    if (report.campaign?.finished) return report;
    if (absent !== undefined) onNotice?.(absent);
    for (const { folder, manifest } of sources) if (!manifest.finished) onNotice?.(`${folder} is unfinished.`);
    return report;
  });
}

async function readSources(folders: readonly string[], out: string | undefined): Promise<ShardFolder[]> {
  const sources = new Map<string, ShardFolder>();
  for (const folder of folders.map((path) => resolve(path))) {
    await keepNamed(folder);
    const manifest = await readManifest(folder);
    sources.set(await realpath(folder), { folder, manifest });
  }
  // A pattern such as runs/* takes in the merged folder too, the second time. A shard is never written to.
  const own = out === undefined ? "" : await realpath(out).catch(() => "");
  if (sources.get(own)?.manifest.shard) throw new UsageError("--out names one of the shards. Name a new folder.");
  if (sources.size > 1) sources.delete(own);
  return [...sources.values()];
}

async function requireAlike(first: ShardFolder, bundle: ProjectCode, { folder, manifest }: ShardFolder): Promise<void> {
  const other = manifest.codeHash === bundle.hash ? bundle : await readBundle(folder, manifest).catch(() => undefined);
  const found = differences({ ...first.manifest, bundle }, { ...manifest, bundle: other }, ["is", "in the second"]);
  if (found === undefined) return;
  throw new UsageError(
    `${first.folder} and ${folder} cannot be merged: ${found}. Run every shard with the same code and flags.`,
  );
}

/** The shards that are not among these, in words. */
function absentShards(sources: readonly ShardFolder[]): string | undefined {
  const shards = sources.flatMap(({ manifest }) => manifest.shard ?? []);
  const count = Math.max(0, ...shards.map((shard) => shard.count));
  const absent = Array.from({ length: count }, (_, index) => index + 1)
    .filter((number) => !shards.some((shard) => shard.number === number && shard.count === count))
    .map((number) => `${number}/${count}`);
  if (absent.length === 0) return undefined;
  const more = absent.length > MAX_NAMED_SHARDS ? ` and ${absent.length - MAX_NAMED_SHARDS} more` : "";
  return `No folder was given for ${absent.length === 1 ? "shard" : "shards"} ${absent.slice(0, MAX_NAMED_SHARDS).join(", ")}${more}.`;
}
