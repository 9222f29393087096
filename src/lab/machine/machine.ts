import { type Model, modelOf } from "../../game/model.js";
import { createRandom } from "../../math/random.js";
import type { LoadedConfig } from "../../project/config/config.js";
import { type AmbientKind, createGlobals } from "../../project/globals/globals.js";
import { Surroundings } from "../../project/globals/surroundings.js";
import type { Call, CallObserver, RuleFault, RuleName } from "../../simulate/call.js";
import { changedField } from "../../simulate/changed-field.js";
import type { FaultDetails, FaultLog } from "../faults/fault-log.js";
import { type MachineId, type MachineRole, whereOn } from "../results/whereabouts.js";
import { ambientFault, harmlessFault } from "./ambient.js";
import { type AmbientValues, Tape, variedChance } from "./ambient-values.js";
import { Deferrals } from "./deferrals.js";
import type { LoadVariation } from "./load-calls.js";
import { lostResult } from "./lost-result.js";
import { misfitsLeftBy } from "./misfits.js";
import type { Program } from "./program.js";
import { type Sorter, watchSorts } from "./sort-watch.js";

const RERUN_MS = 1500;
/** This many calls of chance or the clock are looked at on each machine. */
const FIRST_DRAWS = 64;

/** A call of `idle`, with the input that it was given. */
export interface IdleCall {
  readonly last: unknown;
  readonly seat: number;
  readonly tick: number;
}

/** The options of one machine. */
export interface MachineSetup {
  /** Such as "server" or "seat 1". */
  readonly name: string;
  /** Default: "checker". */
  readonly role?: MachineRole;
  /** Decides its `Math.random` and how its clocks are set. */
  readonly seed: number;
  readonly nowMs: () => number;
  /** Where its rules' faults go. An instance that only checks another has none. */
  readonly faults?: FaultLog;
  /** Whether it keeps its timers, for the audit to fire. */
  readonly firesTimers?: boolean;
  /** Gives one place in `loadCalls` other values than the seed does. */
  readonly varyAtLoad?: LoadVariation;
}

/** One simulated machine: its own instance of the project's modules with its own globals, and the watch on its rules. */
export class Machine implements CallObserver, MachineId {
  name: string;
  readonly role: MachineRole;
  config!: LoadedConfig;
  model!: Model;
  readonly surroundings = new Surroundings();
  /** The rules that have used chance or the time here. */
  readonly ambientRules = new Set<RuleName>();
  /** On the authority: the last tick that used the engine's maths, and the last call of `idle` that made an ambient call. */
  mathTick = -1;
  ambientIdle: IdleCall | undefined;
  /** What its rules get from ambient calls. Without, they get the machine's own values. */
  values: AmbientValues | undefined;
  /** The rules that it has run. */
  readonly ranRules = new Set<RuleName>();
  /** The call that it ran last, with the arguments that it was given. */
  lastCall: Call | undefined;
  /** A second observer, which is also told of each call. */
  watcher: Pick<CallObserver, "enter" | "exit"> | undefined;
  /** Told what each tick's moves did with their view. */
  moved: NonNullable<CallObserver["moved"]> = () => {};
  /** Undefined where the code has no way to leave work for later. */
  readonly deferrals: Deferrals | undefined;
  /** What its rules' sorts pass through. */
  sorter: Sorter | undefined;
  /** Says which calls have what they leave searched for instances and collections. Without it, all have. */
  sampling: { covers(tick: number): boolean; readonly hasNewCode: boolean } | undefined;

  readonly #program: Program;
  readonly #setup: MachineSetup;
  /** False on a client, because the authority runs and checks the same inputs. */
  readonly #watchesCalls: boolean;
  #call: Call | null = null;
  /** The input as the running move was given it. */
  #input: unknown;
  #loadCalls: number | null = 0;
  /** Set while a call at load is being varied. */
  #varying: LoadVariation | undefined;
  #tape: Tape | undefined;
  /** How often its rules have taken chance or the time, and which did so last. */
  #draws = 0;
  #lastDrawnIn: RuleName | undefined;

  static async create(program: Program, setup: MachineSetup): Promise<Machine> {
    const machine = new Machine(program, setup);
    const random = createRandom(setup.seed);
    const globals = createGlobals({
      seed: setup.seed,
      surroundings: machine.surroundings,
      random: () => machine.#random(random),
      nowMs: () => machine.#nowMs(),
      onAmbient: (kind, name) => machine.#ambient(kind, name),
    });
    machine.config = await (machine.deferrals?.timers.load(globals, program.factory) ??
      program.factory.instantiate(globals));
    machine.model = modelOf(machine.config.game);
    machine.#input = machine.model.input.create();
    machine.#loadCalls = null;
    machine.#varying = undefined;
    return machine;
  }

  private constructor(program: Program, setup: MachineSetup) {
    this.name = setup.name;
    this.role = setup.role ?? "checker";
    this.#program = program;
    this.#setup = setup;
    this.deferrals = program.defers && new Deferrals(program.defers, program.sites, setup.firesTimers === true);
    this.#watchesCalls = setup.faults !== undefined && this.role !== "client";
  }

  /** The audit may keep a tick of the authority's for about a second before it runs it again. */
  get rerunsTicks(): number {
    return this.model.ticksIn(RERUN_MS);
  }

  /** The chance and the time that the authority's rules took in its newest tick, if that is `tick` and they took any. */
  tapeOf(tick: number): Tape | undefined {
    return this.#tape?.tick === tick ? this.#tape : undefined;
  }

