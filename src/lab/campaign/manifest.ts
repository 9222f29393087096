import { existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { readJson, writeWhole } from "../../node/saved-files.js";
import { UsageError } from "../../node/usage-error.js";
import { isRecord, show } from "../../node/values.js";
import type { ProjectCode } from "../../project/bundle.js";
import { MAX_SHARDS } from "../plan/campaign-limits.js";
import { DESCRIPTION_SHAPE } from "../results/description.js";
import { all, text, texts } from "../results/shapes.js";

/** The version of a campaign's folder and of all its files. */
export const CAMPAIGN_FORMAT = 1;
export const MANIFEST_FILE = "campaign.json";
export const PROJECT_FILE = "project.json";

const FIX = "Name another folder.";

const seconds = v.pipe(v.number(), v.finite(), v.minValue(0));
const part = v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(MAX_SHARDS));

const MANIFEST = v.object({
  format: v.literal(CAMPAIGN_FORMAT),
  kind: v.literal("campaign"),
  command: v.picklist(["check", "balance"]),
  codeHash: v.string(),
  /** Everything besides the code that decides the matches. The keys are stored, and messages quote them. */
  conditions: v.record(v.string(), v.string()),
  /** The options of the latest run, from which its plan can be made again. */
  options: v.record(v.string(), v.unknown()),
  /** Absent where every match is an ordinary one, as in a folder from 0.1.0. */
  widening: v.optional(v.object({ players: v.pipe(v.number(), v.integer(), v.minValue(1)), isLonger: v.boolean() })),
  /** A folder from 0.1.0 has no description. */
  description: v.optional(DESCRIPTION_SHAPE),
  forSec: v.nullable(seconds),
  shard: v.nullable(v.object({ number: part, count: part })),
  /** The wall-clock time of all the campaign's runs together. */
  wallSec: seconds,
  /** Whether the latest run played all that it was asked to. */
  finished: v.boolean(),
});

const PROGRAM = v.object({
  ...all(["file", "code", "map", "hash"], text),
  sloppyNames: v.nullable(texts),
  importers: v.record(text, v.object(all(["site", "source", "specifier"], text))),
});

const BUNDLE = v.object({
  root: v.string(),
  configFile: v.string(),
  code: v.string(),
  map: v.string(),
  hash: v.string(),
  programs: v.optional(v.object({ server: PROGRAM, client: PROGRAM, workers: v.array(PROGRAM) })),
});

/** What a campaign is, and how far it has come. */
export type Manifest = v.InferOutput<typeof MANIFEST>;

/** The manifest of a campaign that is open. */
export type DescribedManifest = Manifest & Required<Pick<Manifest, "description">>;

export function isCampaign(folder: string): boolean {
  return existsSync(join(folder, MANIFEST_FILE));
}

/** Reads a campaign's manifest. Whatever is wrong with it is thrown as one UsageError. */
export async function readManifest(folder: string): Promise<Manifest> {
  const path = join(folder, MANIFEST_FILE);
  const fix = isCampaign(folder) ? FIX : "Name the --out folder of a check or a balance run.";
  return checkManifest(await readJson(path, fix), path);
}

/** Checks a manifest that has been read from `path`. */
export function checkManifest(json: unknown, path: string): Manifest {
  if (!isRecord(json) || json.kind !== "campaign") throw new UsageError(`${path} is not tickproof's. ${FIX}`);
  if (typeof json.format === "number" && json.format > CAMPAIGN_FORMAT)
    throw new UsageError(
      `${path} has format ${show(json.format)}, and this version reads ${CAMPAIGN_FORMAT}. Update tickproof.`,
    );
  const result = v.safeParse(MANIFEST, json, { abortEarly: true });
  if (result.success) return result.output;
  throw new UsageError(`${path} is damaged: it has no valid ${v.getDotPath(result.issues[0])}. ${FIX}`);
}

export function writeManifest(folder: string, manifest: Manifest): Promise<void> {
  return writeWhole(join(folder, MANIFEST_FILE), `${JSON.stringify(manifest, null, 2)}\n`);
}

/** The campaign's copy of the project. */
export async function readBundle(folder: string, { codeHash, description }: Manifest): Promise<ProjectCode> {
  const path = join(folder, PROJECT_FILE);
  const fix = "Run the campaign's command again, which writes it anew.";
  const json = await readJson(path, fix);
  if (v.is(BUNDLE, json) && json.hash === codeHash && !json.programs === !description?.existing)
    return json as ProjectCode;
  throw new UsageError(`${path} is damaged, or is another campaign's. ${fix}`);
}

export function writeBundle(folder: string, bundle: ProjectCode): Promise<void> {
  return writeWhole(join(folder, PROJECT_FILE), JSON.stringify(bundle));
}
