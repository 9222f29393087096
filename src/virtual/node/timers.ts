// Node's timers on a machine's clock: the global functions, `timers` and `timers/promises`.
import { AsyncResource } from "node:async_hooks";
import { promisify } from "node:util";
import type { Machine, MachineTimer } from "../core/machine.js";
import { type Callback, type Exports, requireFunction } from "./system.js";

const MAX_DELAY_MS = 2 ** 31 - 1;
const IMMEDIATE_MS = 0.01;
/** What an immediate costs that another one set, so that a loop of them moves the clock at a bearable price. */
const CHAINED_IMMEDIATE_MS = 0.25;
const DISPOSE: symbol = Reflect.get(Symbol, "dispose");

/** What a Timeout and an Immediate have in common. A process never ends for want of work, so `unref` is only noted. */
abstract class Handle {
  _destroyed = false;
  #hasRef = true;

  abstract close(): this;

  ref(): this {
    this.#hasRef = true;
    return this;
  }

  unref(): this {
    this.#hasRef = false;
    return this;
  }

  hasRef(): boolean {
    return this.#hasRef;
  }

  [DISPOSE](): void {
    this.close();
  }
}

class Timeout extends Handle {
  _idleTimeout: number;
  _onTimeout: Callback | null;
  _repeat: number | null;
  readonly #timers: Timers;
  readonly #timer: MachineTimer;
  #id: number | undefined;

  constructor(timers: Timers, callback: unknown, delay: unknown, args: unknown[], repeats: boolean) {
    super();
    requireFunction(callback);
    const delayMs = Number(delay);
    this._idleTimeout = delayMs >= 1 && delayMs <= MAX_DELAY_MS ? delayMs : 1;
    this._onTimeout = callback;
    this._repeat = repeats ? this._idleTimeout : null;
    this.#timers = timers;
    this.#timer = timers.machine.timer(timers.inContext(() => this.#fire(args)));
    this.refresh();
  }

  refresh(): this {
    if (this._onTimeout === null) return this;
    this._destroyed = false;
    this.#timer.after(Math.trunc(this._idleTimeout));
    return this;
  }

  close(): this {
    this._onTimeout = null;
    this._idleTimeout = -1;
    this.#timer.cancel();
    this.#finish();
    return this;
  }

  [Symbol.toPrimitive](): number {
    this.#id ??= ++this.#timers.lastId;
    if (!this._destroyed) this.#timers.byId.set(String(this.#id), this);
    return this.#id;
  }

  #fire(args: unknown[]): void {
    if (this._repeat === null) this.#finish();
    else {
      this._idleTimeout = this._repeat;
      this.refresh();
    }
    this._onTimeout?.(...args);
  }

  #finish(): void {
    this._destroyed = true;
    if (this.#id !== undefined) this.#timers.byId.delete(String(this.#id));
  }
}

class Immediate extends Handle {
  _onImmediate: Callback | null;

  constructor(timers: Timers, callback: unknown, args: unknown[]) {
    super();
    requireFunction(callback);
    this._onImmediate = callback;
    timers.soon(() => {
      this._destroyed = true;
      this._onImmediate?.(...args);
    });
  }

  close(): this {
    this._destroyed = true;
    this._onImmediate = null;
    return this;
  }
}

interface WaitOptions {
  readonly signal?: AbortSignal;
}

/** The error of an operation that a signal ended. */
export function abortError(signal: AbortSignal): Error {
  const error = new Error("The operation was aborted", { cause: signal.reason });
  return Object.assign(error, { name: "AbortError", code: "ABORT_ERR" });
}

function wait(start: (done: () => void) => Handle, value: unknown, { signal }: WaitOptions = {}): Promise<unknown> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) return reject(abortError(signal));
    const abort = (): void => {
      handle.close();
      reject(abortError(signal as AbortSignal));
    };
    const handle = start(() => {
      signal?.removeEventListener("abort", abort);
      resolve(value);
    });
    signal?.addEventListener("abort", abort, { once: true });
  });
}

