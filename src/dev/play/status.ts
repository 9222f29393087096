import type { Mode } from "../../game/types.js";

/** Where a page asks how things stand. */
export const STATUS_PATH = "/status.json";
/** Where a page posts what the game's code has thrown. The answer is that error in words, with its line. */
export const ERRORS_PATH = "/errors";
/** A page cuts an error's message and stack to these lengths. */
export const MAX_ERROR_MESSAGE_LENGTH = 2000;
export const MAX_ERROR_STACK_LENGTH = 16_000;

/** What the game's code threw in a page. */
export interface PageError {
  /** The build whose script the stack refers to. */
  readonly build: string;
  readonly message: string;
  readonly stack: string;
}

/** Some keys, and what each of them does to the input. */
export interface LegendEntry {
  readonly keys: readonly string[];
  readonly does: string;
}

/** What `tickproof play` tells its pages. */
export interface PlayStatus {
  /** Changes whenever the rooms restart. */
  readonly build: string;
  /** What is wrong with the sources as they were last saved. */
  readonly problem: string | null;
  /** Whether pages spectate. */
  readonly watch: boolean;
  readonly mode: Mode;
  readonly legend: readonly LegendEntry[];
}
