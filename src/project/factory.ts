import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";
import { type ProjectCode, scriptName } from "./bundle.js";
import type { LoadedConfig } from "./config/config.js";
import { inlineSourceMap } from "./debug-map.js";
import { machineBuiltin } from "./globals/builtins.js";
import type { MachineGlobals } from "./globals/globals.js";
import { watchLocaleMethods } from "./globals/machine-locale.js";
import { HIDDEN_GLOBALS, REQUIRE_TEST, RUNTIME_GLOBALS } from "./globals/machine-runtime.js";
import { TIMER_GLOBALS } from "./globals/machine-timers.js";
import { HOST, HOST_MODULES } from "./virtual-modules.js";

/** A compiled bundle. */
export interface Factory {
  /** Runs the project's modules afresh, as one machine, and returns the config's default export unchecked. */
  instantiate(globals: MachineGlobals): Promise<LoadedConfig>;
}

/** Functions that rewritten code calls. */
export type Hooks = Readonly<Record<string, (...args: never[]) => unknown>>;

/** What a bundle knows as `HOST`. */
interface BundleHost {
  readonly modules: typeof HOST_MODULES;
  readonly require: (name: string) => unknown;
  readonly meta: (file: string) => object;
  readonly hooks: Hooks;
  config: unknown;
}

type Compiled = (
  outer: object,
  scope: object,
) => (host: BundleHost, require: BundleHost["require"], ...globals: unknown[]) => () => Promise<void>;

const SHADOWED = ["Math", "Date", "Intl", "performance", "crypto", "globalThis", "console"];
/** Some instances have their own. */
const NETWORK = ["fetch", "WebSocket"].filter((name) => name in globalThis);
const GLOBAL_WRITE = /(?<![\w$.])(?:globalThis|global|self)\.([\w$]+) (?:\?\?|\|\|)?= /g;

/** Compiles a bundle once, so that all its instances share their machine code and nothing else. */
export function compileBundle(bundle: ProjectCode, hooks: Hooks = {}): Factory {
  // The two names are of one length, so that the source map still fits.
  const code = bundle.code.replace(/(?<=\btypeof )__require\b/g, REQUIRE_TEST);
  const { names, dynamic } = planScope(code);
  const usesLocale = /locale/i.test(code);
  // The code has a function of its own, so that it may declare a name that is also a parameter.
  const head = `(function (outer, scope) { ${dynamic ? "with (outer) with (scope)" : ""} return function (${[HOST, "require", ...names]})`;
  // The head shares the first line, which is never the project's, so that the source map fits the script.
  const source = `${head} { return async function () { "use strict";${code}\n}; }; })${inlineSourceMap(bundle)}`;
  const compiled: Compiled = new Script(source, { filename: scriptName(bundle) }).runInThisContext();
  const nodeRequire = createRequire(bundle.configFile);

  return {
    async instantiate(globals) {
      const require = Object.assign(
        (name: string): unknown => HOST_MODULES[name] ?? machineBuiltin(name, globals) ?? nodeRequire(name),
        { resolve: nodeRequire.resolve },
      );
      const host: BundleHost = {
        modules: HOST_MODULES,
        hooks,
        require,
        meta: (file) => metaOf(bundle, file),
        config: undefined,
      };
      const scope = globals.globalThis;
      const values = names.map((name) => {
        if (name === "self") return scope;
        return SHADOWED.includes(name) ? globals[name as keyof MachineGlobals] : scope[name];
      });
      const { surroundings } = globals;
      if (surroundings === undefined) {
        await compiled({ self: scope, [REQUIRE_TEST]: require }, scope)(host, require, ...values)();
      } else {
        if (usesLocale) watchLocaleMethods(scriptName({ hash: "" }).replace(/\.js$/, ""));
        await surroundings.whileLoading(compiled(HIDDEN_GLOBALS, scope)(host, require, ...values));
      }
      return host.config as LoadedConfig;
    },
  };
}

/**
 * Chooses the globals to bind as parameters. Code that can reach the global object may add to it and then use the
 * bare name, which takes a `with`. That makes each unbound name slow, so the standard ones are bound inside it.
 * Those that tell a browser from Node are left to the `with`, so that the machine sees each use.
 */
function planScope(code: string): { names: string[]; dynamic: boolean } {
  const words = new Set(code.match(/[A-Za-z_$][\w$]*/g));
  const written = new Set(Array.from(code.matchAll(GLOBAL_WRITE), (match) => match[1]));
  // Nearly every bot has a variable called `self`.
  const asks = (name: string): boolean =>
    RUNTIME_GLOBALS.has(name) && words.has(name) && (name !== "self" || /\btypeof self\b(?!\.)/.test(code));
  const dynamic =
    words.has("globalThis") ||
    written.size > 0 ||
    [...RUNTIME_GLOBALS].some(asks) ||
    [...TIMER_GLOBALS].some((name) => words.has(name));
  const candidates = new Set([...SHADOWED, "self", ...(dynamic ? Object.getOwnPropertyNames(globalThis) : NETWORK)]);
  // A server wraps the real timers after the modules have loaded, so these are looked up at each use.
  for (const name of TIMER_GLOBALS) candidates.delete(name);
  // Strict code cannot bind `eval`.
  const names = [...candidates].filter(
    (name) => words.has(name) && !written.has(name) && !asks(name) && name !== "eval",
  );
  return { names, dynamic };
}

function metaOf(bundle: ProjectCode, file: string): object {
  const filename = resolve(bundle.root, file);
  return { url: pathToFileURL(filename).href, filename, dirname: dirname(filename) };
}
