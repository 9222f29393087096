import { url as inspectorUrl } from "node:inspector";
import { setInterval } from "node:timers";
import { type Context, createContext, Script } from "node:vm";
import { isMainThread, MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from "node:worker_threads";

/** The sampling thread looks at the main one ten times within a limit, but keeps its pauses within these bounds. */
const MIN_POLL_MS = 5;
const MAX_POLL_MS = 100;
/** The places in the memory that both threads share: the number of the call that runs, or 0, its limit, and a pulse. */
const CALL = 0;
const LIMIT_MS = 1;
const PULSE = 2;
const PULSE_MS = 100;
const STALL_EVENT = "tickproof:stall";

/**
 * A call that `node:vm` has stopped leaves no stack. So this thread takes one while the call still runs, from half its
 * limit on: the inspector evaluates an expression on top of whatever the main thread is doing. The source is text, so
 * that it survives a bundler. It takes no `Clock`, because no clock on the main thread moves while a call is stuck.
 * If the pulse stops outside any call, it emits an event in the same way. It must not end that code: the inspector's
 * `terminateExecution` corrupts the stack of async hooks, which aborts Node, and drops all waiting microtasks.
 */
const SAMPLER = `
const { Session } = require("node:inspector");
const { shared, port } = require("node:worker_threads").workerData;
let seen = 0, sinceMs = 0, sampled = 0, pulse = 0, pulseAtMs = 0;
function evaluate(expression, use) {
  const session = new Session();
  session.connectToMainThread();
  session.post("Runtime.evaluate", { expression, silent: true }, (_error, answer) => {
    session.disconnect();
    use?.(answer?.result?.value);
  });
}
(function look() {
  const limitMs = Atomics.load(shared, ${LIMIT_MS});
  setTimeout(look, Math.min(Math.max(limitMs / 10, ${MIN_POLL_MS}), ${MAX_POLL_MS}));
  const call = Atomics.load(shared, ${CALL});
  if (call !== seen) [seen, sinceMs] = [call, performance.now()];
  const latest = Atomics.load(shared, ${PULSE});
  if (call !== 0 || limitMs === 0 || latest !== pulse) [pulse, pulseAtMs] = [latest, performance.now()];
  if (performance.now() - pulseAtMs > limitMs + ${PULSE_MS}) {
    pulseAtMs = performance.now();
    evaluate('process.emit("${STALL_EVENT}", new Error().stack)');
  }
  if (call === 0 || call === sampled || performance.now() - sinceMs < limitMs / 2) return;
  sampled = call;
  evaluate("new Error().stack", (stack) => port.postMessage({ call, stack }));
})();`;

/** Work that was stopped. */
export interface Overrun {
  /** Where it was, as the lines of a stack trace. Empty if that is not known. */
  readonly frames: readonly string[];
}

/** Stops synchronous work that takes too long. Each call starts a thread, so give it much work at once. */
class TimeLimit {
  /** Whether a limited call is on the stack. */
  isRunning = false;
  readonly #script = new Script("work()", { filename: "tickproof-time-limit" });
  readonly #scope: Context = createContext({ work: undefined });
  readonly #shared = new Int32Array(new SharedArrayBuffer(12));
  readonly #samples: MessagePort;
  #calls = 0;

  constructor() {
    const { port1, port2: port } = new MessageChannel();
    this.#samples = port1;
    // The inspector reaches no other thread than the main one.
    if (!isMainThread) return;
    const workerData = { shared: this.#shared, port };
    const sampler = new Worker(SAMPLER, { eval: true, workerData, transferList: [port], execArgv: [], env: {} });
    // Without the sampler, work is still stopped. Only its stack is missing.
    sampler.on("error", () => {}).unref();
    setInterval(() => Atomics.add(this.#shared, PULSE, 1), PULSE_MS).unref();
  }

  run(limitMs: number, work: () => void): Overrun | undefined {
    this.#calls = (this.#calls % 2 ** 30) + 1;
    this.#scope.work = work;
    this.isRunning = true;
    Atomics.store(this.#shared, LIMIT_MS, limitMs);
    Atomics.store(this.#shared, CALL, this.#calls);
    try {
      this.#script.runInContext(this.#scope, { timeout: limitMs, displayErrors: false });
      return undefined;
    } catch (error) {
      if ((error as NodeJS.ErrnoException | undefined)?.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      return { frames: this.#sampledFrames() };
    } finally {
      Atomics.store(this.#shared, CALL, 0);
      this.isRunning = false;
      this.#scope.work = undefined;
    }
  }

  #sampledFrames(): string[] {
    for (let next = receiveMessageOnPort(this.#samples); next; next = receiveMessageOnPort(this.#samples)) {
      // The first frame is the sampler's own expression.
      if (next.message.call === this.#calls) return framesOf(next.message.stack).slice(1);
    }
    return [];
  }
}

let timeLimit: TimeLimit | undefined;

/**
 * Runs `work`, and stops it after `limitMs`, skipping its `catch` and `finally` blocks. Inside another such call, only
 * the outer limit holds. None holds while a debugger can attach, since a breakpoint would count as an overrun.
 */
export function withinTime(limitMs: number, work: () => void): Overrun | undefined {
  timeLimit ??= new TimeLimit();
  if (!timeLimit.isRunning && inspectorUrl() === undefined) return timeLimit.run(limitMs, work);
  work();
  return undefined;
}

/** Calls `listener` on top of any code outside `withinTime` that has held the event loop for longer than the last limit. */
export function onStall(listener: (frames: readonly string[]) => void): void {
  process.on(STALL_EVENT, (stack: unknown) => {
    if (!timeLimit?.isRunning && inspectorUrl() === undefined) listener(framesOf(stack).slice(1));
  });
}

/** The lines of a stack trace that name a place. */
export function framesOf(stack: unknown): string[] {
  return typeof stack === "string" ? (stack.match(/^ +at .*/gm) ?? []) : [];
}
