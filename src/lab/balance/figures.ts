import type { Estimate, MatchRow } from "../results/balance-report.js";
import { Moments } from "./moments.js";
import { type Reading, sampleOf } from "./readings.js";

/** Every reading of one cell, for the whole team and for each profile in it. It does not grow with the matches. */
export class CellFigures {
  readonly #readings: readonly Reading[];
  /** By profile, or undefined for the whole team, and then by path. */
  readonly #moments: Map<string | undefined, Map<string, Moments>>;
  /** The one profile of a uniform team, whose figures are the team's. */
  readonly #only: string | undefined;

  constructor(readings: readonly Reading[], seats: readonly string[]) {
    const profiles = [...new Set(seats)];
    this.#readings = readings;
    this.#only = profiles.length === 1 ? profiles[0] : undefined;
    this.#moments = new Map(
      [undefined, ...(profiles.length === 1 ? [] : profiles)].map((profile) => [
        profile,
        new Map(readings.map(({ path }) => [path, new Moments()])),
      ]),
    );
  }

  /** A reading over several cells, of all their players or those of one profile. */
  static estimate(cells: readonly CellFigures[], { path, info }: Reading, profile?: string): Estimate {
    const parts = cells.map((cell) => cell.#moments.get(profile === cell.#only ? undefined : profile)?.get(path));
    return Moments.of(parts).estimate(info);
  }

  add(row: MatchRow): void {
    for (const [profile, byPath] of this.#moments) {
      for (const reading of this.#readings) byPath.get(reading.path)?.add(sampleOf(row, reading, profile));
    }
  }
}
