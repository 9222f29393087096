import { AsyncLocalStorage } from "node:async_hooks";
import { setImmediate } from "node:timers";
import { promiseHooks } from "node:v8";
import type { Clock } from "../../kit/clock.js";
import { type Call, describeThrown } from "../../simulate/call.js";
import { chooseClock } from "../clock.js";
import { framesOf, onStall, withinTime } from "./time-limit.js";

/** An interval that a rule started outlives its room, and must not fill the log. */
const MAX_ERRORS = 10;

/** Whose work the running code is, also across timers and promises: a room's guard, a hook's call, or nobody's. */
export const owner = new AsyncLocalStorage<object | undefined>();

/** The guards whose work is on the stack, outermost first. Work that is stopped leaves its guards here. */
const entered: RoomGuard[] = [];
/** Where each promise of a game was made. What it rejects with may have no stack, or none that reaches the game. */
const origins = new WeakMap<object, Error>();
let isIntercepting = false;
let isStalled = false;

/** A game's code never returned, or failed after it had returned. The stack is that of the game's code. */
export class RunawayError extends Error {
  override readonly name = "RunawayError";

  constructor(message: string, frames: readonly string[], options?: ErrorOptions) {
    super(message, options);
    this.stack = [`${this.name}: ${message}`, ...frames].join("\n");
  }
}

/** Confines to one room what `catch` cannot: code that never returns, and the promises and timers that it starts. */
export class RoomGuard {
  /** The rule that is running, if any. */
  call: Call | undefined;
  readonly #limitMs: number;
  readonly #onError: (error: RunawayError) => void;
  readonly #onStall: (error: RunawayError) => void;
  #errors = 0;
  #hasStuckCallback = false;
  /** The real time that callbacks have taken in this turn of the event loop, if any has run. */
  #callbacksMs: number | undefined;

  /** `onStall` hears of code that cannot be stopped, while it runs. Nothing that it leaves for later may ever happen. */
  constructor(limitMs: number, onError: (error: RunawayError) => void, onStall: (error: RunawayError) => void) {
    this.#onStall = onStall;
    this.#limitMs = limitMs;
    this.#onError = onError;
    if (isIntercepting) return;
    isIntercepting = true;
    interceptUncaught();
    interceptCallbacks();
    watchForStalls();
  }

  /** Runs the work of any number of rooms under one time limit. If it is stopped, the room that was at work fails. */
  static limit(limitMs: number, work: () => void): void {
    const depth = entered.length;
    const outer = owner.getStore();
    // Bun has no promise hooks.
    const stopNoting = depth === 0 && !process.versions.bun ? promiseHooks.onInit(noteOrigin) : undefined;
    let overrun: ReturnType<typeof withinTime>;
    try {
      overrun = withinTime(limitMs, work);
    } finally {
      stopNoting?.();
    }
    if (overrun === undefined) return;
    // The blocks that would have put these two back were skipped.
    owner.enterWith(outer);
    for (const guard of new Set(entered.splice(depth))) {
      const subject = guard.call ? `at tick ${guard.call.tick}, ${guard.call.rule}` : "the game's code or a hook";
      guard.fail(new RunawayError(`${subject} did not return within ${limitMs} ms, and was stopped`, overrun.frames));
    }
  }

