import { resolve } from "node:path";
import { createRandom, deriveSeed } from "../../math/random.js";
import type { UsageError } from "../../node/usage-error.js";
import { probe } from "../../probe/index.js";
import { type ExistingConfig, hostsOf } from "../../project/config/existing.js";
import type { Sites } from "../../project/sites.js";
import { hashString } from "../../schema/hash.js";
import { describeThrown } from "../../simulate/call.js";
import { startBrowser } from "../../virtual/browser/start.js";
import { Machine } from "../../virtual/core/machine.js";
import { type Crash, World } from "../../virtual/core/world.js";
import { isolate } from "../../virtual/globals/isolation.js";
import { VirtualNetwork } from "../../virtual/network/network.js";
import { startNode } from "../../virtual/node/start.js";
import type { PlatformSetup, Runnable } from "../../virtual/program/platform.js";
import { EndlessLoop } from "../faults/endless-loop.js";
import { type FaultDetails, FaultLog } from "../faults/fault-log.js";
import { type Conditions, conditionsOf, type Incident } from "../plan/conditions.js";
import { unwatched } from "../results/anomalies.js";
import type { MachineLog } from "../results/check-report.js";
import type { MatchResult } from "../results/match-result.js";
import type { MatchSpec } from "../results/match-spec.js";
import { Probes } from "./lab-probe.js";
import { Obstacles } from "./obstacles.js";
import { watchOverload } from "./overload-watch.js";
import { Participant } from "./participant.js";
import { ProbeWatch } from "./probe-watch.js";
import type { ProgramSites } from "./program-sites.js";
import type { Runnables } from "./runnables.js";
import type { Place } from "./step/instrument.js";
import { StepJournal } from "./step/journal.js";

/** How long the server may take to listen, in simulated time. */
const LISTEN_LIMIT_MS = 30_000;
const LISTEN_POLL_MS = 50;
/** The server has this long after its first port to open the others. */
const SETTLE_MS = 250;
/** Clients that start together are spread over this time, so that no two tick in step. */
const STAGGER_MS = 50;
/** How long a page takes to load again. */
const RELOAD_MS = 1000;
/** Deep enough to reach the game's own line from inside a chain of packages. */
const STACK_FRAMES = 32;

const CRASHES: Readonly<Record<Crash, readonly [what: string, fix: string]>> = {
  uncaught: ["threw", "Fix the line that threw, or catch the error."],
  rejection: ["left a rejection unhandled:", "Fix the line that threw, or catch the promise's rejection."],
  exit: ["called", "Fix what led to the exit. To end a match on purpose, call probe.end() first."],
};

/** An existing game, ready to be played in this thread. */
export interface LoadedExisting {
  readonly root: string;
  readonly config: ExistingConfig;
  readonly runnables: Runnables;
  readonly sites: ProgramSites;
  /** The lines that were instrumented for `existing.step`. */
  readonly places: readonly Place[];
  readonly configSites: Sites;
  /** Told of each event, with the match's time in milliseconds. */
  readonly heartbeat?: ((tick: number) => void) | undefined;
}

/** One match of an existing game: its server and a client for each seat, in one simulated world. */
export class ExistingMatch {
  readonly network: VirtualNetwork;
  /** The server, and then the seats. */
  readonly participants: readonly Participant[];
  /** For each fault's key, what the machines had last printed when it showed. */
  readonly logs = new Map<string, MachineLog[]>();
  readonly #game: LoadedExisting;
  readonly #spec: MatchSpec;
  readonly #conditions: Conditions;
  readonly #world: World;
  readonly #server: Participant;
  readonly #faults: FaultLog;
  readonly #obstacles: Obstacles;
  readonly #probes: Probes;
  readonly #journal: StepJournal | undefined;
  /** The second instance of the server, on which calls of the step are replayed. What befalls it, befalls the real one too. */
  #spare: Machine | undefined;
  readonly #watch: ProbeWatch;
  /** The true time at which the clients began to join. */
  #startMs = Number.POSITIVE_INFINITY;
  #refusal: UsageError | undefined;
  #isOver = false;

