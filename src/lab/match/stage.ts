import { describeChanges, describeExplanation } from "../../explain/describe.js";
import { Explainer } from "../../explain/explainer.js";
import type { Explanation } from "../../explain/explanation.js";
import { createRandom, deriveSeed } from "../../game/random.js";
import { type MatchSetup, playerAt, type State, type Tick } from "../../game/tick.js";
import type { Clock } from "../../kit/clock.js";
import { MachineClock } from "../../kit/machine-clock.js";
import { VirtualClock } from "../../kit/virtual-clock.js";
import type { Misprediction } from "../../netcode/prediction.js";
import { TIMEOUT_MS } from "../../netcode/protocol.js";
import { diff } from "../../schema/diff.js";
import { ServerDriver } from "../../server/driver.js";
import { NETWORKS, type Network } from "../../transport/network.js";
import { SimulatedLink } from "../../transport/simulated-link.js";
import { Audit } from "../audit/audit.js";
import { type Conditions, conditionsOf, type Incident } from "./conditions.js";
import { FaultLog } from "./fault-log.js";
import { Machine } from "./machine.js";
import { Patterns } from "./patterns.js";
import type { Program } from "./program.js";
import { Referee } from "./referee.js";
import { SimulatedClient } from "./simulated-client.js";
import type { MatchSpec } from "./spec.js";

/** A connection that lives has no longer gap than the timeout. The rest is for the snapshot's way and a pause. */
export const JOURNAL_MS = TIMEOUT_MS + 3000;
const SLICE_MS = 1000;

/** One match's machines, links and checks, on a virtual clock. Whoever holds it moves the clock. */
export class Stage {
  readonly program: Program;
  readonly spec: MatchSpec;
  readonly clock: VirtualClock;
  readonly faults: FaultLog;
  readonly setup: MatchSetup;
  readonly host: Machine;
  readonly serverClock: MachineClock;
  readonly server: ServerDriver;
  readonly clients: SimulatedClient[] = [];
  readonly referee: Referee;
  readonly audit: Audit;
  readonly patterns = new Patterns();
  /** Whether something threw, after which the match cannot go on. */
  aborted = false;
  /** Told of each confirmed tick, and of each explained correction. */
  readonly tickListeners: ((tick: Tick) => void)[] = [];
  onExplained: ((explanation: Explanation, claim: Misprediction) => void) | undefined;

  readonly #explainer: Explainer;
  #network: Network;
  #healed = false;
  #stopping = false;
  #visible: State;

  /** Builds a match. Nothing runs until the clock moves. */
  static async create(program: Program, spec: MatchSpec): Promise<Stage> {
    const clock = new VirtualClock();
    const faults = new FaultLog(program.sites);
    const machine = (name: string, own: Clock): Promise<Machine> =>
      Machine.create(program, { name, seed: deriveSeed(spec.seed, name), nowMs: () => own.now(), faults });
    const serverClock = new MachineClock(clock);
    const host = await machine("server", serverClock);
    const conditions = conditionsOf(spec, program.config);
    const setup = {
      moveSeed: deriveSeed(spec.seed, "move"),
      stepSeed: deriveSeed(spec.seed, "step"),
      settings: spec.settings,
    };
    const audit = await Audit.create(program, { host, hostSeed: deriveSeed(spec.seed, "server"), setup, faults });
    const replayer = await machine("explainer", clock);
    const stage = new Stage(spec, conditions, { program, clock, serverClock, faults, host, replayer, setup, audit });
    for (const [seat, { clockRate, joinAtMs }] of conditions.seats.entries()) {
      // No two machines tick in step.
      const phaseMs = createRandom(deriveSeed(spec.seed, `phase ${seat}`))() * host.model.tickMs;
      const own = new MachineClock(clock, { rate: clockRate });
      const client = new SimulatedClient(stage, seat, await machine(`seat ${seat}`, own), own);
      stage.clients.push(client);
      stage.#schedule(joinAtMs + phaseMs, () => client.join());
    }
    for (const incident of conditions.incidents) stage.#schedule(incident.atMs, () => stage.#befall(incident));
    return stage;
  }

  private constructor(
    spec: MatchSpec,
    conditions: Conditions,
    parts: Pick<Stage, "program" | "clock" | "serverClock" | "faults" | "host" | "setup" | "audit"> & {
      replayer: Machine;
    },
  ) {
    const { model } = parts.host;
    this.spec = spec;
    this.clock = parts.clock;
    this.serverClock = parts.serverClock;
    this.faults = parts.faults;
    this.host = parts.host;
    this.#network = conditions.network;
    this.#visible = model.state.create();
    this.referee = new Referee(parts.replayer, this.faults);
    this.setup = parts.setup;
    this.program = parts.program;
    this.audit = parts.audit;
    let tokens = 0;
    this.server = new ServerDriver({
      model,
      observer: parts.host,
      match: this.setup,
      clock: this.serverClock,
      newToken: () => `token ${tokens++}`,
      startWith: conditions.seats.filter((seat) => seat.joinAtMs === 0).length,
      journalTicks: model.ticksIn(JOURNAL_MS),
      onTick: (tick) => this.#confirm(tick),
      onError: (error) => this.abort(error, "the server"),
    });
    this.#explainer = new Explainer(parts.replayer.model, this.setup, this.server.end.match.journal);
  }

