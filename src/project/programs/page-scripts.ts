// Importing an HTML file runs its script tags as a browser would: in order, and with one set of globals.
import { dirname, join } from "node:path";
import { type AnyNode, type Pattern, type Program, parse, type VariableDeclaration } from "acorn";
import { ancestor, recursive } from "acorn-walk";
import type MagicString from "magic-string";
import { UsageError } from "../../node/usage-error.js";
import { foldersAbove } from "../paths.js";
import { nameOf } from "../source-files.js";
import { fileAt, servedFile } from "./named-files.js";

export const PAGE_FILE = /\.html?$/i;
/** Ends the path of a file that a script tag loads as a classic script. */
export const CLASSIC = "?classic";

const COMMENT_OR_SCRIPT = /<!--[\s\S]*?(?:-->|$)|(<script(?=[\s>])[^<>]*>)([\s\S]*?)(?:<\/script\s*>|$)/gi;
const ATTRIBUTE = /([\w-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+)))?/g;
const RUNNABLE_TYPE = /^(?:|module|(?:text|application)\/(?:x-)?(?:java|ecma)script)$/i;
/** Where each version of socket.io keeps the client that its server serves. */
const SOCKET_IO_CLIENTS = [
  "socket.io/client-dist/socket.io.js",
  "socket.io-client/dist/socket.io.js",
  "socket.io-client/socket.io.js",
];
/** What the bundler gives a module and a browser does not give a script. Scripts test these to tell where they run. */
const MODULE_NAMES = "module, exports, require, global";

interface Tag {
  readonly src: string | undefined;
  readonly isModule: boolean;
  readonly isDeferred: boolean;
  /** Where its text lies in the page. */
  readonly start: number;
  readonly text: string;
}

/** The script tags that a browser would run, in the order of the page. */
export function scriptTags(html: string): Tag[] {
  return Array.from(html.matchAll(COMMENT_OR_SCRIPT)).flatMap(({ 1: opening, 2: text = "", index }) => {
    if (opening === undefined) return [];
    const pairs = Array.from(opening.matchAll(ATTRIBUTE), ([, name = "", ...values]) => [
      name.toLowerCase(),
      values.join("").trim(),
    ]);
    const { src, type = "", defer, nomodule }: Record<string, string | undefined> = Object.fromEntries(pairs);
    if (!RUNNABLE_TYPE.test(type) || nomodule !== undefined || src === "") return [];
    const isModule = type.toLowerCase() === "module";
    const isDeferred = isModule || (src !== undefined && defer !== undefined);
    return [{ src, isModule, isDeferred, start: index + opening.length, text }];
  });
}

/** The code of a page, or of the part of it that `suffix` names. An inline script keeps its lines. */
export function pageSource(html: string, path: string, suffix: string, root: string): string {
  const tags = scriptTags(html);
  const part = /^\?part=(\w+)/.exec(suffix)?.[1];
  const inline = tags[Number(part)];
  if (inline !== undefined) return html.slice(0, inline.start).replace(/[^\n]/g, " ") + inline.text;

  const located = tags.map((tag, index) => {
    const file = tag.src === undefined ? `${path}?part=${index}` : fileOf(tag.src, path, root);
    return { ...tag, file };
  });
  if (part !== undefined) {
    const absent = located.filter(({ file }) => file === undefined).map(({ src }) => src);
    return setUpSource(html, absent);
  }
  const ordered = [...located.filter((tag) => !tag.isDeferred), ...located.filter((tag) => tag.isDeferred)];
  const files = ordered.flatMap(({ file, isModule }) => (file === undefined ? [] : file + (isModule ? "" : CLASSIC)));
  return [`${path}?part=setup`, ...files].map((file) => `import ${JSON.stringify(file)};`).join("");
}

