import type { Mode } from "../../game/types.js";

/** Where a page asks how things stand. */
export const STATUS_PATH = "/status.json";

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
