// Which matches a run has, and in what order.
import type { Mode } from "../../game/types.js";
import { type MatchSpec, seedAt } from "../results/match-spec.js";
import type { Plan } from "./options.js";
import { widen } from "./wide.js";

/** This many matches of each cell have every tick audited. A reproduce command plays the first. */
const UNSAMPLED_MATCHES = 2;

/** One match of a run. */
export function specOf(plan: Plan, network: string, index: number, mode = plan.modes[0] as Mode): MatchSpec {
  const { without, players, profiles, seconds, settings } = plan;
  const ordinary = {
    mode,
    network,
    without,
    ...(plan.churn && { churn: true }),
    players,
    ...(profiles && { profiles }),
    seconds,
    seed: seedAt(plan.seed, network, index),
    settings,
    ...(index === 0 && { closeUp: true }),
    ...(index >= UNSAMPLED_MATCHES && { isSampled: true }),
  };
  return widen(ordinary, index, plan);
}

/** How many matches a run has. */
export function matchesOf({ modes, networks, matches }: Plan): number {
  return modes.length * networks.length * matches;
}

/** A run's matches in turn: one of each cell, and then the next. Every mode gets the same seeds. */
export function specAt(plan: Plan, turn: number): MatchSpec {
  const { modes, networks } = plan;
  const cell = turn % (modes.length * networks.length);
  const index = Math.floor(turn / (modes.length * networks.length));
  return specOf(plan, networks[cell % networks.length] as string, index, modes[Math.floor(cell / networks.length)]);
}
