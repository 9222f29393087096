import { FILL, type State } from "../../game/state.js";
import { MetricsCollector } from "../../metrics/collector.js";
import { UNSAMPLED } from "../../metrics/sampled.js";
import { metricsOf } from "../../project/config/balance.js";
import type { ExistingConfig } from "../../project/config/existing.js";
import type { Sites } from "../../project/sites.js";
import type { World } from "../../virtual/core/world.js";
import { FaultLog } from "../faults/fault-log.js";
import { AnomalyWatch } from "../judge/detectors/anomaly-watch.js";
import { withStackOfCause } from "../judge/measure.js";
import { MetricsRun } from "../judge/metrics-run.js";
import type { Incident } from "../plan/conditions.js";
import { type DetectorName, type MatchAnomalies, unwatched } from "../results/anomalies.js";
import type { MatchResult, Measurement } from "../results/match-result.js";
import type { MatchSpec } from "../results/match-spec.js";
import { SERVER } from "../results/whereabouts.js";
import type { Participant } from "./participant.js";
import { PROBE_TICK_RATE, type ProbeMove, type ProbeTick, ProbeTicks } from "./probe-ticks.js";

const TICK_MS = 1000 / PROBE_TICK_RATE;
/** A tick is closed just after its time, so that the last one of a match is left for `close`. */
const LATE_MS = 1e-6;
/** After an outage, a pause or a lost connection, a player has this long to get going before the detectors count. */
const RECOVERY_MS = 2000;

/** A tick's values are frozen, so they need no copies. */
const SHARED = {
  create: () => ({ world: null, players: [] }),
  copy: <Value>(_into: unknown, from: Value): Value => from,
  clone: <Value>(value: Value): Value => value,
  equal: Object.is,
};
const MODEL = {
  game: { tickRate: PROBE_TICK_RATE },
  tickMs: TICK_MS,
  ticksIn: (ms: number): number => Math.round(ms / TICK_MS),
  state: SHARED,
  player: { ...SHARED, create: () => ({ seat: 0 }) },
  input: SHARED,
  outcome: SHARED,
  events: { of: () => ({ ops: SHARED }) },
};

const msAt = (tick: number): number => Math.round(tick * TICK_MS);

/** Runs a config's metrics, detectors and `qualifies` over what the probes of one match are told. */
export class ProbeWatch {
  readonly #config: ExistingConfig;
  readonly #incidents: readonly Incident[];
  readonly #faults: FaultLog;
  readonly #isMeasured: boolean;
  /** Undefined if nothing in the config reads them. */
  readonly #ticks: ProbeTicks | undefined;
  readonly #anomalies: AnomalyWatch | undefined;
  readonly #metrics: MetricsRun;
  #clients: readonly Participant[] = [];
  #last: ProbeTick | undefined;
  #hasInputs = false;
  #hasMoves = false;

