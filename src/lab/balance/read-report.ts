import { readFile, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import * as v from "valibot";
import { UsageError } from "../usage-error.js";
import { isRecord, show } from "../values.js";
import { BUDGET, GUARD } from "./config.js";
import { BALANCE_FORMAT, type Measured } from "./report.js";

/** The longest string that Node can hold is about this long. */
const MAX_BYTES = 500 * 2 ** 20;

const number = v.pipe(v.number(), v.finite());
const maybe = v.nullable(number);
const samples = v.record(v.string(), v.strictTuple([number, v.pipe(number, v.minValue(0))]));
const estimate = v.object({ value: maybe, low: maybe, high: maybe, matches: number });

const MEASURED = v.object({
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
    }),
  ),
  guards: v.record(v.string(), GUARD),
  budgets: v.array(v.object({ ...BUDGET.entries, metric: v.string(), estimate, broken: v.nullable(v.boolean()) })),
  cells: v.array(v.object({ name: v.string(), allSettings: v.record(v.string(), v.unknown()) })),
  matches: v.array(
    v.object({
      ...{ cell: number, seed: number, seconds: number, failure: v.nullable(v.string()), team: samples },
      players: v.array(v.object({ profile: v.string(), values: samples })),
    }),
  ),
});

/** Reads a saved balance report, from its file or its folder. Whatever is wrong with it is thrown as one UsageError. */
export async function readReport(given: string): Promise<Measured> {
  if (typeof given !== "string" || given === "")
    throw new UsageError(`Give a balance report or its folder, not ${show(given)}.`);
  let path = resolve(given);
  const refuse = (problem: string): UsageError => new UsageError(`${path} ${problem}`);
  const MAKE = "Make one with: tickproof balance --out DIR";
  let report: unknown;
  try {
    if ((await stat(path)).isDirectory()) path = join(path, "report.json");
    const file = await stat(path);
    if (!file.isFile() || file.size > MAX_BYTES)
      throw refuse(`is not a file of at most ${MAX_BYTES / 2 ** 20} MB. ${MAKE}`);
    report = JSON.parse(textOf(await readFile(path)));
  } catch (error) {
    if (error instanceof UsageError) throw error;
    if (error instanceof SyntaxError) throw refuse(`is not JSON, or is cut short. ${MAKE}`);
    const { code } = error as NodeJS.ErrnoException;
    throw refuse(code === "ENOENT" ? `does not exist. ${MAKE}` : `cannot be read (${code}).`);
  }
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

/** PowerShell saves redirected output as UTF-16. Each decoder drops its own byte-order mark. */
function textOf(bytes: Uint8Array): string {
  const encoding =
    bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : bytes[0] === 0xfe && bytes[1] === 0xff ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding).decode(bytes);
}
