// What a bundled program calls for all that the bundler could not decide. The plugins in project/programs write the calls.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, isAbsolute, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { textOf } from "../../node/saved-files.js";
import type { Probe } from "../../probe/index.js";
import type { Hooks } from "../../project/factory.js";
import { isFile } from "../../project/paths.js";
import { isAccelerator, isSupplied, packageOf, spellingsOf } from "../../project/programs/module-names.js";
import { nameOf } from "../../project/source-files.js";
import { PROBE } from "../../project/virtual-modules.js";
import { anything } from "../../virtual/core/anything.js";
import { errorWithStack } from "../../virtual/core/blocked.js";
import type { Machine } from "../../virtual/core/machine.js";
import type { Environment } from "../../virtual/program/platform.js";

/** A game may compute names without end, so only this many answers are kept. */
const MAX_KEPT_LOOKUPS = 4096;

/** The key under which the error of an import holds the name of a package that is not installed. */
export const MISSING_PACKAGE = Symbol("missing package");

/** What all machines may share of a project's files. */
export class ProjectFiles {
  readonly root: string;
  readonly #located = new Map<string, string | undefined>();
  readonly #wasm = new Map<string, WebAssembly.Module>();

  constructor(root: string) {
    this.root = root;
  }

  /** The file that a name leads to from another file. An installed package that Node cannot require gives its name. */
  locate(name: string, from: string): string | undefined {
    const key = `${name}\n${from}`;
    if (this.#located.has(key)) return this.#located.get(key);
    const found = locate(name, from);
    if (this.#located.size < MAX_KEPT_LOOKUPS) this.#located.set(key, found);
    return found;
  }

  wasm(name: string, dataUrl: string): WebAssembly.Module {
    const module = this.#wasm.get(name) ?? new WebAssembly.Module(Buffer.from(dataUrl.split(",")[1] ?? "", "base64"));
    this.#wasm.set(name, module);
    return module;
  }
}

interface HostSetup {
  readonly files: ProjectFiles;
  /** The entry's absolute path. */
  readonly entry: string;
  readonly machine: Machine;
  readonly probe: Probe;
  readonly hooks: Hooks;
}

interface Included {
  readonly import: () => Promise<unknown>;
  readonly require: (() => unknown) | undefined;
}

/** What one run of a program knows as `HOST`. */
export class ProgramHost {
  readonly probe: Probe;
  readonly hooks: Hooks;
  /** A page's `process.env`. */
  env: Record<string, unknown> = {};
  /** The `require` of code that does not say which file it is in. */
  readonly require: (name: string) => unknown;
  readonly #setup: HostSetup;
  readonly #environment: Environment;
  readonly #included = new Map<string, Included>();
  readonly #json = new Map<string, unknown>();
  readonly #main: object;
  readonly #parents = new WeakMap<object, object>();
  /** The CommonJS module whose top level is running. */
  #loading: object | undefined;
  #metaEnv: Record<string, unknown> = {};

  constructor(setup: HostSetup, environment: Environment) {
    this.probe = setup.probe;
    this.hooks = setup.hooks;
    this.#setup = setup;
    this.#environment = environment;
    this.#main = { id: ".", filename: setup.entry, path: dirname(setup.entry), paths: [], children: [], exports: {} };
    this.require = this.#requireFrom(setup.entry);
  }

  /** Takes what Vite would add to the config's `env`. */
  setEnv(added: Record<string, unknown>): void {
    this.#metaEnv = { ...added, ...this.#environment.env };
    const { BASE_URL, MODE, DEV, PROD, SSR, ...fromFiles } = added;
    this.env = { NODE_ENV: PROD ? "production" : "development", ...fromFiles, ...this.#environment.env };
  }

  /** A file's `import.meta`, with what stands for its other variables. `file` is relative to the project. */
  meta(file: string): object {
    const filename = resolve(this.#setup.files.root, file);
    const main = filename === this.#setup.entry;
    // Packages look for `__dirname` to tell whether they were loaded as CommonJS.
    const hasDirname = !(file.endsWith(".mjs") && packageOf(file) !== undefined);
    return {
      url: pathToFileURL(filename).href,
      filename,
      dirname: dirname(filename),
      main,
      env: this.#metaEnv,
      resolve: (name: string) =>
        isSupplied(name)
          ? name
          : pathToFileURL(isPath(name) ? resolve(filename, "..", name) : this.#resolve(name, filename)).href,
      __filename: hasDirname ? filename : undefined,
      __dirname: hasDirname ? dirname(filename) : undefined,
      parent: main ? null : this.#main,
      bind: (require: unknown) => (require === this.require ? this.#requireFrom(filename) : require),
      import: (name: unknown) => this.#import(String(name), filename),
    };
  }

  runModule(body: (exports: object, module: object) => void, exports: object, module: object): void {
    const parent = this.#loading;
    if (parent !== undefined) this.#parents.set(module, parent);
    this.#loading = module;
    try {
      body(exports, module);
    } finally {
      this.#loading = parent;
    }
  }

  /** The module that first required this one. */
  parentOf(module: object): object {
    return this.#parents.get(module) ?? this.#main;
  }

  include(name: string, importIt: Included["import"], require?: Included["require"]): void {
    this.#included.set(name, { import: importIt, require });
  }

  /** A page gets an empty module for a built-in one that its platform lacks, as from Vite. */
  builtin(name: string): unknown {
    return this.#environment.builtin(name) ?? (this.#metaEnv.SSR ? this.missing(name) : {});
  }

  stub(): unknown {
    const value = anything() as object;
    // The helpers of esbuild, Babel and TypeScript copy a module's own properties, unless it is an ES module already.
    // esbuild's then finds the rest on the prototype.
    return new Proxy(value, {
      get: (_target, key) => key === "__esModule" || Reflect.get(value, key),
      getPrototypeOf: () => value,
    });
  }

  native(name: string): never {
    const error = withCode(`${name} is a native addon, which cannot be simulated`, "ERR_DLOPEN_FAILED");
    throw this.#setup.machine.block({ kind: "native", name }, error);
  }

  missing(name: string): never {
    throw Object.assign(notFound(name), isPath(name) ? {} : { [MISSING_PACKAGE]: name });
  }

  instantiate(name: string, dataUrl: string, imports?: WebAssembly.Imports): WebAssembly.Instance {
    return new WebAssembly.Instance(this.#setup.files.wasm(name, dataUrl), imports);
  }

  /** Loads a module by a name that the bundler did not see. `from` is a path or a file URL. */
  load(name: string, from: string): unknown {
    if (name === PROBE) return { probe: this.probe };
    const included = this.#includedAs(name, from);
    if (included?.require !== undefined) return included.require();
    if (included !== undefined) throw withCode(`${name} can only be loaded by import()`, "ERR_REQUIRE_ASYNC_MODULE");
    if (isSupplied(name)) return this.builtin(name);
    const { files, machine } = this.#setup;
    const path = this.#resolve(name, from);
    const file = nameOf(path, files.root);
    if (file.endsWith(".node")) return this.native(packageOf(file) ?? `./${file}`);
    if (!file.endsWith(".json"))
      throw machine.block({ kind: "require", name: isPath(name) ? `./${file}` : name }, notFound(name));
    if (!this.#json.has(path)) this.#json.set(path, JSON.parse(textOf(readFileSync(path))));
    return this.#json.get(path);
  }

  async #import(name: string, from: string): Promise<unknown> {
    const included = this.#includedAs(name, from);
    if (included !== undefined) return included.import();
    const loaded = this.load(name, from) as object;
    return Object.create(Object(loaded), { default: { value: loaded, enumerable: true } });
  }

  #includedAs(name: string, from: string): Included | undefined {
    const { files } = this.#setup;
    if (!isPath(name) && this.#included.has(name)) return this.#included.get(name);
    const path = isSupplied(name) ? undefined : files.locate(name, from);
    const file = path === undefined ? undefined : `./${nameOf(path, files.root)}`;
    return file === undefined ? undefined : this.#included.get(file);
  }

  #resolve(name: string, from: string): string {
    if (isSupplied(name)) return name;
    return (isAccelerator(name) ? undefined : this.#setup.files.locate(name, from)) ?? this.missing(name);
  }

  #requireFrom(from: string): (name: string) => unknown {
    const parts = { resolve: (name: string) => this.#resolve(name, from), main: this.#main, cache: {}, extensions: {} };
    return Object.assign((name: string) => this.load(name, from), parts);
  }
}

const isPath = (name: string): boolean => /^\.\.?(?:[\\/]|$)|^file:/.test(name) || isAbsolute(name);
const withCode = (message: string, code: string): Error => Object.assign(errorWithStack(message), { code });
const notFound = (name: string): Error => withCode(`Cannot find module '${name}'`, "MODULE_NOT_FOUND");

function locate(name: string, from: string): string | undefined {
  const pathOf = (each: string): string => (each.startsWith("file:") ? fileURLToPath(each) : each);
  try {
    return createRequire(from).resolve(pathOf(name));
  } catch (error) {
    if (!isPath(name))
      return (error as NodeJS.ErrnoException).code === "ERR_PACKAGE_PATH_NOT_EXPORTED" ? name : undefined;
    const path = resolve(pathOf(from).replace(/[^\\/]*$/, ""), pathOf(name));
    return spellingsOf(path).find(isFile);
  }
}
