import type { Player, State } from "../../../game/state.js";
import { describeValue } from "../../../schema/describe-changes.js";
import { generalPath } from "../../../schema/diff.js";
import { type Call, describeThrown, RuleError } from "../../../simulate/call.js";
import type { TickDifference } from "../../../simulate/compare-ticks.js";
import type { Journal } from "../../../simulate/journal.js";
import { RuleRunner } from "../../../simulate/rule-runner.js";
import type { MatchSetup, Tick } from "../../../simulate/tick.js";
import type { FaultLog } from "../../faults/fault-log.js";
import { ambientFault } from "../../machine/ambient.js";
import { AmbientValues, type Variation } from "../../machine/ambient-values.js";
import { type LoadPlace, type LoadVariation, loadVariations } from "../../machine/load-calls.js";
import { Machine } from "../../machine/machine.js";
import type { Program } from "../../machine/program.js";
import { SERVER, whereOn } from "../../results/whereabouts.js";
import { type Alias, AliasWatch } from "./alias-watch.js";
import { AmbientTrials } from "./ambient-trials.js";
import { Novelty } from "./novelty.js";
import { PortabilityWatch } from "./portability-watch.js";
import { RoundingWatch } from "./rounding-watch.js";
import { type Instance, Twin } from "./twin.js";
import { Veteran } from "./veteran.js";
import { checkUnpredicted, checkView } from "./write-rules.js";

/** The fresh instance is replaced after this long, then after twice as long each time, up to the longest. */
const FIRST_LIFE_MS = 2000;
const LONGEST_LIFE_MS = 16_000;
/** How often the slower checks take a sample. */
const SAMPLE_MS = 140;
/** A frame costs as much as hundreds of ticks, so the bot and the renderer are run ever further apart, up to this. */
const LONGEST_FRAME_GAP_MS = 10_000;
/** After loading, the audit's clocks are this far from the host's, for a reading that the host did not make. */
const CLOCK_APART_MS = 7_654_321;

/** An instance that got other values at one place as it loaded. One with extreme values runs only some ticks. */
interface Variant extends Instance {
  readonly place: LoadPlace;
  readonly isExtreme: boolean;
}

/** What the audit is told of the machine whose ticks it checks. */
export interface AuditSetup {
  readonly host: Machine;
  /** The seed that the host was made with. */
  readonly hostSeed: number;
  readonly setup: MatchSetup;
  readonly faults: FaultLog;
  /** The host's journal, for a game that rewinds. */
  readonly past: Pick<Journal, "at">;
}

/**
 * Runs the authority's ticks again on other instances of the game: a fresh one from mid-match, and one that has
 * played before. They load just as the host did, so only what they have been through can set them apart.
 */
export class Audit {
  readonly #program: Program;
  readonly #setup: AuditSetup;
  readonly #rounding: RoundingWatch;
  readonly #portability: PortabilityWatch;
  readonly #aliases: AliasWatch | undefined;
  readonly #sampleTicks: number;
  #fresh!: Instance;
  #old!: Instance;
  #veteran!: Veteran;
  #variants: Variant[] = [];
  readonly #trials: AmbientTrials;
  /** By the run that differed: reports that wait until chance and clocks have been ruled out. */
  readonly #deferred = new Map<string, () => void>();
  /** The tick before, as it was when it ended, and the object that the host's moves have since been shown. */
  #previous: State;
  #shown: State | undefined;
  readonly #novelty: Novelty;
  #tick = 0;
  #freshUntilTick = 0;
  #nextFrameTick = 1;
  #lifeMs = FIRST_LIFE_MS;
  /** The rules that have given different results in two runs. Each is reported only once. */
  readonly #diverged = new Set<string>();

