import { unescape as decodePath } from "node:querystring";
import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { UsageError } from "../node/usage-error.js";
import { type ProjectCode, scriptName } from "./bundle.js";
import { GLOB_MARK, GLOB_PREFIX, HOST, META, NAMESPACE } from "./virtual-modules.js";

type MappedCode = Pick<ProjectCode, "hash" | "map" | "code">;

/** A line of a project's source. */
export interface Site {
  /** `file:line`, relative to the project, with forward slashes. */
  readonly site: string;
  /** The text of the line, trimmed. */
  readonly source: string;
  /** Only for a line in a package: the user's own line that called it, or else the import that leads to it. */
  readonly caller?: Pick<Site, "site" | "source"> | undefined;
  /** Only for a line of an existing game that stands for a place in a package which it called: that package. */
  readonly callee?: string | undefined;
}

const META_PREFIX = new RegExp(
  `^(?:"use strict";)?const ${META} = ${HOST}\\.meta\\("(?:[^"\\\\]|\\\\.)*"\\);(?:${META}\\.\\w+ = [\\w()]+;)*`,
);

/** The folder after the last `node_modules` of a path. No package's name starts with a dot, as `.pnpm` and `.vite` do. */
const IN_PACKAGE = /(?:^|\/)node_modules\/((?:@[^/]+\/)?[^/@.][^/]*)\/(?!(?:.*\/)?node_modules\/)/;

/** The package that a line imports or requires. A comment and an import of types load nothing. */
const IMPORT =
  /^(?!\s*(?:\/[/*]|\*|(?:import|export) type\b)).*?\b(?:from|import|require)\s*\(?\s*["'](?=[^./])((?:@[^/"']+\/)?[^/"']+)/;

/** A call as esbuild prints it. A declaration has a body after it. */
const INSTALL_CALL = /\binstallExactMath\d*\)?\(\)(?! \{)/;

/** Enough frames to get from the depths of a physics engine, its WebAssembly included, back to the user's line. */
const DEEP_STACK_FRAMES = 200;

/** A quoted line is cut at this length, because a minified dependency is all on one line. */
const MAX_SOURCE_LENGTH = 240;

/** Maps places in a bundle back to the project's files. The source map is parsed on first use. */
export class Sites {
  readonly #bundle: MappedCode;
  readonly #frame: RegExp;
  readonly #linesByFile = new Map<string, readonly string[]>();
  readonly #imports = new Map<string, Site | undefined>();
  #map: TraceMap | undefined;
  #callsInstall: boolean | undefined;

  constructor(bundle: MappedCode) {
    this.#bundle = bundle;
    this.#frame = new RegExp(`^\\s+at .*?${scriptName(bundle)}:(\\d+):(\\d+)`, "gm");
  }

  /** Whether the bundle has a call of `installExactMath`. It chooses the wording of a fix, and no verdict. */
  get callsInstall(): boolean {
    this.#callsInstall ??= INSTALL_CALL.test(this.#bundle.code);
    return this.#callsInstall;
  }

  /** The innermost frame that lies in the project's sources or its dependencies. */
  ofStack(stack: string): Site | null {
    return this.ofFrames(this.framesOf(stack));
  }

  /** The first of these frames, with its caller if it lies in a package. */
  ofFrames(frames: Iterable<Site>): Site | null {
    let innermost: Site | undefined;
    for (const frame of frames) {
      if (packageOf(frame) === null) return innermost === undefined ? frame : { ...innermost, caller: frame };
      innermost ??= frame;
    }
    const caller = innermost && this.importOf(innermost);
    return innermost === undefined ? null : { ...innermost, ...(caller && { caller }) };
  }

  /** The user's import that leads to the package of a site, through other packages if need be. */
  importOf(site: Site): Site | undefined {
    const name = packageOf(site);
    if (name === null) return undefined;
    if (!this.#imports.has(name)) this.#imports.set(name, this.#findImport(name));
    return this.#imports.get(name);
  }

  /** Makes this thread's stacks deep enough to show a caller. A longer stack is slower, so only a package earns it. */
  deepenStacks(): void {
    if (this.#bundle.map.includes("node_modules/"))
      Error.stackTraceLimit = Math.max(Error.stackTraceLimit, DEEP_STACK_FRAMES);
  }

  /** All such frames, innermost first. */
  *framesOf(stack: string): Generator<Site> {
    for (const [, line, column] of stack.matchAll(this.#frame)) {
      const site = this.ofPosition(Number(line), Number(column) - 1);
      if (site !== null) yield site;
    }
  }

  /** The source of a place in `bundle.code`. Lines count from 1 and columns from 0. */
  ofPosition(line: number, column: number): Site | null {
    if (line < 1 || column < 0) return null;
    this.#map ??= new TraceMap(this.#bundle.map);
    const found = originalPositionFor(this.#map, { line, column });
    if (found.source === null || found.source.includes(`${NAMESPACE}:`)) return null;
    const text = this.#linesOf(this.#map, found.source)[found.line - 1] ?? "";
    // A source map's paths are URLs. Unlike decodeURIComponent, this decoder lets a stray "%" pass.
    return { site: `${decodePath(found.source)}:${found.line}`, source: shorten(authoredLine(text)) };
  }

  #findImport(name: string): Site | undefined {
    this.#map ??= new TraceMap(this.#bundle.map);
    const map = this.#map;
    const imports = map.resolvedSources.flatMap((file) =>
      this.#linesOf(map, file).flatMap((text, index) => {
        const imported = IMPORT.exec(text)?.[1];
        if (imported === undefined) return [];
        return { imported, site: `${decodePath(file)}:${index + 1}`, source: shorten(authoredLine(text)) };
      }),
    );
    // The set grows as it is walked, so the nearest importers come first.
    const names = new Set([name]);
    for (const wanted of names) {
      for (const { imported, ...site } of imports) {
        if (imported !== wanted) continue;
        const importer = packageOf(site);
        if (importer === null) return site;
        names.add(importer);
      }
    }
    return undefined;
  }

  #linesOf(map: TraceMap, file: string): readonly string[] {
    let lines = this.#linesByFile.get(file);
    if (lines === undefined) {
      lines = map.sourcesContent?.[map.resolvedSources.indexOf(file)]?.split(/\r?\n|[\u2028\u2029]/) ?? [];
      this.#linesByFile.set(file, lines);
    }
    return lines;
  }
}

/** The name of the package in which a site lies, or null for the user's own code. */
export function packageOf({ site }: Site): string | null {
  return IN_PACKAGE.exec(site)?.[1] ?? null;
}

/** The package in which a fault at this site arises, or null if it arises in the user's own code. */
export function dependencyOf(site: Site): string | null {
  return packageOf(site) ?? site.callee ?? null;
}

/** An error that opens with its file and line, and quotes the line below. */
export function errorAt({ site, source }: Site, message: string): UsageError {
  return new UsageError(`${site}: ${message}${source === "" ? "" : `\n    ${shorten(source)}`}`);
}

/** A source line as its author wrote it, trimmed. */
export function authoredLine(line: string): string {
  return line.replace(META_PREFIX, "").replace(GLOB_MARK, "").replaceAll(GLOB_PREFIX, "import.meta.").trim();
}

function shorten(source: string): string {
  return source.length > MAX_SOURCE_LENGTH ? `${source.slice(0, MAX_SOURCE_LENGTH - 1)}…` : source;
}
