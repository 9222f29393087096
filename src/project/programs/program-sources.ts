import { basename, dirname, extname, resolve } from "node:path";
import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { type BuildFailure, type Message, type Plugin, type TransformOptions, transform } from "esbuild";
import { createFilesMatcher, getTsconfig, parseTsconfig, type TsConfigJson } from "get-tsconfig";
import MagicString from "magic-string";
import { UsageError } from "../../node/usage-error.js";
import type { ExistingStep } from "../config/existing.js";
import { referencedFrom } from "../referenced-aliases.js";
import { isInstalled, LOADERS, nameOf, readText, USES_META } from "../source-files.js";
import { HOST, META } from "../virtual-modules.js";
import { editModule } from "./module-edits.js";
import { CLASSIC, editClassic, PAGE_FILE, pageSource } from "./page-scripts.js";
import { editStepModule } from "./step-module.js";
import type { Target } from "./target.js";

/** The syntax that the programs are compiled to. */
export const SYNTAX_TARGET = "node20";

const STRICT = /^(?:\s|\/\/.*\n|\/\*[^*]*\*+(?:[^/*][^*]*\*+)*\/)*["']use strict["']/;
const MAY_HAVE_JSX = /<\/[A-Za-z>]|\/>/;
const HAS_JSX_FACTORY = /\bimport\s+(?:\*\s+as\s+)?React\b|\bReact\s*=|@jsx\s/;
const MAP_COMMENT = /\n\/\/[#@] sourceMappingURL=\S*\s*$/;

/** Reads a program's code files: compiles TypeScript and JSX, and gives each file its own `import.meta` and `require`. */
export function programSources(target: Target): Plugin {
  const { root, texts, maps } = target;
  const tsconfigs = new Tsconfigs(root);
  return {
    name: "program-sources",
    setup(build) {
      build.onLoad(
        { filter: /\.(?:[cm]?[jt]s|[jt]sx|html?)$|[\\/][^.\\/]+$/, namespace: "file" },
        async ({ path, suffix }) => {
          const isOwn = !isInstalled(path, root);
          if (PAGE_FILE.test(path) && !target.isPage) return undefined;
          const text = await readText(path, root);
          if (isOwn) texts.set(path, text);
          const isPage = PAGE_FILE.test(path);
          const isClassic = suffix.endsWith(CLASSIC);
          const loader =
            LOADERS[extname(path)] ?? (isOwn && !isPage && !isClassic && MAY_HAVE_JSX.test(text) ? "jsx" : "js");
          // A package's own source map may name files outside it, which would pass for the game's.
          let code = (isOwn ? text : text.replace(MAP_COMMENT, "")).replace(/^#!/, "//");
          let map: string | undefined;
          if (isPage) code = pageSource(text, path, suffix, root);
          if (loader !== "js") {
            try {
              ({ code, map } = await compile(code, path, { loader, tsconfigRaw: tsconfigs.of(path) }));
            } catch (error) {
              const { errors } = error as Partial<BuildFailure>;
              if (errors === undefined) throw error;
              const file = nameOf(path, root);
              return {
                errors: errors.map((each) => ({ ...each, location: { ...each.location, file, namespace: "" } })),
              };
            }
          }
          if (STRICT.test(code)) target.strict.add(path);
          const edited = new MagicString(code);
          editModule(edited, path, target);
          if (isClassic) editClassic(edited);
          if (path === target.stepFile) editStepModule(edited, target.game.step as ExistingStep, isClassic);
          if (edited.hasChanged() || USES_META.test(code)) {
            const strict = target.strict.has(path) ? '"use strict";' : "";
            edited.prepend(`${strict}const ${META} = ${HOST}.meta(${JSON.stringify(nameOf(path, root))});`);
            if (isOwn)
              map ??= edited.generateMap({ source: urlOf(path), includeContent: true, hires: "boundary" }).toString();
          }
          if (map !== undefined) {
            maps.set(path, map);
            edited.append(`\n//# sourceMappingURL=data:application/json;base64,${Buffer.from(map).toString("base64")}`);
          }
          // Only in TypeScript does esbuild let a file re-export a name that turns out to be a type.
          return { contents: edited.toString(), loader: loader.startsWith("ts") ? "ts" : "js" };
        },
      );
    },
  };
}

/** An error of the bundler's, at the line that the user wrote. */
export function inSource(message: Message, { root, texts, maps }: Target): Message {
  const { location } = message;
  const path = resolve(root, location?.file ?? "");
  const map = maps.get(path);
  if (location === null || map === undefined) return message;
  const line = originalPositionFor(new TraceMap(map), location).line ?? location.line;
  return { ...message, location: { ...location, line, lineText: texts.get(path)?.split("\n")[line - 1] ?? "" } };
}

const urlOf = (path: string): string => encodeURIComponent(basename(path));

/** esbuild would apply no tsconfig to a file that a plugin has resolved, as through an alias, so each is compiled apart. */
function compile(code: string, path: string, options: TransformOptions): Promise<{ code: string; map: string }> {
  return transform(code, {
    ...options,
    sourcefile: basename(path),
    sourcemap: "external",
    // The first line is left free for the declaration of `import.meta`.
    banner: " ",
    target: SYNTAX_TARGET,
    jsx: HAS_JSX_FACTORY.test(code) ? "transform" : "automatic",
    keepNames: true,
    logLevel: "silent",
  }).then(({ code, map }) => ({ code, map: JSON.stringify({ ...JSON.parse(map), sources: [urlOf(path)] }) }));
}

/** Finds the compiler options of each file. */
class Tsconfigs {
  readonly #root: string;
  readonly #byFolder = new Map<string, (file: string) => TsConfigJson | undefined>();

  constructor(root: string) {
    this.#root = root;
  }

  of(path: string): TransformOptions["tsconfigRaw"] {
    const folder = dirname(path);
    const find = this.#byFolder.get(folder) ?? this.#read(folder);
    this.#byFolder.set(folder, find);
    const options = find(path)?.compilerOptions ?? {};
    // With no target, TypeScript assigns class fields and esbuild defines them, which would hide a decorator's accessors.
    const isOld = options.experimentalDecorators === true && options.target === undefined;
    const compilerOptions = { ...(isOld && { useDefineForClassFields: false }), ...options };
    return JSON.stringify({ compilerOptions });
  }

  /** The nearest tsconfig.json applies, unless it refers to another that includes the file, as Vite's templates do. */
  #read(folder: string): (file: string) => TsConfigJson | undefined {
    try {
      const nearest = getTsconfig(folder);
      const matchers = referencedFrom(folder).map((path) => createFilesMatcher({ path, config: parseTsconfig(path) }));
      return (file) => matchers.map((match) => match(file)).find(Boolean) ?? nearest?.config;
    } catch (error) {
      if (isInstalled(folder, this.#root)) return () => undefined;
      const place = nameOf(folder, this.#root) || "the config's folder";
      throw new UsageError(
        `The tsconfig.json for ${place} cannot be read: ${(error as Error).message} Fix it, or install the package that it extends.`,
      );
    }
  }
}
