import nodeTimers from "node:timers";
import { promisify } from "node:util";
import type { MachineGlobals } from "./globals.js";

/** The globals that start and stop timers. Code that names one looks it up on its machine's global object. */
export const TIMER_GLOBALS: ReadonlySet<string> = new Set([
  "setTimeout",
  "setInterval",
  "setImmediate",
  "clearTimeout",
  "clearInterval",
  "clearImmediate",
  "queueMicrotask",
  "requestAnimationFrame",
  "cancelAnimationFrame",
]);

/** A machine keeps this many timers waiting, and drops any more. */
const MAX_WAITING = 4096;
/** Node takes a longer delay as 1 ms. */
const MAX_DELAY_MS = 2 ** 31 - 1;
const FRAME_MS = 16;
/** Loading that has lasted this long is taken to wait for a timer, although no timer was made for a promise. */
const STALLED_MS = 2000;
const IN_PROMISE_EXECUTOR = /^\s+at new Promise /m;

/** For each project, the delays that a load has waited out, which later loads need not. */
const waitedDelays = new WeakMap<object, Set<number>>();

type Callback = (...args: unknown[]) => unknown;

/** Where a timer was started. One that another timer's callback starts has the origin of that timer. */
export interface TimerOrigin {
  /** Such as "setTimeout". */
  readonly name: string;
  readonly stack: string;
  /** Whatever `MachineTimers.owner` was. Undefined while the modules load. */
  readonly owner: object | undefined;
}

/** A timer that has yet to fire. */
export interface Timer {
  readonly id: number;
  readonly origin: TimerOrigin;
  readonly callback: () => unknown;
  readonly delayMs: number;
  readonly repeats: boolean;
  dueMs: number;
}

/**
 * One simulated machine's timers. While its modules load they fire in real time, if an `await` may be waiting for one.
 * After that none fires unless `fire` is called, so no result depends on real time, and none keeps the process alive.
 */
export class MachineTimers {
  /** Set while a rule runs. Its microtasks are then held back like its timers. */
  owner: object | undefined;
  /** The origin of the timer whose callback, or what follows from it, is running. */
  firing: TimerOrigin | undefined;
  /** How many timers and microtasks rules have started. */
  startedByRules = 0;

  readonly #willFire: boolean;
  readonly #waiting = new Map<number, Timer>();
  readonly #everWaited: Set<number>;
  /** Each is skipped only once, because a loop may be polling for real work. */
  readonly #skippable: Set<number>;
  #isLoading = true;
  /** Whether loading may be waiting for a timer. */
  #isAwaited = false;
  #wakeUp: NodeJS.Timeout | undefined;
  #nowMs = 0;
  #lastId = 0;

