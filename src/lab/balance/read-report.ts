import { realpath, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import * as v from "valibot";
import { readJson } from "../../node/saved-files.js";
import { UsageError } from "../../node/usage-error.js";
import { isRecord, show } from "../../node/values.js";
import { keepNamed } from "../campaign/pruning.js";
import { BALANCE_FORMAT, type Measured, playedIn } from "../results/balance-report.js";
import { MEASURED } from "../results/balance-shapes.js";
import type { LocatedRun } from "./run-matches.js";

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

/** Checks the JSON that was read from `path`, and throws a UsageError if it is no such report. */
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