/** Fills the page's body. An element's id is a global, unless that name is taken. */
function setUpSource(html: string, absent: readonly unknown[]): string {
  const markup = html.replace(COMMENT_OR_SCRIPT, "");
  const ids = Array.from(markup.matchAll(/<[a-z][^<>]*?\sid\s*=\s*["']?([^\s"'>]+)/gi), ([, id]) => id);
  const body = markup.replace(/<!doctype[^>]*>|<(title|style)\b[\s\S]*?<\/\1>|<\/?(?:html|head|body)\b[^>]*>/gi, "");
  const warnings = absent.map(
    (src) =>
      `${src} is on another host, and was not loaded. If the game needs it, install its package, or define its globals in a file that the bot imports before the page.`,
  );
  return `document.body.innerHTML = ${JSON.stringify(body)};
    for (const id of ${JSON.stringify(ids)}) if (!(id in globalThis)) globalThis[id] = document.getElementById(id);
    for (const warning of ${JSON.stringify(warnings)}) console.warn(warning);`;
}

/** Undefined for a script of another host whose package is not installed. */
function fileOf(src: string, page: string, root: string): string | undefined {
  const urlPath = src.replace(/[?#].*/, "").replaceAll("%20", " ");
  const isRemote = /^(?:https?:)?\/\//i.test(urlPath);
  const served = isRemote ? undefined : servedFile(urlPath, page, root);
  if (served !== undefined) return served;
  const name = urlPath.replace(/.*\//, "").replace(/(?:-\d+(?:\.\d+)*)?(?:\.min)?\.js$/, "");
  const builds = ["dist", "build", "lib", "."].map((folder) => join(name, folder, `${name}.js`));
  const inPackages = name === "socket.io" ? SOCKET_IO_CLIENTS : isRemote ? builds : [];
  const folders = [...foldersAbove(page), root];
  const paths = inPackages.flatMap((each) => folders.map((folder) => join(folder, "node_modules", each)));
  const installed = paths.map(fileAt).find((file) => file !== undefined);
  if (installed !== undefined || isRemote) return installed;
  throw new UsageError(
    `${nameOf(page, root)} loads the script ${JSON.stringify(src)}, and there is no such file in ${nameOf(dirname(page), root) || "the config's folder"}. If the game's build makes that file, run the build first, or import its source in place of the page.`,
  );
}

/** Makes a script's top-level names global, and moves no line. The source of a bundle stays a module. */
export function editClassic(code: MagicString): void {
  const text = code.original;
  if (
    /^\s*(?:(?:var|let|const)\s[^=;]+=\s*)?require\(["']/m.test(text) &&
    !/\btypeof\b[\s(]*(?:require|module|exports)\b/.test(text)
  )
    return;
  let tree: Program;
  try {
    tree = parse(text, { ecmaVersion: "latest" });
  } catch {
    // It is a module, or has a mistake that esbuild will report.
    return;
  }
  const names = new Set<string>();
  const assignInstead = ({ start, kind, declarations }: VariableDeclaration, isLoopTarget: boolean): void => {
    for (const { id } of declarations) for (const name of namesIn(id)) names.add(name);
    code.overwrite(start, start + kind.length, isLoopTarget ? " " : "0,");
  };
  const loopTargets = new Set<AnyNode>();
  const visitLoop = (
    node: { left: AnyNode; body: AnyNode },
    state: null,
    visit: (node: AnyNode, state: null) => void,
  ) => {
    loopTargets.add(node.left);
    if (node.left.type === "VariableDeclaration") visit(node.left, state);
    visit(node.body, state);
  };
  const topLevel = new Set<AnyNode>(tree.body);
  recursive(tree, null, {
    Function() {},
    Class() {},
    ForInStatement: visitLoop,
    ForOfStatement: visitLoop,
    VariableDeclaration(node) {
      if (node.kind === "var" || topLevel.has(node)) assignInstead(node, loopTargets.has(node));
      // `var a` ends at the line's end, where `a` would go on into a bracket on the next line.
      if (topLevel.has(node)) code.appendLeft(node.end, ";");
    },
  });
  let hoisted = "";
  for (const node of tree.body) {
    if (node.type === "ClassDeclaration") {
      names.add(node.id.name);
      code.prependRight(node.start, `globalThis.${node.id.name} = `).appendLeft(node.end, ";");
    } else if (node.type === "FunctionDeclaration") {
      // Under another name, so that the script's own calls reach a function that replaces it.
      const { name, end } = node.id;
      code.appendLeft(end, "$script");
      hoisted += `globalThis.${name} = Object.defineProperty(${name}$script, "name", { value: "${name}" });`;
    }
  }
  bindThis(code, tree);
  const declared = `for (const name of ${JSON.stringify([...names])}) if (!(name in globalThis)) globalThis[name] = undefined;`;
  code.prepend(`(function (${MODULE_NAMES}) {${isStrict(tree) ? '"use strict";' : ""}${declared}${hoisted}`);
  code.append("\n}).call(globalThis);");
}

/** In a sloppy function that is called where it stands, `this` would be the real global object, and must be the page's. */
function bindThis(code: MagicString, tree: Program): void {
  ancestor(tree, {
    ThisExpression({ start, end }, _state, above) {
      const index = above.findLastIndex(({ type }) => /^Function|^Class/.test(type));
      const caller = above[index - 1];
      if (caller?.type === "CallExpression" && caller.callee === above[index] && !above.some(isStrict))
        code.update(start, end, "globalThis");
    },
  });
}

function isStrict(node: AnyNode): boolean {
  if (node.type !== "Program" && node.type !== "BlockStatement") return node.type.startsWith("Class");
  return node.body.some((each) => "directive" in each && each.directive === "use strict");
}

function namesIn(pattern: Pattern | null): string[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern.name];
    case "ObjectPattern":
      return pattern.properties.flatMap((each) => namesIn(each.type === "Property" ? each.value : each));
    case "ArrayPattern":
      return pattern.elements.flatMap(namesIn);
    case "RestElement":
      return namesIn(pattern.argument);
    case "AssignmentPattern":
      return namesIn(pattern.left);
    default:
      return [];
  }
}