  /** `sites` are the config's. */
  constructor(config: ExistingConfig, sites: Sites, spec: MatchSpec, incidents: readonly Incident[]) {
    const { detectors, qualifies } = config;
    this.#config = config;
    this.#incidents = incidents;
    this.#faults = new FaultLog(sites);
    this.#isMeasured = spec.profiles !== undefined || spec.closeUp === true;
    const metrics = this.#isMeasured ? metricsOf(config) : undefined;
    const collector = metrics && new MetricsCollector(MODEL, metrics, { nameTick: (tick) => `${msAt(tick) / 1000} s` });
    this.#metrics = new MetricsRun(collector, (error, who) => this.#threw(error, who));
    this.#anomalies = detectors && new AnomalyWatch(MODEL, guarded(detectors), (error, who) => this.#threw(error, who));
    if (metrics || detectors || (this.#isMeasured && qualifies))
      this.#ticks = new ProbeTicks(spec.players, (tick) => this.#watch(tick));
  }

  emit(seat: number | null, name: string, data: unknown): void {
    if (this.#metrics.listensTo(name)) this.#ticks?.emit(seat, name, data);
  }

  input(seat: number, value: unknown): void {
    const { asksToMove, asksToTurn } = this.#config.detectors ?? {};
    if (asksToMove === undefined && asksToTurn === undefined) return;
    this.#hasInputs = true;
    this.#ticks?.input(seat, value);
  }

  sample(seat: number | null, values: unknown): void {
    this.#ticks?.sample(seat, values);
  }

  end(outcome: unknown): void {
    this.#ticks?.end(outcome);
  }

  /** Starts the ticks, as the match's time begins. */
  start(world: World, clients: readonly Participant[]): void {
    const ticks = this.#ticks;
    if (ticks === undefined) return;
    const startMs = world.nowMs;
    this.#clients = clients;
    const event = world.event(() => {
      this.#next();
      event.at(startMs + (ticks.number * 1000) / PROBE_TICK_RATE + LATE_MS);
    });
    event.at(startMs);
  }

  /** Adds what it found to a match's result. Call it once, at the end. */
  close(result: MatchResult): MatchResult {
    if (this.#ticks === undefined || result.ticks === 0) return result;
    this.#next();
    this.#ticks.flush();
    const measurement = this.#isMeasured ? this.#measure(result) : undefined;
    const faults = [...result.faults, ...this.#faults.all];
    return { ...result, faults, anomalies: this.#closeAnomalies(), ...(measurement && { measurement }) };
  }

  #next(): void {
    const playing = this.#clients.filter(({ started, hasLeft }) => started !== undefined && !hasLeft);
    this.#ticks?.next(playing.map(({ seat }) => seat as number));
  }

  #watch(tick: ProbeTick): void {
    this.#last = tick;
    this.#metrics.watch(tick);
    if (this.#anomalies === undefined) return;
    const players = tick.state.players.filter((player) => !(UNSAMPLED in player));
    const moves: ProbeMove[] = tick.moves.filter(({ seat }) => players.some((player) => player.seat === seat));
    this.#hasMoves ||= moves.some(({ number }) => number !== FILL);
    // A player's latest input holds until its next, however seldom the game sends one.
    for (const after of players) {
      const { seat } = after;
      moves.push({ seat, number: tick.number, input: tick.inputs[seat], after });
    }
    const steered = moves.map((move) => (this.#isHindered(move.seat, tick.number) ? { ...move, number: FILL } : move));
    const state = Object.freeze({ ...tick.state, players: Object.freeze(players) }) as State;
    this.#anomalies.watch({ ...tick, state, moves: steered, moveCount: steered.length });
  }

  #isHindered(seat: number, tick: number): boolean {
    const nowMs = tick * TICK_MS;
    return this.#incidents.some(
      ({ seat: whose, atMs, durationMs }) =>
        (whose ?? seat) === seat && nowMs >= atMs && nowMs < atMs + durationMs + RECOVERY_MS,
    );
  }

  #closeAnomalies(): MatchAnomalies {
    const { playSec, counts, first } = this.#anomalies?.close() ?? unwatched();
    const blind: DetectorName[] = [];
    if (!this.#hasInputs) blind.push("heldKey");
    if (!this.#hasMoves) blind.push("rotation");
    for (const name of blind) {
      counts[name] = null;
      delete first[name];
    }
    for (const place of Object.values(first)) place.tick = msAt(place.tick);
    return { playSec, counts, first };
  }

  #measure({ events: counts, ticks, faults }: MatchResult): Measurement {
    const { qualifies } = this.#config;
    const hasCrashed = faults.some(({ kind }) => kind === "threw" || kind === "hung");
    // What a crash left unsampled would only add a second finding.
    if (hasCrashed) return { metrics: null, unqualified: null };
    return this.#metrics.close(() => {
      const { state, outcome } = this.#last as ProbeTick;
      // No list of events is declared, so any name that was not emitted counts 0.
      const events = new Proxy(counts, {
        get: (_, name) => (Object.hasOwn(counts, name) ? counts[name as string] : 0),
      });
      const match = { outcome, state, events, seconds: ticks / 1000 };
      return qualifies === undefined || qualifies(match as never);
    });
  }

  #threw(error: unknown, who: string): void {
    this.#faults.addThrown(withStackOfCause(error), SERVER, { name: who }, msAt(this.#last?.number ?? 0));
  }
}

/** Keeps the readers of inputs from a seat that has given none yet. */
function guarded(detectors: NonNullable<ExistingConfig["detectors"]>): object {
  const { asksToMove, asksToTurn } = detectors;
  return {
    ...detectors,
    asksToMove: asksToMove && ((input: never, player: never) => input !== undefined && asksToMove(input, player)),
    asksToTurn: asksToTurn && ((input: never, player: never) => (input === undefined ? 0 : asksToTurn(input, player))),
  };
}
