import { CHURN_TROUBLES } from "../plan/churn.js";
import { type MatchSpec, seedAt } from "../results/match-spec.js";
import type { Investigation, Playable, ShrinkOptions, Sighting } from "../results/playable.js";

/** Each simpler set-up is tried with enough seeds to meet the fault about this many times, if it is as common there. */
const EXPECTED_SIGHTINGS = 3;
const MAX_SEEDS = 48;
const MAX_WIDE_SEEDS = 6;
/** Seeds are tried in the hope of an earlier tick, until this many in a row bring none. */
const EARLIER_SEEDS = 32;
/** Another set-up gets twice the time that the fault has needed, and at least this long, but no more than it first had. */
const MIN_TRIAL_SEC = 60;
/** No other seeds are tried to shorten a match that is already this short. */
const SHORT_SEC = 1;
/**
 * How long a shortened match may run on after its fault. A client hears of a tick late, and some faults take time to
 * confirm.
 */
const MARGINS_SEC = [0, 0.5, 2, 4, 8];

/** Shrinks the match of a fault, finds its line, and records it. Every tick of those matches is audited. */
export async function investigate(game: Playable, seen: Sighting, options: ShrinkOptions): Promise<Investigation> {
  const first = { ...seen, spec: { ...seen.spec, isSampled: undefined } };
  return game.examine(options.budgetMs > 0 ? await shrink(game, first, options) : first);
}

/** Looks for the fewest players, the fewest troubles and the shortest match that still show a fault. */
async function shrink(game: Playable, first: Sighting, { budgetMs, oneIn }: ShrinkOptions): Promise<Sighting> {
  const { minPlayers, tickRate } = game;
  const endMs = performance.now() + budgetMs;
  // Few matches of a run are wide, so a fault that needs one is more common in its like than in the run.
  const seeds = Math.min(first.spec.isWide ? MAX_WIDE_SEEDS : MAX_SEEDS, Math.ceil(EXPECTED_SIGHTINGS * oneIn));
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
      const seconds = Math.min(first.spec.seconds, Math.max(MIN_TRIAL_SEC, 2 * best.spec.seconds));
      if (await shows({ ...best.spec, seconds, ...change, seed })) {
        await cut();
        return true;
      }
    }
    return false;
  };

  /** On this network, only the troubles of churn are left to leave out. */
  const perfect = (): Partial<MatchSpec> => ({
    network: "perfect",
    without: best.spec.churn ? best.spec.without.filter((trouble) => CHURN_TROUBLES.includes(trouble)) : [],
  });

  await cut();
  if (best.spec.churn) await simplify({ churn: false }, 0);
  for (let players = minPlayers; players < best.spec.players; players += players < 4 ? 1 : players >> 1) {
    await simplify({ players, ...(best.spec.profiles && { profiles: best.spec.profiles.slice(0, players) }) }, seeds);
  }
  if (best.spec.network !== "perfect") await simplify(perfect(), seeds);
  for (const trouble of game.troublesOf(best.spec)) {
    await simplify({ without: [...best.spec.without, trouble] }, Math.ceil(seeds / EXPECTED_SIGHTINGS));
  }
  if ((best.spec.network !== "perfect" || best.spec.churn) && game.troublesOf(best.spec).length === 0)
    await simplify({ network: "perfect", without: [], churn: false }, 0);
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
