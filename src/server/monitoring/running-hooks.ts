import type { Clock, Timer } from "../../kit/clock.js";
import { after } from "../clock.js";
import { owner } from "../guard/room-guard.js";

/** One call of an async hook. */
class HookCall {
  /** Resolves when the hook asks to wait for the others, as it does by closing the server. */
  readonly waits: Promise<void>;
  noteWaiting!: () => void;

  constructor() {
    this.waits = new Promise((resolve) => {
      this.noteWaiting = resolve;
    });
  }
}

/** The hooks that have been called and have not finished, so that a shutdown can wait for them. */
export class RunningHooks {
  readonly #running = new Map<HookCall, Promise<void>>();
  readonly #clock: Clock;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Calls `work`, which returns nothing if it has finished, or else a promise that never rejects. */
  run(work: () => Promise<void> | undefined): void {
    const call = new HookCall();
    const finished = owner.run(call, work)?.then(() => void this.#running.delete(call));
    if (finished !== undefined) this.#running.set(call, finished);
  }

  /**
   * Waits for the hooks that are running at this moment, and resolves with how many were given up on after `limitMs`.
   * A hook that calls this does not wait for itself, nor for others that call it.
   */
  async wait(limitMs: number): Promise<number> {
    const caller = owner.getStore();
    if (caller instanceof HookCall) caller.noteWaiting();
    const left = new Map(this.#running);
    const waits = [...left].map(async ([call, finished]) => {
      await (caller instanceof HookCall ? Promise.race([finished, call.waits]) : finished);
      left.delete(call);
    });
    let timer: Timer | undefined;
    const deadline = new Promise<void>((resolve) => {
      timer = after(this.#clock, limitMs, resolve);
    });
    await Promise.race([Promise.all(waits), deadline]);
    timer?.cancel();
    return [...left.keys()].filter((call) => this.#running.delete(call)).length;
  }
}
