// Hides a correction by drawing its error and letting that fade. The simulated state is never touched. It is the
// wrong choice for what decides a hit: for a moment the player is drawn where they are not.

import { requireKnownOptions } from "../text/known-options.js";
import type { Lerp } from "./interpolator.js";
import { requireDuration } from "./require-number.js";

/** Settings of a {@link Smoother}. */
export interface SmootherOptions<State> {
  /** It is also called with `alpha` 2. Whatever it does not blend is drawn as it is. */
  readonly lerp: Lerp<State>;
  /** The size of an error. */
  readonly distance: (a: State, b: State) => number;
  /** A larger error is not eased: the picture jumps. */
  readonly snapAbove: number;
  /** How long half of an error takes to fade. Default 60. */
  readonly halfLifeMs?: number;
}

/** After this many half-lives a thousandth is left, and the error is forgotten. */
const HALF_LIVES = 10;
/** Just short of 1, at which a `lerp` may switch to its second state's discrete fields. */
const ALMOST_ALL = 1 - 1e-9;

/** Eases small corrections and snaps large ones, in what is drawn only. */
export class Smoother<State> {
  readonly #options: Required<SmootherOptions<State>>;
  /** The error is `#seen − #settled`, as it was at `#sinceMs`. */
  #seen: State | undefined;
  #settled: State | undefined;
  #sinceMs: number | undefined;
  #faded: State | undefined;
  #half: State | undefined;
  #result: State | undefined;

  constructor(options: SmootherOptions<State>) {
    requireKnownOptions("Smoother", options, ["lerp", "distance", "snapAbove", "halfLifeMs"]);
    const { lerp, distance, snapAbove, halfLifeMs = 60 } = options;
    if (!(snapAbove >= 0)) throw new RangeError(`snapAbove must be a number from 0; got ${snapAbove}.`);
    this.#options = { lerp, distance, snapAbove, halfLifeMs: requireDuration("halfLifeMs", halfLifeMs) };
  }

  /** Takes a correction, on top of what is left of earlier ones. Returns whether it snapped. */
  correct(seen: State, settled: State, nowMs: number): boolean {
    const { lerp, distance, snapAbove, halfLifeMs } = this.#options;
    const drawn = this.apply(seen, nowMs);
    if (halfLifeMs === 0 || !(distance(drawn, settled) <= snapAbove)) {
      this.reset();
      return true;
    }
    this.#seen = lerp(this.#seen, drawn, drawn, 0);
    this.#settled = lerp(this.#settled, settled, settled, 0);
    this.#sinceMs = nowMs;
    return false;
  }

  /** What to draw for a state: the state itself, or a copy with the error added, which is valid until the next call. */
  apply(state: State, nowMs: number): State {
    const { lerp, halfLifeMs } = this.#options;
    if (this.#sinceMs === undefined || nowMs - this.#sinceMs > HALF_LIVES * halfLifeMs) return state;
    const settled = this.#settled as State;
    const left = Math.min(ALMOST_ALL, 0.5 ** ((nowMs - this.#sinceMs) / halfLifeMs));
    // state + left × (seen − settled), from blends alone, so that angles and nested fields need no code of their own.
    this.#faded = lerp(this.#faded, settled, this.#seen as State, left);
    this.#half = lerp(this.#half, state, this.#faded, 0.5);
    this.#result = lerp(this.#result, settled, this.#half, 2);
    return this.#result;
  }

  /** Forgets the error, as after a teleport. */
  reset(): void {
    this.#sinceMs = undefined;
  }
}
