import { deriveSeed } from "../../game/random.js";
import type { Plan } from "../options.js";

/** Everything that decides one match. Plain data, so that it can cross to a worker. */
export interface MatchSpec {
  readonly mode: string;
  readonly network: string;
  readonly players: number;
  readonly seconds: number;
  readonly seed: number;
  readonly settings: unknown;
}

/** A run's first match on each network has the run's own seed, so that `--seed N --matches 1` plays any match again. */
export function specOf(plan: Plan, network: string, index: number): MatchSpec {
  const { mode, players, seconds, settings } = plan;
  const seed = index === 0 ? plan.seed : deriveSeed(plan.seed, `${network} ${index}`);
  return { mode, network, players, seconds, seed, settings };
}
