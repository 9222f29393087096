import { posix, win32 } from "node:path";
import * as v from "valibot";
import { UsageError } from "../../node/usage-error.js";
import { isRecord, refuseUnknownKeys, show } from "../../node/values.js";
import { didYouMean } from "../../text/nearest.js";

/** The kinds of finding that can be a warning. Every other kind is always an error. */
export const WARNING_KINDS = [
  "ambient-random",
  "ambient-clock",
  "engine-math",
  "machine-dependent",
  "not-in-schema",
  "bad-value",
  "rounded-away",
  "chronic-correction",
  "threw",
  "slow",
  "unplayable",
  "input-dropped",
  "stale-snapshot",
  "standing-delay",
] as const;

/** Accepts warnings that have been reviewed, and never an error. With no `file` or `package`, it accepts all of its kind. */
export interface AllowEntry {
  readonly kind: (typeof WARNING_KINDS)[number];
  /** The file in which the warning's line lies, or a folder above it, from the config's folder. */
  readonly file?: string | undefined;
  /** The package in which the warning arises. */
  readonly package?: string | undefined;
  /** Why the warning is harmless. The report shows it. */
  readonly reason: string;
}

/** Limits the entries and their texts, because every report repeats them. */
const MAX_ENTRIES = 256;
const MAX_TEXT_LENGTH = 1000;

const EXAMPLE = '{ kind: "engine-math", package: "planck", reason: "…" }';
const A_PATH = `a path from the config's folder, such as "src/effects.ts"`;
const A_NAME = 'the name of a package, such as "planck" or "@scope/name"';

const textOf = (what: string): v.GenericSchema<string> =>
  v.pipe(v.string(what), v.regex(/\S/, what), v.maxLength(MAX_TEXT_LENGTH, `at most ${MAX_TEXT_LENGTH} characters`));

const ENTRY = v.object({
  kind: v.picklist(WARNING_KINDS, `a kind that can be a warning: ${WARNING_KINDS.join(", ")}`),
  file: v.optional(
    v.pipe(
      textOf(A_PATH),
      v.check((file) => !win32.isAbsolute(file), A_PATH),
      v.check((file) => !/:\d+$/.test(file), "a path with no line number, because lines move"),
      v.check((file) => !file.includes("*"), "a file or a folder, with no *. A folder stands for all that is in it"),
    ),
  ),
  package: v.optional(v.pipe(textOf(A_NAME), v.regex(/^(?:@[\w.~-]+\/)?[\w~-][\w.~-]*$/, A_NAME))),
  reason: textOf("a text that says why the warning is harmless"),
});

/** The shape of a config's `allow`. Each message completes "must be". */
export const ALLOW = v.optional(
  v.pipe(
    v.array(
      v.pipe(v.custom<v.InferInput<typeof ENTRY>>(isRecord, `an entry such as ${EXAMPLE}`), ENTRY),
      `a list such as [${EXAMPLE}]`,
    ),
    v.maxLength(MAX_ENTRIES, `a list of at most ${MAX_ENTRIES} entries`),
  ),
);

/** Refuses the mistakes for which the shape has no good words. Call it before the shape is checked. */
export function refuseWrongAllowEntries(allow: unknown): void {
  for (const [index, entry] of (Array.isArray(allow) ? allow : []).entries()) {
    if (!isRecord(entry)) continue;
    refuseUnknownKeys(entry, Object.keys(ENTRY.entries), `allow[${index}] has no key`);
    if (entry.file !== undefined && entry.package !== undefined)
      throw new UsageError(`allow[${index}] has both file and package. Keep one, or write an entry for each.`);
    if (typeof entry.kind !== "string" || v.is(ENTRY.entries.kind, entry.kind)) continue;
    const hint =
      didYouMean(entry.kind, WARNING_KINDS) ||
      ` An error cannot be allowed, and must be fixed. The kinds of warning are ${WARNING_KINDS.join(", ")}.`;
    throw new UsageError(`allow[${index}].kind is ${show(entry.kind)}, which is never a warning.${hint}`);
  }
}

/** Whether a `file:line` lies in the file or the folder that an entry names, with either kind of slash. */
export function liesIn(site: string, path: string): boolean {
  const plain = (text: string): string => posix.normalize(`${text.replaceAll("\\", "/").normalize()}/`);
  const [file, named] = [plain(site.replace(/:\d+$/, "")), plain(path)];
  return named === "./" ? !file.startsWith("../") : file.startsWith(named);
}
