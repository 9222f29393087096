import { setTimeout as sleep } from "node:timers/promises";
import { RefusedError } from "../../client/sockets/open-link.js";
import { Summary, type SummaryData } from "../../metrics/summary.js";
import { UsageError } from "../../node/usage-error.js";
import type { Tick } from "../../simulate/tick.js";
import type { ServerDriver } from "../../transport/server-driver.js";
import { ClientWatch } from "../judge/client-watch.js";
import { AGREEMENT_DEADLINE_MS, Judge } from "../judge/judge.js";
import type { Program } from "../machine/program.js";
import { record } from "../match/record.js";
import { startServerBot } from "../match/server-bot.js";
import { type Conditions, conditionsOf } from "../plan/conditions.js";
import type { MatchResult } from "../results/match-result.js";
import type { MatchSpec } from "../results/match-spec.js";
import { clientAt } from "../results/whereabouts.js";
import type { LiveHost } from "./live-host.js";
import { peerHost } from "./peer-host.js";
import { LOOPBACK_ADDRESS, type Players } from "./players.js";
import type { Departure, LiveSeat, SeatOwner } from "./seat/seat.js";
import { serverHost } from "./server-host.js";

/** A client that has not been welcomed by then has given up, and the match will never start. */
const START_DEADLINE_MS = 20_000;
const POLL_MS = 20;
/** How often the audit gets the chance to load a fresh instance. */
const REFRESH_MS = 1000;

/** What a live match showed. */
export interface LiveResult extends MatchResult {
  /** The ticks that the server and the clients never ran, because this machine was too busy. */
  readonly droppedTicks: number;
  readonly signalledLinks: number;
  /** By seat. */
  readonly transportRttMs: readonly SummaryData[];
  /** Null if there was no fault. */
  readonly recording: Uint8Array | null;
}

/** One seat, as the match sees it. */
interface Place {
  readonly watch: ClientWatch;
  readonly transportRttMs: Summary;
  seat?: LiveSeat;
}

/** Plays one match in real time, with a production server of its own or, between peers, a signalling server. */
export async function playLive(program: Program, spec: MatchSpec, players: Players): Promise<LiveResult> {
  let startMs: number | undefined;
  // As in the lab, every instance loads at time 0, which the audit's instances count on.
  const clock = { now: () => (startMs === undefined ? 0 : performance.now() - startMs) };
  const judge = await Judge.create(program, spec, clock, clock);
  for (let seat = 0; seat < spec.players; seat++)
    new ClientWatch(judge, seat, await judge.machine(clientAt(seat), clock));
  const isPeerToPeer = judge.host.model.hasPeers && players.transport === "datagrams";
  const host = await (isPeerToPeer ? peerHost : serverHost)(judge, players);
  try {
    const match = new LiveMatch(judge, conditionsOf(spec, program.config), host);
    await startServerBot(
      judge,
      clock,
      (name, data) => match.driver?.end.match.serverCommands.add(name, data),
      (error) => judge.abort(error, { name: "serverBot" }),
    );
    await match.seat(players);
    startMs = performance.now();
    return await match.play();
  } finally {
    await host.close();
  }
}

class LiveMatch {
  /** Undefined until the room is open. */
  driver: ServerDriver | undefined;
  readonly #judge: Judge;
  readonly #conditions: Conditions;
  readonly #places: Place[];
  readonly #timers: NodeJS.Timeout[] = [];
  readonly #host: LiveHost;
  /** Why no verdict can be reached. */
  #failure: Error | undefined;

  constructor(judge: Judge, conditions: Conditions, host: LiveHost) {
    this.#host = host;
    this.#judge = judge;
    this.#conditions = conditions;
    this.#places = judge.clients.map((watch) => ({ watch, transportRttMs: new Summary() }));
  }

