/** A queue shows itself by growing this much, since a link that has become longer stays as it is. */
const GROWTH_MS = 40;
/** Its high delays also go on for this long, which is more than jitter spreads a burst. */
const SPAN_MS = 110;

/**
 * Tells a queue that is filling from jitter and from a stall. After a stall, the packets that waited arrive together, and
 * each has waited less than the one before.
 */
export class QueueSign {
  /** How much longer the last delay was than the shortest. */
  extraMs = 0;
  readonly #leastMs: number;
  /** The lowest of the present run of high delays, and when that began. */
  #lowMs = Number.POSITIVE_INFINITY;
  #highAtMs = 0;

  /** Jitter must stay below `leastMs`. */
  constructor(leastMs: number) {
    this.#leastMs = leastMs;
  }

  /** Takes the next delay's excess, and returns whether it shows a queue. */
  shows(extraMs: number, nowMs: number): boolean {
    const isRising = extraMs >= this.#lowMs + GROWTH_MS && nowMs - this.#highAtMs >= SPAN_MS;
    if (this.#lowMs === Number.POSITIVE_INFINITY) this.#highAtMs = nowMs;
    this.#lowMs = extraMs < this.#leastMs ? Number.POSITIVE_INFINITY : Math.min(this.#lowMs, extraMs);
    this.extraMs = extraMs;
    return isRising;
  }
}
