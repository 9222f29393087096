import { unescape as decodePath } from "node:querystring";
import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { authoredLine, packageOf } from "../sites.js";
import { NAMESPACE } from "../virtual-modules.js";

/** A quoted line is cut at this length. */
const MAX_LINE_LENGTH = 240;

/** The comment with which esbuild opens a module of code. It names the module's file. */
const MODULE_HEADING = new RegExp(`\\n\\n// (${NAMESPACE}:.+|.+\\.[cm]?[jt]sx?)(?=\\n)`, "g");

/** A place in one of the user's own files. */
export interface SourcePlace {
  readonly file: string;
  readonly line: number;
  /** The text before it on its line. */
  readonly before: string;
}

/** The user's own files, as a bundle's source map holds them. */
export class SourceText {
  readonly #map: TraceMap;
  /** By the map's name for a file. */
  readonly #files = new Map<string, { readonly file: string; readonly lines: readonly string[] }>();

  constructor(map: string) {
    this.#map = new TraceMap(map);
    for (const [index, source] of this.#map.resolvedSources.entries()) {
      const file = decodePath(source);
      if (isDependency(file) || source.includes(`${NAMESPACE}:`)) continue;
      this.#files.set(source, { file, lines: this.#map.sourcesContent?.[index]?.split(/\r?\n|[\u2028\u2029]/) ?? [] });
    }
  }

  /** Where a place in the bundle came from, or undefined if not from the user. Lines count from 1 and columns from 0. */
  placeOf(position: { readonly line: number; readonly column: number }): SourcePlace | undefined {
    const { source, line, column } = originalPositionFor(this.#map, position);
    const own = source === null ? undefined : this.#files.get(source);
    if (own === undefined || line === null) return undefined;
    return { file: own.file, line, before: authoredLine(own.lines[line - 1]?.slice(0, column) ?? "") };
  }

  /** The bundle with spaces in place of its dependencies, which can be megabytes to parse. Every offset stays. */
  withoutDependencies(code: string): string {
    const headings = [...code.matchAll(MODULE_HEADING)];
    const modules = headings.map(({ 1: file = "", index }, number) => {
      const text = code.slice(index, headings[number + 1]?.index);
      return isDependency(file) ? " ".repeat(text.length) : text;
    });
    return code.slice(0, headings[0]?.index) + modules.join("");
  }

  /** The text of these lines, both included. */
  quote(file: string, from: number, to: number): string[] {
    const lines = [...this.#files.values()].find((own) => own.file === file)?.lines ?? [];
    return lines.slice(from - 1, to).map((line, index) => {
      const text = from + index === 1 ? authoredLine(line) : line.trimEnd();
      return text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH - 1)}…` : text;
    });
  }
}

function isDependency(file: string): boolean {
  return packageOf({ site: file, source: "" }) !== null;
}
