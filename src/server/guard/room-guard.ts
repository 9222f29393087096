import { AsyncLocalStorage } from "node:async_hooks";
import { promiseHooks } from "node:v8";
import type { Clock } from "../../kit/clock.js";
import { type Call, describeThrown } from "../../simulate/call.js";
import { framesOf, withinTime } from "./time-limit.js";

/** An interval that a rule started outlives its room, and must not fill the log. */
const MAX_ERRORS = 10;

/** Whose work the running code is, also across timers and promises: a room's guard, a hook's call, or nobody's. */
export const owner = new AsyncLocalStorage<object | undefined>();

/** The guards whose work is on the stack, outermost first. Work that is stopped leaves its guards here. */
const entered: RoomGuard[] = [];
/** Where each promise of a game was made. What it rejects with may have no stack, or none that reaches the game. */
const origins = new WeakMap<object, Error>();
let isIntercepting = false;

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
  #errors = 0;

  constructor(limitMs: number, onError: (error: RunawayError) => void) {
    this.#limitMs = limitMs;
    this.#onError = onError;
    interceptUncaught();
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

function noteOrigin(promise: Promise<unknown>): void {
  if (owner.getStore() instanceof RoomGuard) origins.set(promise, new Error());
}

/**
 * Takes a room's uncaught errors out of the process's events. It wraps `emit`, because a listener would switch off Node's
 * default for the host's own errors, and the host's listeners would still hear a room's and shut down.
 */
function interceptUncaught(): void {
  if (isIntercepting) return;
  isIntercepting = true;
  // Before Node 24, what a microtask throws has lost its owner when the process hears of it. A rejection has not.
  const queue = queueMicrotask;
  globalThis.queueMicrotask = (callback) =>
    owner.getStore() instanceof RoomGuard ? void Promise.resolve().then(() => callback()) : queue(callback);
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
