// The wide matches of a check: the few in each cell that have churn, more players or more time than the ordinary ones,
// so that a run reaches the rules that only those bring out.
import { MAX_PEERS } from "../../game/modes.js";
import type { ProjectOutline } from "../../project/config/outline.js";
import { unwatched } from "../results/anomalies.js";
import type { MatchResult } from "../results/match-result.js";
import type { MatchSpec, Widening } from "../results/match-spec.js";
import type { CheckOptions, Plan } from "./options.js";

/** The places of the wide matches repeat after this many. They do not depend on `--matches`, so a run can be extended. */
const PERIOD_MATCHES = 50;
/** The most players of a cell's first wide match on the first network, and of any other. */
const MAX_PLAYERS = { once: 64, often: 16 };
/** A match with many players is shortened to about this much play of all its players together. */
const CROWD_PLAYER_SEC = 480;
/** It still has the time for every kind of churn. */
const MIN_CROWD_SEC = 12;
/** A game with a limit of ten minutes ends within the longer, even after a countdown. */
const LONG_SEC = { longest: 660, often: 240 };

/** Widens whatever the options leave open. Live matches and an existing game's are too slow for it. */
export function wideningOf(options: CheckOptions, plan: Plan, project: ProjectOutline): Widening | undefined {
  if (plan.live !== null || project.isExisting) return undefined;
  const isFixed = options.players !== undefined || options.profiles !== undefined;
  return {
    players: isFixed ? plan.players : Math.max(plan.players, Math.min(project.seats.max, MAX_PLAYERS.once)),
    isLonger: options.seconds === undefined,
  };
}

/** A widening in words, for the conditions that two campaigns must share. */
export function describeWidening({ players, isLonger }: Widening, plan: Plan): string {
  return ["churn", ...(players > plan.players ? ["more players"] : []), ...(isLonger ? ["more time"] : [])].join(", ");
}

/** Turns the ordinary match at `index` of its cell into the wide one that has that place, if one has. */
export function widen(spec: MatchSpec, index: number, { widening, networks }: Plan): MatchSpec {
  if (widening === undefined) return spec;
  const crowd = (limit: number, share = 1): Partial<MatchSpec> => {
    const most = Math.min(widening.players, spec.mode === "server" ? limit : MAX_PEERS);
    const players = spec.players + Math.ceil(share * Math.max(0, most - spec.players));
    if (players === spec.players) return {};
    // The length that the user gave is a limit, and holds for a match that is shorter.
    return {
      players,
      seconds: Math.min(spec.seconds, Math.max(MIN_CROWD_SEC, Math.round(CROWD_PLAYER_SEC / players))),
    };
  };
  const longer = (seconds: number): Partial<MatchSpec> => (widening.isLonger ? { seconds } : {});
  const churn = spec.churn ? {} : { churn: true };
  const isFirst = spec.network === networks[0];
  const changes = (): Partial<MatchSpec> => {
    // The widest come first, so that a run of a few matches has them. A leave may end a game, so some have no churn.
    switch (index % PERIOD_MATCHES) {
      case 1:
        return { ...crowd(isFirst ? MAX_PLAYERS.once : MAX_PLAYERS.often), ...churn };
      case 2:
        return isFirst || spec.network === networks.at(-1) ? longer(LONG_SEC.longest) : {};
      case 3:
        return crowd(MAX_PLAYERS.often);
      case 4:
        return churn;
      case 12:
        return longer(LONG_SEC.often);
      case 20:
        return { ...crowd(MAX_PLAYERS.often, 1 / 8), ...churn };
      case 35:
        return { ...crowd(MAX_PLAYERS.often, 1 / 2), ...churn };
      default:
        return {};
    }
  };
  const changed = changes();
  return Object.keys(changed).length === 0 ? spec : { ...spec, ...changed, isWide: true };
}

/**
 * What a report counts of a match. A wide one adds nothing to the health, the corrections or the anomalies: its outages
 * and its crowd would be taken for the network's, and its seed alone does not play it again.
 */
export function countedPartOf(result: MatchResult, spec: MatchSpec): MatchResult {
  return spec.isWide ? { ...result, seats: [], patterns: [], anomalies: unwatched() } : result;
}
