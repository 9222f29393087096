import type { ExistingGame } from "../config/existing.js";

/** One program that is being bundled, and what the plugins learn about it. All paths are absolute. */
export interface Target {
  readonly root: string;
  readonly game: ExistingGame;
  readonly entry: string;
  /** The module of `existing.step`. */
  readonly stepFile: string | undefined;
  /** Whether it runs in a browser, as a page or a Worker. */
  readonly isPage: boolean;
  /** The project's own code files, as their authors wrote them. */
  readonly texts: Map<string, string>;
  /** The source map of each file that the bundler was given in another form. */
  readonly maps: Map<string, string>;
  /** The files that begin with "use strict". */
  readonly strict: Set<string>;
  /** The files that it starts as Workers. */
  readonly workers: Set<string>;
  /** The files that load a module by a computed name. */
  readonly computing: Set<string>;
  /** Whether the imports of TypeScript files that Node takes for CommonJS are resolved as calls of `require`. */
  importsAsRequire: boolean;
}

export const CODE_FILE = /\.(?:[cm]?[jt]s|[jt]sx)$/;
