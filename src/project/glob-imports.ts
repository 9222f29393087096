import { dirname, isAbsolute, resolve } from "node:path";
import type { AnyNode, CallExpression, MemberExpression } from "acorn";
import { createPathsMatcher, getTsconfig, parseTsconfig } from "get-tsconfig";
import { globSync } from "tinyglobby";
import { UsageError } from "../node/usage-error.js";
import type { ExistingGame } from "./config/existing.js";
import { referencedFrom } from "./referenced-aliases.js";
import { nameOf } from "./source-files.js";
import { viteRootOf } from "./vite-env.js";

interface GlobOptions {
  readonly eager?: boolean;
  readonly import?: string;
  readonly query?: string | Record<string, string>;
  readonly as?: string;
  readonly base?: string;
  readonly exhaustive?: boolean;
}

/** The project that a glob is in. `game` is for an existing game, and `onFile` is told of each file that matches. */
interface Globbing {
  readonly root: string;
  readonly game?: ExistingGame;
  readonly onFile?: (path: string) => void;
}

/**
 * The object that a call of `import.meta.glob` stands for, as source text. `addImport` adds a static import to the file,
 * and returns the name of its namespace.
 */
export function globImports(
  call: CallExpression,
  path: string,
  target: Globbing,
  addImport: (specifier: string) => string,
): string {
  const refuse = (reason: string): never => {
    const name = nameOf(path, target.root);
    const stub = target.game ? `, or in existing add stub: [${JSON.stringify(`./${name}`)}]` : "";
    throw new UsageError(`${name}: import.meta.glob ${reason}${stub}.`);
  };
  const [given, options = {}] = call.arguments.map((node) => literalOf(node, refuse)) as [unknown, GlobOptions?];
  const patterns = [given].flat().map(String);
  const viteRoot = viteRootOf(path, target.root);
  const within = (folder: string, pattern: string): [string, string] =>
    pattern.startsWith("/") ? [viteRoot, `.${pattern}`] : [folder, pattern];
  const base = resolve(...within(dirname(path), options.base ?? "."));

  const find = (pattern: string): string[] => {
    const [cwd, relative] = /^[./]|^\*\*/.test(pattern)
      ? within(pattern.startsWith("**") ? viteRoot : base, pattern)
      : (unalias(pattern, path, target) ?? refuse(`cannot follow "${pattern}". Start the pattern with ./ or /`));
    const ignore = options.exhaustive ? [] : ["**/node_modules/**"];
    return globSync(relative, { cwd, ignore, absolute: true, dot: options.exhaustive, expandDirectories: false });
  };
  const wanted = patterns.filter((pattern) => !pattern.startsWith("!"));
  const unwanted = patterns.filter((pattern) => pattern.startsWith("!")).flatMap((pattern) => find(pattern.slice(1)));
  const files = [...new Set(wanted.flatMap(find))].filter((file) => !unwanted.includes(file) && resolve(file) !== path);

  const query = options.as ?? options.query ?? "";
  const suffix = (typeof query === "string" ? query : `${new URLSearchParams(query)}`).replace(/^\??(?=.)/, "?");
  const exported = options.import ?? (options.as === undefined ? "*" : "default");
  const pick = exported === "*" ? "" : `[${JSON.stringify(exported)}]`;
  const { property } = call.callee as MemberExpression;
  const isEager = options.eager || (property.type === "Identifier" && property.name.startsWith("globEager"));
  const isRelative = options.base !== undefined || wanted.every((pattern) => pattern.startsWith("."));
  const entries = files.sort().map((file) => {
    const key = isRelative ? nameOf(file, base).replace(/^(?!\.\.\/)/, "./") : `/${nameOf(file, viteRoot)}`;
    const specifier = `./${nameOf(file, dirname(path))}${suffix}`;
    target.onFile?.(file);
    const lazy = `() => import(${JSON.stringify(specifier)}).then((module) => module${pick})`;
    return `${JSON.stringify(key)}: ${isEager ? addImport(specifier) + pick : lazy}`;
  });
  return `Object.assign({ ${entries.join(", ")} })`;
}

/** A pattern that starts with an alias of the config's or of a tsconfig's, as a folder and a pattern within it. */
function unalias(pattern: string, path: string, { root, game }: Globbing): [string, string] | undefined {
  const [alias = "", ...rest] = pattern.split("/");
  const configs = referencedFrom(dirname(path)).map((each) => ({ path: each, config: parseTsconfig(each) }));
  const mapped = [getTsconfig(path), ...configs].flatMap(
    (config) => (config && createPathsMatcher(config)?.(`${alias}/_`)) ?? [],
  );
  const folder = game?.alias?.[alias] ?? mapped.filter(isAbsolute).map(dirname)[0];
  return folder === undefined ? undefined : [resolve(root, folder), `./${rest.join("/")}`];
}

function literalOf(node: AnyNode | null, refuse: (reason: string) => never): unknown {
  if (node?.type === "Literal") return node.value;
  if (node?.type === "TemplateLiteral" && node.expressions.length === 0) return node.quasis[0]?.value.cooked;
  if (node?.type === "ArrayExpression") return node.elements.map((each) => literalOf(each, refuse));
  if (node?.type !== "ObjectExpression") return refuse("takes only literals. Write its arguments out");
  const entries = node.properties.map((each) => {
    if (each.type !== "Property") return literalOf(each, refuse);
    return [
      each.key.type === "Identifier" ? each.key.name : literalOf(each.key, refuse),
      literalOf(each.value, refuse),
    ];
  });
  return Object.fromEntries(entries as [string, unknown][]);
}
