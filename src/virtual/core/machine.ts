import type { Timer } from "../../kit/clock.js";
import { createRandom, deriveSeed } from "../../math/random.js";
import { type Attempt, errorWithStack } from "./blocked.js";
import type { Crash, World } from "./world.js";

/** 2025-01-01, UTC. */
const EPOCH_MS = 1_735_689_600_000;
/** How far two machines' wall clocks can be apart. Clocks that are set over the network are about this good. */
const MAX_CLOCK_ERROR_MS = 2000;
const MAX_BOOT_MS = 1000;
/** The least time that anything asynchronous takes, so that no chain of events can stop the clock. */
const MIN_DELAY_MS = 0.01;
/** A timer fires up to this much late. The lateness rises and falls over `LATENESS_PERIOD_MS`, and so keeps timers in order. */
const MAX_LATENESS_MS = 0.5;
const LATENESS_PERIOD_MS = 3.7;
/** An event that reads the clock more often than this is waiting for it, so each further read takes `READ_COST_MS`. */
const FREE_READS = 10_000;
const READ_COST_MS = 0.01;
const MAX_LOG_LINES = 10;
const MAX_LOG_LINE_LENGTH = 300;

/** A reusable event of one machine. It waits while the machine is paused, and never runs once that has halted. */
export interface MachineTimer extends Timer {
  /** Arms it as a program's timer: for a delay on the machine's own clock, and a little late. `at` takes true time. */
  after(delayMs: number): void;
}

/** A line that a machine printed, at a true time. */
export interface LogLine {
  readonly atMs: number;
  readonly text: string;
}

/** Unwinds the stack of a machine that has halted, as after `process.exit`. It is never reported. */
export class Halt extends Error {}

/** One simulated computer: its share of the world's events, its clocks, its chance and its log. */
export class Machine {
  readonly world: World;
  readonly name: string;
  /** How fast its clocks run: 1.01 gains 10 ms a second. */
  readonly clockRate: number;
  /** The wall time at which `uptimeMs` read 0. */
  readonly originMs: number;
  /** The last lines that it printed. */
  readonly lastLines: LogLine[];
  /** Told of every line that it prints. */
  onLine: ((line: LogLine) => void) | undefined;
  /** Told of an error that left its code, after the world's listener. A Node process halts here. */
  onCrash: ((thrown: unknown, how: Crash) => void) | undefined;
  isHalted = false;
  readonly #life: number;
  readonly #bootMs: number;
  readonly #latenessPhase: number;
  readonly #onHalt: (() => void)[] = [];
  #pausedUntilMs = 0;
  #busyUntilMs = 0;
  #reads = 0;

