import type { Message } from "esbuild";
import { UsageError } from "../node/usage-error.js";
import { didYouMean } from "../text/nearest.js";
import { authoredLine, errorAt } from "./sites.js";
import { NAMESPACE, PUBLIC_MODULES } from "./virtual-modules.js";

const MISSING_EXPORT = new RegExp(`^No matching export in "${NAMESPACE}:(.+)" for import "(.+)"$`);
const UNRESOLVED = /^Could not resolve "(.+)"$/;
const NO_LOADER = /^No loader is configured for "(.+?)" files: (.+)/;
const UTF16_JSON = /^Unexpected "\\xf[ef]" in JSON$/;
const PACKAGE_FIX =
  "Install it, or check its name. A workspace package may need building, and an alias belongs in tsconfig.json's paths.";

/** The advice for errors whose cure depends on the kind of project. */
export interface Fixes {
  unresolved(specifier: string): string;
  /** `file` is relative to the project. */
  noLoader(file: string): string;
}

const GAME_FIXES: Fixes = {
  unresolved: (specifier) => (/^[./]/.test(specifier) ? "Check the file's path." : PACKAGE_FIX),
  noLoader: () => "End its path in ?raw for its text, or in ?url for a data: URL.",
};

/** Turns the first of esbuild's `count` errors into one message. The others often follow from it. */
export function describeBuildErrors(first: Message, count: number, fixes = GAME_FIXES): UsageError {
  if (first.detail instanceof UsageError) return first.detail;
  const more = count > 1 ? ` (${count - 1} more ${count === 2 ? "error follows" : "errors follow"}.)` : "";
  const text = reword(first, fixes) + more;
  const { location } = first;
  if (location === null || location.file.startsWith(NAMESPACE)) return new UsageError(text);
  return errorAt({ site: `${location.file}:${location.line}`, source: authoredLine(location.lineText) }, text);
}

function reword({ text, notes }: Message, fixes: Fixes): string {
  const [, from, name] = MISSING_EXPORT.exec(text) ?? [];
  if (from !== undefined && name !== undefined) return `"${from}" has no export "${name}".${exportHint(from, name)}`;
  const [, specifier] = UNRESOLVED.exec(text) ?? [];
  if (specifier !== undefined) {
    const fix = fixes.unresolved(specifier);
    return `Cannot find "${specifier}". ${fix}${didYouMean(specifier, Object.keys(PUBLIC_MODULES))}`;
  }
  if (UTF16_JSON.test(text)) return "This file is UTF-16. Save it as UTF-8.";
  const [, extension, file = ""] = NO_LOADER.exec(text) ?? [];
  if (extension !== undefined) return `A ${extension} file cannot be imported as it is. ${fixes.noLoader(file)}`;
  // esbuild's other notes are about its own options, which a user of tickproof cannot set.
  const suggestion = notes.find((note) => note.text.startsWith("Did you mean"));
  return `${text.replace(/(?<![.?])$/, ".")}${suggestion === undefined ? "" : ` ${suggestion.text}`}`;
}

function exportHint(from: string, name: string): string {
  const home = Object.entries(PUBLIC_MODULES).find(([, exported]) => name in exported);
  if (home !== undefined) return ` Import it from "${home[0]}".`;
  const names = Object.keys(PUBLIC_MODULES[from] ?? {});
  return didYouMean(name, names) || ` Inside a project it has ${names.join(", ")}. Import types with "import type".`;
}
