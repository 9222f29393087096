import type { State } from "../../../game/state.js";
import type { AmbientKind } from "../../../project/globals/globals.js";
import type { Site } from "../../../project/sites.js";
import { generalPath } from "../../../schema/diff.js";
import type { Call } from "../../../simulate/call.js";
import { Tick } from "../../../simulate/tick.js";
import type { FaultLog } from "../../faults/fault-log.js";
import { ambientFault, harmlessFault } from "../../machine/ambient.js";
import { type Choice, Tape, type Variation } from "../../machine/ambient-values.js";
import type { Machine } from "../../machine/machine.js";
import { distorted, drawn, extremeChances, extremes, farAhead } from "../../machine/variations.js";
import type { Fault } from "../../results/fault.js";
import { SERVER, type Whereabouts, whereOn } from "../../results/whereabouts.js";
import type { AuditSetup } from "./audit.js";
import { type Effect, type Subject, TrialPair } from "./trial-pair.js";
import type { Instance } from "./twin.js";

/** This many different sequences of calls are tried with every extreme, and the first few with more values besides. */
const MAX_SIGNATURES = 32;
const FIRST_SIGNATURES = 2;
const FIRST_DRAWS = 16;
/** Calls of `idle` are tried this many times in a match. */
const MAX_IDLE_TRIALS = 16;
/** A stack costs tens of microseconds. In one run, later calls are taken to come from the last line with their name. */
const MAX_STACKS = 4096;
/** A run distorts the engine's maths in this many calls at most. */
const MAX_MATH_STACKS = 256;
/** A line of the engine's maths that has shown no field is tried again after this share of the time since it was met. */
const MATH_BACKOFF = 0.25;

/** A line that takes chance or the time. */
interface Line {
  readonly kind: AmbientKind;
  readonly name: string;
  readonly site: Site | null;
  readonly where: Whereabouts;
}

/** A line of the engine's maths whose field is being looked for. */
interface MathSearch {
  readonly firstTick: number;
  dueTick: number;
  turns: number;
}

/** A run of the host's newest tick that gave another result. `run` names it among those of one instance. */
export interface DifferingRun {
  readonly run: string;
  readonly machine: Machine;
  readonly previous: State;
  readonly tick: Tick;
  readonly variation?: Variation | undefined;
}

/** The runs that one tick or one call of `idle` is waiting for. */
interface Trial {
  readonly subject: Subject;
  readonly variations: Variation[];
  readonly maths: { readonly fault: Fault; readonly turn: number }[];
  /** Whether it makes calls that the match has not made before, whose lines are worth their stacks. */
  readonly isNew: boolean;
  /** Set once it has run. */
  hadEffect: boolean;
}

/**
 * Judges each line that takes chance or the time by its effect, and finds the field that each line of the engine's
 * maths feeds. Instances load asynchronously and most games need none, so the ticks are kept and run in `settle`.
 */
export class AmbientTrials {
  readonly #host: Machine;
  readonly #faults: FaultLog;
  readonly #seed: number;
  readonly #sampleTicks: number;
  readonly #instantiate: (name: string) => Promise<Instance>;
  readonly #waiting: Trial[] = [];
  readonly #signatures = new Set<number>();
  /** The lines that have been met, by name and site, and those among them whose values change a result. */
  readonly #lines = new Map<string, Line>();
  readonly #guilty = new Set<Line>();
  /** The general path of each field that a guilty line decides. */
  readonly #decided = new Set<string>();
  readonly #mathSearches = new Map<string, MathSearch>();
  /** By the run that differed: reports that wait until chance and clocks have been ruled out. */
  readonly #deferred = new Map<string, () => void>();
  #pair: TrialPair | undefined;
  /** Apart from the other, because what distorted maths leaves in a module would pass for the effect of a clock. */
  #mathPair: TrialPair | undefined;
  #idleTrials = 0;

  constructor(
    { host, hostSeed, faults }: AuditSetup,
    sampleTicks: number,
    instantiate: (name: string) => Promise<Instance>,
  ) {
    this.#host = host;
    this.#faults = faults;
    this.#seed = hostSeed;
    this.#sampleTicks = sampleTicks;
    this.#instantiate = instantiate;
  }

  /** Whether chance or a clock has been shown to decide the field. Null stands for a throw. */
  decides(field: string | null): boolean {
    return this.#decided.has(generalPath(field ?? ""));
  }