  /** The server's newest tick, or 0 before the match starts. */
  get tick(): number {
    return this.server.end.match.current?.number ?? 0;
  }

  /** Lets time pass, until `stop` is called or something throws. */
  async run(durationMs: number): Promise<void> {
    const endMs = this.clock.now() + durationMs;
    this.#stopping = false;
    while (!this.#stopping && !this.aborted && this.clock.now() < endMs) {
      this.clock.runUntil(Math.min(endMs, this.clock.now() + SLICE_MS));
      await this.audit.refresh();
    }
  }

  /** Makes `run` return once the machine that is running has finished its turn. */
  stop(): void {
    this.#stopping = true;
    this.clock.stop();
  }

  /** Changes the conditions of every link, and of those to come. */
  setNetwork(network: Network): void {
    this.#network = network;
    for (const client of this.clients) client.link?.setNetwork(network);
  }

  /** A new link to the server, under the conditions of the moment. */
  createLink(name: string, clientClock: MachineClock): SimulatedLink {
    const seed = deriveSeed(this.spec.seed, `link ${name}`);
    return new SimulatedLink({
      clock: this.clock,
      network: this.#network,
      seed,
      clientClock,
      serverClock: this.serverClock,
    });
  }

  /** Explains a correction, counts it, and makes a fault of it if nothing explains it. */
  explain(claim: Misprediction): Explanation {
    const explanation = this.#explainer.explain(claim);
    this.patterns.add(explanation, this.spec.seed, this.spec.network);
    if (explanation.cause === "unexplained") {
      const { seat, tick, changes } = explanation;
      const field = changes[0] === undefined ? null : `players[${seat}].${changes[0].path}`;
      const message = `No replay reproduces a correction of seat ${seat}. ${describeExplanation(explanation)}`;
      this.faults.add({ kind: "unexplained", about: "", tick, field, message });
    }
    this.onExplained?.(explanation, claim);
    return explanation;
  }

  /** How a client's state differs from what the server had at that tick, if it does and the journal still knows. */
  differenceFromServer(tick: number, state: State): string | undefined {
    const { model } = this.host;
    const actual = this.server.end.match.journal.at(tick)?.state;
    if (actual === undefined || model.state.equal(state, actual)) return undefined;
    this.#visible = model.state.copyVisible(this.#visible, actual);
    const changes = diff(model.stateSchema, state, this.#visible);
    return changes.length === 0 ? undefined : describeChanges(changes, "the client has", "the server");
  }

  /** Ends the match where it stands, because something threw. */
  abort(error: unknown, who: string): void {
    this.faults.addThrown(error, "server", who, this.tick);
    this.aborted = true;
    this.stop();
  }

  /** Makes the network perfect, and calls off whatever was still to befall the machines. */
  heal(): void {
    this.#healed = true;
    this.setNetwork(NETWORKS.perfect);
    for (const client of this.clients) {
      client.cut("up", 0);
      client.cut("down", 0);
    }
  }

  #confirm(tick: Tick): void {
    const { model } = this.host;
    const { members } = this.server.end.match.roster;
    this.program.heartbeat?.(tick.number);
    this.audit.watch(tick);
    this.referee.watch(tick);
    for (const client of this.clients) {
      if (playerAt(tick.state, client.seat) !== undefined) client.health.counts.seatedTicks++;
      if (tick.events.length === 0 || client.driver === null || !members.some(({ seat }) => seat === client.seat))
        continue;
      for (const event of tick.events) if (!model.events.of(event.name).serverOnly) client.owedEvents.push(event);
    }
    for (const listener of this.tickListeners) listener(tick);
  }

  #schedule(atMs: number, action: () => void): void {
    this.clock.timer(() => (this.#healed ? undefined : action())).at(atMs);
  }

  #befall({ kind, seat, durationMs }: Incident): void {
    const client = seat === null ? undefined : this.clients[seat];
    if (kind === "pause") (client?.clock ?? this.serverClock).pause(durationMs);
    else if (kind === "reconnect") client?.driver?.reconnect();
    // One that leaves before the start would keep the others waiting for ever.
    else if (kind === "leave") this.tick > 0 && client?.leave();
    else client?.cut(kind === "uplink-outage" ? "up" : "down", durationMs);
  }
}
