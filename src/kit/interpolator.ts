// Draws a remote state a little in the past, between two snapshots. It is the wrong choice for the local player, who
// would feel the delay, and for a game that runs the others forward on guesses.

import { requireKnownOptions } from "../text/known-options.js";
import { requireDuration, requirePositive } from "./require-number.js";

/** Blends two states. `alpha` is 0 at `a` and 1 at `b`, and may pass 1. It may reuse `into`, its own earlier result. */
export type Lerp<State> = (into: State | undefined, a: State, b: State, alpha: number) => State;

/** Settings of an {@link Interpolator}. */
export interface InterpolatorOptions<State> {
  readonly lerp: Lerp<State>;
  /** The time from one snapshot to the next, at the full rate. They may come less often. */
  readonly intervalMs: number;
  /** Default: `structuredClone`. */
  readonly copy?: (into: State | undefined, from: State) => State;
  /** How far past the newest snapshot things keep moving before they wait. Default 100. */
  readonly maxExtrapolationMs?: number;
  /** The most delay that jitter and loss may add. Default 400. */
  readonly maxJitterMs?: number;
}

/** A state, and its time on the sender's clock. */
export interface Timed<State> {
  state: State;
  timeMs: number;
}

interface Arrival {
  readonly atMs: number;
  /** The sender's time since the snapshot before. */
  readonly gapMs: number;
  /** How far behind this arrival the snapshot before had to be drawn, for this one to be in time. */
  readonly needMs: number;
}

/** The delay covers this share of the recent arrivals. The rest are bridged by extrapolation. */
const COVERED_SHARE = 0.95;
const WINDOW = 60;
/** When snapshots come seldom, those older than this are forgotten early, down to `MIN_WINDOW` of them. */
const WINDOW_MS = 5000;
const MIN_WINDOW = 8;
/** What is usual covers this share of the last `MIN_WINDOW` arrivals, so that one outage does not count. */
const USUAL_SHARE = 0.75;
/** After this many arrivals in a row that are too late to be jitter, the link's delay is taken to have changed. */
const SHIFT_ARRIVALS = 3;
/** Time runs at most this much faster or slower to reach a new delay, which the eye does not notice. */
const MAX_SLEW = 0.1;
const SLEW_MS = 500;
const MAX_SNAPSHOTS = 256;

/** Keeps recent snapshots, and gives the state to draw at any moment, behind a delay that adapts to their jitter. */
export class Interpolator<State> {
  /** @internal After `sample`: the sender's time that was drawn, which never goes back. */
  timeMs = Number.NEGATIVE_INFINITY;
  /** @internal The older of the two snapshots that it blended. */
  from: Timed<State> | undefined;
  /** @internal The newer. */
  to: Timed<State> | undefined;

  readonly #options: Required<InterpolatorOptions<State>>;
  readonly #kept: Timed<State>[] = [];
  readonly #spare: Timed<State>[] = [];
  #arrivals: Arrival[] = [];
  /** How far the drawn time should be behind this machine's: at present, with no delay, and with the most allowed. */
  #lagMs = 0;
  #leastLagMs = 0;
  #mostLagMs = 0;
  /** Whether it has run out of snapshots, and has not yet made up for that. */
  #isWaiting = false;
  #sampledAtMs: number | undefined;
  #result: State | undefined;

