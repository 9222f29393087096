import { type Schema, t } from "../schema/t.js";

/** A drawn time is measured in units of one tick divided by this. */
export const SEEN_STEPS = 16;
/** Two snapshots further apart than this are not blended, because nobody followed the straight line between them. */
export const MAX_GAP_MS = 500;
/** As far as a client draws beyond its newest snapshot, and a step more for rounding. */
export const MAX_BEYOND_MS = 105;
const MAX_GAP_TICKS = 1023;

/** What a client drew: the state of tick `from`, blended towards that of `from + gap`, at `steps / SEEN_STEPS` ticks on. */
export interface Seen {
  readonly from: number;
  readonly gap: number;
  readonly steps: number;
}

/** An input, with what its client was drawing. */
export interface SeenInput extends Seen {
  readonly input: unknown;
}

/** The fields of a `Seen`. */
export function seenFields(): Record<keyof Seen, Schema<number>> {
  return {
    from: t.int(0, 2 ** 31 - 1),
    gap: t.int(0, MAX_GAP_TICKS),
    steps: t.int(0, 2 * MAX_GAP_TICKS * SEEN_STEPS),
  };
}

/** What a client says of a frame that it drew at `tick`, between the snapshots of two ticks. */
export function seenAt(tick: number, from: number, to: number): Seen {
  if (to <= from) return { from, gap: 0, steps: 0 };
  if (tick - from > MAX_GAP_TICKS || to - from > MAX_GAP_TICKS) return { from: Math.round(tick), gap: 0, steps: 0 };
  return { from, gap: to - from, steps: Math.round(Math.max(0, tick - from) * SEEN_STEPS) };
}
