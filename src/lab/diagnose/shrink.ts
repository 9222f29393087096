import { type MatchSpec, seedAt } from "../results/match-spec.js";
import type { Investigation, Playable, ShrinkOptions, Sighting } from "../results/playable.js";

/** Each simpler set-up is tried with enough seeds to meet the fault about this many times, if it is as common there. */
const EXPECTED_SIGHTINGS = 3;
const MAX_SEEDS = 48;
/** Seeds are tried in the hope of an earlier tick, until this many in a row bring none. */
const EARLIER_SEEDS = 32;
/** No other seeds are tried to shorten a match that is already this short. */
const SHORT_SEC = 1;
/**
 * How long a shortened match may run on after its fault. A client hears of a tick late, and some faults take time to
 * confirm.
 */
const MARGINS_SEC = [0, 0.5, 2, 4, 8];

/** Shrinks the match of a fault, finds its line, and records it. */
export async function investigate(game: Playable, first: Sighting, options: ShrinkOptions): Promise<Investigation> {
  return game.examine(options.budgetMs > 0 ? await shrink(game, first, options) : first);
}

/** Looks for the fewest players, the fewest troubles and the shortest match that still show a fault. */
async function shrink(game: Playable, first: Sighting, { budgetMs, oneIn }: ShrinkOptions): Promise<Sighting> {
  const { minPlayers, tickRate } = game;
  const endMs = performance.now() + budgetMs;
  const seeds = Math.min(MAX_SEEDS, Math.ceil(EXPECTED_SIGHTINGS * oneIn));
  let best = first;
  let drawn = 0;

  const shows = async (spec: MatchSpec): Promise<boolean> => {
    const { faults } = await game.play(spec);
    const fault = faults.find(({ key, origin }) => key === first.fault.key && origin === undefined);
    if (fault !== undefined) best = { spec, fault: { ...fault, field: fault.field ?? best.fault.field } };
    return fault !== undefined;
  };
  const cut = async (): Promise<void> => {
    for (const marginSec of MARGINS_SEC) {
      const seconds = Math.ceil(100 * (Math.max(1, best.fault.tick) / tickRate + marginSec)) / 100;
      if (seconds >= best.spec.seconds || (await shows({ ...best.spec, seconds }))) return;
    }
  };
  /** A change to the set-up makes it another match, so the same seed is only the first to try. */
  const simplify = async (change: Partial<MatchSpec>, tries: number): Promise<boolean> => {
    for (let turn = 0; turn <= tries && performance.now() < endMs; turn++) {
      const seed = turn === 0 ? best.spec.seed : seedAt(first.spec.seed, "shrink", ++drawn);
      if (await shows({ ...best.spec, seconds: first.spec.seconds, ...change, seed })) {
        await cut();
        return true;
      }
    }
    return false;
  };

  await cut();
  for (let players = minPlayers; players < best.spec.players; players += players < 4 ? 1 : players >> 1) {
    await simplify({ players, ...(best.spec.profiles && { profiles: best.spec.profiles.slice(0, players) }) }, seeds);
  }
  if (best.spec.network !== "perfect" && !(await simplify({ network: "perfect", without: [] }, seeds))) {
    for (const trouble of game.troublesOf(best.spec)) {
      await simplify({ without: [...best.spec.without, trouble] }, Math.ceil(seeds / EXPECTED_SIGHTINGS));
    }
    if (game.troublesOf(best.spec).length === 0) await simplify({ network: "perfect", without: [] }, 0);
  }
  let misses = 0;
  while (misses++ < EARLIER_SEEDS && best.spec.seconds > SHORT_SEC && performance.now() < endMs) {
    const seconds = Math.floor(90 * best.spec.seconds) / 100;
    if (await shows({ ...best.spec, seconds, seed: seedAt(first.spec.seed, "shrink", ++drawn) })) {
      await cut();
      misses = 0;
    }
  }
  return best;
}