  /** `project` is any object that its machines share. Unless it `willFire`, a machine forgets its timers once loaded. */
  constructor(project: object, willFire = false) {
    this.#everWaited = waitedDelays.get(project) ?? new Set();
    waitedDelays.set(project, this.#everWaited);
    this.#skippable = new Set(this.#everWaited);
    this.#willFire = willFire;
  }

  /** In the order in which they are due. */
  get waiting(): Timer[] {
    return [...this.#waiting.values()].sort((a, b) => a.dueMs - b.dueMs || a.id - b.id);
  }

  /** Runs a project's modules with these timers among their globals. */
  async load<T>(globals: MachineGlobals, factory: { instantiate(globals: MachineGlobals): Promise<T> }): Promise<T> {
    const timers = this.#functions();
    const promises = this.#promises();
    const soon = (name: string, callback: Callback, args: unknown[]): void => {
      if ((this.owner ?? this.firing) !== undefined) this.#start(name, callback, args, 0);
      else if (this.#isLoading) queueMicrotask(() => callback(...args));
      // It may be from a replayed rule, whose `ctx` throws by then.
      else
        Promise.resolve(args)
          .then((given) => callback(...given))
          .catch(() => {});
    };
    const own = {
      ...timers,
      queueMicrotask: (callback: Callback) => soon("queueMicrotask", callback, []),
      // Node has no frames, so only a machine on which timers are tried offers them.
      ...(this.#willFire && {
        requestAnimationFrame: (callback: Callback) =>
          Number(this.#start("requestAnimationFrame", callback, [this.#nowMs + FRAME_MS], FRAME_MS)),
        cancelAnimationFrame: timers.clearTimeout,
      }),
    };
    Object.defineProperty(timers.setTimeout, promisify.custom, { value: promises.setTimeout });
    Object.defineProperty(timers.setImmediate, promisify.custom, { value: promises.setImmediate });
    Object.defineProperties(globals.globalThis, Object.getOwnPropertyDescriptors(own));
    globals.process.nextTick = (callback, ...args) => soon("process.nextTick", callback as Callback, args);
    try {
      return await factory.instantiate({ ...globals, nodeTimers: { ...nodeTimers, ...timers, promises } });
    } finally {
      this.#isLoading = false;
      clearTimeout(this.#wakeUp);
      if (!this.#willFire) this.#waiting.clear();
    }
  }

  /** Runs a timer's callback, unless it has been cleared. */
  fire(timer: Timer): void {
    if (!this.#waiting.has(timer.id)) return;
    this.#nowMs = Math.max(this.#nowMs, timer.dueMs);
    if (timer.repeats) timer.dueMs = this.#nowMs + timer.delayMs;
    else this.clear(timer.id);
    timer.callback();
  }

  /** Takes a timer's handle or its number. */
  clear(handle: unknown): void {
    this.#waiting.delete(Number(handle));
  }

  #functions() {
    const delayOf = (given: unknown): number =>
      Number(given) >= 1 && Number(given) <= MAX_DELAY_MS ? Number(given) : 1;
    const clear = (handle: unknown): void => this.clear(handle);
    return {
      setTimeout: (callback: Callback, delay?: unknown, ...args: unknown[]) =>
        this.#start("setTimeout", callback, args, delayOf(delay)),
      setInterval: (callback: Callback, delay?: unknown, ...args: unknown[]) =>
        this.#start("setInterval", callback, args, delayOf(delay), true),
      setImmediate: (callback: Callback, ...args: unknown[]) => this.#start("setImmediate", callback, args, 0),
      clearTimeout: clear,
      clearInterval: clear,
      clearImmediate: clear,
    };
  }

  /** What `node:timers/promises` exports. */
  #promises() {
    const timers = this.#functions();
    const setTimeout = (delay?: unknown, value?: unknown, options?: { signal?: AbortSignal }): Promise<unknown> =>
      new Promise((resolve, reject) => {
        const signal = options?.signal;
        const abort = (): void =>
          reject(Object.assign(new Error("The operation was aborted"), { name: "AbortError", code: "ABORT_ERR" }));
        if (signal?.aborted) abort();
        signal?.addEventListener("abort", abort, { once: true });
        timers.setTimeout(resolve, delay, value);
      });
    const setImmediate = (value?: unknown): Promise<unknown> =>
      new Promise((resolve) => void timers.setImmediate(resolve, value));
    async function* setInterval(...args: Parameters<typeof setTimeout>): AsyncGenerator<unknown> {
      for (;;) yield await setTimeout(...args);
    }
    const wait = (delay: unknown, options?: { signal?: AbortSignal }) => setTimeout(delay, undefined, options);
    return { setTimeout, setImmediate, setInterval, scheduler: { wait, yield: () => setImmediate() } };
  }

  #start(name: string, callback: Callback, args: unknown[], delayMs: number, repeats = false): object {
    if (typeof callback !== "function") throw new TypeError(`${name} takes a function.`);
    if (this.owner !== undefined) this.startedByRules++;
    const id = ++this.#lastId;
    const isKept = this.#isLoading || this.#willFire;
    const origin = this.firing ?? { name, stack: isKept ? String(new Error().stack) : "", owner: this.owner };
    const isPromised = this.#isLoading && IN_PROMISE_EXECUTOR.test(origin.stack);
    const timer = { id, origin, callback: () => callback.apply(handle, args), delayMs, repeats, dueMs: 0 };
    const handle = {
      ref: () => handle,
      unref: () => handle,
      hasRef: () => true,
      refresh: () => {
        timer.dueMs = this.#nowMs + delayMs;
        if (isKept && this.#waiting.size < MAX_WAITING) this.#waiting.set(id, timer);
        if (this.#isLoading) this.#fireNextInRealTime(isPromised);
        return handle;
      },
      close: () => this.clear(id),
      [Symbol.toPrimitive]: () => id,
    };
    return handle.refresh();
  }

  /** A load that only waits for a file or for WebAssembly fires nothing, since how long that takes is chance. */
  #fireNextInRealTime(isAwaited: boolean): void {
    this.#isAwaited ||= isAwaited;
    clearTimeout(this.#wakeUp);
    let next: Timer | undefined;
    for (const timer of this.#waiting.values()) if (next === undefined || timer.dueMs < next.dueMs) next = timer;
    if (next === undefined) return;
    const timer = next;
    const fire = (): void => {
      this.#everWaited.add(timer.delayMs);
      this.#skippable.delete(timer.delayMs);
      try {
        this.fire(timer);
      } finally {
        this.#fireNextInRealTime(true);
      }
    };
    const waitMs = Math.max(timer.dueMs - this.#nowMs, this.#isAwaited ? 0 : STALLED_MS);
    this.#wakeUp = setTimeout(fire, this.#skippable.has(timer.delayMs) ? 0 : waitMs);
  }
}
