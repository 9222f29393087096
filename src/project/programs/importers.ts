import { resolve } from "node:path";
import type { Metafile } from "esbuild";
import type { Importer } from "../program-code.js";
import { NAMESPACE } from "../virtual-modules.js";
import { packageOf } from "./module-names.js";
import type { Target } from "./target.js";

const SUPPLIED = new RegExp(`^${NAMESPACE}:(?:builtin|native|missing):(?:node:)?(.+)`);

/** For each package and built-in module of a bundle, the import in the project's own code with the shortest way to it. */
export function importersOf({ inputs }: Metafile, { root, texts }: Target): Record<string, Importer> {
  const isOwn = (input: string): boolean => texts.has(resolve(root, input));
  const reached = new Map<string, Importer>();
  for (const [input, { imports }] of Object.entries(inputs)) {
    const lines = texts.get(resolve(root, input))?.split("\n");
    for (const { path, original = path } of lines === undefined ? [] : imports) {
      if (isOwn(path) || reached.has(path)) continue;
      const naming = (line: string): boolean =>
        ['"', "'", "`"].some((quote) => line.includes(quote + original + quote));
      const index = lines?.findIndex((line) => naming(line) && !/^\s*(?:\/\/|\/?\*|import type\b)/.test(line)) ?? -1;
      if (index < 0) continue;
      const specifier = /^(?:@[^/]+\/)?[^./][^/]*/.exec(original)?.[0] ?? packageOf(path) ?? original;
      reached.set(path, { site: `${input}:${index + 1}`, source: lines?.[index]?.trim() ?? "", specifier });
    }
  }
  const importers = new Map<string, Importer>();
  // A Map's iterator also visits what is added meanwhile, which makes this a breadth-first search.
  for (const [input, importer] of reached) {
    const name = SUPPLIED.exec(input)?.[1] ?? packageOf(input);
    if (name !== undefined && !importers.has(name)) importers.set(name, importer);
    for (const { path } of inputs[input]?.imports ?? [])
      if (!isOwn(path) && !reached.has(path)) reached.set(path, importer);
  }
  return Object.fromEntries(importers);
}
