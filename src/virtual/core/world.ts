// Runs many simulated machines in one thread, on one virtual clock. Unlike a bare `VirtualClock`, it lets promises and
// `process.nextTick` settle after each event, so that ordinary asynchronous programs can run on it.

import { setImmediate } from "node:timers";
import { VirtualClock } from "../../kit/virtual-clock.js";
import { listenAlone } from "../../node/listen-alone.js";
import type { Blocked } from "./blocked.js";
import type { Machine } from "./machine.js";

/** Each event runs in a real immediate of its own. Queueing many at once saves a turn of the real event loop for each. */
const BATCH_EVENTS = 64;

/** How an error left a machine's code. */
export type Crash = "uncaught" | "rejection" | "exit";

/** What a world tells its owner. */
export interface WorldListener {
  crashed(machine: Machine, thrown: unknown, how: Crash): void;
  /** A machine tried something that cannot be simulated. */
  blocked(machine: Machine, attempt: Blocked): void;
  /** Called before each event, as a sign of life. */
  heartbeat?(nowMs: number): void;
}

export class World {
  readonly seed: number;
  readonly listener: WorldListener;
  /** The machine whose event ran last. Whatever runs before the next event is also that machine's work. */
  current: Machine | undefined;
  /** Called before a machine's event, if the last event was another machine's. */
  onSwitch: ((next: Machine) => void) | undefined;
  readonly #clock = new VirtualClock();
  #hasFired = false;
  #isStopped = false;
  #realWork: Promise<unknown> | undefined;

  constructor(seed: number, listener: WorldListener) {
    this.seed = seed;
    this.listener = listener;
  }

  /** The true time. No machine's code can read it. */
  get nowMs(): number {
    return this.#clock.now();
  }

  /** Whether the clock is frozen while real work runs. */
  get isFrozen(): boolean {
    return this.#realWork !== undefined;
  }

  /** Makes a reusable event that belongs to no machine. It must run no machine's code. */
  event(action: () => void): ReturnType<VirtualClock["timer"]> {
    return this.#clock.timer(() => {
      this.#clock.stop();
      this.#hasFired = true;
      action();
    });
  }

  /** Runs no event until this promise has settled. */
  freezeUntil(work: Promise<unknown>): void {
    this.#realWork = Promise.allSettled([this.#realWork, work]);
  }

  /** Makes `run` return after the current event, and every later call at once. */
  stop(): void {
    this.#isStopped = true;
  }

  /** Runs the events up to this time. It rejects only for an error that no machine is to blame for. */
  async run(untilMs: number): Promise<void> {
    const onUncaught = (thrown: unknown): void => this.current?.crash(thrown, "uncaught");
    const onRejection = (thrown: unknown): void => this.current?.crash(thrown, "rejection");
    // A host program's own listeners must not hear of a simulated machine's errors.
    const restore = [listenAlone("uncaughtException", onUncaught), listenAlone("unhandledRejection", onRejection)];
    try {
      while (await this.#runUntilFrozen(untilMs)) {
        for (let work = this.#realWork; work !== undefined; work = this.#realWork) {
          await work;
          if (work === this.#realWork) this.#realWork = undefined;
        }
      }
    } finally {
      for (const undo of restore) undo();
    }
  }

  /** Resolves with true if it stopped for real work, and with false if the time is up. */
  #runUntilFrozen(untilMs: number): Promise<boolean> {
    return new Promise((resolve, reject) => {
      let left = 0;
      let isOver = false;
      const queueBatch = (): void => {
        for (left = 0; left < BATCH_EVENTS; left++) setImmediate(runOneEvent);
      };
      const runOneEvent = (): void => {
        try {
          isOver ||= this.#realWork === undefined && !this.#step(untilMs);
        } catch (error) {
          isOver = true;
          reject(error);
        }
        if (--left > 0) return;
        // One more turn lets the last event's promises settle.
        if (isOver || this.#realWork !== undefined) setImmediate(() => resolve(this.#realWork !== undefined));
        else queueBatch();
      };
      queueBatch();
    });
  }

  #step(untilMs: number): boolean {
    if (this.#isStopped) return false;
    this.listener.heartbeat?.(this.nowMs);
    this.#hasFired = false;
    this.#clock.runUntil(untilMs);
    return this.#hasFired;
  }
}
