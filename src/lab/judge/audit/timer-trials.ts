import { promiseHooks } from "node:v8";
import type { State } from "../../../game/state.js";
import type { MachineTimers, Timer, TimerOrigin } from "../../../project/globals/machine-timers.js";
import { packageOf, type Site, type Sites } from "../../../project/sites.js";
import { describeValue } from "../../../schema/describe-changes.js";
import { describeThrown, RuleError } from "../../../simulate/call.js";
import type { TickDifference } from "../../../simulate/compare-ticks.js";
import type { Tick } from "../../../simulate/tick.js";
import { EndlessLoop } from "../../faults/endless-loop.js";
import { AmbientValues } from "../../machine/ambient-values.js";
import { type Deferrals, defuse } from "../../machine/deferrals.js";
import { SERVER, whereOn } from "../../results/whereabouts.js";
import type { AuditSetup } from "./audit.js";
import { type LateWrite, type PastCall, WriteTrap } from "./late-writes.js";
import type { Instance } from "./twin.js";

/**
 * How often a module's waiting timers fire at each pause between ticks, and then once at each. The first pauses show
 * what a short chain leaves for a while, and the later ones what a long one ends in.
 */
const MODULE_ROUNDS = [1, 1, 15, 127];
/** A rule's timers fire this often at the next pause, and are then dropped. It is odd, so that a toggle shows. */
const RULE_ROUNDS = 63;
const MAX_FIRINGS_PER_PAUSE = 1024;
/** How many promises in a row may follow from one callback. */
const MAX_MICROTASK_TURNS = 1024;
const QUIET_TURNS = 8;
const SETTLED = Promise.resolve();
const MAX_TRAPS_PER_PAUSE = 256;
/** A module's timer may write to what a rule has stored for it, so this many ticks are trapped for no other reason. */
const MAX_BLIND_TRAPS = 48;
/** Each of this many lines gets an instance on which only its timers fire. */
const MAX_LINES = 8;

/** What the trials need of the audit. */
export interface TimerTrialsSetup extends AuditSetup {
  readonly sites: Sites;
  /** Loads an instance whose timers can be fired. */
  readonly load: () => Promise<Instance>;
  /** Whether another bug accounts for two instances that differ in a field. */
  readonly isExplained: (field: string | null) => boolean;
}

/** A line that starts timers. */
interface Line {
  readonly site: Site | null;
  readonly origin: TimerOrigin;
}

/** An instance on which the timers of one line fire, or of all lines. */
interface Trial {
  readonly instance: Instance;
  readonly deferrals: Deferrals;
  readonly only: Line | undefined;
  readonly fired: Set<Line>;
  pauses: number;
  difference?: { readonly outcome: TickDifference | RuleError; readonly tick: number; readonly lines: Line[] };
}

/**
 * No timer fires on the machines of a match. This fires them on other instances, between ticks, and reports those that
 * change a rule's result, and the callbacks that write to what a rule was lent.
 */
export class TimerTrials {
  readonly #setup: TimerTrialsSetup;
  /** The first fires all timers, and has the traps. */
  readonly #trials: Trial[] = [];
  readonly #lines = new Map<string | undefined, Line>();
  readonly #linesByOrigin = new WeakMap<TimerOrigin, Line>();
  #traps: WriteTrap[] = [];
  #blindTrapsLeft = 0;

  /** Undefined for a project that has no way to leave work for later. */
  static async create(setup: TimerTrialsSetup): Promise<TimerTrials | undefined> {
    if (setup.host.deferrals === undefined) return undefined;
    const trials = new TimerTrials(setup);
    const first = await trials.#addTrial();
    if (first === undefined) return undefined;
    if (first.deferrals.timers.waiting.length > 0) trials.#blindTrapsLeft = MAX_BLIND_TRAPS;
    return trials;
  }

  private constructor(setup: TimerTrialsSetup) {
    this.#setup = setup;
  }

