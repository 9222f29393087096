// A running view of a link's round trip, for timeouts and buffer sizes. It forgets within a few dozen samples, so it
// is the wrong choice for the figures of a whole match, or for percentiles.

// TCP's gains (RFC 6298): the mean follows a change in about eight samples, the deviation in about four.
const MEAN_GAIN = 1 / 8;
const DEVIATION_GAIN = 1 / 4;

/** Smooths round-trip samples. Every figure is null before the first one. */
export class RoundTripEstimator {
  #smoothedMs = 0;
  #jitterMs = 0;
  #minMs = Number.POSITIVE_INFINITY;
  #latestMs = 0;
  #samples = 0;

  /** Learns from one round trip. Samples come from the network, so an impossible one is ignored. */
  record(sampleMs: number): void {
    if (!Number.isFinite(sampleMs) || sampleMs < 0) return;
    if (this.#samples === 0) this.#smoothedMs = sampleMs;
    const errorMs = sampleMs - this.#smoothedMs;
    this.#jitterMs += DEVIATION_GAIN * (Math.abs(errorMs) - this.#jitterMs);
    this.#smoothedMs += MEAN_GAIN * errorMs;
    this.#minMs = Math.min(this.#minMs, sampleMs);
    this.#latestMs = sampleMs;
    this.#samples++;
  }

  /** The running mean. */
  get smoothedMs(): number | null {
    return this.#samples > 0 ? this.#smoothedMs : null;
  }

  /** The running mean distance of a sample from `smoothedMs`. */
  get jitterMs(): number | null {
    return this.#samples > 0 ? this.#jitterMs : null;
  }

  /** The shortest round trip ever recorded. */
  get minMs(): number | null {
    return this.#samples > 0 ? this.#minMs : null;
  }

  /** The last round trip recorded. */
  get latestMs(): number | null {
    return this.#samples > 0 ? this.#latestMs : null;
  }

  /** How many round trips were recorded. */
  get samples(): number {
    return this.#samples;
  }
}
