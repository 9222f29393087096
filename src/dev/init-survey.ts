// Reads a game's package.json files and sources. It runs none of them, and follows no link.
import { readdir, readFile, stat } from "node:fs/promises";
import { join, posix } from "node:path";
import * as v from "valibot";
import { readJson, textOf } from "../node/saved-files.js";
import { PAGE_FILE, scriptTags } from "../project/programs/page-scripts.js";
import { type Outline, outline } from "./init-outline.js";

const MAX_DEPTH = 8;
const MAX_FOLDERS = 2000;
const MAX_SOURCES = 2000;
const MAX_SOURCE_KIB = 256;

/** Folders that hold builds, other people's code or tests. */
const SKIPPED_FOLDER = /^(?:\..*|node_modules|dist|build|out|coverage|vendor|tests?|__tests__|e2e|loadtest)$/;
const SKIPPED_FILE = /\.(?:min|bundle|test|spec|d)\.\w+$|^(?:\.|tsconfig|gulpfile|(?:webpack|vite|rollup)\.)/i;
const SOURCE_FILE = /\.[cm]?[jt]sx?$|(?:config|settings|constants).*\.json$/i;
const EXTENSIONS = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".json"];

const text = v.fallback(v.string(), "");
const texts = v.fallback(v.record(v.string(), text), {});
const MANIFEST = v.object({ name: text, main: text, scripts: texts, dependencies: texts, devDependencies: texts });

/** A package.json. Here and in `Source`, a path is relative to the game's folder, with forward slashes. */
export interface Package extends v.InferOutput<typeof MANIFEST> {
  readonly folder: string;
}

export interface Source extends Outline {
  readonly path: string;
}

/** The files of a game, with all of its workspaces. */
export class Survey {
  /** The outermost first. */
  readonly packages: Package[] = [];
  readonly sources = new Map<string, Source>();
  /** For each HTML file, the `src` of its script tags. */
  readonly pages = new Map<string, string[]>();
  /** What was not read, and why. */
  readonly omissions = new Set<string>();
  readonly #imported = new Map<Source, Source[]>();

  /** Goes level by level, so that a limit cuts off what lies deepest. */
  static async of(root: string): Promise<Survey> {
    const survey = new Survey();
    const folders = ["."];
    for (const folder of folders) {
      const entries = await readdir(join(root, folder), { withFileTypes: true }).catch(() => {
        survey.omissions.add("folders that cannot be opened");
        return [];
      });
      entries.sort((a, b) => (a.name < b.name ? -1 : 1));
      for (const entry of entries) {
        const path = posix.join(folder, entry.name);
        if (entry.isFile()) await survey.#read(root, path);
        if (!entry.isDirectory() || SKIPPED_FOLDER.test(entry.name)) continue;
        if (path.split("/").length > MAX_DEPTH) survey.omissions.add(`folders more than ${MAX_DEPTH} deep`);
        else if (folders.length === MAX_FOLDERS) survey.omissions.add(`folders after the first ${MAX_FOLDERS}`);
        else folders.push(path);
      }
    }
    return survey;
  }

  async #read(root: string, path: string): Promise<void> {
    const [file, name] = [join(root, path), posix.basename(path)];
    if (name === "package.json") {
      const manifest = v.safeParse(MANIFEST, await readJson(file, "Fix it, and run this again."));
      if (manifest.success) this.packages.push({ ...manifest.output, folder: posix.dirname(path) });
    }
    if (!(SOURCE_FILE.test(name) || PAGE_FILE.test(name)) || SKIPPED_FILE.test(name)) return;
    if (this.sources.size + this.pages.size === MAX_SOURCES)
      this.omissions.add(`sources after the first ${MAX_SOURCES}`);
    else await this.#readSource(file, path).catch(() => this.omissions.add("files that cannot be opened"));
  }

  async #readSource(file: string, path: string): Promise<void> {
    if ((await stat(file)).size > MAX_SOURCE_KIB * 1024) {
      this.omissions.add(`files over ${MAX_SOURCE_KIB} KiB`);
      return;
    }
    const code = textOf(await readFile(file));
    if (PAGE_FILE.test(path)) {
      this.pages.set(
        path,
        scriptTags(code).flatMap(({ src }) => src ?? []),
      );
      return;
    }
    if (/^\/\/# sourceMappingURL=/m.test(code)) return;
    const outlined = await outline(path, code);
    if (outlined === undefined) this.omissions.add("files that do not parse");
    else this.sources.set(path, { ...outlined, path });
  }

  /** The source that a path means, with or without its extension. TypeScript comes before what was built from it. */
  sourceAt(path: string): Source | undefined {
    const stems = [path.replace(/\.(?:[cm]?[jt]sx?|json)$/, ""), posix.join(path, "index")];
    const paths = stems.flatMap((stem) => EXTENSIONS.map((extension) => stem + extension));
    return paths.map((each) => this.sources.get(each)).find((source) => source !== undefined);
  }

  /** The source of a file that a package.json names, which may be a build: `dist/main.js` leads to `src/main.ts`. */
  sourceBehind({ folder }: Package, path: string): Source | undefined {
    const inside = posix.normalize(path).replace(/^(?:dist|build|lib|out|bin)\//, "");
    const paths = inside === posix.normalize(path) ? [path, `src/${path}`] : [`src/${inside}`, path, inside];
    return paths.map((each) => this.sourceAt(posix.join(folder, each))).find((source) => source !== undefined);
  }

  /** The innermost package that holds a file. */
  packageOf({ path }: Source): Package | undefined {
    return this.packages.findLast(({ folder }) => folder === "." || path.startsWith(`${folder}/`));
  }

  /** A source, and then all of the game's sources that it loads, the nearest first. */
  loadedBy(entry: Source): Source[] {
    const loaded = new Set([entry]);
    for (const source of loaded) for (const each of this.#importedBy(source)) loaded.add(each);
    return [...loaded];
  }

  #importedBy(source: Source): Source[] {
    const imported =
      this.#imported.get(source) ?? source.imports.flatMap((specifier) => this.#resolve(specifier, source) ?? []);
    this.#imported.set(source, imported);
    return imported;
  }

  #resolve(specifier: string, from: Source): Source | undefined {
    if (specifier.startsWith(".")) return this.sourceAt(posix.join(posix.dirname(from.path), specifier));
    // These are the usual aliases for a package's own sources.
    const isOwn = /^[@~]\//.test(specifier);
    const name = isOwn ? specifier.slice(0, 1) : packageNameOf(specifier);
    const owner = isOwn ? this.packageOf(from) : this.packages.find((each) => each.name === name);
    return owner && this.sourceBehind(owner, specifier.slice(name.length + 1) || owner.main || "index");
  }
}

/** `@scope/name` or `name`, without the path inside the package. */
export function packageNameOf(specifier: string): string {
  return specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
}

/** The packages and built-in modules that some sources import. */
export function packagesOf(sources: readonly Source[]): string[] {
  const specifiers = sources.flatMap(({ imports }) => imports).filter((specifier) => !/^[./]/.test(specifier));
  return [...new Set(specifiers.map(packageNameOf))].sort();
}
