import { realpath, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import * as v from "valibot";
import { readJson } from "../../node/saved-files.js";
import { UsageError } from "../../node/usage-error.js";
import { isRecord, show } from "../../node/values.js";
import { BUDGET, GUARD } from "../../project/config/balance.js";
import { keepNamed } from "../campaign/pruning.js";
import { BALANCE_FORMAT, type Measured, playedIn } from "../results/balance-report.js";
import type { LocatedRun } from "./run-matches.js";

const number = v.pipe(v.number(), v.finite());
const maybe = v.nullable(number);
const samples = v.record(v.string(), v.strictTuple([number, v.pipe(number, v.minValue(0))]));
export const ESTIMATE = v.object({ value: maybe, low: maybe, high: maybe, matches: number });
export const JUDGEMENT = {
  broken: v.nullable(v.boolean()),
  reason: v.optional(v.string()),
  skipped: v.optional(v.boolean()),
};

export const MEASURED = v.object({
  seed: number,
  setup: v.object({
    ...{ game: v.string(), seconds: number, attempts: number, qualifying: maybe },
    ...{ scan: v.boolean(), live: v.nullable(v.string()), cells: v.array(v.string()) },
  }),
  metrics: v.array(
    v.object({
      name: v.string(),
      scope: v.picklist(["player", "team"]),
      unit: v.nullable(v.string()),
      absentKey: v.picklist(["zero", "none"]),
      isYesOrNo: v.boolean(),
    }),
  ),
  guards: v.record(v.string(), GUARD),
  budgets: v.array(v.object({ ...BUDGET.entries, metric: v.string(), estimate: ESTIMATE, ...JUDGEMENT })),
  digest: v.string(),
  campaign: v.nullable(v.object({ finished: v.boolean(), resumedMatches: number, shard: v.nullable(v.string()) })),
  cells: v.array(
    v.object({
      ...{ name: v.string(), allSettings: v.record(v.string(), v.unknown()) },
      ...{ profiles: v.array(v.string()), network: v.string(), attempts: number },
    }),
  ),
  matches: v.array(
    v.object({
      ...{ cell: number, seed: number, seconds: number, failure: v.nullable(v.string()), team: samples },
      players: v.array(v.object({ profile: v.string(), values: samples })),
    }),
  ),
});

const MAKE = "Make one with: tickproof balance --out DIR";

/** Reads a saved balance report, from its file or its folder. Whatever is wrong with it is thrown as one UsageError. */
export async function readReport(given: string): Promise<LocatedRun> {
  if (typeof given !== "string" || given === "")
    throw new UsageError(`Give a balance report or its folder, not ${show(given)}.`);
  await keepNamed(given);
  const isFolder = (await stat(resolve(given)).catch(() => undefined))?.isDirectory();
  const path = isFolder ? resolve(given, "report.json") : resolve(given);
  const json = await readJson(path, MAKE);
  const report = checkReport(json, path);
  // A copy of the report, or what --json printed, still names the folder that has the rest of its matches.
  const { out } = json as { out?: unknown };
  const origin = typeof out === "string" && report.matches.length < playedIn(report) ? [out] : [];
  for (const folder of origin) await keepNamed(folder);
  return { ...report, folders: [dirname(await realpath(path)), ...origin] };
}

/** The same, for what has been read from `path`. */
export function checkReport(report: unknown, path: string): Measured {
  const refuse = (problem: string): UsageError => new UsageError(`${path} ${problem}`);
  if (!isRecord(report) || report.kind !== "balance") throw refuse(`is not a report of tickproof balance. ${MAKE}`);
  if (typeof report.format !== "number") throw refuse(`is damaged: it has no valid format. ${MAKE}`);
  if (report.format !== BALANCE_FORMAT) {
    throw refuse(`has format ${show(report.format)}, and this version reads ${BALANCE_FORMAT}. Update tickproof.`);
  }
  const result = v.safeParse(MEASURED, report, { abortEarly: true });
  if (!result.success) throw refuse(`is damaged: it has no valid ${v.getDotPath(result.issues[0])}. ${MAKE}`);
  const { setup, cells, matches } = result.output;
  const isWhole = setup.cells.every((name, index) => cells[index]?.name === name);
  if (isWhole && matches.every(({ cell }) => cell in cells)) return result.output;
  throw refuse(`is damaged: its cells are not those of its set-up. ${MAKE}`);
}