  /** `earlier` is the halted machine whose place it takes, as when a page is loaded again. */
  constructor(world: World, name: string, clockRate = 1, earlier?: Machine) {
    this.#life = earlier === undefined ? 0 : earlier.#life + 1;
    this.lastLines = earlier?.lastLines ?? [];
    this.onLine = earlier?.onLine;
    this.world = world;
    this.name = name;
    this.clockRate = clockRate;
    const random = createRandom(deriveSeed(world.seed, `${name} clocks`));
    this.#bootMs = (0.1 + 0.9 * random()) * MAX_BOOT_MS - world.nowMs * clockRate;
    this.originMs = Math.floor(EPOCH_MS + random() * MAX_CLOCK_ERROR_MS - this.#bootMs);
    this.#latenessPhase = random();
  }

  /** The true time, with what the current event has spent in waiting for the clock. */
  get nowMs(): number {
    return Math.max(this.world.nowMs, this.#busyUntilMs);
  }

  /** Reads its monotonic clock on a program's behalf. */
  uptimeMs(): number {
    if (++this.#reads > FREE_READS) this.#busyUntilMs = this.nowMs + READ_COST_MS;
    return this.#bootMs + this.nowMs * this.clockRate;
  }

  /** Reads its wall clock on a program's behalf, as `Date.now` does. */
  wallMs(): number {
    return Math.floor(this.originMs + this.uptimeMs());
  }

  /** A new stream of seeded random numbers. Give each use its own name, so that one use cannot shift another. */
  random(use: string): () => number {
    return createRandom(deriveSeed(this.world.seed, `${this.name} ${this.#life} ${use}`));
  }

  timer(callback: () => void): MachineTimer {
    return new OwnTimer(this, callback);
  }

  /** Runs a callback as an event of its own, at a true time. By default that is as soon as can be. */
  schedule(callback: () => void, atMs = this.nowMs + MIN_DELAY_MS): void {
    this.timer(callback).at(atMs);
  }

  /**
   * Does work on Node's thread pool, such as compressing or reading a file. The world's clock is frozen meanwhile, and
   * one job runs at a time, so how long it really takes changes nothing.
   */
  realWork<Result>(start: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.schedule(() => {
        const work = new Promise<Result>((started) => started(start()));
        const settle = (): void => this.schedule(() => void work.then(resolve, reject));
        this.world.freezeUntil(work.then(settle, settle));
      });
    });
  }

  /** Runs nothing for a while, like a suspended process. */
  pause(durationMs: number): void {
    this.#pausedUntilMs = Math.max(this.#pausedUntilMs, this.world.nowMs + durationMs);
  }

  /** Registers what to release when it halts. */
  onHalt(release: () => void): void {
    this.#onHalt.push(release);
  }

  /** Ends its process. None of its events runs again. */
  halt(): void {
    if (this.isHalted) return;
    this.isHalted = true;
    for (const release of this.#onHalt.splice(0)) release();
  }

  /** Reports an error that left its code. */
  crash(thrown: unknown, how: Crash): void {
    if (thrown instanceof Halt || this.isHalted) return;
    this.world.listener.crashed(this, thrown, how);
    this.onCrash?.(thrown, how);
  }

  /** Reports an attempt that cannot be simulated, and returns the error to fail it with. */
  block(attempt: Attempt, error: Error | string): Error {
    const blocked = { attempt, error: typeof error === "string" ? errorWithStack(error) : error };
    this.world.listener.blocked(this, blocked);
    return blocked.error;
  }

  /** Takes text that the machine printed. */
  print(text: string): void {
    for (const whole of text.replace(/\r?\n$/, "").split(/\r?\n/)) {
      const line = { atMs: this.nowMs, text: whole.slice(0, MAX_LOG_LINE_LENGTH) };
      this.onLine?.(line);
      if (this.lastLines.push(line) > MAX_LOG_LINES) this.lastLines.shift();
    }
  }

  /** The true time at which a program's timer with this delay fires. */
  dueAtMs(delayMs: number): number {
    const dueMs = this.nowMs + Math.max(delayMs / this.clockRate, MIN_DELAY_MS);
    const phase = (dueMs / LATENESS_PERIOD_MS + this.#latenessPhase) % 1;
    return dueMs + MAX_LATENESS_MS * Math.abs(2 * phase - 1);
  }

  /** Runs an event that has come due, or puts it off until the machine can. */
  dispatch(event: Timer, callback: () => void): void {
    if (this.isHalted) return;
    const { world } = this;
    const readyAtMs = Math.max(this.#pausedUntilMs, this.#busyUntilMs);
    if (readyAtMs > world.nowMs) {
      event.at(readyAtMs);
      return;
    }
    if (world.current !== this) world.onSwitch?.(this);
    world.current = this;
    this.#reads = 0;
    try {
      callback();
    } catch (thrown) {
      this.crash(thrown, "uncaught");
    }
  }
}

class OwnTimer implements MachineTimer {
  readonly #machine: Machine;
  readonly #event: Timer;

  constructor(machine: Machine, callback: () => void) {
    this.#machine = machine;
    this.#event = machine.world.event(() => machine.dispatch(this.#event, callback));
  }

  at(timeMs: number): void {
    this.#event.at(timeMs);
  }

  after(delayMs: number): void {
    this.#event.at(this.#machine.dueAtMs(delayMs));
  }

  cancel(): void {
    this.#event.cancel();
  }
}
