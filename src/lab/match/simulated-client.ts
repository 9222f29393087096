import { ClientDriver } from "../../client/driver.js";
import { createRandom, deriveSeed } from "../../game/random.js";
import type { GameEvent } from "../../game/tick.js";
import type { MachineClock } from "../../kit/machine-clock.js";
import { BotPlayer } from "../../netcode/bot-player.js";
import type { ClientListener } from "../../netcode/client-end.js";
import type { Connection } from "../../netcode/connection.js";
import { CorrectionGauge } from "../../netcode/correction-gauge.js";
import type { Refusal } from "../../netcode/handshake.js";
import type { Correction } from "../../netcode/prediction.js";
import type { Snapshot } from "../../netcode/snapshot-history.js";
import type { PacketFilter, SimulatedLink } from "../../transport/simulated-link.js";
import { BotWatch } from "../audit/bot-watch.js";
import { ChronicWatch } from "../audit/chronic.js";
import type { Machine } from "./machine.js";
import { addCounts, SeatHealth } from "./seat-health.js";
import type { Stage } from "./stage.js";

/** One connection, seen from both sides. */
interface Line {
  readonly link: SimulatedLink;
  readonly connection: Connection;
  sent: number;
}

/** One player's machine in the lab: the production client, a bot at its controls, and the checks on what it is told. */
export class SimulatedClient {
  readonly seat: number;
  readonly machine: Machine;
  readonly clock: MachineClock;
  readonly health = new SeatHealth();
  readonly bot: BotPlayer;
  /** Null before it joins and after it leaves. */
  driver: ClientDriver | null = null;
  /** Confirmed events that it has yet to be told of. */
  readonly owedEvents: GameEvent[] = [];
  /** Whether it has been told that the match is over. */
  sawEnd = false;
  /** Put on each of its links. */
  filter: PacketFilter | null = null;

  readonly #stage: Stage;
  readonly #gauge: CorrectionGauge;
  readonly #chronic = new ChronicWatch();
  readonly #botWatch: BotWatch;
  readonly #random: () => number;
  readonly #lines: Line[] = [];
  /** By direction, on the stage's clock. An outage outlasts a reconnect. */
  readonly #cutUntilMs = { up: 0, down: 0 };

  constructor(stage: Stage, seat: number, machine: Machine, clock: MachineClock) {
    this.#stage = stage;
    this.seat = seat;
    this.machine = machine;
    this.clock = clock;
    this.bot = new BotPlayer(machine.config, machine.model, seat, stage.spec.seed);
    this.#botWatch = new BotWatch(stage.program, machine, stage.faults);
    this.#gauge = new CorrectionGauge(machine.model);
    this.#random = createRandom(deriveSeed(stage.spec.seed, `client ${seat}`));
  }

  /** Its newest link. */
  get link(): SimulatedLink | undefined {
    return this.#lines.at(-1)?.link;
  }

  /** Connects as a new player. */
  join(): void {
    const { model } = this.machine;
    let join: unknown;
    try {
      join = this.bot.join();
    } catch (error) {
      this.#stage.abort(error, "join");
      return;
    }
    this.owedEvents.length = 0;
    this.driver = new ClientDriver({
      model,
      observer: this.machine,
      join,
      clock: this.clock,
      random: this.#random,
      dial: (opened) => opened(this.#dial().client),
      input: () => this.#input(),
      listener: this.#listener(),
      onError: (error) => this.#crashed(error),
    });
  }

  leave(): void {
    this.driver?.stop(true);
    this.driver = null;
  }

  /** Loses, or on a stream holds up, everything in one direction for a while. 0 ends that. */
  cut(direction: "up" | "down", durationMs: number): void {
    this.#cutUntilMs[direction] = this.#stage.clock.now() + durationMs;
    this.link?.cut(direction, durationMs);
  }

  /** Adds what its connections' ledgers and links counted to its health. Call it once, at the end. */
  closeBooks(): void {
    const { counts, inputs } = this.health;
    this.#chronic.close(this.seat, this.machine.config, this.#stage.faults);
    for (const { link, connection, sent } of this.#lines) {
      counts.bytesUp += link.stats.up.bytes;
      counts.bytesDown += link.stats.down.bytes;
      if (connection.inputs === null) continue;
      const { queue, firstNumber } = connection.inputs;
      const { ticks, missedTicks, ...fates } = queue.ledger;
      addCounts(inputs, { ...fates, sent, pending: firstNumber + sent - 1 - queue.acknowledged });
      counts.ticks += ticks;
      counts.missedTicks += missedTicks;
    }
  }

  #dial(): SimulatedLink {
    const stage = this.#stage;
    const link = stage.createLink(`${this.seat} ${this.#lines.length}`, this.clock);
    link.filter = this.filter;
    for (const direction of ["up", "down"] as const) {
      const leftMs = this.#cutUntilMs[direction] - stage.clock.now();
      if (leftMs > 0) link.cut(direction, leftMs);
    }
    this.#lines.push({ link, connection: stage.server.attach(link.server, this.seat), sent: 0 });
    return link;
  }

