import { isDeepStrictEqual } from "node:util";
import { VERSION } from "../../node/package.js";
import { isRecord } from "../../node/values.js";
import type { ProjectCode } from "../../project/bundle.js";
import { HOST, NAMESPACE } from "../../project/virtual-modules.js";
import type { Manifest } from "./manifest.js";

const MAX_NAMED = 5;
const LIBRARY_BINDING = new RegExp(`^var [\\w$]+ = ${HOST}\\.modules\\["tickproof"\\]\\.\\w+;\\n`, "gm");

/** What two campaigns must share for their results to go together. */
export interface Identity extends Pick<Manifest, "command" | "codeHash" | "conditions"> {
  /** The code is used only to name the files that differ. */
  readonly bundle: ProjectCode | undefined;
}

/** What starts the key of a setting in a manifest's `conditions`. It is part of the stored format, so it cannot change. */
export const SETTING_KEY = "the setting ";

/** A manifest's `conditions`, from values by their flags and the game's settings. */
export function manifestConditions(
  values: Readonly<Record<string, unknown>>,
  settings: unknown,
): Record<string, string> {
  const named = Object.entries(isRecord(settings) ? settings : {}).map(([name, value]) => [SETTING_KEY + name, value]);
  const entries = [["tickproof's version", VERSION], ...Object.entries(values), ...named];
  const text = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  return Object.fromEntries(entries.flatMap(([name, value]) => (value === undefined ? [] : [[name, text(value)]])));
}

/** How the second differs from the first, in words, or undefined. `tense` reads like ["was", "is now"]. */
export function differences(a: Identity, b: Identity, [was, is]: readonly [string, string]): string | undefined {
  if (a.command !== b.command) return `the command ${was} ${a.command}, and ${is} ${b.command}`;
  const found = Object.keys({ ...a.conditions, ...b.conditions }).flatMap((name) => {
    const [from = "not given", to = "not given"] = [a.conditions[name], b.conditions[name]];
    return from === to ? [] : [`${name} ${was} ${from}, and ${is} ${to}`];
  });
  if (a.codeHash !== b.codeHash) {
    const files = a.bundle && b.bundle ? changedFiles(a.bundle, b.bundle) : [];
    found.unshift(`the project's code differs${files.length > 0 ? ` in ${some(files, ", ")}` : ""}`);
  }
  return found.length === 0 ? undefined : some(found, "; ");
}

/** Whether two bundles have the same code, apart from the list of what their versions of tickproof export. */
export function hasSameCode(a: ProjectCode, b: ProjectCode): boolean {
  const codeOf = (bundle: ProjectCode): string[] =>
    partsOf(bundle).map(({ code }) => code.replace(LIBRARY_BINDING, ""));
  return isDeepStrictEqual(codeOf(a), codeOf(b));
}

/** The config's code, and then the programs of an existing game. */
function partsOf({ programs, ...config }: ProjectCode): Pick<ProjectCode, "code" | "map">[] {
  return programs === undefined ? [config] : [config, programs.server, programs.client, ...programs.workers];
}

function some(all: readonly string[], separator: string): string {
  const more = all.length > MAX_NAMED ? [`and ${all.length - MAX_NAMED} more`] : [];
  return [...all.slice(0, MAX_NAMED), ...more].join(separator);
}

function changedFiles(a: ProjectCode, b: ProjectCode): string[] {
  const [before, after] = [new Map(partsOf(a).flatMap(sourcesOf)), new Map(partsOf(b).flatMap(sourcesOf))];
  return [...new Set([...before.keys(), ...after.keys()])].filter(
    (file) => before.get(file) !== after.get(file) && !file.includes(`${NAMESPACE}:`),
  );
}

function sourcesOf({ map }: Pick<ProjectCode, "map">): [file: string, text: unknown][] {
  try {
    const { sources, sourcesContent } = JSON.parse(map) as Record<"sources" | "sourcesContent", string[]>;
    return sources.map((file, index) => [decodeURIComponent(file), sourcesContent[index]]);
  } catch {
    return [];
  }
}
