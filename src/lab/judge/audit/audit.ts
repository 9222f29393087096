import type { Player, State } from "../../../game/state.js";
import { describeValue } from "../../../schema/describe-changes.js";
import { generalPath } from "../../../schema/diff.js";
import { type Call, describeThrown, RuleError } from "../../../simulate/call.js";
import type { TickDifference } from "../../../simulate/compare-ticks.js";
import type { Journal } from "../../../simulate/journal.js";
import type { LentView } from "../../../simulate/lent-view.js";
import { RuleRunner } from "../../../simulate/rule-runner.js";
import type { MatchSetup, Tick } from "../../../simulate/tick.js";
import type { FaultDetails, FaultLog } from "../../faults/fault-log.js";
import type { Variation } from "../../machine/ambient-values.js";
import { Machine, type MachineSetup } from "../../machine/machine.js";
import type { Program } from "../../machine/program.js";
import { SERVER, whereOn } from "../../results/whereabouts.js";
import type { Sampling } from "../sampling.js";
import { type Alias, AliasWatch } from "./alias-watch.js";
import { AmbientTrials } from "./ambient-trials.js";
import { KeyProbe } from "./key-probe.js";
import { LoadVariants } from "./load-variants.js";
import { Novelty } from "./novelty.js";
import { PortabilityWatch } from "./portability-watch.js";
import { PredictingTwin } from "./predicting-twin.js";
import { RoundingWatch } from "./rounding-watch.js";
import { SortProbe } from "./sort-probe.js";
import { TimerTrials } from "./timer-trials.js";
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

/** What the audit is told of the machine whose ticks it checks. */
export interface AuditSetup {
  readonly host: Machine;
  /** The seed that the host was made with. */
  readonly hostSeed: number;
  readonly setup: MatchSetup;
  readonly faults: FaultLog;
  /** The host's journal, for a game that rewinds. */
  readonly past: Pick<Journal, "at">;
  /** Without it, every tick is run again. */
  readonly sampling?: Sampling;
}

