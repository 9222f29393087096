import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { textOf } from "../../node/saved-files.js";
import { isRecord } from "../../node/values.js";
import { isFile } from "../paths.js";
import { nameOf } from "../source-files.js";
import { spellingsOf } from "./module-names.js";

/** A package.json, and the folder that holds it. */
interface Package {
  readonly folder: string;
  readonly manifest: Readonly<Record<string, unknown>>;
  readonly isNative: boolean;
}

/** A package that has one of these keys in its package.json builds or downloads an addon. */
const NATIVE_KEYS = ["gypfile", "binary", "napi"];
const ADDON_LOADERS = ["bindings", "node-gyp-build", "prebuild-install", "node-pre-gyp", "@mapbox/node-pre-gyp"];

/** Reads what package.json files say of the files beside and below them. */
export class Packages {
  readonly #byFolder = new Map<string, Package | undefined>();

  /** Whether a file is part of a package that has a native addon. */
  isNative(file: string): boolean {
    return file.endsWith(".node") || (this.#holding(dirname(file))?.isNative ?? false);
  }

  /** Whether Node takes a .js file for an ES module, whatever is in it. */
  isModule(file: string): boolean {
    return this.#holding(dirname(file))?.manifest.type === "module";
  }

  /** Whether a file is TypeScript whose imports become calls of `require` when it is compiled for Node. */
  compilesToRequire(file: string): boolean {
    return file.endsWith(".cts") || (/\.tsx?$/.test(file) && !this.isModule(file));
  }

  /** Whether a `browser` field maps this import, or the file that it leads to, to false. */
  isLeftOutOfPage(specifier: string, importer: string, file: string): boolean {
    const keysOf = (owner: Package | undefined): string[] => {
      const browser = owner?.manifest.browser;
      return isRecord(browser) ? Object.keys(browser).filter((key) => browser[key] === false) : [];
    };
    if (!specifier.startsWith(".") && keysOf(this.#holding(dirname(importer))).includes(specifier)) return true;
    const owner = this.#holding(dirname(file));
    const paths = keysOf(owner).map((key) => resolve(owner?.folder ?? "", key));
    return paths.some((path) => spellingsOf(path).includes(file) || spellingsOf(file).includes(path));
  }

  /** The file that its package's `browser` field puts in a file's place, or else that file. */
  inPage(file: string): string {
    const { folder = "", manifest } = this.#holding(dirname(file)) ?? {};
    const other = isRecord(manifest?.browser) ? manifest.browser[`./${nameOf(file, folder)}`] : undefined;
    return typeof other === "string" ? resolve(folder, other) : file;
  }

  #holding(folder: string): Package | undefined {
    if (!this.#byFolder.has(folder)) {
      const outer = dirname(folder);
      this.#byFolder.set(folder, readPackage(folder) ?? (outer === folder ? undefined : this.#holding(outer)));
    }
    return this.#byFolder.get(folder);
  }
}

function readPackage(folder: string): Package | undefined {
  const file = join(folder, "package.json");
  if (!isFile(file)) return undefined;
  try {
    const manifest = JSON.parse(textOf(readFileSync(file)));
    const isNative =
      // A string under one of these keys is the target of a bundler, such as Parcel.
      NATIVE_KEYS.some((key) => manifest[key] && typeof manifest[key] !== "string") ||
      ADDON_LOADERS.some((name) => manifest.dependencies?.[name] !== undefined) ||
      readdirSync(folder).some((name) => name === "binding.gyp" || name.endsWith(".node"));
    return { folder, manifest, isNative };
  } catch {
    // esbuild reads the same file, and reports one that is broken.
    return undefined;
  }
}
