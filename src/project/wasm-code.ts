// The part of bundling that is about WebAssembly.
import { dirname, join } from "node:path";
import { simple } from "acorn-walk";
import MagicString from "magic-string";
import { globSync } from "tinyglobby";
import { UsageError } from "../node/usage-error.js";
import { parsed } from "./parse-module.js";
import { isFile } from "./paths.js";
import { WASM_HOST } from "./virtual-modules.js";

/** How the base64 text of every module starts. */
const MAGIC = "AGFzbQEAAA";
/** The end of a string, or of a template, that names a module. */
const WASM_NAME = /(?<=["'`}])[^"'`{}\n*]{1,200}\.wasm(?=["'`?])/g;
/** A module whose path is put together from parts is looked for this many folders deep. */
const SEARCH_DEPTH = 3;

/** How one kind of project imports a `.wasm` file. */
export interface WasmImporter {
  /** The object whose `instantiate(name, dataUrl, imports)` the code calls. */
  readonly host: string;
  /** What else to try, if the file is not valid. It starts with a comma. */
  readonly otherFix?: (name: string) => string;
}

/** The JavaScript module that stands for a `.wasm` file. */
export function wasmSource(
  bytes: Buffer<ArrayBuffer>,
  name: string,
  query: URLSearchParams,
  { host, otherFix }: WasmImporter,
): string {
  const url = JSON.stringify(`data:application/wasm;base64,${bytes.toString("base64")}`);
  if (query.has("url")) return `export default ${url};`;
  if (!WebAssembly.validate(bytes))
    throw new UsageError(`${name} is not valid WebAssembly. Build it again${otherFix?.(name) ?? ""}.`);
  const instantiate = (imports: string): string => `${host}.instantiate(${JSON.stringify(name)}, url, ${imports})`;
  if (query.has("init")) return `const url = ${url}; export default async (imports) => ${instantiate("imports")};`;

  const module = new WebAssembly.Module(bytes);
  const sources = [...new Set(WebAssembly.Module.imports(module).map((each) => each.module))];
  // With an import such as "env" it cannot be a module, so the code wants its URL, as webpack's file loader gives.
  if (!sources.every((source) => source.startsWith("."))) return `export default ${url};`;
  const quoted = sources.map((source) => JSON.stringify(source));
  const exported = WebAssembly.Module.exports(module).map((each) => JSON.stringify(each.name));
  return [
    ...quoted.map((source, index) => `import * as import${index} from ${source};`),
    `const url = ${url};`,
    `const wasm = ${instantiate(`{ ${quoted.map((source, index) => `${source}: import${index}`).join(", ")} }`)}.exports;`,
    ...exported.map((each, index) => `const export${index} = wasm[${each}]; export { export${index} as ${each} };`),
    exported.includes('"default"') ? "" : "export default url;",
  ].join("\n");
}

/** The `.wasm` files that a source file may read by a path from its own folder. */
export function wasmFilesNamedIn(text: string, path: string): string[] {
  if (!text.includes(".wasm")) return [];
  const cwd = dirname(path);
  return [...new Set(text.match(WASM_NAME))].flatMap((name) => {
    if (isFile(join(cwd, name))) return [join(cwd, name)];
    if (!/^[\w.-]+$/.test(name)) return [];
    return globSync(`**/${name}`, { cwd, deep: SEARCH_DEPTH, ignore: ["**/node_modules"], absolute: true });
  });
}

/** A bundle's code, in which each call that is given a module as base64 text goes through the host. No line moves. */
export function withDecodingOnce(code: string): string {
  const tree = code.includes(`("${MAGIC}`) ? parsed(code) : undefined;
  if (tree === undefined) return code;
  const edited = new MagicString(code);
  simple(tree, {
    CallExpression({ callee, arguments: [text, ...others], start }) {
      if (text?.type !== "Literal" || others.length > 0 || !String(text.value).startsWith(MAGIC)) return;
      const decoder = code.slice(start, text.start);
      if (!/^[\w$.]+$/.test(code.slice(start, callee.end)) || !/^[\w$.]+\($/.test(decoder)) return;
      edited.overwrite(start, text.start, `${WASM_HOST}.decodeOnce(`);
      edited.appendLeft(text.end, `, (__tickproofText) => ${decoder}__tickproofText)`);
    },
  });
  return edited.toString();
}
