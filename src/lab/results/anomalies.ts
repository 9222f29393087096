import * as v from "valibot";
import { DETECTORS } from "../../project/config/built-in-metrics.js";
import { all, maybe, number, numbers, PLACE, text } from "./shapes.js";

export type DetectorName = (typeof DETECTORS)[number];

/** What the detectors saw in one match. */
export interface MatchAnomalies {
  /** Summed over players. */
  readonly playSec: number;
  /** Null for a detector that could not look. */
  readonly counts: Record<DetectorName, number | null>;
  readonly first: Partial<Record<DetectorName, { tick: number; seat: number }>>;
}

export const MATCH_ANOMALIES = v.object({
  playSec: number,
  counts: v.object(all(DETECTORS, maybe)),
  first: v.record(text, v.object(numbers("tick", "seat"))),
});

/** What one detector saw in a cell. */
export interface Anomaly {
  count: number;
  /** For each minute that one player played. */
  perMin: number;
  /** The first episode. */
  example: { seed: number; tick: number; seat: number } | null;
}

const ANOMALY = v.object({ ...numbers("count", "perMin"), example: v.nullable(v.object(PLACE)) });

/** By detector. Null for one that could look at no match. */
export type Anomalies = Record<DetectorName, Anomaly | null>;

export const ANOMALIES = v.object(all(DETECTORS, v.nullable(ANOMALY)));

/** A value for each detector. */
export function byDetector<Value>(make: (name: DetectorName) => Value): Record<DetectorName, Value> {
  return Object.fromEntries(DETECTORS.map((name) => [name, make(name)])) as Record<DetectorName, Value>;
}

/** The anomalies of a match that no detector watched. */
export function unwatched(): MatchAnomalies {
  return { playSec: 0, counts: byDetector(() => null), first: {} };
}

/** The anomalies of one match, as a report has them. */
export function anomaliesOf(match: MatchAnomalies, seed: number): Anomalies {
  const tally = new AnomalyTally();
  tally.add(match, seed);
  return tally.toAnomalies();
}

/** Sums up the anomalies of a cell's matches. A rate is over the play that its detector looked at. */
export class AnomalyTally {
  readonly #sums = byDetector(() => ({ count: 0, playSec: 0, example: null as Anomaly["example"] }));

  add({ playSec, counts, first }: MatchAnomalies, seed: number): void {
    for (const name of DETECTORS) {
      const [sum, count, where] = [this.#sums[name], counts[name], first[name]];
      if (count === null) continue;
      sum.count += count;
      sum.playSec += playSec;
      if (where !== undefined) sum.example ??= { seed, ...where };
    }
  }

  toAnomalies(): Anomalies {
    return byDetector((name) => {
      const { count, playSec, example } = this.#sums[name];
      return playSec === 0 ? null : { count, perMin: Number(((60 * count) / playSec).toPrecision(4)), example };
    });
  }
}
