import type { Mode } from "../../game/types.js";
import { deriveSeed } from "../../math/random.js";

/** Everything that decides one match. Plain data, so that it can cross to a worker. */
export interface MatchSpec {
  readonly mode: Mode;
  readonly network: string;
  /** The troubles of that network which are left out. */
  readonly without: readonly string[];
  readonly players: number;
  /** By seat. A match that has them is also measured. Without, each seat draws its own. */
  readonly profiles?: readonly string[] | undefined;
  readonly seconds: number;
  readonly seed: number;
  readonly settings: unknown;
  /** Whether its result is to have a close-up, which costs too much for every match. It changes no play. */
  readonly closeUp?: boolean;
  /** Whether its result is to say what it did not reach. It changes no play. */
  readonly gaps?: boolean | undefined;
  /** Makes it one of the two matches of the disconnect scenario, which sets its own length. */
  readonly isolation?: "vanish" | "control";
}

/** The first match of a series has the run's own seed, so that `--seed N --matches 1` plays any match again. */
export function seedAt(runSeed: number, series: string, index: number): number {
  return index === 0 ? runSeed : deriveSeed(runSeed, `${series} ${index}`);
}

/** The most matches of one cell. A run that is limited by time also stops here. */
export const MAX_MATCHES = 1_000_000;