  constructor(game: LoadedExisting, spec: MatchSpec) {
    const { existing, profiles = ["default"] } = game.config;
    this.#game = game;
    this.#faults = new FaultLog(undefined, game.sites.callsInstall);
    this.#spec = spec;
    this.#conditions = conditionsOf(spec, game.config);
    this.#world = new World(spec.seed, {
      crashed: (machine, thrown, how) =>
        machine === this.#spare || this.#crashed(this.#participantOn(machine), thrown, how),
      blocked: (machine, blocked) =>
        machine === this.#spare || this.#refuse(this.#obstacles.add(this.#participantOn(machine), blocked)),
      heartbeat: (nowMs) => game.heartbeat?.(this.timeOf(nowMs)),
    });
    this.network = new VirtualNetwork(this.#conditions.network, {
      hosts: hostsOf(existing),
      ports: existing.ports ?? {},
    });
    const attach = (name: string, clockRate?: number) => this.network.attach(new Machine(this.#world, name, clockRate));
    this.#server = new Participant(attach("server"), null, null);
    const clients = this.#conditions.seats.map(({ clockRate }, seat) => {
      const drawn = profiles[Math.floor(this.#draw(`profile ${seat}`) * profiles.length)];
      return new Participant(attach(`seat ${seat}`, clockRate), seat, spec.profiles?.[seat] ?? drawn ?? null);
    });
    this.participants = [this.#server, ...clients];
    watchOverload(this.network.traffic, this.#conditions.network, clients, (client, details) =>
      this.#addFault(client, details),
    );
    this.#obstacles = new Obstacles(game.sites, this.#server);
    this.#watch = new ProbeWatch(game.config, game.configSites, spec, this.#conditions.incidents);
    this.#probes = new Probes(spec.settings, {
      fault: (participant, origin, details) =>
        this.#addFault(participant, { site: game.sites.ofStack(String(origin.stack)), ...details }),
      end: () => this.#end(),
      watch: this.#watch,
    });
    this.#journal =
      existing.step &&
      new StepJournal({
        step: existing.step,
        spec,
        places: game.places,
        world: this.#world,
        traffic: this.network.traffic,
        participants: this.participants,
        siteOf: (stack) => game.sites.ofStack(stack),
        timeOf: (trueMs) => this.timeOf(trueMs),
        fault: (participant, details) => this.#logFault(participant, details),
        refuse: (error) => this.#refuse(error),
      });
  }

  /** Undefined without `existing.step`. */
  get journal(): StepJournal | undefined {
    return this.#journal;
  }

  /** A true time as the match's own: whole milliseconds since the clients began to join. */
  timeOf(trueMs: number): number {
    return Math.max(0, Math.ceil(trueMs - this.#startMs));
  }

  /** Plays it. A mistake in the config is thrown as a UsageError. `watchesResources` looks harder for escapes, and is slow. */
  async play(watchesResources = false): Promise<MatchResult> {
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = STACK_FRAMES;
    const release = isolate(this.#world, { watchesResources });
    try {
      await this.#startServer();
      this.#schedule();
      this.#watch.start(this.#world, this.participants.slice(1));
      await this.#world.run(this.#startMs + 1000 * this.#spec.seconds);
      this.#refuse(this.#server.machine.isHalted ? undefined : this.#obstacles.blameEnd(), true);
      if (this.#refusal !== undefined) throw this.#refusal;
      return this.#watch.close(this.#result());
    } finally {
      this.#end();
      for (const { machine } of this.participants) machine.halt();
      this.#spare?.halt();
      release();
      Error.stackTraceLimit = stackTraceLimit;
    }
  }

  /** Reports a loop that a guard has stopped, which the game's own `catch` might otherwise hide. */
  stopLoop(loop: EndlessLoop): void {
    this.#world.current?.crash(loop, "uncaught");
  }

  async #startServer(): Promise<void> {
    const world = this.#world;
    const { server } = this.#game.config.existing;
    this.#start(this.#server, server.env, server.cwd);
    if (this.#journal !== undefined) this.#startSpare(this.#journal);
    while (!this.#isOver && this.#obstacles.openPorts.length === 0) {
      if (world.nowMs >= LISTEN_LIMIT_MS) this.#refuse(this.#obstacles.neverListened(server.entry, LISTEN_LIMIT_MS));
      await world.run(world.nowMs + LISTEN_POLL_MS);
    }
    await world.run(world.nowMs + SETTLE_MS);
    this.#startMs = world.nowMs;
    this.#spare?.halt();
  }

  /** It has the server's name, and so its clocks and chance, but a network of its own. */
  #startSpare(journal: StepJournal): void {
    const { root, config, runnables } = this.#game;
    const { env = {}, cwd = "." } = config.existing.server;
    const machine = new Machine(this.#world, this.#server.machine.name);
    this.#spare = machine;
    const idle = { ...probe, settings: structuredClone(this.#spec.settings) as typeof probe.settings };
    const program = runnables.on("server", machine, idle, journal.extrasForReplays(machine));
    const adapter = new VirtualNetwork(this.#conditions.network, this.network.directory).attach(machine);
    startNode({ adapter, program, env, cwd: resolve(root, cwd), url: "" });
  }

  #start(participant: Participant, env: Readonly<Record<string, string>> = {}, cwd = "."): void {
    const { root, config, runnables } = this.#game;
    const { server, client } = config.existing;
    const { adapter, seat } = participant;
    const ports = this.#obstacles.openPorts;
    const url =
      client.url ?? `http://localhost:${ports.find((port) => `${port}` === server.env?.PORT) ?? ports[0] ?? 80}/`;
    const program = (): Runnable =>
      runnables.on(
        seat === null ? "server" : "client",
        participant.machine,
        this.#probes.probeFor(participant, this.#journal),
        this.#journal?.extrasFor(participant),
      );
    const onReload: PlatformSetup["onReload"] = (startAgain) => {
      const reload = this.#world.event(() => {
        if (participant.hasLeft) return;
        participant.renew();
        participant.start(startAgain(participant.adapter, program()));
      });
      reload.at(participant.machine.nowMs + RELOAD_MS);
    };
    const start = seat === null || client.platform === "node" ? startNode : startBrowser;
    participant.start(start({ adapter, program: program(), env, cwd: resolve(root, cwd), url, onReload }));
  }

  #schedule(): void {
    const at = (matchMs: number, action: () => void): void => this.#world.event(action).at(this.#startMs + matchMs);
    for (const [seat, { joinAtMs }] of this.#conditions.seats.entries()) {
      const client = this.participants[seat + 1] as Participant;
      const { env } = this.#game.config.existing.client;
      at(joinAtMs + STAGGER_MS * this.#draw(`phase ${seat}`), () => this.#start(client, env));
    }
    for (const incident of this.#conditions.incidents) at(incident.atMs, () => this.#befall(incident));
  }

  #befall({ kind, seat, atMs, durationMs }: Incident): void {
    const participant = this.participants[seat === null ? 0 : seat + 1] as Participant;
    const { adapter, machine, started } = participant;
    participant.hasLeft ||= kind === "leave" && started !== undefined;
    if (kind === "reconnect") adapter.loseConnections();
    else if (kind === "leave") started?.quit();
    else if (kind !== "pause") adapter.cut(kind === "uplink-outage" ? "up" : "down", durationMs);
    // A page's pause is as likely to be a switch to another tab, in which its Workers and sockets go on.
    else if (started?.hide !== undefined && this.#draw(`pause ${seat} ${atMs}`) < 0.5) started.hide(durationMs);
    else machine.pause(durationMs);
  }

  #crashed(participant: Participant, thrown: unknown, how: Crash): void {
    if (this.#isOver) return;
    const who = participant.seat === null ? "The server" : `Seat ${participant.seat}`;
    if (thrown instanceof EndlessLoop) {
      this.#addFault(participant, { kind: "hung", site: thrown.site, message: `${who} hangs: ${thrown.message}` });
      this.#end();
      return;
    }
    this.#refuse(this.#obstacles.blameCrash(participant, thrown));
    const [what, fix] = CRASHES[how];
    const site = this.#game.sites.ofStack(String((thrown as Error | null | undefined)?.stack));
    const text = how === "exit" ? `${(thrown as Error).message}.` : describeThrown(thrown);
    // An error of Node's own has no line of the game's. Its numbers, such as ports, differ from match to match.
    const about = site?.site ?? `${participant.seat === null ? "server" : "client"} ${text.replace(/\d+/g, "")}`;
    this.#addFault(participant, { kind: "threw", site, about, message: `${who} ${what} ${text}`, fix });
    if (participant === this.#server) this.#end();
  }

  #addFault(participant: Participant, details: Omit<FaultDetails, "tick">): void {
    if (!this.#isOver) this.#logFault(participant, { ...details, tick: this.timeOf(participant.machine.nowMs) });
  }

  #logFault({ machine, seat }: Participant, details: FaultDetails): void {
    const isRaised = this.#game.config.failOn?.some((kind) => kind === details.kind);
    const where = { machine: machine.name, role: seat === null ? "server" : "client", rule: "program", seat } as const;
    const key = this.#faults.add({ ...details, ...(isRaised && { severity: "error" }), where });
    if (key === undefined) return;
    const logs = this.participants.map(({ machine: { name, lastLines } }) => ({
      machine: name,
      lines: lastLines.map(({ atMs, text }) => ({ atMs: this.timeOf(atMs), text })),
    }));
    this.logs.set(key, logs);
  }

  /** Ends the match with no verdict. What happens once it is over counts only if `evenIfOver` is set. */
  #refuse(error: UsageError | undefined, evenIfOver = false): void {
    if (error === undefined || (this.#isOver && !evenIfOver)) return;
    this.#refusal ??= error;
    this.#end();
  }

  #end(): void {
    this.#isOver = true;
    this.#world.stop();
  }

  #result(): MatchResult {
    const { traffic } = this.network;
    const stepNeeds = this.#journal?.close();
    const events = Object.fromEntries(this.#probes.events);
    const seats = this.participants.slice(1).map((client) => client.healthData());
    const playedMs = Math.min(this.timeOf(this.#world.nowMs), Math.round(1000 * this.#spec.seconds));
    return {
      // A match with no traffic never began, whatever time has passed.
      ticks: traffic.hasArrived ? playedMs : 0,
      digest: hashString(JSON.stringify([events, seats]), traffic.digest),
      events,
      seats,
      patterns: stepNeeds?.length === 0 ? (this.#journal?.patterns.all ?? []) : [],
      ...(stepNeeds && { stepNeeds }),
      faults: this.#faults.all,
      anomalies: unwatched(),
    };
  }

  #participantOn(machine: Machine): Participant {
    return this.participants.find((participant) => participant.machine.name === machine.name) as Participant;
  }

  #draw(use: string): number {
    return createRandom(deriveSeed(this.#spec.seed, use))();
  }
}
