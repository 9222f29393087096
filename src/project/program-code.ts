import type { Site } from "./sites.js";

/** One entry of an existing game, bundled with all that it imports. It is plain data. */
export interface ProgramCode {
  /** The entry, relative to the project, with forward slashes. */
  readonly file: string;
  /** The body of an async function. Its first line is never the user's. */
  readonly code: string;
  /** The source map of `code`, as JSON. */
  readonly map: string;
  /** The hash of `code`. It does not depend on where the project lies. */
  readonly hash: string;
  /** Null if the code is strict. Otherwise the names that it may assign without declaring them. */
  readonly sloppyNames: readonly string[] | null;
  /** For each package and built-in module in it, the line of the project's own code whose import leads there. */
  readonly importers: Readonly<Record<string, Importer>>;
}

/** An import in the project's own code. */
export interface Importer extends Site {
  /** The package that this line imports. */
  readonly specifier: string;
}

/** All the code that the machines of an existing game run. */
export interface Programs {
  readonly server: ProgramCode;
  readonly client: ProgramCode;
  /** The client's Workers. */
  readonly workers: readonly ProgramCode[];
}
