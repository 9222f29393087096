/**
 * Tells a queue that is filling from jitter and from a stall. After a stall, the packets that waited arrive together, and
 * each has waited less than the one before.
 */
export class QueueSign {
  /** How much longer the last delay was than the shortest. */
  extraMs = 0;
  readonly #leastMs: number;
  #atMs = 0;

  /** Jitter must stay below `leastMs`. */
  constructor(leastMs: number) {
    this.#leastMs = leastMs;
  }

  /** Takes the next delay's excess, and returns whether it shows a queue. */
  shows(extraMs: number, nowMs: number): boolean {
    const isRising = this.extraMs >= this.#leastMs && extraMs >= this.extraMs && nowMs > this.#atMs;
    this.extraMs = extraMs;
    this.#atMs = nowMs;
    return isRising;
  }
}