  async seat(players: Players): Promise<void> {
    const { url } = this.#host;
    const { network, seats } = this.#conditions;
    const { mode, seed } = this.#judge.spec;
    for (const [seat, { clockRate }] of seats.entries()) {
      const place = this.#places[seat] as Place;
      const plan = {
        url,
        transport: players.transport,
        mode,
        seat,
        seed,
        network,
        clockRate,
        profile: this.#judge.spec.profiles?.[seat],
      };
      place.seat = await players.open(plan, this.#ownerOf(place), place.watch.machine);
    }
  }

  async play(): Promise<LiveResult> {
    const judge = this.#judge;
    const recording = record(judge);
    const driver = await this.#openRoom();
    const { match } = driver.end;
    this.#schedule();
    const startByMs = performance.now() + START_DEADLINE_MS;
    await this.#wait(() => match.phase === "ended" || (judge.tick === 0 && performance.now() > startByMs));
    const serverDrops = driver.droppedTicks;

    match.end();
    for (const timer of this.#timers) clearTimeout(timer);
    for (const { seat } of this.#places) seat?.heal();
    const agreeByMs = performance.now() + AGREEMENT_DEADLINE_MS;
    await this.#wait(() => judge.lagging === undefined || performance.now() > agreeByMs);
    const clientDrops = await Promise.all(this.#places.map((place) => this.#closeBooks(place)));
    await judge.audit.refresh();
    const result = judge.close();
    return {
      ...result,
      droppedTicks: clientDrops.reduce((sum, drops) => sum + drops, serverDrops),
      signalledLinks: this.#host.signalledLinks,
      transportRttMs: this.#places.map((place) => place.transportRttMs.toData()),
      recording: result.faults.length === 0 ? null : recording(),
    };
  }

  async #openRoom(): Promise<ServerDriver> {
    const judge = this.#judge;
    const startWith = this.#conditions.seats.filter(({ joinAtMs }) => joinAtMs === 0).length;
    const onTick = (tick: Tick): void => {
      judge.confirm(tick);
      if (!tick.ended && tick.number >= judge.lastTick) driver.end.match.end();
    };
    const driver = await this.#host.openRoom({ startWith, onTick });
    this.driver = driver;
    judge.follow(driver.end.match);
    return driver;
  }

  #schedule(): void {
    const { seats, incidents } = this.#conditions;
    for (const [seat, { joinAtMs }] of seats.entries())
      this.#timers.push(setTimeout(() => this.#join(this.#places[seat] as Place), joinAtMs));
    for (const incident of incidents) {
      // The server runs on the real clock, which cannot be paused.
      if (incident.seat === null) continue;
      const seat = this.#places[incident.seat]?.seat;
      // One that leaves before the start would keep the others waiting for ever.
      const befall = (): unknown => (incident.kind !== "leave" || this.#judge.tick > 0) && seat?.befall(incident);
      this.#timers.push(setTimeout(befall, incident.atMs));
    }
  }

  /** Lets time pass until `isDone`, or until something throws. */
  async #wait(isDone: () => boolean): Promise<void> {
    let refreshedAtMs = performance.now();
    while (this.#failure === undefined && !this.#judge.aborted && !isDone()) {
      await sleep(POLL_MS);
      if (performance.now() - refreshedAtMs < REFRESH_MS) continue;
      refreshedAtMs = performance.now();
      await this.#judge.audit.refresh();
    }
    if (this.#failure !== undefined) throw this.#failure;
  }

  #join(place: Place): void {
    const { watch, seat } = place;
    watch.arrived();
    this.#host.invite(watch.seat).then(
      (invitation) => seat?.join(invitation),
      (error: Error) => {
        const { message } = error;
        if (error instanceof RefusedError) this.#departed(place, { why: "refused", reason: error.reason, message });
        else this.#departed(place, { why: "unreachable", message });
      },
    );
  }

  #ownerOf(place: Place): SeatOwner {
    const { watch } = place;
    return {
      listener: watch.listener,
      observer: watch.machine,
      faults: this.#judge.faults,
      departed: (departure) => this.#departed(place, departure),
      threw: (error, who) => (who === "join" ? this.#judge.abort(error, { name: who }) : watch.crashed(error)),
      transportMeasured: (roundTripMs) => place.transportRttMs.add(roundTripMs),
    };
  }

  #departed(place: Place, departure: Departure): void {
    const { watch } = place;
    watch.left();
    // A room in which a rule has thrown sends everyone away.
    if (this.#judge.aborted) return;
    if (departure.why === "refused" && watch.refused(departure)) this.#join(place);
    if (departure.why === "unreachable")
      this.#failure ??= new UsageError(
        `Seat ${watch.seat} could not connect over ${LOOPBACK_ADDRESS}. ${departure.message}`,
      );
  }

  /** Returns how many ticks the seat dropped. */
  async #closeBooks({ seat, watch }: Place): Promise<number> {
    const { lines, droppedTicks } = await (seat as LiveSeat).finish();
    for (const [index, line] of lines.entries())
      watch.book({ ...line, inputs: this.#host.connectionOf(watch.seat, index)?.inputs ?? null });
    return droppedTicks;
  }
}