  /** A clock whose timers are this room's work. `clock` must put its wake-ups under `limit`. */
  clock(clock: Clock): Clock {
    return { now: () => clock.now(), timer: (callback) => clock.timer(() => this.#enter(callback)) };
  }

  /** Runs game code that may be called outside a wake-up. Returns undefined if it was stopped. */
  run<Result>(work: () => Result): Result | undefined {
    let result: Result | undefined;
    RoomGuard.limit(this.#limitMs, () => {
      result = this.#enter(work);
    });
    return result;
  }

  /** Runs a timer or a microtask of this room. Once one is stopped the rest are dropped, as each could pause all rooms. */
  callBack(work: () => void, origin: Error): void {
    if (this.#hasStuckCallback) return;
    if (this.#callbacksMs === undefined) {
      this.#callbacksMs = 0;
      setImmediate(() => {
        this.#callbacksMs = undefined;
      });
    } else if (this.#callbacksMs > this.#limitMs) {
      // Microtasks that queue each other all return, yet the event loop never gets a turn.
      this.#hasStuckCallback = true;
      const message = `the game's callbacks ran for ${this.#limitMs} ms without a pause, and were stopped`;
      this.fail(new RunawayError(message, framesOf(origin.stack).slice(1)));
      return;
    }
    const startMs = chooseClock().now();
    const hasReturned = this.run(() => {
      work();
      return true;
    });
    this.#callbacksMs += chooseClock().now() - startMs;
    if (!hasReturned) this.#hasStuckCallback = true;
  }

  /** Reports this room's code as it holds the event loop, and lets a signal end the process for as long as it does. */
  stalled(frames: readonly string[]): void {
    if (isStalled) return;
    isStalled = true;
    asHost(() => {
      // A listener needs the event loop. Without one, the system ends the process.
      const signals = (["SIGTERM", "SIGINT"] as const).map((name) => ({ name, listeners: process.rawListeners(name) }));
      for (const { name } of signals) process.removeAllListeners(name);
      setImmediate(() => {
        isStalled = false;
        for (const { name, listeners } of signals)
          for (const listener of listeners) process.on(name, listener as never);
      });
      const what = `code that the game left to run later, as after an await, has held up all rooms for ${this.#limitMs} ms`;
      this.#onStall(new RunawayError(`${what}, and cannot be stopped. SIGTERM or Ctrl+C ends the process`, frames));
    });
  }

  fail(error: RunawayError): void {
    if (this.#errors++ < MAX_ERRORS) asHost(() => this.#onError(error));
  }

  #enter<Result>(work: () => Result): Result {
    entered.push(this);
    try {
      return owner.run(this, work);
    } finally {
      entered.pop();
    }
  }
}

/** Runs code that is not the game's, so that what it starts is not blamed on the room that called it. */
export function asHost(work: () => void): void {
  owner.run(undefined, work);
}

/** A clock whose timers are nobody's work, whichever room arms them. */
export function hostClock(clock: Clock): Clock {
  return {
    now: () => clock.now(),
    timer(callback) {
      const timer = clock.timer(callback);
      return { at: (timeMs) => asHost(() => timer.at(timeMs)), cancel: () => timer.cancel() };
    },
  };
}

/** Puts the timers and microtasks that a room starts under its time limit. */
function interceptCallbacks(): void {
  for (const name of ["setTimeout", "setInterval", "setImmediate", "queueMicrotask"] as const) {
    const limited = new Proxy(globalThis[name], {
      apply(start, self, values: unknown[]) {
        const guard = owner.getStore();
        const [callback, ...rest] = values;
        if (!(guard instanceof RoomGuard) || typeof callback !== "function") return Reflect.apply(start, self, values);
        const origin = new Error();
        const guarded = function (this: unknown, ...given: unknown[]): void {
          guard.callBack(() => Reflect.apply(callback, this, given), origin);
        };
        // Before Node 24, what a microtask throws has lost its owner when the process hears of it. A rejection has not.
        if (name === "queueMicrotask") return void Promise.resolve().then(() => guarded());
        return Reflect.apply(start, self, [guarded, ...rest]);
      },
    });
    Reflect.set(globalThis, name, limited);
  }
}

/** Tells a room that its code holds the event loop. */
function watchForStalls(): void {
  let isLooking = false;
  onStall((frames) => {
    const guard = owner.getStore();
    if (!(guard instanceof RoomGuard) || isStalled) return;
    if (isLooking || frames.some((frame) => !/[( ]node:/.test(frame))) return guard.stalled(frames);
    // A loop around an `await` is caught between two of its turns, where it has no stack. Its next promise has one.
    isLooking = true;
    const stop = promiseHooks.onInit(() => {
      if (owner.getStore() === guard && !isStalled) guard.stalled(framesOf(new Error().stack).slice(1));
    });
    setImmediate(() => {
      isLooking = false;
      stop();
    });
  });
}

function noteOrigin(promise: Promise<unknown>): void {
  if (owner.getStore() instanceof RoomGuard) origins.set(promise, new Error());
}

/**
 * Takes a room's uncaught errors out of the process's events. It wraps `emit`, because a listener would switch off Node's
 * default for the host's own errors, and the host's listeners would still hear a room's and shut down.
 */
function interceptUncaught(): void {
  const inner = process.emit;
  process.emit = function emit(this: unknown, event: string | symbol, ...values: unknown[]): boolean {
    const guard = event === "unhandledRejection" || event === "uncaughtException" ? owner.getStore() : undefined;
    if (!(guard instanceof RoomGuard)) return Reflect.apply(inner, this, [event, ...values]);
    const [cause, source] = values;
    // With --unhandled-rejections=strict, a rejection comes as both events.
    if (source === "unhandledRejection") return true;
    const what =
      event === "unhandledRejection"
        ? "a promise that the game started was rejected with"
        : "a timer or a callback that the game started threw";
    // The first frame of an origin is `noteOrigin`.
    const origin = framesOf(origins.get(source as object)?.stack).slice(1);
    const frames = [...framesOf(cause instanceof Error && cause.stack), ...origin];
    guard.fail(new RunawayError(`${what} ${describeThrown(cause)}`, frames, { cause }));
    return true;
  } as typeof process.emit;
}