  static async create(program: Program, setup: AuditSetup): Promise<Audit> {
    const audit = new Audit(program, setup);
    audit.#old = await audit.#instance("earlier match", true);
    audit.#veteran = new Veteran(program, audit.#old.machine, setup.setup, setup.faults);
    if (audit.#aliases) audit.#aliases.reporting = false;
    audit.#veteran.playEarlierMatch();
    if (audit.#aliases) audit.#aliases.reporting = true;
    for (const [index, place] of program.loadCalls.places.entries()) {
      for (const [turn, variation] of loadVariations(place, index).entries()) {
        // A project that cannot load with some value has no result to compare.
        const instance = await audit.#instance("variant", false, variation).catch(() => undefined);
        if (instance !== undefined) audit.#variants.push({ place, isExtreme: turn > 0, ...instance });
      }
    }
    await audit.refresh();
    return audit;
  }

  private constructor(program: Program, setup: AuditSetup) {
    const { model } = setup.host;
    this.#program = program;
    this.#setup = setup;
    this.#novelty = new Novelty(model);
    this.#rounding = new RoundingWatch(model);
    this.#portability = new PortabilityWatch(program, setup);
    this.#aliases =
      model.player.flat && model.world.flat ? undefined : new AliasWatch(model, (alias) => this.#aliased(alias));
    this.#sampleTicks = model.ticksIn(SAMPLE_MS);
    this.#previous = model.state.create();
    this.#trials = new AmbientTrials(setup, this.#sampleTicks, (name) => this.#instance(name, false));
  }

  /**
   * Does the work that needs new instances. Loading is asynchronous, so call this between ticks, about once a second,
   * and after the last tick.
   */
  async refresh(): Promise<void> {
    await this.#portability.check();
    await this.#trials.settle();
    for (const report of this.#deferred.values()) report();
    this.#deferred.clear();
    if (this.#tick < this.#freshUntilTick) return;
    this.#fresh = await this.#instance("fresh", true);
    this.#freshUntilTick = this.#tick + this.#setup.host.model.ticksIn(this.#lifeMs);
    this.#lifeMs = Math.min(LONGEST_LIFE_MS, 2 * this.#lifeMs);
  }

  /** Checks a tick that the host has just run. The first that it is given may be from mid-match. */
  watch(tick: Tick): void {
    const { host, faults } = this.#setup;
    const { model } = host;
    this.#tick = tick.number;
    const isSample = tick.number % this.#sampleTicks === 0;
    if (tick.number === 0) this.#rerun(tick, false);
    else if (
      this.#shown !== undefined &&
      checkView(model, faults, this.#previous, this.#shown, tick.number, isSample)
    ) {
      checkUnpredicted(model, faults, this.#previous, tick);
      this.#rerun(tick, isSample);
    }
    if (tick.number >= this.#nextFrameTick) {
      this.#veteran.showAsClient(tick.state, tick.number);
      this.#nextFrameTick =
        tick.number + Math.min(model.ticksIn(LONGEST_FRAME_GAP_MS), Math.max(this.#sampleTicks, tick.number));
    }
    this.#previous = model.state.copy(this.#previous, tick.state);
    this.#shown = tick.state;
  }

  /**
   * Looks into what a client's rule threw. The server may never be sent that input, so the same call is made on an
   * instance that has been through the server's ticks. If it returns there, the client lacks something.
   */
  clientThrew(client: Machine, error: unknown): void {
    const call = client.lastCall;
    if (this.#diverged.has("move") || !(error instanceof RuleError) || error.rule !== "move" || call === undefined)
      return;
    const { setup, faults } = this.#setup;
    const { before, input, view, tick } = call;
    const throwsOn = ({ model }: Machine): boolean => {
      try {
        new RuleRunner(model, setup).move(model.player.create(), before as Player, input, view as State, 1, tick);
        return false;
      } catch {
        return true;
      }
    };
    if (client.ambientRules.has("move") || !throwsOn(client) || throwsOn(this.#old.machine)) return;
    this.#diverged.add("move");
    faults.add({
      kind: "hidden-state",
      about: "move",
      tick,
      site: faults.siteOf(error.cause),
      message: `With the same arguments, move returns on the server, and on a client threw ${describeThrown(error.cause)}`,
    });
  }

  /** Reports what can only be judged over the whole match. */
  close(): void {
    const { host, faults } = this.#setup;
    // A tick that ended in a throw was never watched, and its moves may be why.
    if (this.#shown !== undefined) checkView(host.model, faults, this.#previous, this.#shown, this.#tick + 1, false);
    for (const { rule, seat, tick, field, value, push, step } of this.#rounding.found) {
      const message =
        `${rule} keeps changing ${field} by ${Number(push.toPrecision(3))}, and rounding to steps of ` +
        `${Number(step.toPrecision(3))} keeps it at ${value}.`;
      faults.add({
        kind: "rounded-away",
        severity: "warning",
        tick,
        field,
        message,
        where: whereOn(SERVER, rule, seat),
      });
    }
  }

  #rerun(tick: Tick, isSample: boolean): void {
    const old = this.#old;
    const isChosen = this.#novelty.isNovel(tick) || isSample || tick.number <= 1;
    this.#trials.watch(this.#previous, tick, isSample);
    this.#portability.watch(this.#previous, tick);
    // A fresh instance is a machine that came late: it has run neither `setup` nor the first joins.
    if (tick.number > 1)
      this.#compare(this.#fresh, "fresh", "a machine that came late", tick, this.#trials.screening(tick.number));
    // Running a tick twice shows at once whatever a call leaves behind for the next.
    if (isChosen) {
      this.#compare(old, "veteran", "a machine that had played before", tick);
      this.#compare(old, "veteran again", "a second run", tick);
    }
    old.machine.name = "sampler";
    if (isSample) this.#rounding.sample(() => this.#run(old, tick));
    if (this.#diverged.size > 0) return;
    for (const variant of this.#variants) if (isChosen || !variant.isExtreme) this.#tryVariant(variant, tick);
  }

  /** Runs a tick again on an instance, with the chance and the time that the host had, or with a variation of them. */
  #run({ machine, twin }: Instance, tick: Tick, variation?: Variation): TickDifference | RuleError | undefined {
    const tape = this.#setup.host.tapeOf(tick.number);
    machine.values = tape && new AmbientValues(tape, variation);
    const outcome = twin.rerun(this.#previous, tick);
    machine.values = undefined;
    return outcome;
  }

  #tryVariant(variant: Variant, tick: Tick): void {
    const outcome = this.#run(variant, tick);
    if (outcome === undefined) return;
    const { place } = variant;
    const { number } = tick;
    const { kind, name, site } = place;
    const field = outcome instanceof RuleError ? null : outcome.field;
    this.#afterTrials(`variant ${site?.site}`, variant.machine, tick, undefined, () => {
      this.#variants = this.#variants.filter((other) => other.place !== place);
      // A rule that subtracts the time of loading from the present has one bug, in the rule.
      if (this.#diverged.size > 0 || this.#trials.decides(field)) return;
      const what = `The result of ${outcome.rule} depends on a value that a module took from ${name} as it loaded`;
      const fault = ambientFault(kind, name, what, this.#setup.host.model.hasPeers);
      this.#setup.faults.add({ ...fault, site, field, tick: number });
    });
  }

  /** Runs a tick again on an instance. `name` identifies this run, and `other` describes it in a message. */
  #compare(instance: Instance, name: string, other: string, tick: Tick, variation?: Variation): void {
    const { machine } = instance;
    machine.name = name;
    const outcome = this.#run(instance, tick, variation);
    if (outcome === undefined) this.#program.tracer?.agreed(name, tick.number);
    if (outcome === undefined || this.#diverged.has(outcome.rule)) return;
    const threw = outcome instanceof RuleError;
    const field = threw ? null : outcome.field;
    // What chance or a clock left in a module is reported at the line that took it.
    if (this.#trials.decides(field)) return;
    const how = threw
      ? `it threw ${describeThrown(outcome.cause)} on ${other}, and not on the server`
      : `${outcome.field} was ${describeValue(outcome.original)} on the server and ${describeValue(outcome.rerun)} on ${other}`;
    const fault = {
      kind: "hidden-state",
      tick: tick.number,
      field,
      about: threw ? outcome.rule : generalPath(outcome.field),
      message: `With the same arguments, ${outcome.rule} gave another result: ${how}.`,
      where: whereOn(machine, outcome.rule),
    } as const;
    this.#afterTrials(`${name} ${outcome.rule}`, machine, tick, variation, () => {
      if (this.#diverged.has(outcome.rule) || this.#trials.decides(field)) return;
      this.#diverged.add(outcome.rule);
      this.#setup.faults.add(fault);
    });
  }

  /** Calls `report` for a run that differed: at once, or when chance and clocks have been tried, if rules use them. */
  #afterTrials(run: string, machine: Machine, tick: Tick, variation: Variation | undefined, report: () => void): void {
    if (machine.ambientRules.size + this.#setup.host.ambientRules.size === 0) report();
    else if (!this.#deferred.has(run)) {
      const trial = this.#trials.demand(this.#previous, tick, variation);
      this.#deferred.set(run, () => (variation !== undefined && trial.hadEffect ? undefined : report()));
    }
  }

  #aliased({ rule, seat, tick, field, message, outlivesCall }: Alias): void {
    const about = `${outlivesCall ? "module" : "shared"} ${generalPath(field)}`;
    const code = outlivesCall ? "module-alias" : undefined;
    this.#setup.faults.add({ kind: "aliasing", code, about, tick, field, message, where: whereOn(SERVER, rule, seat) });
  }

  /** `isWatched` is for an instance whose results are meant to be the host's. */
  async #instance(name: string, isWatched: boolean, varyAtLoad?: LoadVariation): Promise<Instance> {
    const { hostSeed, setup, host, past } = this.#setup;
    let loaded = false;
    const nowMs = (): number => (loaded ? CLOCK_APART_MS + this.#tick * host.model.tickMs : 0);
    const machine = await Machine.create(this.#program, { name, seed: hostSeed, nowMs, varyAtLoad });
    loaded = true;
    const [aliases, rounding] = [this.#aliases, this.#rounding];
    if (isWatched) {
      machine.watcher = {
        enter(call: Call): void {
          rounding.enter(call);
          aliases?.enter(call);
        },
        exit(call: Call): void {
          rounding.exit(call);
          aliases?.exit(call);
        },
      };
    }
    return { machine, twin: new Twin(machine.model, setup, machine, past) };
  }
}
