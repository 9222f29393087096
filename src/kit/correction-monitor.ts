// Judges a correction's size against what is usual just now. The wrong choice for proving that a game is correct:
// it learns a steady bug as normal, and it cannot say why a correction happened.

import { requireKnownOptions } from "../text/known-options.js";

/** With no floor, the least share of an outlier that is learned. Otherwise a band that has shrunk to 0 could never grow. */
const MIN_LEARNED_SHARE = 1e-4;

/** Settings of a {@link CorrectionMonitor}. */
export interface CorrectionMonitorOptions {
  /** How much of each sample is learned, clamped to 0..1. The default, 0.03, remembers about 33 samples. */
  smoothing?: number;
  /** The band's width in standard deviations, at least 0. Default 4. */
  sigma?: number;
  /** The narrowest band, at least 0: the smallest error that matters. Default 0. */
  floor?: number;
  /** How many samples to learn from before any is judged. Default 32. */
  warmup?: number;
}

/** Decides whether a correction's size is abnormal for current conditions. */
export class CorrectionMonitor {
  readonly #smoothing: number;
  readonly #sigma: number;
  readonly #floor: number;
  readonly #warmup: number;
  #norm = 0;
  #variance = 0;
  #peak = 0;
  #samples = 0;
  #outliers = 0;

  constructor(options: CorrectionMonitorOptions = {}) {
    requireKnownOptions("CorrectionMonitor", options, ["smoothing", "sigma", "floor", "warmup"]);
    const { smoothing = 0.03, sigma = 4, floor = 0, warmup = 32 } = options;
    for (const [name, value] of Object.entries({ smoothing, sigma, floor, warmup })) {
      if (typeof value !== "number" || Number.isNaN(value)) throw new RangeError(`${name} must be a number.`);
    }
    this.#smoothing = Math.min(Math.max(smoothing, 0), 1);
    this.#sigma = Math.max(sigma, 0);
    this.#floor = Math.max(floor, 0);
    this.#warmup = warmup;
  }

  /** The running mean. */
  get norm(): number {
    return this.#norm;
  }

  /** How far above the norm a size is still normal. */
  get band(): number {
    return Math.max(this.#sigma * Math.sqrt(this.#variance), this.#floor);
  }

  /** Sizes above this are abnormal. */
  get threshold(): number {
    return this.#norm + this.band;
  }

  /** The largest size recorded. */
  get peak(): number {
    return this.#peak;
  }

  /** How many sizes were recorded. */
  get samples(): number {
    return this.#samples;
  }

  /** How many of them were abnormal. */
  get outliers(): number {
    return this.#outliers;
  }

  /** True while there are too few samples to judge. */
  get isWarmingUp(): boolean {
    return this.#samples < this.#warmup;
  }

  /** The verdict on a size, without learning from it. */
  isAbnormal(size: number): boolean {
    return !this.isWarmingUp && size > this.threshold;
  }

  /** Returns the verdict on a size and then learns from it. A non-finite size is ignored; a negative one is 0. */
  record(size: number): boolean {
    if (!Number.isFinite(size)) return false;
    const sample = Math.max(size, 0);
    const abnormal = this.isAbnormal(sample);
    const rate = this.isWarmingUp ? Math.max(this.#smoothing, 1 / (this.#samples + 1)) : this.#smoothing;
    // An outlier counts as the threshold: one respawn cannot blind the monitor, and a lasting shift still moves it.
    const least = this.#floor === 0 ? this.#norm + MIN_LEARNED_SHARE * (sample - this.#norm) : 0;
    const deviation = (abnormal ? Math.max(this.threshold, least) : sample) - this.#norm;
    this.#norm += rate * deviation;
    this.#variance += rate * (deviation * deviation - this.#variance);
    this.#peak = Math.max(this.#peak, sample);
    this.#samples++;
    if (abnormal) this.#outliers++;
    return abnormal;
  }

  /** Forgets the data and keeps the settings. */
  reset(): void {
    this.#norm = this.#variance = this.#peak = this.#samples = this.#outliers = 0;
  }
}
