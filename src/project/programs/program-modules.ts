// Decides what each import of a program leads to, and writes the modules that stand for what the machine supplies.
import { readFile } from "node:fs/promises";
import { dirname, isAbsolute, join } from "node:path";
import type {
  ImportKind,
  OnLoadResult,
  OnResolveArgs,
  OnResolveResult,
  Plugin,
  PluginBuild,
  ResolveResult,
} from "esbuild";
import { packageFile } from "../../node/package.js";
import { foldersAbove } from "../paths.js";
import { isInstalled, nameOf } from "../source-files.js";
import { ENTRY, HOST, NAMESPACE, PROBE } from "../virtual-modules.js";
import { isAccelerator, isSupplied, packageOf } from "./module-names.js";
import { fileAt, servedFile } from "./named-files.js";
import type { Packages } from "./packages.js";
import { PAGE_FILE } from "./page-scripts.js";
import { type Redirect, type Replacements, readReplacements, replacementOf } from "./replacements.js";
import type { Target } from "./target.js";

/** How a program can load what the config includes. `require` cannot load a module that has a top-level await. */
export type Inclusion = "none" | "import" | "import-and-require";

/** Marks the plugin's own calls of `resolve`, so that it does not handle them again. */
const ASKED = "program-modules";
const DIST = packageFile("dist");
const OWN_MODULES = new Map([
  ["tickproof", "index.js"],
  ["tickproof/lab", "project/config/config.js"],
]);

/**
 * Stands for the package default-gateway, which runs a command of the operating system. Colyseus 0.14 asks it
 * as it starts. A simulated machine has no gateway, and the package says so by throwing.
 */
const NO_GATEWAY = `const sync = () => { throw new Error("Unable to determine default gateway"); };
const ask = Object.assign(async () => sync(), { sync });
module.exports = { v4: ask, v6: ask, gateway4async: ask, gateway6async: ask, gateway4sync: sync, gateway6sync: sync };`;

/** Added to the stub of the package canvas. An engine on a server does not start until its images have loaded. */
const LOADING_IMAGES = `module.exports.default = module.exports;
module.exports.Image = class Image {
  width = 64; height = 64; complete = false; #source = "";
  get src() { return this.#source; }
  set src(source) { this.#source = source; queueMicrotask(() => { this.complete = true; this.onload?.(); }); }
};`;

/** A virtual module's path is its kind, a colon and a name. No path depends on where the project lies. */
type Kind =
  typeof ENTRY | "included" | "probe" | "own" | "builtin" | "stub" | "native" | "missing" | "empty" | "gateway";
const virtual = (kind: Kind, name = ""): OnResolveResult => ({ path: `${kind}:${name}`, namespace: NAMESPACE });

export function programModules(target: Target, packages: Packages, inclusion: Inclusion): Plugin {
  return {
    name: "program-modules",
    setup(build) {
      const modules = new ProgramModules(build, target, packages, inclusion);
      build.onResolve({ filter: /^/ }, (args) => (args.pluginData?.[ASKED] ? undefined : modules.resolve(args)));
      build.onLoad({ filter: /^/, namespace: NAMESPACE }, ({ path }) => modules.load(path));
    },
  };
}

class ProgramModules {
  readonly #build: PluginBuild;
  readonly #target: Target;
  readonly #packages: Packages;
  readonly #inclusion: Inclusion;
  readonly #answers = new Map<string, Promise<ResolveResult>>();
  #replacements: Replacements = { stubs: [], aliases: [], included: new Map() };

  constructor(build: PluginBuild, target: Target, packages: Packages, inclusion: Inclusion) {
    this.#build = build;
    this.#target = target;
    this.#packages = packages;
    this.#inclusion = inclusion;
  }

