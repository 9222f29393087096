// Gives a file of a project the `env` and the `glob` that Vite puts on `import.meta`.
import { join } from "node:path";
import { simple } from "acorn-walk";
import { type Loader, transform } from "esbuild";
import { globImports } from "./glob-imports.js";
import { parsed } from "./parse-module.js";
import { isInstalled, type MetaAdditions } from "./source-files.js";
import { GLOB_MARK, GLOB_PREFIX } from "./virtual-modules.js";
import { envFilesOf, readViteEnv, viteRootOf } from "./vite-env.js";

/** Of the environment of this process, a project's `import.meta.env` depends only on these. */
const FROM_PROCESS = /^VITE_|^NODE_ENV$/;

/** A file that uses `import.meta`, with what must be added to it. No line moves. */
export async function viteMeta(
  file: { readonly path: string; readonly text: string; readonly loader: Loader },
  root: string,
  isPage: boolean,
): Promise<{ text: string; additions?: MetaAdditions }> {
  const { path, text, loader } = file;
  if (!/\bimport\s*\.\s*meta\b/.test(text) || !/\b(?:env|glob|globEager)\b/.test(text)) return { text };
  // Each word that may be a call is marked, and the parser tells which are. A report's page can then leave out one
  // call's files, such as the server's, and keep another's.
  let marked = text.replace(/\.\s*glob(?:Eager)?\b/g, (word, at: number) => `${word}__tickproofCall${at}`);
  const code = await withoutTypes(marked, loader);
  const members: Record<string, string> = {};
  const declarations: string[] = [];
  const watchFiles: string[] = [];
  const folders = new Set<string>();

  // `import.meta` alone may be taken apart, or handed to a function.
  if (/\bimport\.meta\b(?!\??\.(?!env\b))/.test(code)) {
    const given = Object.entries(process.env).filter(([name]) => FROM_PROCESS.test(name));
    const env = Object.fromEntries(given.sort()) as Record<string, string>;
    const { NODE_ENV: _, ...exposed } = env;
    const viteRoot = isInstalled(path, root) ? root : viteRootOf(path, root);
    watchFiles.push(...envFilesOf([viteRoot], env));
    const all = { ...(await readViteEnv([viteRoot], { root, isPage }, env)), ...exposed };
    members.env = "__tickproofEnv()";
    declarations.push(`function __tickproofEnv() { return ${JSON.stringify(all)}; }`);
  }

  const addImport = (specifier: string): string => {
    const name = `__tickproofImport${declarations.length}`;
    declarations.push(`import * as ${name} from ${JSON.stringify(specifier)};`);
    return name;
  };
  const calls = new Set<string>();
  const tree = code.includes("import.meta.glob") ? parsed(code) : undefined;
  if (tree !== undefined) {
    simple(tree, {
      CallExpression(call) {
        const callee = code.slice(call.callee.start, call.callee.end);
        const [, method, mark] = /^import\.meta\.(glob(?:Eager)?(__tickproofCall\d+))$/.exec(callee) ?? [];
        if (method === undefined || mark === undefined) return;
        const found = globImports(call, path, { root, onFile: (each) => folders.add(join(each, "..")) }, addImport);
        calls.add(mark);
        const name = GLOB_PREFIX + method;
        declarations.push(`function ${name}() { return ${found}; }`);
        // A call that is written in another way, as with a cast, still goes through `import.meta`.
        if (marked.includes(`${callee}(`) || marked.includes(`${callee}<`))
          marked = marked.replace(new RegExp(`import\\.meta\\.${method}\\b`), () => name);
        else members[method] = name;
      },
    });
  }
  return {
    text: marked.replace(GLOB_MARK, (mark) => (calls.has(mark) ? mark : "")),
    additions: { members, declarations, watchFiles, watchDirs: [...folders] },
  };
}

/** Plain JavaScript with no comments, to be searched. It is empty for a file with a mistake, which the bundler reports. */
function withoutTypes(text: string, loader: Loader): Promise<string> {
  const tsconfigRaw = { compilerOptions: { experimentalDecorators: true } };
  return transform(text, { loader, tsconfigRaw, target: "node20", minifyWhitespace: true, logLevel: "silent" }).then(
    ({ code }) => code,
    () => "",
  );
}
