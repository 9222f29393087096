import { createRandom, deriveSeed } from "../../math/random.js";
import type { MatchSpec } from "../results/match-spec.js";
import type { Conditions, Incident } from "./conditions.js";

/** The troubles that churn brings to any network, by the names that `--without` takes. */
export const CHURN_TROUBLES: readonly string[] = ["uplink-outage", "reconnect", "leave", "late-join"];

/** Each round has an outage, a reconnect and a leave. */
const ROUND_MS = 8000;
/**
 * Ranges of time within a round. They are early, because a game may be short, and the leave is last, because it may end
 * the game.
 */
const AT_MS = { join: [1000, 2500], outage: [800, 1400], reconnect: [2800, 3200], leave: [4000, 4800] } as const;
/** An outage is long enough for `idle` to run, and too short for the link to time out. */
const OUTAGE_MS = [1000, 1400] as const;
/** How long a seat stays empty. */
const AWAY_MS = [500, 2500] as const;

/** Adds churn to a match's conditions: players who come late, fall silent, reconnect, leave and are replaced. */
export function withChurn(
  conditions: Conditions,
  { seed, players, seconds }: MatchSpec,
  fewestSeats: number,
): Conditions {
  const random = createRandom(deriveSeed(seed, "churn"));
  const within = ([from, to]: readonly [number, number]): number => Math.round(from + random() * (to - from));
  const below = (count: number): number => Math.floor(random() * count);

  const firstLate = fewestSeats + below(players - fewestSeats);
  const seats = conditions.seats.map((own, seat) => ({ ...own, joinAtMs: seat < firstLate ? 0 : within(AT_MS.join) }));

  const leaversOf = (round: number): number[] => {
    // The first leaves a gap before the last seat, after which a player's index is no longer the seat.
    if (round === 0) return [below(players - 1)];
    if (round === 1) return [players - 1];
    const drawn = below(players);
    return round % 4 === 2 ? [...seats.keys()].filter((seat) => seat !== drawn) : [drawn];
  };
  const incidents: Incident[] = [];
  for (let round = 0; round * ROUND_MS < 1000 * seconds; round++) {
    const add = (kind: Incident["kind"], seat: number, at: readonly [number, number], durationMs: number): void => {
      incidents.push({ kind, seat, atMs: round * ROUND_MS + within(at), durationMs });
    };
    const present = round === 0 ? firstLate : players;
    add("uplink-outage", below(present), AT_MS.outage, within(OUTAGE_MS));
    add("reconnect", below(present), AT_MS.reconnect, 0);
    for (const seat of leaversOf(round)) add("leave", seat, AT_MS.leave, within(AWAY_MS));
  }
  // Nobody leaves for good, or the seats that such a match is there to fill would stay empty.
  const others = conditions.incidents.filter(({ kind }) => kind !== "leave");
  const all = [...others, ...incidents.filter(({ atMs }) => atMs < 1000 * seconds)];
  return { ...conditions, seats, incidents: all.sort((a, b) => a.atMs - b.atMs) };
}
