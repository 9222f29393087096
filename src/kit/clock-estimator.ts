// Estimates another machine's clock from timed exchanges. No exchange can reveal that one direction is always slower,
// and the estimate is then off by half the difference. It may also move backwards. So it is the wrong choice for
// pacing ticks or for ordering events on two machines.

/** How many exchanges are remembered: enough to hold a quick trip in each direction. */
const WINDOW_SAMPLES = 32;
/** An exchange's bounds widen by this share of its age, which is ten times the drift of a poor crystal. */
const MAX_DRIFT = 0.001;

/** Estimates the offset from the local clock to a remote one. */
export class ClockEstimator {
  // The remote clock was read between sending and receiving, so each exchange bounds the offset on both sides.
  readonly #lowestMs = new Float64Array(WINDOW_SAMPLES);
  readonly #highestMs = new Float64Array(WINDOW_SAMPLES);
  readonly #receivedAtMs = new Float64Array(WINDOW_SAMPLES);
  #newest = 0;
  #held = 0;
  #offsetMs = 0;

  /** Learns from a request sent and answered at these local times. An impossible exchange is ignored. */
  record(sentAtMs: number, remoteMs: number, receivedAtMs: number): void {
    if (!Number.isFinite(sentAtMs + remoteMs + receivedAtMs) || receivedAtMs < sentAtMs) return;
    let lowMs = remoteMs - receivedAtMs;
    let highMs = remoteMs - sentAtMs;
    this.#newest = (this.#newest + 1) % WINDOW_SAMPLES;
    this.#held = Math.min(this.#held + 1, WINDOW_SAMPLES);
    this.#lowestMs[this.#newest] = lowMs;
    this.#highestMs[this.#newest] = highMs;
    this.#receivedAtMs[this.#newest] = receivedAtMs;

    // The quickest trip in each direction gives the tightest bound, so slow trips do not affect the result.
    for (let age = 1; age < this.#held; age++) {
      const slot = (this.#newest - age + WINDOW_SAMPLES) % WINDOW_SAMPLES;
      const slackMs = Math.abs(receivedAtMs - (this.#receivedAtMs[slot] as number)) * MAX_DRIFT;
      const olderLowMs = (this.#lowestMs[slot] as number) - slackMs;
      const olderHighMs = (this.#highestMs[slot] as number) + slackMs;
      if (olderLowMs > highMs || olderHighMs < lowMs) {
        // No offset fits both, so a clock has stepped since then.
        this.#held = age;
        break;
      }
      if (olderLowMs > lowMs) lowMs = olderLowMs;
      if (olderHighMs < highMs) highMs = olderHighMs;
    }
    this.#offsetMs = (lowMs + highMs) / 2;
  }

  /** Remote time minus local time, or null before the first exchange. */
  get offsetMs(): number | null {
    return this.#held > 0 ? this.#offsetMs : null;
  }

  /** What the remote clock reads at a local time, or null before the first exchange. */
  remoteAt(localMs: number): number | null {
    return this.#held > 0 ? localMs + this.#offsetMs : null;
  }
}
