import { setImmediate as nextTask } from "node:timers/promises";
import { modelOf } from "../../../game/model.js";
import type { State } from "../../../game/state.js";
import { createRandom } from "../../../math/random.js";
import { listenAlone } from "../../../node/listen-alone.js";
import { createGlobals } from "../../../project/globals/globals.js";
import { inert } from "../../../project/globals/inert.js";
import { MachineTimers } from "../../../project/globals/machine-timers.js";
import { type Fact, type Facts, Surroundings } from "../../../project/globals/surroundings.js";
import { packageOf, type Site } from "../../../project/sites.js";
import { describeValue } from "../../../schema/describe-changes.js";
import { describeThrown, RuleError } from "../../../simulate/call.js";
import { compareTicks, type TickDifference } from "../../../simulate/compare-ticks.js";
import { Simulator } from "../../../simulate/simulator.js";
import { Tick } from "../../../simulate/tick.js";
import type { Program } from "../../machine/program.js";
import type { AuditSetup } from "./audit.js";
import { type OtherMachine, otherMachines } from "./other-machines.js";

/** How often in a match one other machine is looked into, for a difference or a throw, before it is given up on. */
const MAX_INQUIRIES = 8;
/** Each line that is cleared of blame costs a load, so lines beyond this many stay suspects. */
const MAX_SUSPECTS = 32;
/** A module that takes itself to be in a browser may wait for a page that never comes. */
const BROWSER_LOAD_MS = 1000;

const FIXES: Readonly<Record<Fact, string>> = {
  locale: 'Compare strings with < and >, or name the locale, as in a.localeCompare(b, "en").',
  timeZone: 'Use Date.UTC and the UTC methods of Date, end a date\'s text in Z, and give Intl timeZone: "UTC".',
  runtime: "Let the rules do the same in a browser and in Node, and pass what may differ as a setting.",
  language: "Pass the language in a player's join data, or use it only in the renderer.",
  device: "Pass what you need of the device in a player's join data, or use it only in the renderer.",
  system: "Let the rules do the same on every system, and pass what may differ as a setting.",
  env: "Read the variable where the match is created, and pass it in as a setting.",
  nodeEnv: "Read the variable where the match is created, and pass it in as a setting.",
};

/** A tick of the host's, and the state before it. */
interface Sample {
  readonly previous: State;
  readonly tick: Tick;
}

/** A line that asked about the machine. */
interface Read {
  readonly name: string;
  readonly site: Site;
}

/** An instance of the game. The tick that it returns is reused by its next run. */
type Run = (sample: Sample) => Tick | RuleError;

interface Trial {
  readonly machine: OtherMachine;
  /** Undefined if it could not load. */
  run: Run | undefined;
  inquiriesLeft: number;
}

/**
 * Finds results that depend on the locale, the time zone, the runtime or the environment. Once the game has asked about
 * one of them, its ticks are run on instances that get other answers, and on one that gets the usual ones. All have the
 * same chance and the same clock, so only the answers can set them apart.
 */
export class PortabilityWatch {
  readonly #program: Program;
  readonly #setup: AuditSetup;
  readonly #asked = new Set<Fact>();
  readonly #tried = new Set<Fact>();
  /** By fact, the lines and packages that keep the usual answer: they have been reported, or throw with another. */
  readonly #settled = new Map<Fact, Set<string>>();
  readonly #sitesByStack = new Map<string, Site | null>();
  readonly #trials: Trial[] = [];
  #samples: Sample[] = [];
  #usual: Run | undefined;
  #tick = 0;

  constructor(program: Program, setup: AuditSetup) {
    this.#program = program;
    this.#setup = setup;
  }

