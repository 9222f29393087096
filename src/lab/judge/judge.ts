import { describeExplanation } from "../../explain/describe.js";
import { Explainer } from "../../explain/explainer.js";
import type { Explanation } from "../../explain/explanation.js";
import { resolveJsonSettings } from "../../game/json-settings.js";
import { modelOf } from "../../game/model.js";
import type { State } from "../../game/state.js";
import type { Clock } from "../../kit/clock.js";
import { deriveSeed } from "../../math/random.js";
import type { ServerMatch } from "../../netcode/server-match.js";
import type { Misprediction } from "../../netcode/session/prediction.js";
import { TIMEOUT_MS } from "../../netcode/wire/protocol.js";
import { describeChanges } from "../../schema/describe-changes.js";
import { diff } from "../../schema/diff.js";
import { hashString } from "../../schema/hash.js";
import type { MatchSetup, Tick } from "../../simulate/tick.js";
import { Sightlines } from "../../simulate/visibility/sightlines.js";
import { FaultLog, type Thrower } from "../faults/fault-log.js";
import { Machine } from "../machine/machine.js";
import { inMode, type Program } from "../machine/program.js";
import type { MatchResult } from "../results/match-result.js";
import type { MatchSpec } from "../results/match-spec.js";
import { Patterns } from "../results/patterns.js";
import { type MachineId, SERVER } from "../results/whereabouts.js";
import { Audit } from "./audit/audit.js";
import type { ClientWatch } from "./client-watch.js";
import { CloseUpWatch } from "./close-up.js";
import { AnomalyWatch } from "./detectors/anomaly-watch.js";
import { GapWatch } from "./gap-watch.js";
import { Invariants } from "./invariants.js";
import { Measurer } from "./measure.js";
import { PlayWatch } from "./playable/play-watch.js";
import { Sampling } from "./sampling.js";

/**
 * How long clients get to agree at the end. It covers a dead link's timeout, the longest wait before a redial, and a
 * pause.
 */
export const AGREEMENT_DEADLINE_MS = TIMEOUT_MS + 10_000;

type Watch = Pick<Clock, "now">;

/** Checks one match, whatever clock and links it runs on: its confirmed ticks, its corrections, and how it ends. */
export class Judge {
  readonly program: Program;
  readonly spec: MatchSpec;
  readonly faults: FaultLog;
  readonly setup: MatchSetup;
  /** The machine that is to run the authority. */
  host!: Machine;
  sampling!: Sampling;
  audit!: Audit;
  anomalies!: AnomalyWatch;
  play!: PlayWatch;
  closeUp: CloseUpWatch | undefined;
  /** Set only for a game whose clients are each sent their own selection of the state. */
  sight: Sightlines | undefined;
  /** False for the disconnect scenario, whose faults nobody reads. Corrections are then only counted. */
  readonly checksTicks: boolean;
  /** By seat. */
  readonly clients: ClientWatch[] = [];
  /** Whether something threw, after which the match cannot go on. */
  aborted = false;
  /** Told of each confirmed tick, and of each explained correction. */
  readonly tickListeners: ((tick: Tick) => void)[] = [];
  onExplained: ((explanation: Explanation, claim: Misprediction) => void) | undefined;

  readonly #patterns = new Patterns();
  #replayer!: Machine;
  #invariants!: Invariants;
  #measurer: Measurer | undefined;
  #gaps: GapWatch | undefined;
  #authority!: ServerMatch;
  #explainer!: Explainer;
  #visible!: State;
  #confirmed = -1;

