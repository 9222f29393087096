import type { Clock, Timer } from "../../kit/clock.js";

/** The way back to whoever made a request. */
export interface Requester {
  /** Takes a route's reply, or a `Refused`. */
  reply(body: object): void;
  /** Called if the connection closes before the reply. */
  onHangUp: (() => void) | null;
}

/** Returns the reply if there is one by now. With `isLast` it must. */
export type Attempt = (isLast: boolean) => object | undefined;

interface HeldRequest {
  readonly caller: Requester;
  readonly attempt: Attempt;
  readonly untilMs: number;
}

/** One room's long polls: at most one for each token. */
export class HeldRequests {
  readonly #clock: Clock;
  readonly #timer: Timer;
  readonly #nextChangeMs: () => number;
  readonly #byToken = new Map<string, HeldRequest>();

  /** `nextChangeMs` is when the passing of time alone may next change a reply, and `onTime` is called then. */
  constructor(clock: Clock, nextChangeMs: () => number, onTime: () => void) {
    this.#clock = clock;
    this.#nextChangeMs = nextChangeMs;
    this.#timer = clock.timer(onTime);
  }

  has(token: string): boolean {
    return this.#byToken.has(token);
  }

  /** Holds a request until a `review` finds its reply. One that the token already has is answered now. */
  hold(token: string, caller: Requester, holdMs: number, attempt: Attempt, onHangUp?: () => void): void {
    const earlier = this.#byToken.get(token);
    if (earlier !== undefined) this.#settle(token, earlier, true);
    const held = { caller, attempt, untilMs: this.#clock.now() + holdMs };
    this.#byToken.set(token, held);
    caller.onHangUp = () => {
      if (this.#byToken.get(token) !== held) return;
      this.#byToken.delete(token);
      onHangUp?.();
      this.review();
    };
  }

  /** Answers those that can be, oldest first. */
  review(): void {
    const nowMs = this.#clock.now();
    let dueMs = Number.POSITIVE_INFINITY;
    for (const [token, held] of this.#byToken) {
      if (!this.#settle(token, held, nowMs >= held.untilMs)) dueMs = Math.min(dueMs, held.untilMs);
    }
    this.#timer.at(Math.min(dueMs, this.#nextChangeMs()));
  }

  /** Gives them all one reply, and stops. */
  close(reply: object): void {
    for (const { caller } of this.#byToken.values()) caller.reply(reply);
    this.#byToken.clear();
    this.#timer.cancel();
  }

  #settle(token: string, { caller, attempt }: HeldRequest, isLast: boolean): boolean {
    const reply = attempt(isLast);
    if (reply === undefined) return false;
    this.#byToken.delete(token);
    caller.reply(reply);
    return true;
  }
}