  constructor(options: InterpolatorOptions<State>) {
    requireKnownOptions("Interpolator", options, ["lerp", "intervalMs", "copy", "maxExtrapolationMs", "maxJitterMs"]);
    const {
      lerp,
      intervalMs,
      copy = (_, from) => structuredClone(from),
      maxExtrapolationMs = 100,
      maxJitterMs = 400,
    } = options;
    if (typeof lerp !== "function") throw new TypeError("lerp must be a function: (into, a, b, alpha) => state.");
    this.#options = {
      lerp,
      copy,
      intervalMs: requirePositive("intervalMs", intervalMs),
      maxExtrapolationMs: requireDuration("maxExtrapolationMs", maxExtrapolationMs),
      maxJitterMs: requireDuration("maxJitterMs", maxJitterMs),
    };
  }

  /** How far behind the quickest snapshot's arrival it aims to draw. Null before any. */
  get delayMs(): number | null {
    return this.#kept.length === 0 ? null : this.#lagMs - this.#leastLagMs;
  }

  /** Takes a copy of a snapshot. One that is no newer than the newest is ignored. */
  push(state: State, timeMs: number, receivedAtMs: number): void {
    const newest = this.#kept.at(-1);
    if (newest !== undefined && timeMs <= newest.timeMs) return;
    if (this.#kept.length >= MAX_SNAPSHOTS) this.#spare.push(this.#kept.shift() as Timed<State>);
    this.#kept.push({ state: this.#options.copy(this.#spare.pop()?.state, state), timeMs });
    const gapMs = newest === undefined ? this.#options.intervalMs : timeMs - newest.timeMs;
    this.#adapt({ atMs: receivedAtMs, gapMs, needMs: receivedAtMs - timeMs + gapMs });
  }

  /** The state to draw now, which is valid until the next call. Undefined before any snapshot. */
  sample(nowMs: number): State | undefined {
    const kept = this.#kept;
    const newest = kept.at(-1);
    if (newest === undefined) return undefined;
    const { lerp, maxExtrapolationMs, maxJitterMs } = this.#options;
    const elapsedMs = Math.max(0, nowMs - (this.#sampledAtMs ?? nowMs));
    const behindMs = nowMs - this.#lagMs - (this.timeMs + elapsedMs);
    const slew = Math.max(-MAX_SLEW, Math.min(MAX_SLEW, behindMs / SLEW_MS));
    const easedMs =
      this.timeMs + elapsedMs + Math.sign(slew) * Math.min(Math.abs(behindMs), Math.abs(slew) * elapsedMs);
    // A picture that stands still loses little by a jump. One that moves, as when the rate recovers, is eased further.
    const isFarBehind = behindMs > (this.#isWaiting ? 1 : 2) * maxJitterMs;
    // A jump past the newest snapshot would only end in another wait.
    const jumps = this.#sampledAtMs === undefined || (isFarBehind && nowMs - this.#lagMs <= newest.timeMs);
    const wantedMs = jumps ? nowMs - this.#lagMs : easedMs;
    this.#isWaiting = wantedMs > newest.timeMs + maxExtrapolationMs || (isFarBehind && !jumps);
    this.timeMs = Math.max(this.timeMs, Math.min(wantedMs, newest.timeMs + maxExtrapolationMs));
    this.#sampledAtMs = nowMs;

    while (kept.length > 2 && (kept[1] as Timed<State>).timeMs <= this.timeMs)
      this.#spare.push(kept.shift() as Timed<State>);
    const from = kept[0] as Timed<State>;
    const to = kept[1] ?? from;
    const alpha = to === from ? 0 : Math.max(0, (this.timeMs - from.timeMs) / (to.timeMs - from.timeMs));
    this.from = from;
    this.to = to;
    this.#result = lerp(this.#result, from.state, to.state, alpha);
    return this.#result;
  }

  #adapt(arrival: Arrival): void {
    const { intervalMs, maxJitterMs } = this.#options;
    const all = [...this.#arrivals, arrival].slice(-WINDOW);
    const recent = all.slice(-SHIFT_ARRIVALS);
    const shifted = recent.length === SHIFT_ARRIVALS && recent.every(({ needMs }) => needMs > this.#mostLagMs);
    const oldestMs = arrival.atMs - Math.max(WINDOW_MS, WINDOW * intervalMs);
    const kept = shifted
      ? recent
      : all.filter(({ atMs }, index) => atMs >= oldestMs || index >= all.length - MIN_WINDOW);
    const needsMs = kept.map(({ needMs }) => needMs);
    const lastGapsMs = kept.slice(-MIN_WINDOW).map(({ gapMs }) => gapMs);
    this.#arrivals = kept;
    this.#leastLagMs = Math.min(...kept.map(({ needMs, gapMs }) => needMs - gapMs));
    // The usual gap is not jitter, however long a slow link makes it.
    this.#mostLagMs = this.#leastLagMs + quantile(lastGapsMs, USUAL_SHARE) + maxJitterMs;
    // When the rate falls, the window is still full of arrivals at the old one.
    const neededMs = Math.max(quantile(needsMs.slice(-MIN_WINDOW), USUAL_SHARE), quantile(needsMs, COVERED_SHARE));
    this.#lagMs = Math.min(neededMs, this.#mostLagMs);
  }
}

function quantile(values: number[], share: number): number {
  return [...values].sort((a, b) => a - b)[Math.floor(share * (values.length - 1))] as number;
}

/** Blends two angles in radians the short way round. The result is from −π to π. */
export function lerpAngle(a: number, b: number, alpha: number): number {
  const wrap = (angle: number): number => angle - 2 * Math.PI * Math.round(angle / (2 * Math.PI));
  return wrap(a + wrap(b - a) * alpha);
}