/** The timers of one process. */
export class Timers {
  readonly machine: Machine;
  /** The timers that a program has turned into numbers. */
  readonly byId = new Map<string, Timeout>();
  lastId = 0;
  /** Set once the program has an AsyncLocalStorage, since carrying its context takes time. */
  keepsContext = false;
  /** The global functions, which are also the exports of `timers`. */
  readonly functions: Exports;
  /** The exports of `timers/promises`. */
  readonly promises: Exports;
  #lastSoonRanAtMs = -1;
  #lastSoonDueAtMs = 0;

  constructor(machine: Machine) {
    this.machine = machine;
    const setTimeout = (run: unknown, delay?: unknown, ...args: unknown[]) =>
      new Timeout(this, run, delay, args, false);
    const setInterval = (run: unknown, delay?: unknown, ...args: unknown[]) =>
      new Timeout(this, run, delay, args, true);
    const setImmediate = (run: unknown, ...args: unknown[]) => new Immediate(this, run, args);
    const clearTimeout = (timer: unknown): void => {
      if (timer instanceof Timeout) timer.close();
      else if (typeof timer === "number" || typeof timer === "string") this.byId.get(String(timer))?.close();
    };
    const clearImmediate = (immediate: unknown): void => {
      if (immediate instanceof Immediate) immediate.close();
    };
    const sleep = (delay?: number, value?: unknown, options?: WaitOptions) =>
      wait((done) => setTimeout(done, delay), value, options);
    const pass = (value?: unknown, options?: WaitOptions) => wait(setImmediate, value, options);
    Object.defineProperty(setTimeout, promisify.custom, { value: sleep });
    Object.defineProperty(setImmediate, promisify.custom, { value: pass });
    this.functions = {
      setTimeout,
      setInterval,
      setImmediate,
      clearTimeout,
      clearInterval: clearTimeout,
      clearImmediate,
    };
    this.promises = {
      setTimeout: sleep,
      setImmediate: pass,
      setInterval: this.#ticks.bind(this),
      scheduler: {
        wait: (delay: number, options?: WaitOptions) => sleep(delay, undefined, options),
        yield: () => pass(),
      },
    };
  }

  /** Runs a callback as an event of its own, after those that were given earlier. */
  soon(callback: () => void): void {
    const { machine } = this;
    const costMs = machine.world.nowMs === this.#lastSoonRanAtMs ? CHAINED_IMMEDIATE_MS : IMMEDIATE_MS;
    this.#lastSoonDueAtMs = Math.max(this.#lastSoonDueAtMs, machine.nowMs + costMs);
    const run = (): void => {
      this.#lastSoonRanAtMs = machine.world.nowMs;
      callback();
    };
    machine.schedule(this.inContext(run), this.#lastSoonDueAtMs);
  }

  /** Ties a callback to the present stores of every AsyncLocalStorage. */
  inContext(callback: () => void): () => void {
    if (!this.keepsContext) return callback;
    const resource = new AsyncResource("Timeout");
    return () => resource.runInAsyncScope(callback);
  }

  async *#ticks(delay?: number, value?: unknown, { signal }: WaitOptions = {}): AsyncGenerator<unknown> {
    let owed = 0;
    let wake = (): void => {};
    const onAbort = (): void => wake();
    const onTick = (): void => {
      owed++;
      wake();
    };
    const interval = new Timeout(this, onTick, delay, [], true);
    signal?.addEventListener("abort", onAbort);
    try {
      while (!signal?.aborted) {
        if (owed === 0)
          await new Promise<void>((resolve) => {
            wake = resolve;
          });
        for (; owed > 0; owed--) yield value;
      }
      throw abortError(signal);
    } finally {
      interval.close();
      signal?.removeEventListener("abort", onAbort);
    }
  }
}
