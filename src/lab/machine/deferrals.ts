import { promiseHooks } from "node:v8";
import { MachineTimers } from "../../project/globals/machine-timers.js";
import type { Sites } from "../../project/sites.js";
import type { Call } from "../../simulate/call.js";
import type { FaultDetails } from "../faults/fault-log.js";

const TIMER_WORDS =
  /\b(?:set(?:Timeout|Interval|Immediate)|requestAnimationFrame|queueMicrotask|nextTick)\b|"(?:node:)?timers(?:\/promises)?"/;
const PROMISE_WORDS = /\b(?:Promise|async|then)\b|\.(?:catch|finally)\(|timers\/promises/;
/** A stack is slow to take, so a machine that plays a match takes this many. */
const FIRST_STACKS = 8;

/** The ways in which a project's code may leave work for later. */
export interface Defers {
  /** False where it has only timers and microtasks. */
  readonly byPromise: boolean;
}

/** Undefined for code that has no way to, which is then not watched at all. */
export function defersIn(code: string): Defers | undefined {
  const byPromise = PROMISE_WORDS.test(code);
  return byPromise || TIMER_WORDS.test(code) ? { byPromise } : undefined;
}

const ignore = (): void => {};

/** Keeps a promise of the game's from ending the thread if it rejects. */
export function defuse(promise: Promise<unknown>): void {
  Promise.prototype.then.call(promise, undefined, ignore);
}

let onPromise: ((promise: Promise<unknown>) => void) | undefined;
let isHooked = false;

/** Tells of each promise that is made or settled, until it is called with nothing. */
function watchPromises(tell?: (promise: Promise<unknown>) => void): void {
  onPromise = tell;
  if (isHooked || tell === undefined) return;
  isHooked = true;
  const note = (promise: Promise<unknown>): void => onPromise?.(promise);
  const unhook = promiseHooks.createHook({ init: note, settled: note });
  // The hook slows every promise of the thread, so it is taken off before any other task runs.
  queueMicrotask(() => {
    unhook();
    isHooked = false;
  });
}

/** Notes the timers, promises and microtasks that one machine's rules start. */
export class Deferrals {
  readonly timers: MachineTimers;
  /** Whether a rule has started any since this was last cleared. */
  hasStarted = false;
  /** The stack of the first promise that the last call made. Absent once `FIRST_STACKS` have been taken. */
  promiseStack: string | undefined;

  readonly #sites: Sites;
  readonly #watchesPromises: boolean;
  #stacksLeft: number;
  readonly #promises: Promise<unknown>[] = [];
  #timersBefore = 0;

  constructor({ byPromise }: Defers, sites: Sites, firesTimers: boolean) {
    this.#sites = sites;
    this.timers = new MachineTimers(sites, firesTimers);
    this.#watchesPromises = byPromise;
    this.#stacksLeft = firesTimers ? Number.POSITIVE_INFINITY : FIRST_STACKS;
  }

  enter(call: Call): void {
    this.timers.owner = call;
    this.#timersBefore = this.timers.startedByRules;
    this.promiseStack = undefined;
    if (this.#watchesPromises) watchPromises(this.#note);
  }

  exit(): void {
    watchPromises();
    this.timers.owner = undefined;
    if (this.timers.startedByRules > this.#timersBefore) this.hasStarted = true;
    if (this.#promises.length === 0) return;
    this.hasStarted = true;
    for (const promise of this.#promises.splice(0)) defuse(promise);
  }

  /** What to say of the last call, if it returned a promise. */
  asyncRule({ rule }: Call): Omit<FaultDetails, "tick"> {
    return {
      kind: "deferred-write",
      site: this.#sites.ofStack(this.promiseStack ?? ""),
      about: `async ${rule}`,
      message: `${rule} returns a promise. A rule must finish before it returns, so whatever it writes after an await is lost.`,
      fix: "Remove async from the rule, and count ticks in a field of the state where it has to wait.",
    };
  }

  readonly #note = (promise: Promise<unknown>): void => {
    if (this.#promises.push(promise) === 1 && this.#stacksLeft-- > 0) this.promiseStack = String(new Error().stack);
  };
}