  #input(): unknown {
    const { end } = this.driver as ClientDriver;
    const input = this.#botWatch.ask(this.bot, end);
    (this.#lines[this.#lines.length - 1] as Line).sent++;
    return input;
  }

  #listener(): ClientListener {
    const { rttMs, tickSkewMs } = this.health.summaries;
    return {
      refused: (refusal) => this.#refused(refusal),
      snapshot: (snapshot) => this.#checkSnapshot(snapshot),
      event: (event) => this.#checkEvent(event),
      corrected: (correction) => this.#corrected(correction),
      measured: (roundTripMs, skewMs) => {
        if (roundTripMs !== null) rttMs.add(roundTripMs);
        tickSkewMs.add(skewMs);
      },
      ended: () => {
        this.sawEnd = true;
      },
    };
  }

  /** The others play on, which gives the audit time to find out what this machine lacked. */
  #crashed(error: unknown): void {
    this.#stage.audit.clientThrew(this.machine, error);
    this.#stage.faults.addThrown(error, this.machine.name, "the bot", this.driver?.end.tick ?? 0);
    this.driver = null;
  }

  #refused({ reason, message }: Refusal): void {
    this.driver = null;
    // Away for longer than the game's grace period, or too late for the match.
    if (reason === "token") this.join();
    else if (reason !== "ended") this.#desync("handshake", `was refused by the server. ${message}`);
  }

  #checkSnapshot({ tick, state }: Snapshot): void {
    this.#chronic.snapshots++;
    this.#botWatch.snapshot = state;
    const difference = this.#stage.differenceFromServer(tick, state);
    if (difference !== undefined)
      this.#desync("snapshot", `decoded a snapshot that is not the server's state (${difference}).`);
  }

  #checkEvent(event: GameEvent): void {
    const owed = this.owedEvents.shift();
    const { ops } = this.machine.model.events.of(event.name);
    const same = owed?.name === event.name && owed.tick === event.tick && owed.seat === event.seat;
    if (!same || !ops.equal(ops.copyVisible(ops.create(), owed.data), event.data)) {
      this.#desync(
        "events",
        `was told of "${event.name}" at tick ${event.tick} out of order, twice or with other data.`,
      );
    }
    this.bot.hear(event);
  }

  #corrected({ seen, settled, misprediction }: Correction): void {
    const { counts, byCause, summaries } = this.health;
    const { size, abnormal } = this.#gauge.measure(seen, settled);
    counts.corrections++;
    if (abnormal) counts.abnormal++;
    if (this.#gauge.isLarge(seen, settled)) counts.snapped++;
    if (Number.isFinite(size)) summaries.size.add(size);
    const explanation = this.#stage.explain(misprediction);
    byCause[explanation.cause]++;
    this.#chronic.add(explanation);
  }

  #desync(about: string, what: string): void {
    this.#stage.faults.add({ kind: "desync", about, tick: this.#stage.tick, message: `Seat ${this.seat} ${what}` });
  }
}