/**
 * Runs the authority's ticks again on other instances of the game: a fresh one from mid-match, and one that has
 * played before. They load just as the host did, so only what they have been through can set them apart. The
 * probes and trials beside this file each look for one more mechanism, on instances of their own.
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
  #predicting!: Instance;
  readonly #trials: AmbientTrials;
  readonly #variants: LoadVariants;
  #restorer: Instance | undefined;
  #timers: TimerTrials | undefined;
  #sorts: SortProbe | undefined;
  #keys: KeyProbe | undefined;
  /** The state of the tick before, in the host's journal. */
  #previous: State;
  #hasPrevious = false;
  /** The last tick whose moves wrote to their view, which no other instance could repeat. */
  #spoiledTick = -1;
  readonly #novelty: Novelty;
  #tick = 0;
  /** The last tick that had something new, and the first that the fresh instance could run. */
  #newTick = 0;
  #freshTick = 0;
  #freshUntilTick = 0;
  #nextFrameTick: number;
  #lifeMs = FIRST_LIFE_MS;
  /** The rules that have given different results in two runs. Each is reported only once. */
  readonly #diverged = new Set<string>();

  static async create(program: Program, setup: AuditSetup): Promise<Audit> {
    const audit = new Audit(program, setup);
    audit.#old = await audit.#watched("earlier match");
    audit.#predicting = { ...audit.#old, twin: new PredictingTwin(audit.#old.machine, setup) };
    audit.#veteran = new Veteran(program, audit.#old.machine, setup.setup, setup.faults);
    if (audit.#aliases) audit.#aliases.reporting = false;
    audit.#veteran.playEarlierMatch();
    if (audit.#aliases) audit.#aliases.reporting = true;
    await audit.#variants.load(program.loadCalls.places, (varyAtLoad) => audit.#instance("variant", { varyAtLoad }));
    audit.#timers = await TimerTrials.create({
      ...setup,
      sites: program.sites,
      load: () => audit.#instance("timers", { firesTimers: true }),
      isExplained: audit.#isExplained,
    });
    if (program.auditsEveryTick && setup.host.model.opaqueFields.length > 0) {
      audit.#restorer = await audit.#instance("restorer");
      audit.#restorer.twin.staysLive = true;
    }
    const probe = (): Promise<Instance> => audit.#instance("probe");
    const { code } = program.bundle;
    if (program.sorts) audit.#sorts = await SortProbe.create(setup.host, setup.faults, probe);
    if (/\b(Weak)?(Map|Set)\b/.test(code)) audit.#keys = new KeyProbe(await probe(), setup.faults, code);
    await audit.refresh();
    return audit;
  }

  private constructor(program: Program, setup: AuditSetup) {
    const { model } = setup.host;
    this.#program = program;
    this.#setup = setup;
    this.#novelty = new Novelty(model);
    // The matches that are not sampled draw the opening many times.
    this.#nextFrameTick = setup.sampling?.isOn ? model.ticksIn(LONGEST_FRAME_GAP_MS) : 1;
    this.#rounding = new RoundingWatch(model);
    this.#portability = new PortabilityWatch(program, setup);
    this.#aliases =
      model.player.flat && model.world.flat ? undefined : new AliasWatch(model, (alias) => this.#aliased(alias));
    this.#sampleTicks = model.ticksIn(SAMPLE_MS);
    this.#previous = model.state.create();
    setup.host.moved = (original, view, tick) => this.#checkView(original, view, tick);
    this.#trials = new AmbientTrials(setup, this.#sampleTicks, (name) => this.#instance(name));
    this.#variants = new LoadVariants(setup, this.#trials, this.#isExplained);
  }

  /**
   * Does the work that needs new instances. Loading is asynchronous, so call this between ticks, about once a second,
   * and after the last tick.
   */
  async refresh(): Promise<void> {
    await this.#timers?.pause();
    await this.#portability.check();
    await this.#trials.settle();
    // In a sampled match it stays fresh until it has run a tick with something new.
    if (this.#tick < this.#freshUntilTick || (this.#setup.sampling?.isOn && this.#newTick < this.#freshTick)) return;
    this.#freshTick = this.#tick + 1;
    this.#fresh?.twin.release();
    this.#fresh = await this.#watched("fresh");
    this.#fresh.twin.staysLive = true;
    this.#restorer?.twin.release();
    this.#freshUntilTick = this.#tick + this.#setup.host.model.ticksIn(this.#lifeMs);
    this.#lifeMs = Math.min(LONGEST_LIFE_MS, 2 * this.#lifeMs);
  }

  /** Checks a tick that the host has just run. The first that it is given may be from mid-match. */
  watch(tick: Tick): void {
    const { host, faults, sampling } = this.#setup;
    const { model } = host;
    this.#tick = tick.number;
    const isCovered = (sampling?.covers(tick.number) ?? true) || tick.number === this.#freshTick;
    const isNew = sampling?.isNew(tick) || tick.number === this.#program.suspectTick;
    if (isNew) this.#newTick = tick.number;
    const isSample = isCovered && tick.number % this.#sampleTicks === 0;
    // From mid-match, its modules would lack what the host's hold.
    if (!this.#hasPrevious && tick.number > 0) this.#restorer = undefined;
    if (tick.number === 0) this.#rerun(tick, true, false);
    else if (this.#hasPrevious && this.#spoiledTick !== tick.number) {
      checkUnpredicted(model, faults, this.#previous, tick);
      if (isCovered || isNew || host.tapeOf(tick.number) !== undefined || this.#keys?.hasSeenLentKey)
        this.#rerun(tick, isNew, isSample);
    }
    if (isCovered && tick.number >= this.#nextFrameTick) {
      this.#veteran.showAsClient(tick.state, tick.number);
      this.#nextFrameTick =
        tick.number + Math.min(model.ticksIn(LONGEST_FRAME_GAP_MS), Math.max(this.#sampleTicks, tick.number));
    }
    this.#previous = tick.state;
    this.#hasPrevious = true;
  }

  #checkView(original: State, view: LentView, tick: number): void {
    const { host, faults, sampling } = this.#setup;
    const isSample = tick % this.#sampleTicks === 0 && (sampling?.covers(tick) ?? true);
    const isThorough = isSample || sampling?.hasNewCode === true || tick === this.#program.suspectTick;
    if (!checkView(host.model, faults, original, view, tick, isThorough)) this.#spoiledTick = tick;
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
    const { faults } = this.#setup;
    this.#timers?.close();
    this.#fresh.twin.release();
    this.#restorer?.twin.release();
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

  #rerun(tick: Tick, isNew: boolean, isSample: boolean): void {
    const [old, previous] = [this.#old, this.#previous];
    const isNovel = isNew || tick.number <= 1;
    const isChosen = (!this.#setup.sampling?.isOn && this.#novelty.isNovel(previous, tick)) || isNovel || isSample;
    this.#trials.watch(previous, tick, isSample);
    // Each of its instances would load a `t.opaque` for every tick.
    if (isChosen || this.#setup.host.model.opaqueFields.length === 0) this.#portability.watch(previous, tick);
    this.#checkRestore(tick, isChosen);
    // A fresh instance is a machine that came late: it has run neither `setup` nor the first joins.
    if (tick.number > 1)
      this.#compare(this.#fresh, "fresh", "a machine that came late", tick, this.#trials.screening(tick.number));
    // Running a tick twice shows at once whatever a call leaves behind for the next.
    if (isChosen || this.#program.auditsEveryTick) {
      this.#compare(old, "veteran", "a machine that had played before", tick);
      this.#compare(old, "veteran again", "a second run", tick);
      this.#compare(this.#predicting, "predictor", "a machine that had just predicted that move", tick);
    }
    old.machine.name = "sampler";
    if (isSample) this.#rounding.sample(() => old.twin.rerun(previous, tick));
    this.#timers?.watch(previous, tick, isChosen);
    this.#sorts?.watch(previous, tick, this.#diverged.size === 0);
    this.#keys?.watch(previous, tick, isChosen);
    if (this.#diverged.size === 0) this.#variants.watch(previous, tick, isChosen);
  }

  /**
   * The restorer runs every tick that the host does, so its modules hold what the host's hold. Only its loading of each
   * `t.opaque`, at the chosen ticks, can set it apart.
   */
  #checkRestore(tick: Tick, isChosen: boolean): void {
    if (this.#restorer === undefined) return;
    const { machine, twin } = this.#restorer;
    if (isChosen) twin.release();
    const outcome = twin.rerun(this.#previous, tick);
    if (outcome === undefined) return;
    const fault = restoreFault(outcome, tick.number, this.#setup.faults);
    this.#trials.ruleOut({ run: "restorer", machine, previous: this.#previous, tick }, () => {
      twin.release();
      this.#restorer = undefined;
      if (this.#trials.decides(fault.field ?? null)) return;
      this.#diverged.add("step").add("a join or leave");
      this.#setup.faults.add(fault);
    });
  }

  readonly #isExplained = (field: string | null): boolean => this.#diverged.size > 0 || this.#trials.decides(field);

  /** Runs a tick again on an instance. `name` identifies this run, and `other` describes it in a message. */
  #compare({ machine, twin }: Instance, name: string, other: string, tick: Tick, variation?: Variation): void {
    const previous = this.#previous;
    machine.name = name;
    const outcome = twin.rerun(previous, tick, variation);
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
    this.#trials.ruleOut({ run: `${name} ${outcome.rule}`, machine, previous, tick, variation }, () => {
      if (this.#diverged.has(outcome.rule) || this.#trials.decides(field)) return;
      this.#diverged.add(outcome.rule);
      this.#setup.faults.add(fault);
    });
  }

  #aliased({ rule, seat, tick, field, message, outlivesCall }: Alias): void {
    const about = `${outlivesCall ? "module" : "shared"} ${generalPath(field)}`;
    const code = outlivesCall ? "module-alias" : undefined;
    this.#setup.faults.add({ kind: "aliasing", code, about, tick, field, message, where: whereOn(SERVER, rule, seat) });
  }

  async #instance(name: string, options?: Pick<MachineSetup, "varyAtLoad" | "firesTimers">): Promise<Instance> {
    const { hostSeed, host } = this.#setup;
    let loaded = false;
    const nowMs = (): number => (loaded ? CLOCK_APART_MS + this.#tick * host.model.tickMs : 0);
    const machine = await Machine.create(this.#program, { name, seed: hostSeed, nowMs, ...options });
    loaded = true;
    return { machine, twin: new Twin(machine, this.#setup) };
  }

  /** An instance whose calls are also watched for rounding and aliases. */
  async #watched(name: string): Promise<Instance> {
    const instance = await this.#instance(name);
    const [aliases, rounding] = [this.#aliases, this.#rounding];
    instance.machine.watcher = {
      enter(call: Call): void {
        rounding.enter(call);
        aliases?.enter(call);
      },
      exit(call: Call): void {
        rounding.exit(call);
        aliases?.exit(call);
      },
    };
    return instance;
  }
}

function restoreFault(outcome: TickDifference | RuleError, tick: number, faults: FaultLog): FaultDetails {
  const common = { kind: "bad-restore", about: "", tick } as const;
  const lead = "A t.opaque that was saved and loaded went on differently from the live one";
  if (outcome instanceof RuleError)
    return { ...common, site: faults.siteOf(outcome.cause), message: `${lead}: ${outcome.message}` };
  const { field, original, rerun } = outcome;
  const message = `${lead}: ${field} was ${describeValue(original)} on the server and ${describeValue(rerun)} on the copy.`;
  return { ...common, field, message };
}
