import { deriveSeed } from "../../game/random.js";
import type { Plan } from "../options.js";

/** Everything that decides one match. Plain data, so that it can cross to a worker. */
export interface MatchSpec {
  readonly mode: string;
  readonly network: string;
  /** The troubles of that network which are left out. */
  readonly without: readonly string[];
  readonly players: number;
  readonly seconds: number;
  readonly seed: number;
  readonly settings: unknown;
}

/** The first match of a series has the run's own seed, so that `--seed N --matches 1` plays any match again. */
export function seedAt(runSeed: number, series: string, index: number): number {
  return index === 0 ? runSeed : deriveSeed(runSeed, `${series} ${index}`);
}

/** One match of a run. */
export function specOf(plan: Plan, network: string, index: number): MatchSpec {
  const { mode, without, players, seconds, settings } = plan;
  return { mode, network, without, players, seconds, seed: seedAt(plan.seed, network, index), settings };
}
