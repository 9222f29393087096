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
import type { LoadPlace } from "../../machine/load-calls.js";
import { Machine } from "../../machine/machine.js";
import type { Program } from "../../machine/program.js";
import { SERVER, whereOn } from "../../results/whereabouts.js";
import { type Alias, AliasWatch } from "./alias-watch.js";
import { Novelty } from "./novelty.js";
import { RoundingWatch } from "./rounding-watch.js";
import { Twin } from "./twin.js";
import { Veteran } from "./veteran.js";
import { checkUnpredicted, checkView } from "./write-rules.js";

/** The fresh instance is replaced after this long, then after twice as long each time, up to the longest. */
const FIRST_LIFE_MS = 2000;
const LONGEST_LIFE_MS = 16_000;
/** How often the slower checks take a sample. */
const SAMPLE_MS = 140;
/** A frame costs as much as hundreds of ticks, so the bot and the renderer are run ever further apart, up to this. */
const LONGEST_FRAME_GAP_MS = 10_000;
/** After loading, the audit's clocks are this far from the host's, so that a rule that reads one gives itself away. */
const CLOCK_APART_MS = 7_654_321;

/** One of the audit's instances. */
interface Instance {
  readonly machine: Machine;
  readonly twin: Twin;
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
  readonly #aliases: AliasWatch | undefined;
  readonly #sampleTicks: number;
  #fresh!: Instance;
  #old!: Instance;
  #veteran!: Veteran;
  /** One for each place that made an ambient call at load, with other values there. */
  #variants: (Instance & { readonly place: LoadPlace })[] = [];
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
  /** An instance whose engine computes differently, from the first use of its maths until that has changed a field. */
  #distorted: Instance | null | undefined;

  static async create(program: Program, setup: AuditSetup): Promise<Audit> {
    const audit = new Audit(program, setup);
    audit.#old = await audit.#instance("earlier match");
    audit.#veteran = new Veteran(program, audit.#old.machine, setup.setup, setup.faults);
    if (audit.#aliases) audit.#aliases.reporting = false;
    audit.#veteran.playEarlierMatch();
    if (audit.#aliases) audit.#aliases.reporting = true;
    for (const [index, place] of program.loadCalls.places.entries()) {
      audit.#variants.push({ place, ...(await audit.#instance("variant", index)) });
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
    this.#aliases =
      model.player.flat && model.world.flat ? undefined : new AliasWatch(model, (alias) => this.#aliased(alias));
    this.#sampleTicks = model.ticksIn(SAMPLE_MS);
    this.#previous = model.state.create();
  }

  /** Replaces the fresh instance if it is due. Loading is asynchronous, so call this between ticks, about once a second. */
  async refresh(): Promise<void> {
    if (this.#setup.host.usedEngineMath && this.#distorted === undefined) {
      this.#distorted = await this.#instance("distorted", -1);
      this.#distorted.machine.distortsMath = true;
    }
    if (this.#tick < this.#freshUntilTick) return;
    this.#fresh = await this.#instance("fresh");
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
    // A fresh instance is a machine that came late: it has run neither `setup` nor the first joins.
    if (tick.number > 1) this.#compare(this.#fresh, "fresh", "a machine that came late", tick);
    // Running a tick twice shows at once whatever a call leaves behind for the next.
    if (this.#novelty.isNovel(tick) || isSample || tick.number <= 1) {
      this.#compare(old, "veteran", "a machine that had played before", tick);
      this.#compare(old, "veteran again", "a second run", tick);
    }
    old.machine.name = "sampler";
    if (isSample) this.#rounding.sample(() => old.twin.rerun(this.#previous, tick));
    if (this.#diverged.size > 0) return;

    if (this.#distorted) this.#findMathField(this.#distorted, tick);
    for (const variant of this.#variants) {
      const outcome = variant.twin.rerun(this.#previous, tick);
      if (outcome === undefined || this.#blamedOnAmbient(outcome, variant.machine)) continue;
      const { kind, name, site } = variant.place;
      const what = `The result of ${outcome.rule} depends on a value that a module took from ${name} as it loaded`;
      const field = outcome instanceof RuleError ? null : outcome.field;
      this.#setup.faults.add({
        ...ambientFault(kind, name, what, this.#setup.host.model.hasPeers),
        site,
        field,
        tick: tick.number,
      });
      this.#variants = this.#variants.filter((other) => other !== variant);
    }
  }

  /** Runs a tick again on an instance. `name` identifies this run, and `other` describes it in a message. */
  #compare({ machine, twin }: Instance, name: string, other: string, tick: Tick): void {
    machine.name = name;
    const outcome = twin.rerun(this.#previous, tick);
    if (outcome === undefined) this.#program.tracer?.agreed(name, tick.number);
    if (outcome === undefined || this.#diverged.has(outcome.rule) || this.#blamedOnAmbient(outcome, machine)) return;
    this.#diverged.add(outcome.rule);
    const threw = outcome instanceof RuleError;
    const how = threw
      ? `it threw ${describeThrown(outcome.cause)} on ${other}, and not on the server`
      : `${outcome.field} was ${describeValue(outcome.original)} on the server and ${describeValue(outcome.rerun)} on ${other}`;
    this.#setup.faults.add({
      kind: "hidden-state",
      tick: tick.number,
      field: threw ? null : outcome.field,
      about: threw ? outcome.rule : generalPath(outcome.field),
      message: `With the same arguments, ${outcome.rule} gave another result: ${how}.`,
      where: whereOn(machine, outcome.rule),
    });
  }

  /** A rule that uses chance or the time is reported for that. Its differing only tells which field it decides. */
  #blamedOnAmbient(outcome: TickDifference | RuleError, machine: Machine): boolean {
    const { host, faults } = this.#setup;
    const rules = outcome.rule === "a join or leave" ? (["spawn", "leave"] as const) : [outcome.rule];
    // What a move creates or emits shows only after `step`.
    const suspects = outcome.rule === "step" ? (["step", "move"] as const) : rules;
    if (!suspects.some((rule) => host.ambientRules.has(rule) || machine.ambientRules.has(rule))) return false;
    if (!(outcome instanceof RuleError)) faults.nameField(["ambient-random", "ambient-clock"], outcome.field);
    return true;
  }

  #findMathField({ twin }: Instance, tick: Tick): void {
    const outcome = twin.rerun(this.#previous, tick);
    if (outcome === undefined || outcome instanceof RuleError) return;
    this.#distorted = null;
    this.#setup.faults.nameField(["engine-math"], outcome.field);
  }

  #aliased({ rule, seat, tick, field, message, outlivesCall }: Alias): void {
    const about = `${outlivesCall ? "module" : "shared"} ${generalPath(field)}`;
    const code = outlivesCall ? "module-alias" : undefined;
    this.#setup.faults.add({ kind: "aliasing", code, about, tick, field, message, where: whereOn(SERVER, rule, seat) });
  }

  async #instance(name: string, varyAtLoad?: number): Promise<Instance> {
    const { hostSeed, setup, host, past } = this.#setup;
    let loaded = false;
    const nowMs = (): number => (loaded ? CLOCK_APART_MS + this.#tick * host.model.tickMs : 0);
    const machine = await Machine.create(this.#program, { name, seed: hostSeed, nowMs, varyAtLoad });
    loaded = true;
    const [aliases, rounding] = [this.#aliases, this.#rounding];
    if (varyAtLoad === undefined) {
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
