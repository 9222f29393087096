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
  /** Whether players join late, fall silent, reconnect, leave and are replaced, whatever the network. */
  readonly churn?: boolean | undefined;
  /** Whether it has churn, more players or more time than its run's ordinary matches. It changes no play. */
  readonly isWide?: boolean;
  /** Whether its result is to have a close-up, which costs too much for every match. It changes no play. */
  readonly closeUp?: boolean;
  /** Whether its result is to say what it did not reach. It changes no play. */
  readonly gaps?: boolean | undefined;
  /** Whether its costly checks take only the ticks that are new, and a sample of the rest. It changes no play. */
  readonly isSampled?: boolean | undefined;
  /** Makes it one of the two matches of the disconnect scenario, which sets its own length. */
  readonly isolation?: "vanish" | "control";
}

/** How far a check's wide matches may go beyond its ordinary ones. */
export interface Widening {
  /** The most players that a match may have. */
  readonly players: number;
  /** Whether a match may last longer. */
  readonly isLonger: boolean;
}

/** The first match of a series has the run's own seed, so that `--seed N --matches 1` plays an ordinary match again. */
export function seedAt(runSeed: number, series: string, index: number): number {
  return index === 0 ? runSeed : deriveSeed(runSeed, `${series} ${index}`);
}

/** The most matches of one cell. A run that is limited by time also stops here. */
export const MAX_MATCHES = 1_000_000;
