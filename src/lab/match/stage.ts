import { MachineClock } from "../../kit/machine-clock.js";
import { VirtualClock } from "../../kit/virtual-clock.js";
import { createRandom, deriveSeed } from "../../math/random.js";
import { INPUT_WINDOW_MS } from "../../netcode/peers/input-ring.js";
import { JOURNAL_MS } from "../../netcode/wire/protocol.js";
import { ServerDriver } from "../../transport/server-driver.js";
import type { Network } from "../../transport/simulated/network.js";
import { THE_SERVER, type Thrower } from "../faults/fault-log.js";
import { Judge } from "../judge/judge.js";
import type { Program } from "../machine/program.js";
import { type Conditions, conditionsOf, type Incident } from "../plan/conditions.js";
import type { MatchSpec } from "../results/match-spec.js";
import { clientAt } from "../results/whereabouts.js";
import { startServerBot } from "./server-bot.js";
import { SimulatedClient } from "./simulated-client.js";

const SLICE_MS = 1000;
const SAMPLED_REACH_MS = 200;

/** One match's machines and links, on a virtual clock and checked by a judge. The caller moves the clock. */
export class Stage {
  readonly judge: Judge;
  readonly clock: VirtualClock;
  readonly serverClock: MachineClock;
  readonly server: ServerDriver;
  readonly clients: SimulatedClient[] = [];
  /** The switch of what sends server commands, if anything does. */
  serverBot: { isOn: boolean } | undefined;

  readonly #reachTicks: number;
  #healed = false;
  #stopping = false;

  /** Builds a match. Nothing runs until the clock moves. */
  static async create(program: Program, spec: MatchSpec): Promise<Stage> {
    const clock = new VirtualClock();
    const serverClock = new MachineClock(clock);
    const judge = await Judge.create(program, spec, serverClock, clock);
    const conditions = conditionsOf(spec, program.config);
    const stage = new Stage(judge, conditions, clock, serverClock);
    for (const [seat, { clockRate, joinAtMs }] of conditions.seats.entries()) {
      // No two machines tick in step.
      const phaseMs = createRandom(deriveSeed(spec.seed, `phase ${seat}`))() * judge.host.model.tickMs;
      const own = new MachineClock(clock, { rate: clockRate });
      const client = new SimulatedClient(
        stage,
        seat,
        await judge.machine(clientAt(seat), own),
        own,
        conditions.network,
      );
      stage.clients.push(client);
      stage.#schedule(joinAtMs + phaseMs, () => client.join());
    }
    stage.serverBot = await startServerBot(
      judge,
      serverClock,
      (name, data) => stage.server.end.match.serverCommands.add(name, data),
      (error) => stage.abort(error, { name: "serverBot" }),
    );
    for (const incident of conditions.incidents) stage.#schedule(incident.atMs, () => stage.#befall(incident));
    return stage;
  }

  private constructor(judge: Judge, conditions: Conditions, clock: VirtualClock, serverClock: MachineClock) {
    const { model } = judge.host;
    this.judge = judge;
    this.clock = clock;
    this.serverClock = serverClock;
    this.#reachTicks = reachTicksOf(judge);
    let tokens = 0;
    this.server = new ServerDriver({
      model,
      observer: judge.host,
      match: judge.setup,
      clock: serverClock,
      newToken: () => `token ${tokens++}`,
      startWith: conditions.seats.filter((seat) => seat.joinAtMs === 0).length,
      journalTicks: model.ticksIn(JOURNAL_MS),
      onTick: (tick) => {
        judge.confirm(tick);
        this.#trimJournal(tick.number);
      },
      onError: (error) => this.abort(error, THE_SERVER),
    });
    judge.follow(this.server.end.match);
  }

  /** Lets time pass, until `stop` is called or something throws. */
  async run(durationMs: number): Promise<void> {
    const endMs = this.clock.now() + durationMs;
    this.#stopping = false;
    while (!this.#stopping && !this.judge.aborted && this.clock.now() < endMs) {
      this.clock.runUntil(Math.min(endMs, this.clock.now() + SLICE_MS));
      await this.judge.audit.refresh();
    }
  }

  /** Makes `run` return once the machine that is running has finished its turn. */
  stop(): void {
    this.#stopping = true;
    this.clock.stop();
  }

  /** Changes the conditions of every link, and of those to come. */
  setNetwork(network: Network): void {
    for (const client of this.clients) client.network.set(network);
  }

  /** Ends the match where it stands, because something threw. */
  abort(error: unknown, who: Thrower): void {
    this.judge.abort(error, who);
    this.stop();
  }

  /** Makes the network perfect, and cancels the joins and incidents that are still to come. */
  heal(): void {
    this.#healed = true;
    for (const client of this.clients) client.network.heal();
  }

  /** Drops the ticks that nobody can still ask about, because a long journal is slow to write. */
  #trimJournal(tick: number): void {
    let oldest = tick;
    for (const client of this.judge.clients) oldest = Math.min(oldest, client.oldestTick);
    this.server.end.match.journal.forgetBefore(oldest - this.#reachTicks);
  }

  #schedule(atMs: number, action: () => void): void {
    this.clock.timer(() => (this.#healed ? undefined : action())).at(atMs);
  }

  #befall({ kind, seat, durationMs }: Incident): void {
    const client = seat === null ? undefined : this.clients[seat];
    if (kind === "pause") (client?.clock ?? this.serverClock).pause(durationMs);
    else if (kind === "reconnect") client?.driver?.reconnect();
    // One that leaves before the start would keep the others waiting for ever.
    else if (kind === "leave") this.judge.tick > 0 && this.#leave(client as SimulatedClient, durationMs);
    else client?.network.cut(kind === "uplink-outage" ? "up" : "down", durationMs);
  }

  #leave(client: SimulatedClient, awayMs: number): void {
    if (client.driver === null) return;
    // Churn is there to run `leave`, which a lost goodbye would put off until the grace period is over.
    if (this.judge.spec.churn) client.network.healLink();
    client.leave();
    if (awayMs > 0) this.#replace(client, awayMs);
  }

  /** Has a new player take a seat, once the authority has freed it. */
  #replace(client: SimulatedClient, afterMs: number): void {
    this.#schedule(this.clock.now() + afterMs, () => {
      if (this.server.end.match.roster.at(client.seat) === undefined) client.join();
      else this.#replace(client, afterMs);
    });
  }
}

/** How far the journal must reach back from the oldest tick that a client holds. */
function reachTicksOf({ host, sampling }: Judge): number {
  const { model } = host;
  const { maxRollbackTicks } = model.netcode;
  // A correction starts within a rollback of what is confirmed, and its input may have been dropped a window earlier.
  if (model.hasPeers) return maxRollbackTicks === 0 ? 1 : maxRollbackTicks + model.ticksIn(INPUT_WINDOW_MS);
  // What a game asks of a link is weighed over the journal, and a fault is played again without sampling for that.
  if (!sampling.isOn) return model.ticksIn(JOURNAL_MS);
  return model.ticksIn(SAMPLED_REACH_MS) + (model.historyTicks > 0 ? model.historyTicks + host.rerunsTicks : 0);
}
