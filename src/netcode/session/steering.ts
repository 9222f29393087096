/** The queue's depth is smoothed over this many ticks before the client hears of it. */
const SMOOTHING_TICKS = 24;
/** Feedback that acts on delayed reports oscillates unless its gain times the delay stays well under 1. */
const GAIN_TIMES_DELAY = 0.6;
/** Speeding up only refills a short queue. Slowing down may have half a second of backlog to drain. */
const MAX_FASTER = 0.15;
const MAX_SLOWER = 0.25;
/** The most by which two clocks may disagree and still be steered to no skew at all. */
const MAX_DRIFT = 0.12;
/** Caps the skew that the drift estimate learns from, because a burst of queued inputs would look like a fast clock. */
const MAX_DRIFT_SAMPLE_TICKS = 1.5;

/** Turns the skew that the server reports into the rate at which a client should tick. */
export class Steering {
  /** The speed at which to tick, where 1 is the game's tick rate. */
  rate = 1;
  #drift = 0;

  /** Forgets what it has learnt, after a spell in which the reports said nothing of this clock. */
  reset(): void {
    this.rate = 1;
    this.#drift = 0;
  }

  /** Takes one report. `sinceTicks` is how long ago the last one was made. */
  update(skewTicks: number, roundTripTicks: number, sinceTicks: number): void {
    const gain = GAIN_TIMES_DELAY / (roundTripTicks + SMOOTHING_TICKS);
    const driftSample = clamp(skewTicks, MAX_DRIFT_SAMPLE_TICKS) * Math.min(sinceTicks, SMOOTHING_TICKS);
    this.#drift = clamp(this.#drift + (driftSample * gain * gain) / 16, MAX_DRIFT);
    this.rate = 1 - Math.max(-MAX_FASTER, Math.min(MAX_SLOWER, gain * skewTicks + this.#drift));
  }
}

function clamp(value: number, bound: number): number {
  return Math.max(-bound, Math.min(bound, value));
}
