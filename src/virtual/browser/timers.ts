import type { MachineTimer } from "../core/machine.js";
import type { Realm } from "./realm.js";

/** A timer that is nested more deeply than this waits at least `NESTED_DELAY_MS`. */
const FREE_NESTING = 5;
const NESTED_DELAY_MS = 4;
/** A hidden page's timers fire only this often. */
const HIDDEN_PERIOD_MS = 1000;
const FRAME_MS = 1000 / 60;
/** What an idle callback is told that it may spend. */
const IDLE_MS = 10;

/** The timers and animation frames of a page or a Worker. */
export class Timers {
  readonly #realm: Realm;
  readonly #timers = new Map<number, MachineTimer>();
  readonly #frames = new Map<number, unknown>();
  readonly #frameTimer: MachineTimer;
  readonly #framePhaseMs: number;
  /** The program's `performance.now`. */
  readonly #now: () => number;
  #lastTimerId = 0;
  #lastFrameId = 0;
  #isFrameDue = false;
  #nesting = 0;
  #hiddenFromMs = 0;
  #hiddenUntilMs = 0;

  constructor(realm: Realm) {
    const clock = realm.global.value.performance as Performance;
    this.#realm = realm;
    this.#now = clock.now.bind(clock);
    this.#frameTimer = realm.timer(() => this.#runFrame());
    this.#framePhaseMs = realm.machine.random("frames")() * FRAME_MS;
  }

  get isHidden(): boolean {
    return this.#realm.machine.world.nowMs < this.#hiddenUntilMs;
  }

  /** Stops frames and slows timers until a true time. */
  hideUntil(untilMs: number): void {
    if (!this.isHidden) this.#hiddenFromMs = this.#realm.machine.world.nowMs;
    this.#hiddenUntilMs = Math.max(this.#hiddenUntilMs, untilMs);
  }

  globals(): object {
    const clear = (id: unknown): void => {
      this.#timers.get(Number(id))?.cancel();
      this.#timers.delete(Number(id));
    };
    return {
      setTimeout: (handler: unknown, delay: unknown, ...args: unknown[]) => this.#start(handler, delay, args, false),
      setInterval: (handler: unknown, delay: unknown, ...args: unknown[]) => this.#start(handler, delay, args, true),
      clearTimeout: clear,
      clearInterval: clear,
      requestAnimationFrame: (callback: unknown) => this.#requestFrame(callback),
      cancelAnimationFrame: (id: number) => void this.#frames.delete(id),
      requestIdleCallback: (callback: unknown) => this.#requestIdle(callback),
      cancelIdleCallback: clear,
    };
  }

  #start(handler: unknown, delay: unknown, args: unknown[], repeats: boolean): number {
    const realm = this.#realm;
    const { machine } = realm;
    const id = ++this.#lastTimerId;
    const askedMs = Math.max(0, Number(delay) | 0);
    const callback = typeof handler === "function" ? handler : () => this.#evaluate(handler);
    let nesting = this.#nesting;
    let dueMs = machine.nowMs;
    let isPutOff = false;
    // An interval keeps its beat, and drops the beats that it has missed.
    const arm = (): void => {
      const periodMs = (nesting++ > FREE_NESTING ? Math.max(askedMs, NESTED_DELAY_MS) : askedMs) / machine.clockRate;
      const behindMs = machine.nowMs - dueMs;
      const waitMs = periodMs === 0 ? 0 : periodMs - (Math.max(0, behindMs) % periodMs) - Math.min(0, behindMs);
      dueMs = machine.nowMs + waitMs;
      timer.after(waitMs * machine.clockRate);
    };
    const timer = realm.timer(() => {
      isPutOff = !isPutOff && this.isHidden;
      if (isPutOff) return timer.at(this.#nextWakeMs());
      if (repeats) arm();
      else this.#timers.delete(id);
      this.#nesting = nesting;
      realm.call(callback, realm.global.value, args);
      this.#nesting = 0;
    });
    this.#timers.set(id, timer);
    arm();
    return id;
  }

  /** Runs a handler that was given as text. One that is left out, as in `setTimeout(start(), 10)`, does nothing. */
  #evaluate(handler: unknown): void {
    if (typeof handler === "string") (this.#realm.global.value.Function as FunctionConstructor)(handler)();
  }

  #nextWakeMs(): number {
    const periods = Math.floor((this.#realm.machine.nowMs - this.#hiddenFromMs) / HIDDEN_PERIOD_MS) + 1;
    return Math.min(this.#hiddenFromMs + periods * HIDDEN_PERIOD_MS, this.#hiddenUntilMs);
  }

  #requestIdle(callback: unknown): number {
    const run = (): void => {
      const endMs = this.#now() + IDLE_MS;
      const deadline = { didTimeout: false, timeRemaining: () => Math.max(0, endMs - this.#now()) };
      this.#realm.call(callback, undefined, [deadline]);
    };
    return this.#start(run, FRAME_MS, [], false);
  }

  #requestFrame(callback: unknown): number {
    if (typeof callback !== "function") throw new TypeError("requestAnimationFrame takes a function.");
    this.#frames.set(++this.#lastFrameId, callback);
    if (!this.#isFrameDue) this.#awaitFrame(this.#realm.machine.nowMs);
    return this.#lastFrameId;
  }

  #awaitFrame(afterMs: number): void {
    const periodMs = FRAME_MS / this.#realm.machine.clockRate;
    // The margin keeps a rounding error from giving the same frame twice.
    const frame = Math.floor((afterMs - this.#framePhaseMs) / periodMs + 1e-6) + 1;
    this.#isFrameDue = true;
    this.#frameTimer.at(this.#framePhaseMs + frame * periodMs);
  }

  #runFrame(): void {
    if (this.isHidden) {
      this.#awaitFrame(this.#hiddenUntilMs);
      return;
    }
    this.#isFrameDue = false;
    const lastId = this.#lastFrameId;
    const args = [this.#now()];
    for (const [id, callback] of this.#frames) {
      if (id > lastId) break;
      this.#frames.delete(id);
      this.#realm.call(callback, undefined, args);
    }
  }
}