  async resolve(args: OnResolveArgs): Promise<OnResolveResult | undefined> {
    const { path, kind, importer, namespace, resolveDir } = args;
    if (kind === "entry-point") {
      this.#replacements = await readReplacements(this.#target, async (specifier, from) => {
        const found = await this.#findEitherWay({ specifier, from }, "import-statement");
        return found?.path;
      });
      return virtual(ENTRY);
    }
    const source = namespace === NAMESPACE ? importer.split(":")[0] : undefined;
    if (source === ENTRY) {
      if (path === "included") return virtual("included");
      // Resolved here, a page's entry runs whatever its package.json says about side effects.
      return this.#target.isPage ? { path: this.#target.entry } : undefined;
    }
    if (source === "own" && path.startsWith(".")) {
      const file = join(resolveDir, path);
      const name = nameOf(this.#target.isPage ? this.#packages.inPage(file) : file, DIST);
      return { ...virtual("own", name), sideEffects: false };
    }
    if (PAGE_FILE.test(importer) && isAbsolute(path)) {
      const [, file = "", suffix] = /^([^?]*)(\?.*)?$/.exec(path) ?? [];
      // A script that is stubbed or aliased is replaced like any other file.
      const isReplaced = replacementOf(this.#replacements, { file }, importer) !== undefined;
      return isReplaced ? this.#follow({ specifier: file, from: resolveDir }, args, true) : { path: file, suffix };
    }
    const included = source === "included" ? this.#replacements.included.get(path) : undefined;
    const { importsAsRequire } = this.#target;
    if (
      importsAsRequire &&
      kind === "import-statement" &&
      /^[^./]/.test(path) &&
      this.#packages.compilesToRequire(importer)
    ) {
      const required = await this.#follow(
        { specifier: path, from: resolveDir },
        { ...args, kind: "require-call" },
        true,
      );
      if (required !== undefined) return required;
    }
    return this.#follow(included ?? { specifier: path, from: resolveDir }, args, included !== undefined);
  }

  async load(path: string): Promise<OnLoadResult> {
    const { root, entry } = this.#target;
    const kind = path.slice(0, path.indexOf(":")) as Kind;
    const name = path.slice(kind.length + 1);
    switch (kind) {
      case ENTRY:
        return { contents: `import "included"; import ${JSON.stringify(entry)};`, resolveDir: root };
      case "included":
        return { contents: this.#includedSource(), resolveDir: root };
      case "own":
        return { contents: await readFile(join(DIST, name)), resolveDir: dirname(join(DIST, name)) };
      case "probe":
        return { contents: `export const probe = ${HOST}.probe;` };
      case "stub":
        return { contents: `module.exports = ${HOST}.stub();${name === "canvas" ? LOADING_IMAGES : ""}` };
      case "gateway":
        return { contents: NO_GATEWAY };
      case "empty":
        return { contents: "module.exports = {};" };
      default:
        return { contents: `module.exports = ${HOST}.${kind}(${JSON.stringify(name)});` };
    }
  }

  /** `isRedirected` is set where esbuild, left to itself, would resolve something else than `wanted`. */
  async #follow(
    wanted: Redirect,
    args: OnResolveArgs,
    isRedirected: boolean,
    mayReplace = true,
  ): Promise<OnResolveResult | undefined> {
    const { root, isPage } = this.#target;
    const { specifier } = wanted;
    const { importer, kind } = args;
    const replace = (imported: Parameters<typeof replacementOf>[1], name: string) => {
      const replacement = mayReplace ? replacementOf(this.#replacements, imported, importer) : undefined;
      return replacement === "stub"
        ? virtual("stub", name)
        : replacement && this.#follow(replacement, args, true, false);
    };
    const early = replace({ specifier }, specifier) ?? this.#ownModule(specifier, importer);
    if (early !== undefined) return early;

    // Asking esbuild is slow, and most imports only name a file of the same package, which it will find again by itself.
    const isInner = !isRedirected && specifier.startsWith(".") && isInstalled(importer, root);
    const inner = isInner ? fileAt(join(wanted.from, specifier)) : undefined;
    const found =
      inner !== undefined
        ? { path: inner }
        : await (isRedirected ? this.#findEitherWay(wanted, kind) : this.#find(wanted, kind, importer));
    if (isPage && this.#packages.isLeftOutOfPage(specifier, importer, found?.path ?? importer)) return virtual("empty");
    if (found === undefined) return this.#unresolved(specifier, args);
    const name = nameOf(found.path, root);
    const late = replace({ file: found.path }, name);
    if (late !== undefined) return late;
    const isOwn = !isInstalled(found.path, root);
    if (name.endsWith(".node") || (!isPage && !isOwn && !name.endsWith(".json") && this.#packages.isNative(found.path)))
      return virtual("native", packageOf(name) ?? `./${name}`);
    // esbuild forgets the "type" of a file that a plugin resolves, and then takes a default import as a page's bundler does.
    return isRedirected || (isPage && isOwn) ? found : undefined;
  }

  /** The modules that never come from the project's files. A page may have a package with a built-in module's name. */
  #ownModule(specifier: string, importer: string): OnResolveResult | undefined {
    if (specifier === PROBE) return virtual("probe");
    if (specifier === "default-gateway") return virtual("gateway");
    // Colyseus 0.16 loads PM2's agent, which only reports on the real process.
    if (specifier === "@pm2/io") return virtual("stub", specifier);
    const own = OWN_MODULES.get(specifier);
    if (own !== undefined) return { ...virtual("own", own), sideEffects: false };
    if (isAccelerator(specifier)) {
      // Some carry their own JavaScript version, and a package may count on that.
      const fallbacks = foldersAbove(importer).map((folder) => join(folder, "node_modules", specifier, "fallback.js"));
      const path = fallbacks.map(fileAt).find((file) => file !== undefined);
      return path === undefined ? virtual("missing", specifier) : { path };
    }
    const mayBePackage = this.#target.isPage && !/^node[:-]/.test(specifier);
    return isSupplied(specifier) && !mayBePackage ? virtual("builtin", specifier) : undefined;
  }

  /** Undefined leaves it to esbuild, which reports it unless the code catches the failure. */
  #unresolved(specifier: string, { importer, namespace }: OnResolveArgs): OnResolveResult | undefined {
    const { root, isPage } = this.#target;
    if (isSupplied(specifier)) return virtual("builtin", specifier);
    if (namespace !== "file" || isInstalled(importer, root)) return virtual("missing", specifier);
    const [, urlPath = "", suffix] = /^([^?]*)(\?.*)?$/.exec(specifier) ?? [];
    const path = isPage && urlPath.startsWith("/") ? servedFile(urlPath, importer, root) : undefined;
    return path === undefined ? undefined : { path, suffix };
  }

  async #find({ specifier, from }: Redirect, kind: ImportKind, importer = "") {
    const options = { kind, importer, namespace: "file", resolveDir: from, pluginData: { [ASKED]: true } };
    const key = `${kind}\n${from}\n${specifier}`;
    const answer = this.#answers.get(key) ?? this.#build.resolve(specifier, options);
    this.#answers.set(key, answer);
    const { errors, path, suffix, external } = await answer;
    return errors.length > 0 || external || !isAbsolute(path) ? undefined : { path, suffix };
  }

  /** A package may export something only to `import`, or only to `require`. */
  async #findEitherWay(wanted: Redirect, kind: ImportKind) {
    const other = kind === "require-call" ? "import-statement" : "require-call";
    return (await this.#find(wanted, kind)) ?? this.#find(wanted, other);
  }

  /** A package may have one build for `import` and one for `require`, and a caller must get the one that it uses itself. */
  #includedSource(): string {
    const { included, stubs } = this.#replacements;
    const stubbed = stubs.flatMap(({ specifier }) => specifier ?? []);
    const names = this.#inclusion === "none" ? [] : [...included.keys()];
    const lines = [...stubbed, ...names].map((name) => {
      const quoted = JSON.stringify(name);
      const hasRequire = stubbed.includes(name) || this.#inclusion === "import-and-require";
      return `${HOST}.include(${quoted}, () => import(${quoted})${hasRequire ? `, () => require(${quoted})` : ""});`;
    });
    return lines.join("\n");
  }
}