  /** `hostClock` is the authority's, and `clock` the true time. */
  static async create(given: Program, spec: MatchSpec, hostClock: Watch, clock: Watch): Promise<Judge> {
    const program = inMode(given, spec.mode);
    const judge = new Judge(program, spec);
    const { setup, faults } = judge;
    const { coverage } = program;
    const marks = coverage?.watchNext();
    const host = await judge.machine(SERVER, hostClock);
    marks?.loaded();
    if (spec.gaps && coverage && marks) judge.#gaps = new GapWatch(coverage, marks);
    // Without marks, nothing would show which ticks run rare code.
    const sampling = new Sampling(host.model, marks ? spec : { ...spec, isSampled: false }, marks?.firstRuns);
    judge.host = host;
    judge.sampling = host.sampling = sampling;
    const past = { at: (tick: number) => judge.journalled(tick) };
    judge.audit = await Audit.create(program, {
      host,
      hostSeed: deriveSeed(spec.seed, SERVER.name),
      setup,
      faults,
      past,
      sampling,
    });
    judge.#replayer = await judge.machine({ name: "explainer", role: "checker" }, clock);
    if (host.model.isSelective) judge.sight = new Sightlines(judge.#replayer.model);
    judge.#invariants = new Invariants(judge.#replayer, faults);
    judge.anomalies = new AnomalyWatch(judge.#replayer.model, judge.#replayer.config.detectors, (error, who) =>
      faults.addThrown(error, SERVER, { name: who }, judge.tick),
    );
    // A check measures one match of each cell, only so that a broken metric shows.
    if (judge.checksTicks && (spec.profiles !== undefined || spec.closeUp))
      judge.#measurer = new Measurer(judge, judge.#replayer);
    if (judge.checksTicks && spec.closeUp) judge.closeUp = new CloseUpWatch(host.model, spec.players);
    judge.#visible = host.model.state.create();
    return judge;
  }

  private constructor(program: Program, spec: MatchSpec) {
    const { seed } = spec;
    const settings = resolveJsonSettings(modelOf(program.config.game), spec.settings);
    this.program = program;
    this.spec = spec;
    this.checksTicks = spec.isolation === undefined;
    this.faults = new FaultLog(program.sites);
    this.setup = { moveSeed: deriveSeed(seed, "move"), stepSeed: deriveSeed(seed, "step"), settings };
  }

  /** The newest confirmed tick, or 0 before the match starts. */
  get tick(): number {
    return Math.max(0, this.#confirmed);
  }

  /** The tick with which the match's time is up. */
  get lastTick(): number {
    return Math.max(1, Math.round(this.spec.seconds * this.host.model.game.tickRate));
  }

  get isOver(): boolean {
    return this.#authority.phase === "ended";
  }

  /** The tick in which a rule threw, if one did. */
  get unfinished(): Tick | undefined {
    const { journal } = this.#authority;
    return journal.newest === this.#confirmed ? undefined : journal.at(journal.newest);
  }

  /** A client that has yet to agree with the authority about a match that is over. */
  get lagging(): ClientWatch | undefined {
    return this.aborted || this.tick === 0 ? undefined : this.clients.find((client) => !client.agrees);
  }

  /** A new instance of the project, whose rules' faults are this match's. */
  machine({ name, role }: MachineId, clock: Watch): Promise<Machine> {
    const seed = deriveSeed(this.spec.seed, name);
    return Machine.create(this.program, { name, role, seed, nowMs: () => clock.now(), faults: this.faults });
  }

  /** Call it before the first tick. */
  follow(authority: ServerMatch): void {
    this.#authority = authority;
    this.play = new PlayWatch(this, authority);
    this.#explainer = new Explainer(this.#replayer.model, this.setup, authority.journal);
  }

  /** Checks a tick that the authority has just run. */
  confirm(tick: Tick): void {
    this.#confirmed = tick.number;
    this.program.heartbeat?.(tick.number);
    this.sight?.follow(tick);
    if (this.checksTicks) this.#check(tick);
    for (const listener of this.tickListeners) listener(tick);
  }

  #check(tick: Tick): void {
    this.audit.watch(tick);
    this.anomalies.watch(tick, this.#authority);
    this.#invariants.watch(tick);
    this.#measurer?.watch(tick);
    this.#gaps?.watch(tick);
    this.closeUp?.watch(tick, this.#authority, this.sight);
    for (const client of this.clients) client.confirm(tick, tick.events.length > 0 && this.#isSeated(client.seat));
  }

  /** Whether a seat's player is to be told of the events that happen now. */
  #isSeated(seat: number): boolean {
    return this.#authority.roster.members.some((member) => member.seat === seat);
  }

  /** Explains a correction, counts it, and makes a fault of it if nothing explains it. */
  explain(claim: Misprediction): Explanation {
    const explanation = this.#explainer.explain(claim);
    this.#patterns.add(explanation, this.spec);
    if (explanation.cause === "unexplained") {
      const { seat, tick, changes } = explanation;
      const field = changes[0] === undefined ? null : `players[${seat}].${changes[0].path}`;
      const message = `No replay reproduces a correction of seat ${seat}. ${describeExplanation(explanation)}`;
      this.faults.add({ kind: "unexplained", about: "", tick, field, message });
    }
    this.onExplained?.(explanation, claim);
    return explanation;
  }

  /** A tick of the authority's, if its journal still has it. */
  journalled(tick: number): Tick | undefined {
    return this.#authority.journal.at(tick);
  }

  /** How a client's state differs from what the server had at that tick, if it does and the journal still knows. */
  differenceFromServer(tick: number, state: State): string | undefined {
    const { model } = this.host;
    const actual = this.#authority.journal.at(tick)?.state;
    if (actual === undefined || model.state.equal(state, actual)) return undefined;
    this.#visible = (model.hasPeers ? model.state.copy : model.state.copyVisible)(this.#visible, actual);
    const changes = diff(model.stateSchema, state, this.#visible);
    return changes.length === 0 ? undefined : describeChanges(changes, "the client has", "the server");
  }

  /** Notes that the match cannot go on, because something threw. */
  abort(error: unknown, who: Thrower): void {
    this.faults.addThrown(error, SERVER, who, this.tick);
    this.aborted = true;
  }

  /** Sums the match up. Call it once, when nobody is lagging or the deadline for that has passed. */
  close(): MatchResult {
    const { tick } = this;
    const late = this.lagging && this.clients.find((client) => !client.agrees && !this.play.excuses(client));
    if (late !== undefined) {
      const message =
        `${AGREEMENT_DEADLINE_MS / 1000} s after the network healed, seat ${late.seat} did not agree with the server: ` +
        `it was at tick ${late.tick} of ${tick}, and lacked ${late.owedEvents.length} events.`;
      this.faults.add({ kind: "desync", about: "deadline", tick, message });
    }
    this.audit.close();
    this.#authority.simulator.opaque?.release();
    const measurement = this.#measurer?.close(this.#invariants.events);
    const seats = this.clients.map((client) => client.close());
    return {
      ticks: tick,
      digest: hashString(JSON.stringify(seats), this.#invariants.digest),
      events: Object.fromEntries(this.#invariants.events),
      seats,
      patterns: this.#patterns.all,
      faults: this.faults.all,
      anomalies: this.anomalies.close(),
      ...(measurement && this.spec.profiles && { measurement }),
      ...(this.#gaps && { gaps: this.#gaps.close(this.host, tick > 0 && !this.aborted) }),
      ...(this.closeUp && { closeUp: this.closeUp.close(this.spec.seed, seats) }),
    };
  }
}
