// Rewrites the expressions whose meaning depends on the file that they are in. No line moves.
import { dirname, resolve } from "node:path";
import type { AnyNode, CallExpression, NewExpression } from "acorn";
import { simple } from "acorn-walk";
import type MagicString from "magic-string";
import { globSync } from "tinyglobby";
import { globImports } from "../glob-imports.js";
import { parsed } from "../parse-module.js";
import { isInstalled, nameOf } from "../source-files.js";
import { HOST, META } from "../virtual-modules.js";
import { fileAt, servedFile } from "./named-files.js";
import { CODE_FILE, type Target } from "./target.js";

/** Only a file that matches this is parsed. */
const MAY_NEED_EDITS =
  /(?<![.\w$])(?:require|import)\s*\((?!\s*(?:"[^"]*"|'[^']*')\s*\))|\brequire\.(?:main|resolve)\b|\bmodule\.parent\b|\bimport\.meta\.(?:glob|url)|\bnew\s+(?:\w+\.)?(?:Shared)?Worker\b/;

/** The name of a namespace import, in compiled TypeScript. */
const NAMESPACE_IMPORT = /(?<=^import \* as )[\w$]+/gm;

/** Edits one file's JavaScript, and notes in `target` which Workers it starts. */
export function editModule(code: MagicString, path: string, target: Target): void {
  const text = code.original;
  const namespaces: string[] = /\.c?tsx?$/.test(path) ? (text.match(NAMESPACE_IMPORT) ?? []) : [];
  const tree = namespaces.length > 0 || MAY_NEED_EDITS.test(text) ? parsed(text) : undefined;
  if (tree === undefined) return;
  const { root, isPage, entry, workers, computing } = target;
  const isOwn = !isInstalled(path, root);
  const sourceOf = ({ start, end }: AnyNode): string => text.slice(start, end);
  const replace = (node: AnyNode, by: string): void => {
    code.overwrite(node.start, node.end, by + sourceOf(node).replace(/[^\n]/g, ""));
  };
  let importCount = 0;
  const addImport = (specifier: string): string => {
    const name = `__tickproofImport${importCount++}`;
    code.append(`\nimport * as ${name} from ${JSON.stringify(specifier)};`);
    return name;
  };
  const startsWorker = isPage && /\bnew\s+(?:\w+\.)?(?:Shared)?Worker\b/.test(text);
  const scriptPaths: string[] = [];
  const reachable = new Set<string>();

  // Without esModuleInterop, TypeScript lets `import * as express from "express"` be called.
  const editCallee = (node: AnyNode | null | undefined): void => {
    if (node?.type === "Identifier" && namespaces.includes(node.name))
      replace(node, `(${node.name}.default ?? ${node.name})`);
  };
  const editCall = (node: CallExpression): void => {
    editCallee(node.callee);
    const callee = node.callee.end - node.callee.start < 32 ? sourceOf(node.callee) : "";
    if (/^import\.meta\.glob(?:Eager)?$/.test(callee)) replace(node, globImports(node, path, target, addImport));
    const isComputed = callee === "require" && node.arguments.length === 1 && stringOf(node.arguments[0]) === undefined;
    if (isComputed) computing.add(path);
    if (isComputed && !isOwn) for (const file of filesInFolderOf(node.arguments[0], path)) reachable.add(file);
    // The name `require` may be a variable of the file's own, which `bind` leaves as it is.
    if (isComputed || callee === "require.resolve")
      code.overwrite(node.callee.start, node.callee.start + "require".length, `${META}.bind(require)`);
  };
  const editUrl = ({ callee, arguments: [first, base] }: NewExpression): void => {
    if (first === undefined || base === undefined) return;
    if (sourceOf(callee) !== "URL" || sourceOf(base) !== "import.meta.url") return;
    const relative = stringOf(first)?.replace(/[?#].*/, "");
    const file = relative ? fileAt(resolve(dirname(path), relative)) : undefined;
    if (file === undefined) return;
    if (!CODE_FILE.test(file)) replace(first, `${addImport(`${file}?url`)}.default`);
    else if (startsWorker) {
      workers.add(file);
      replace(first, `${HOST}.meta(${JSON.stringify(nameOf(file, root))}).url`);
    }
  };
  let hasPlainWorker = false;
  simple(tree, {
    CallExpression: editCall,
    ImportExpression(node) {
      if (stringOf(node.source) !== undefined) return;
      computing.add(path);
      code.overwrite(node.start, node.start + "import".length, `${META}.import`);
    },
    BinaryExpression(node) {
      if (!/^[=!]==?$/.test(node.operator) || node.end - node.start > 64) return;
      if ([node.left, node.right].map(sourceOf).sort().join() !== "module,require.main") return;
      replace(node, String((path === entry) === node.operator.startsWith("=")));
    },
    MemberExpression(node) {
      if (node.object.type === "MemberExpression" && node.end - node.start < 32) {
        if (sourceOf(node) === "module.parent.exports") replace(node, `${HOST}.parentOf(module).exports`);
      }
      if (node.object.type !== "Identifier" || sourceOf(node) !== "module.parent") return;
      replace(node, `${META}.parent`);
    },
    Class: ({ superClass }) => editCallee(superClass),
    NewExpression(node) {
      editCallee(node.callee);
      if (!isPage) return;
      editUrl(node);
      hasPlainWorker ||= /Worker$/.test(sourceOf(node.callee)) && node.arguments[0]?.type !== "NewExpression";
    },
    VariableDeclarator: ({ init }) => void scriptPaths.push(stringOf(init) ?? ""),
    Property: ({ value }) => void scriptPaths.push(stringOf(value) ?? ""),
  });
  for (const file of reachable) {
    const [name, load] = [JSON.stringify(`./${nameOf(file, root)}`), `() => require(${JSON.stringify(file)})`];
    code.prepend(`${HOST}.include(${name}, async () => (${load})(), ${load});`);
  }
  if (!isOwn || !hasPlainWorker) return;
  // The path that a Worker is given may be written in the call, or be a constant of the file.
  const inCalls = Array.from(text.matchAll(/Worker\(\s*["'`]([^"'`]+)/g), ([, each]) => each ?? "");
  for (const url of [...inCalls, ...scriptPaths].map((each) => each.replace(/[?#].*/, ""))) {
    const file = CODE_FILE.test(url) ? servedFile(url, path, root) : undefined;
    if (file !== undefined) workers.add(file);
  }
}

/** The files that a name such as `"./parts/" + name` may lead to. */
function filesInFolderOf(name: AnyNode | undefined, from: string): string[] {
  if (name?.type === "BinaryExpression") return filesInFolderOf(name.left, from);
  const start = name?.type === "TemplateLiteral" ? name.quasis[0]?.value.cooked : stringOf(name);
  if (!/^\.\/(?:[\w-]+\/)+$/.test(start ?? "")) return [];
  return globSync("*.{js,cjs}", { cwd: resolve(dirname(from), start ?? ""), absolute: true }).sort();
}

/** The value of a string that is written out in full. */
function stringOf(node: AnyNode | null | undefined): string | undefined {
  if (node?.type === "Literal") return typeof node.value === "string" ? node.value : undefined;
  if (node?.type !== "TemplateLiteral" || node.expressions.length > 0) return undefined;
  return node.quasis[0]?.value.cooked ?? undefined;
}