  /** Keeps a tick that the host has just run, for `check`. */
  watch(previous: State, tick: Tick): void {
    const { model, surroundings } = this.#setup.host;
    if (this.#trials.length === 0 && surroundings.asked.size <= this.#tried.size) return;
    // A traced match is played only to find the line of another kind of fault.
    if (this.#program.tracer !== undefined) return;
    this.#tick = tick.number;
    this.#samples.push({ previous: model.state.clone(previous), tick: new Tick(model).repeat(tick) });
  }

  /** Judges the ticks that have been kept. It loads instances, so call it between ticks. */
  async check(): Promise<void> {
    const samples = this.#samples;
    if (samples.length === 0) return;
    this.#samples = [];
    // A promise that fails only with other answers is no fault. Node tells of one once the running task has ended.
    await nextTask();
    const restore = listenAlone("unhandledRejection", () => {});
    try {
      await this.#judge(samples);
    } finally {
      await nextTask();
      restore();
    }
  }

  async #judge(samples: readonly Sample[]): Promise<void> {
    for (const fact of this.#setup.host.surroundings.asked) this.#asked.add(fact);
    for (const sample of samples) {
      let expected: Tick | RuleError | undefined;
      // An instance that gets another answer may go on to ask about something else, which adds trials.
      for (let index = 0; index < this.#trials.length || (await this.#addTrials()); index++) {
        this.#usual ??= await this.#load({});
        expected ??= this.#usual?.(sample);
        const trial = this.#trials[index] as Trial;
        if (!(expected instanceof Tick)) break;
        while (trial.inquiriesLeft > 0 && (!trial.run || this.#compare(expected, trial.run(sample)))) {
          trial.inquiriesLeft--;
          if (await this.#inquire(trial.machine, sample)) trial.run = await this.#loadAs(trial.machine);
          else if (trial.run) break;
          else trial.inquiriesLeft = 0;
        }
      }
    }
  }

  async #addTrials(): Promise<boolean> {
    const count = this.#trials.length;
    for (const fact of this.#asked) {
      if (this.#tried.has(fact)) continue;
      this.#tried.add(fact);
      for (const machine of otherMachines(fact, this.#program.bundle.code))
        this.#trials.push({ machine, run: await this.#loadAs(machine), inquiriesLeft: MAX_INQUIRIES });
    }
    return this.#trials.length > count;
  }

  /**
   * Looks for the line that makes a machine differ, on new instances, which have no hidden state. Returns whether the
   * machine is worth loading again for this tick.
   */
  async #inquire(machine: OtherMachine, sample: Sample): Promise<boolean> {
    const settled = this.#settledFor(machine);
    const runWith = async (isVaried: (read: Read) => boolean) => (await this.#loadAs(machine, isVaried))?.(sample);
    const expected = await runWith(() => false);
    if (!(expected instanceof Tick)) return false;
    const reads = new Map<string, Read>();
    let last: Read | undefined;
    const result = await runWith((read) => {
      last = read;
      // A line that asks for `navigator.language` is named for that, and not for `navigator`.
      if (!reads.has(read.site.site) || read.name.includes(".")) reads.set(read.site.site, read);
      return true;
    });
    if (last === undefined) return false;
    // A throw may only mean that the stand-in for a browser or a variable is too poor. A locale or a zone is the real thing.
    if (result === undefined || (result instanceof RuleError && !["locale", "timeZone"].includes(machine.fact))) {
      settled.add(packageOf(last.site) ?? last.site.site);
      return true;
    }
    const outcome = this.#compare(expected, result);
    // Another machine may have had the line reported since this one was loaded.
    if (outcome === undefined) return settled.size > 0;

    const told = describeOutcome(outcome);
    for (const [key, read] of [...reads].slice(0, MAX_SUSPECTS)) {
      if (reads.size === 1) break;
      const without = await runWith(({ site }) => site.site !== key && reads.has(site.site));
      const rest = without && this.#compare(expected, without);
      if (rest !== undefined && describeOutcome(rest) === told) reads.delete(read.site.site);
    }
    for (const key of reads.keys()) settled.add(key);
    const blamed = [...reads.values()];
    const { name, site } = blamed.find((read) => packageOf(read.site) === null) ?? blamed[0] ?? last;
    this.#setup.faults.add({
      kind: "machine-dependent",
      severity: machine.fact === "env" || machine.fact === "nodeEnv" ? "warning" : "error",
      tick: sample.tick.number,
      site,
      field: outcome instanceof RuleError ? null : outcome.field,
      message: `The result of ${outcome.rule} depends on ${name}, which differs between machines: ${told} ${machine.where}.`,
      fix: FIXES[machine.fact],
    });
    return true;
  }

  #compare(expected: Tick, result: Tick | RuleError): TickDifference | RuleError | undefined {
    return result instanceof RuleError ? result : compareTicks(this.#setup.host.model, expected, result);
  }

  #settledFor({ fact, facts }: OtherMachine): Set<string> {
    const key = facts.runtime === undefined ? fact : "runtime";
    const settled = this.#settled.get(key) ?? new Set();
    this.#settled.set(key, settled);
    return settled;
  }

  /** Loads an instance whose reads get a machine's answers, but for those that are settled or that `isVaried` refuses. */
  async #loadAs(machine: OtherMachine, isVaried?: (read: Read) => boolean): Promise<Run | undefined> {
    const settled = new Set(this.#settledFor(machine));
    const sparesPackages = machine.fact === "nodeEnv";
    // A stack is slow to take, so lines are told apart only where they must be.
    if (isVaried === undefined && settled.size === 0 && !sparesPackages) return this.#load(machine.facts);
    return this.#load(machine.facts, (name) => {
      const site = this.#callingSite();
      if (site === null || settled.has(site.site)) return false;
      const inPackage = packageOf(site);
      if (inPackage !== null && (sparesPackages || settled.has(inPackage))) return false;
      return isVaried?.({ name, site }) ?? true;
    });
  }

  #callingSite(): Site | null {
    const stack = String(new Error().stack);
    if (!this.#sitesByStack.has(stack)) this.#sitesByStack.set(stack, this.#program.sites.ofStack(stack));
    return this.#sitesByStack.get(stack) ?? null;
  }

  /** Returns undefined if the modules do not load with these answers. */
  async #load(facts: Partial<Facts>, isVaried?: (name: string) => boolean): Promise<Run | undefined> {
    const { hostSeed: seed, setup, host, past } = this.#setup;
    // Many loads in a row may take longer than the watchdog waits for a tick.
    this.#program.heartbeat?.(this.#tick);
    const surroundings = new Surroundings(facts, isVaried);
    let random = createRandom(seed);
    let nowMs = 0;
    const made = createGlobals({ seed, surroundings, random: () => random(), nowMs: () => nowMs, onAmbient() {} });
    const globals = (facts.env ?? facts.nodeEnv ?? facts.system) ? inert(made) : made;
    // A module may give up when a variable is missing.
    globals.process.exit = () => {
      throw new Error("This instance cannot end the process.");
    };
    const load = () =>
      new MachineTimers(this.#program.sites).load(globals, this.#program.factory).then(({ game }) => modelOf(game));
    const model = await (facts.runtime === "browser" ? asPage(globals.globalThis, load) : load()).catch(
      () => undefined,
    );
    surroundings.stopLoading();
    if (model === undefined) return undefined;
    const observer = { enter: () => surroundings.enter(), exit: () => surroundings.exit(), fault() {} };
    const simulator = new Simulator(model, setup, observer, past);
    const tick = new Tick(model);
    return (sample) => {
      random = createRandom(seed + sample.tick.number);
      nowMs = sample.tick.number * host.model.tickMs;
      try {
        if (tick.repeat(sample.tick).number === 0) simulator.setup(tick);
        else simulator.advance(sample.previous, tick);
        return tick;
      } catch (error) {
        if (error instanceof RuleError) return error;
        throw error;
      } finally {
        simulator.opaque?.release();
        for (const fact of surroundings.asked) this.#asked.add(fact);
      }
    };
  }
}

/** Loads modules that take themselves to be in a page. They get no network. */
async function asPage<Result>(scope: object, load: () => Promise<Result>): Promise<Result | undefined> {
  const offline = () => Promise.reject(new TypeError("Failed to fetch"));
  Object.assign(scope, { fetch: offline, WebSocket: class {} });
  let timer: NodeJS.Timeout | undefined;
  try {
    const loading = load();
    const late = new Promise<undefined>((resolve) => {
      timer = setTimeout(() => resolve(undefined), BROWSER_LOAD_MS);
    });
    return await Promise.race([loading, late]);
  } finally {
    clearTimeout(timer);
  }
}

function describeOutcome(outcome: TickDifference | RuleError): string {
  if (outcome instanceof RuleError) return `it threw ${describeThrown(outcome.cause)}`;
  return `${outcome.field} was ${describeValue(outcome.original)} in this match, and ${describeValue(outcome.rerun)}`;
}