  enter(call: Call): void {
    this.#call = this.lastCall = call;
    this.surroundings.enter();
    if (this.#watchesCalls) this.ranRules.add(call.rule);
    if (call.input !== null && this.#watchesCalls) this.#input = this.model.input.copy(this.#input, call.input);
    if (this.#program.sorts) watchSorts(this.sorter);
    this.deferrals?.enter(call);
    this.watcher?.enter(call);
    this.#program.tracer?.enter(this, call);
  }

  exit(call: Call): void {
    this.#program.onReturn?.();
    this.#program.tracer?.exit(call);
    this.#call = null;
    this.surroundings.exit();
    if (this.#program.sorts) watchSorts();
    this.deferrals?.exit();
    if (call.returned instanceof Promise && this.deferrals) this.#add(call, this.deferrals.asyncRule(call));
    this.watcher?.exit(call);
    if (!this.#watchesCalls) return;
    const lost = lostResult(this.model, call);
    if (lost !== undefined) this.#add(call, lost);
    const { sampling } = this;
    if (this.#program.hasClasses && (sampling === undefined || sampling.covers(call.tick) || sampling.hasNewCode))
      for (const misfit of misfitsLeftBy(this.model, call)) this.#add(call, misfit);
    if (call.input === null) return;
    const field = changedField(this.model.game.input, this.model.input, "input", this.#input, call.input);
    if (field !== undefined)
      this.#add(call, { kind: "illegal-write", field, message: `${call.rule} changed ${field}.` });
  }

  fault(call: Call, fault: RuleFault): void {
    // What `emit` and `end` refuse is reported while the rule still runs, so the stack has its line.
    const site = this.#call === null ? null : this.#setup.faults?.siteOf(new Error());
    this.#add(call, { ...ruleFault(call.rule, fault), site });
  }

  #ambient(kind: AmbientKind, name: string): number | undefined {
    const call = this.#call;
    if (this.#loadCalls !== null) {
      const { placeOfCall } = this.#program.loadCalls;
      const place = placeOfCall[this.#loadCalls++] ?? placeOfCall.at(-1);
      const { varyAtLoad } = this.#setup;
      this.#varying = place === varyAtLoad?.place ? varyAtLoad : undefined;
      return this.#varying?.mathFactor;
    }
    if (call === null) return undefined;
    if (this.role === "server") this.#noteCall(call, kind, name);
    // A physics engine reads the clock a hundred times in a step, and the audit's trials find the lines that come later.
    const isRoutine = kind !== "math" && ++this.#draws > FIRST_DRAWS && call.rule === this.#lastDrawnIn;
    if (isRoutine) return this.values?.call(kind, name);
    if (kind !== "math") {
      this.ambientRules.add(call.rule);
      this.#lastDrawnIn = call.rule;
    }
    const site = this.#setup.faults?.sampleSite(name);
    if (site !== undefined) {
      const what = `${call.rule} uses ${name}`;
      // The audit makes an error of chance or a clock, if it changes a result.
      const fault =
        kind === "math" ? ambientFault(kind, name, what, this.model.hasPeers) : harmlessFault(kind, what, site);
      if (fault !== undefined) this.#add(call, { ...fault, site });
    }
    return this.values?.call(kind, name);
  }

  #noteCall({ rule, seat, tick }: Call, kind: AmbientKind, name: string): void {
    if (rule === "idle") this.ambientIdle ??= { last: this.model.input.clone(this.#input), seat: seat as number, tick };
    else if (kind === "math") this.mathTick = tick;
    else {
      this.#tape = this.tapeOf(tick) ?? new Tape(tick);
      this.#tape.noteCall(rule, name);
    }
  }

  #random(own: () => number): number {
    if (this.#call !== null) return this.values?.random() ?? this.#taped("random", own());
    if (this.#varying === undefined) return own();
    const { chance } = this.#varying;
    // Shifting by a half makes even a test such as `Math.random() < 0.5` come out the other way.
    return chance === "any" ? (own() + 0.5) % 1 : variedChance(chance, this.#loadCalls ?? 0, own);
  }

  #nowMs(): number {
    const ownMs = this.#setup.nowMs();
    if (this.#call === null) return ownMs + (this.#varying?.aheadMs ?? 0);
    return this.values?.nowMs(ownMs) ?? this.#taped("clock", ownMs);
  }

  #taped(kind: "random" | "clock", value: number): number {
    if (this.#call?.rule !== "idle") this.#tape?.keep(kind, value);
    return value;
  }

  #add({ rule, seat, tick }: Call, details: Omit<FaultDetails, "tick">): void {
    this.#setup.faults?.add({ ...details, tick, where: whereOn(this, rule, seat) });
  }
}

/** What the lab says of something that a rule left, and that had to be put right. */
function ruleFault(rule: RuleName, { kind, code, path: field, message }: RuleFault): Omit<FaultDetails, "tick"> {
  const sentence = /[.?]$/.test(message) ? message : `${message}.`;
  if (code === "unknown-event") {
    const fix = "Declare it in the game's events, or correct its spelling.";
    return { kind, code, field, fix, message: `${rule} emitted an event, but ${sentence}` };
  }
  const text = `${rule} left ${field || "the state"} wrong. ${sentence[0]?.toUpperCase()}${sentence.slice(1)}`;
  const fix = "Add an entity with ctx.create(list, fields), which gives it its id.";
  return { kind, code, field, message: text, ...((code === "bad-id" || code === "nan-id") && { fix }) };
}
