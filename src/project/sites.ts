import { unescape as decodePath } from "node:querystring";
import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { UsageError } from "../node/usage-error.js";
import { type ProjectCode, scriptName } from "./bundle.js";
import { GLOB_MARK, GLOB_PREFIX, HOST, META, NAMESPACE } from "./virtual-modules.js";

type MappedCode = Pick<ProjectCode, "hash" | "map">;

/** A line of a project's source. */
export interface Site {
  /** `file:line`, relative to the project, with forward slashes. */
  readonly site: string;
  /** The text of the line, trimmed. */
  readonly source: string;
}

const META_PREFIX = new RegExp(
  `^(?:"use strict";)?const ${META} = ${HOST}\\.meta\\("(?:[^"\\\\]|\\\\.)*"\\);(?:${META}\\.\\w+ = [\\w()]+;)*`,
);

/** The folder after the last `node_modules` of a path. No package's name starts with a dot, as `.pnpm` and `.vite` do. */
const IN_PACKAGE = /(?:^|\/)node_modules\/((?:@[^/]+\/)?[^/@.][^/]*)\/(?!(?:.*\/)?node_modules\/)/;

/** A quoted line is cut at this length, because a minified dependency is all on one line. */
const MAX_SOURCE_LENGTH = 240;

/** Maps places in a bundle back to the project's files. The source map is parsed on first use. */
export class Sites {
  readonly #bundle: MappedCode;
  readonly #frame: RegExp;
  readonly #linesByFile = new Map<string, readonly string[]>();
  #map: TraceMap | undefined;

  constructor(bundle: MappedCode) {
    this.#bundle = bundle;
    this.#frame = new RegExp(`^\\s+at .*?${scriptName(bundle)}:(\\d+):(\\d+)`, "gm");
  }

  /** The innermost frame that lies in the project's sources or its dependencies. */
  ofStack(stack: string): Site | null {
    for (const site of this.framesOf(stack)) return site;
    return null;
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
