import type { MatchResult } from "../match/judge.js";
import { seatSamples, teamSamples } from "./built-in.js";
import type { MatchRow } from "./report.js";

/** What a row needs to know of the cell that played it. */
export interface RowSetup {
  /** The cell's index. */
  readonly cell: number;
  readonly profiles: readonly string[];
  readonly tickRate: number;
  readonly scan: boolean;
}

/** A match's result as a row of a balance report. */
export function rowOf({ cell, profiles, tickRate, scan }: RowSetup, seed: number, result: MatchResult): MatchRow {
  const failure = failureOf(result, scan);
  const metrics = result.measurement?.metrics;
  const players = profiles.map((profile, seat) => {
    const health = result.seats[seat];
    return { profile, values: { ...metrics?.players[seat], ...(health && seatSamples(health, tickRate)) } };
  });
  const team = { ...metrics?.team, ...teamSamples(result, failure === null) };
  return { cell, seed, seconds: result.ticks / tickRate, failure, team, players };
}

function failureOf({ faults, ticks, measurement }: MatchResult, scan: boolean): string | null {
  if (faults.some(({ kind }) => kind === "threw" || kind === "hung")) return "crashed";
  if (ticks === 0) return "never started";
  // A scan's matches are cut short, so they are not held to what a whole one must reach.
  return scan ? null : (measurement?.unqualified ?? null);
}