  /** Checks a tick that the host has just run. `isChosen` marks one that is unlike those before it, or a sample. */
  watch(previous: State, tick: Tick, isChosen: boolean): void {
    const { host, setup, past } = this.#setup;
    const onHost = host.deferrals as Deferrals;
    const { hasStarted } = onHost;
    onHost.hasStarted = false;
    if (this.#traps.length < MAX_TRAPS_PER_PAUSE && (hasStarted || (isChosen && this.#blindTrapsLeft-- > 0))) {
      const { instance, deferrals } = this.#trials[0] as Trial;
      const trap = new WriteTrap(instance.machine, deferrals, (write) => this.#reportWrite(write));
      const tape = host.tapeOf(tick.number);
      instance.machine.values = tape && new AmbientValues(tape);
      trap.run(instance.machine, setup, past, previous, tick);
      instance.machine.values = undefined;
      this.#traps.push(trap);
    }
    for (const trial of this.#trials) {
      const hasFired = trial.fired.size > 0;
      if (trial.difference !== undefined || !(hasFired || (hasStarted && trial.only !== undefined))) continue;
      const outcome = trial.instance.twin.rerun(previous, tick);
      if (outcome !== undefined && hasFired) trial.difference = { outcome, tick: tick.number, lines: [...trial.fired] };
    }
  }

  /** Lets promises settle and fires timers. Call it between ticks, before the first, and after the last. */
  async pause(): Promise<void> {
    const traps = this.#traps;
    this.#traps = [];
    if (traps.length > 0) await asGame(() => {});
    for (const trap of traps) trap.check();
    for (const { origin } of (this.#trials[0] as Trial).deferrals.timers.waiting) this.#lineOf(origin);
    const lines = this.#lines.size > 1 ? [...this.#lines.values()].slice(0, MAX_LINES) : [];
    for (const line of lines) if (!this.#trials.some(({ only }) => only === line)) await this.#addTrial(line);
    for (const trial of this.#trials) await this.#fireTimers(trial, trial.only === undefined ? traps : []);
  }

  /** Reports the timers that changed a result. It waits for the match's end, when the audit knows of any other cause. */
  close(): void {
    const differences = this.#trials.flatMap(({ difference }) => difference ?? []);
    const ofOneLine = differences.filter(({ lines }) => lines.length === 1);
    for (const { outcome, tick, lines } of ofOneLine.length > 0 ? ofOneLine : differences) {
      const field = outcome instanceof RuleError ? null : outcome.field;
      if (this.#setup.isExplained(field)) continue;
      // A line with an instance of its own that ran this tick and agreed is the less likely cause.
      const { site, origin } = lines.find((line) => !this.#wasTriedAlone(line)) ?? (lines.at(-1) as Line);
      const how =
        outcome instanceof RuleError
          ? `it threw ${describeThrown(outcome.cause)} once that had run`
          : `${field} was ${describeValue(outcome.original)} before that had run, and ${describeValue(outcome.rerun)} after`;
      const isModules = origin.owner === undefined;
      const message = `The result of ${outcome.rule} depends on when the callback runs that a ${isModules ? "module" : "rule"} gave to ${origin.name}: ${how}.`;
      const fix = "Set the value as the module loads, or count ticks in a field of the state.";
      const kind = isModules ? "machine-dependent" : "deferred-write";
      this.#setup.faults.add({ kind, site, field, tick, message, ...(isModules && { fix }) });
    }
  }

  #wasTriedAlone(line: Line): boolean {
    return this.#trials.some(({ only, fired }) => only === line && fired.size > 0);
  }

  async #addTrial(only?: Line): Promise<Trial | undefined> {
    // Code that finds `requestAnimationFrame` may go on to need a page, and then has no result to compare.
    const instance = await this.#setup.load().catch(() => undefined);
    const deferrals = instance?.machine.deferrals;
    if (instance === undefined || deferrals === undefined) return undefined;
    const trial = { instance, deferrals, only, fired: new Set<Line>(), pauses: 0 };
    this.#trials.push(trial);
    return trial;
  }

  async #fireTimers(trial: Trial, traps: readonly WriteTrap[]): Promise<void> {
    const { timers } = trial.deferrals;
    const moduleRounds = MODULE_ROUNDS[trial.pauses++] ?? 1;
    let left = MAX_FIRINGS_PER_PAUSE;
    for (let round = 0; left > 0; round++) {
      const isDue = ({ origin }: Timer): boolean =>
        round < (origin.owner === undefined ? moduleRounds : RULE_ROUNDS) &&
        (trial.only === undefined || trial.only === this.#lineOf(origin));
      const due = timers.waiting.filter(isDue).slice(0, left);
      if (due.length === 0) break;
      left -= due.length;
      for (const timer of due) {
        const { origin } = timer;
        trial.fired.add(this.#lineOf(origin));
        timers.firing = origin;
        await fire(timers, timer);
        if (origin.owner !== undefined) (origin.owner as Partial<PastCall>).trap?.check();
        else if (round === 0) for (const trap of traps) trap.check();
        timers.firing = undefined;
      }
    }
    for (const { id, origin } of timers.waiting) if (origin.owner !== undefined) timers.clear(id);
  }

  #lineOf(origin: TimerOrigin): Line {
    let line = this.#linesByOrigin.get(origin);
    if (line === undefined) {
      const site = this.#siteOf(origin.stack);
      line = this.#lines.get(site?.site) ?? { site, origin };
      this.#lines.set(site?.site, line);
      this.#linesByOrigin.set(origin, line);
    }
    return line;
  }

  /** The user's own line where there is one, since a library's `delay` or `debounce` only does as it is told. */
  #siteOf(stack: string): Site | null {
    const frames = [...this.#setup.sites.framesOf(stack)];
    return frames.find((site) => packageOf(site) === null) ?? frames[0] ?? null;
  }

  #reportWrite({ call: { rule, seat, tick }, field, origin, stack }: LateWrite): void {
    const callback = origin === undefined ? "a promise's callback" : `a callback given to ${origin.name}`;
    this.#setup.faults.add({
      kind: "deferred-write",
      site: this.#siteOf(stack),
      field,
      tick,
      where: whereOn(SERVER, rule, seat),
      message: `After ${rule} has returned, ${callback} changes ${field}. A rule's arguments are its own only while it runs, so the change is lost.`,
    });
  }
}

/** What a callback throws is no result of a rule, so it is ignored. */
function fire(timers: MachineTimers, timer: Timer): Promise<void> {
  return asGame(() => {
    try {
      timers.fire(timer);
    } catch (error) {
      if (error instanceof EndlessLoop) throw error;
    }
  });
}

/** Two matches of one thread may be between ticks at once. */
let runningCallbacks = 0;
let realExit = process.exit;

/** Runs a callback of the game's and the promises that follow from it. None of them can end the thread. */
async function asGame(callback: () => unknown): Promise<void> {
  const promises: Promise<unknown>[] = [];
  const unhook = promiseHooks.onSettled((promise) => void promises.push(promise));
  if (runningCallbacks++ === 0) realExit = process.exit;
  process.exit = () => {
    throw new Error("A simulated machine's timer cannot end the process.");
  };
  try {
    callback();
    // A turn may settle one promise of this loop's own. Turns in which no other settles mean that the game is done.
    for (let turn = 0, quiet = 0; turn < MAX_MICROTASK_TURNS && quiet < QUIET_TURNS; turn++) {
      const before = promises.length;
      await SETTLED;
      quiet = promises.length > before + 1 ? 0 : quiet + 1;
    }
  } finally {
    if (--runningCallbacks === 0) process.exit = realExit;
    unhook();
    for (const promise of promises) defuse(promise);
  }
}