  /**
   * Other values for the one instance that runs every tick, so that a value which matters only rarely shows. Where
   * it then differs, `ruleOut` tells that from hidden state.
   */
  screening(tick: number): Variation | undefined {
    const isWorthIt = this.#host.tapeOf(tick) !== undefined && this.#guilty.size === 0;
    // Until the milder values have been tried, a loop that catches up with the clock could run for a century.
    return isWorthIt && this.#pair !== undefined && !this.#waiting.some(({ isNew }) => isNew)
      ? farAhead(this.#seed, tick)
      : undefined;
  }

  /** Keeps the tick that the authority has just run, if there is something to learn from it. */
  watch(previous: State, tick: Tick, isSample: boolean): void {
    const { number } = tick;
    const host = this.#host;
    this.#watchIdle();
    const tape = host.tapeOf(number);
    if (tape === undefined && host.mathTick !== number) return;
    const isNew = tape !== undefined && this.#isNew(tape);
    const variations = tape === undefined ? [] : this.#variationsFor(tape, isNew, isSample);
    const maths = host.mathTick === number ? this.#dueMaths(number) : [];
    if (variations.length === 0 && maths.length === 0) return;
    this.#waiting.push({ subject: this.#subject(previous, tick), variations, maths, isNew, hadEffect: false });
  }

  /** Calls `report` for a run that differed: at once, or if rules use chance or clocks, when those have been tried. */
  ruleOut({ run, machine, previous, tick, variation }: DifferingRun, report: () => void): void {
    if (machine.ambientRules.size + this.#host.ambientRules.size === 0) report();
    else if (!this.#deferred.has(run)) {
      const variations = [...extremes(this.#seed + tick.number), ...(variation ? [variation] : [])];
      const trial = { subject: this.#subject(previous, tick), variations, maths: [], isNew: true, hadEffect: false };
      this.#waiting.push(trial);
      this.#deferred.set(run, () => (variation !== undefined && trial.hadEffect ? undefined : report()));
    }
  }

  /** Runs what is waiting. */
  async settle(): Promise<void> {
    this.#watchIdle();
    for (const trial of this.#waiting.splice(0)) {
      await this.#tryChanceAndClock(trial);
      for (const { fault, turn } of trial.maths) await this.#tryMath(trial.subject, fault, turn);
    }
    for (const report of this.#deferred.values()) report();
    this.#deferred.clear();
  }

  #subject(previous: State, tick: Tick): Subject {
    const { model } = this.#host;
    const tape = this.#host.tapeOf(tick.number) ?? new Tape(tick.number);
    return { tape, previous: model.state.clone(previous), tick: new Tick(model).repeat(tick) };
  }

  #watchIdle(): void {
    const idle = this.#host.ambientIdle;
    if (idle === undefined) return;
    this.#host.ambientIdle = undefined;
    if (this.#idleTrials++ >= MAX_IDLE_TRIALS) return;
    const variations = extremes(this.#seed + this.#idleTrials);
    const subject = { tape: new Tape(idle.tick), idle };
    this.#waiting.push({ subject, variations, maths: this.#dueMaths(idle.tick), isNew: true, hadEffect: false });
  }

  #isNew({ signature }: Tape): boolean {
    if (this.#signatures.size >= MAX_SIGNATURES || this.#signatures.has(signature)) return false;
    this.#signatures.add(signature);
    return true;
  }

  #variationsFor(tape: Tape, isNew: boolean, isSample: boolean): Variation[] {
    const seed = this.#seed + tape.tick;
    const draws = isNew && this.#signatures.size <= FIRST_SIGNATURES ? FIRST_DRAWS : Number(isSample);
    const some = Array.from({ length: draws }, (_, turn) => drawn(seed, turn));
    if (isNew) return [...extremes(seed), ...some];
    // Once a line is guilty, telling the others from it costs a stack for each call.
    return tape.random.length > 0 && (isSample || this.#guilty.size === 0) ? [...extremeChances(seed), ...some] : some;
  }

  #dueMaths(tick: number): Trial["maths"] {
    return this.#faults.withoutField("engine-math").flatMap((fault) => {
      const search = this.#mathSearches.get(fault.key) ?? { firstTick: tick, dueTick: tick, turns: 0 };
      this.#mathSearches.set(fault.key, search);
      if (tick < search.dueTick) return [];
      search.dueTick = tick + Math.max(this.#sampleTicks, (tick - search.firstTick) * MATH_BACKOFF);
      return [{ fault, turn: search.turns++ }];
    });
  }

  async #tryChanceAndClock(trial: Trial): Promise<void> {
    const { subject, variations } = trial;
    for (const [index, variation] of variations.entries()) {
      const pair = await this.#readyPair();
      const needsLines = this.#guilty.size > 0 || (trial.isNew && index === 0);
      const effect = pair.run(
        subject,
        variation,
        needsLines ? this.#lineChoice((line) => !this.#guilty.has(line)) : undefined,
      );
      if (effect === undefined) continue;
      trial.hadEffect = true;
      await this.#blame(subject, variations.slice(0, index + 1), effect);
    }
  }

  /** Finds the lines behind an effect of the last of these variations, by varying one line at a time. */
  async #blame(subject: Subject, variations: readonly Variation[], effect: Effect): Promise<void> {
    const pair = await this.#readyPair();
    const met = new Set<Line>();
    const isSuspect = (line: Line): boolean => !this.#guilty.has(line);
    pair.run(
      subject,
      variations.at(-1),
      this.#lineChoice((line) => met.add(line) && isSuspect(line)),
    );
    // A value that a module keeps may have been taken in an earlier run, by a line that does not run again.
    const wasKept = this.#dropPairIfApart(subject);
    const suspects = [...(wasKept || met.size === 0 ? this.#lines.values() : met)].filter(isSuspect);
    const before = this.#guilty.size;
    for (const line of suspects.length > 1 ? suspects : []) {
      const own = await this.#effectOf(line, subject, variations);
      if (own !== undefined) this.#convict(line, own, subject);
    }
    // No line does it alone, so they do it together.
    if (this.#guilty.size === before) for (const line of suspects) this.#convict(line, effect, subject);
  }

  async #effectOf(line: Line, subject: Subject, variations: readonly Variation[]): Promise<Effect | undefined> {
    const pair = await this.#readyPair();
    for (const variation of variations) {
      const effect = pair.run(
        subject,
        variation,
        this.#lineChoice((one) => one === line),
      );
      if (effect === undefined) continue;
      this.#dropPairIfApart(subject);
      return effect;
    }
    return undefined;
  }

  #convict(line: Line, { field }: Effect, { tape }: Subject): void {
    const { kind, name, site, where } = line;
    this.#guilty.add(line);
    this.#decided.add(generalPath(field ?? ""));
    const fault = ambientFault(kind, name, `${where.rule} uses ${name}`, this.#host.model.hasPeers);
    this.#faults.add({ ...fault, site, about: site?.site ?? name, field, tick: tape.tick, where });
  }

  async #tryMath(subject: Subject, fault: Fault, turn: number): Promise<void> {
    this.#mathPair ??= await this.#newPair();
    const pair = this.#mathPair;
    let stacks = 0;
    const isThatLine: Choice = (kind) =>
      kind === "math" && stacks++ < MAX_MATH_STACKS && this.#faults.siteOf(new Error())?.site === fault.site?.site;
    const effect = pair.run(subject, distorted(turn), () => isThatLine);
    if (effect === undefined) return;
    if (effect.field !== null) this.#faults.nameField(fault.key, effect.field);
    if (pair.run(subject) !== undefined) this.#mathPair = undefined;
  }

  /** Chooses the calls of chance and clocks by their line. */
  #lineChoice(isChosen: (line: Line) => boolean): (machine: Machine) => Choice {
    return (machine) => {
      const lastByName = new Map<string, Line>();
      let stacks = 0;
      return (kind, name) => {
        if (kind === "math") return false;
        const line = (stacks++ >= MAX_STACKS && lastByName.get(name)) || this.#runningLine(machine, kind, name);
        lastByName.set(name, line);
        return isChosen(line);
      };
    };
  }

  /** The line of the call that a machine is making. One that is new gets its warning. */
  #runningLine(machine: Machine, kind: AmbientKind, name: string): Line {
    const site = this.#faults.siteOf(new Error());
    const key = `${name} ${site?.site}`;
    const known = this.#lines.get(key);
    if (known !== undefined) return known;
    const { rule, seat, tick } = machine.lastCall as Call;
    const line = { kind, name, site, where: whereOn(SERVER, rule, seat) };
    this.#lines.set(key, line);
    const warning = harmlessFault(kind, `${rule} uses ${name}`, site);
    if (warning !== undefined) this.#faults.add({ ...warning, tick, where: line.where });
    return line;
  }

  async #readyPair(): Promise<TrialPair> {
    this.#pair ??= await this.#newPair();
    return this.#pair;
  }

  async #newPair(): Promise<TrialPair> {
    return new TrialPair(await this.#instantiate("control"), await this.#instantiate("trial"));
  }

  /** A pair whose varied instance has kept a value is of no more use. */
  #dropPairIfApart(subject: Subject): boolean {
    const isApart = this.#pair?.run(subject) !== undefined;
    if (isApart) this.#pair = undefined;
    return isApart;
  }
}
