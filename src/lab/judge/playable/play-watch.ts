import type { ClientDriver } from "../../../client/driver.js";
import type { Clock, Timer } from "../../../kit/clock.js";
import type { ServerMatch } from "../../../netcode/server-match.js";
import { MAX_PACKET_BYTES } from "../../../netcode/wire/protocol.js";
import type { Sightlines } from "../../../simulate/visibility/sightlines.js";
import type { Network } from "../../../transport/simulated/network.js";
import type { SimulatedLink } from "../../../transport/simulated/simulated-link.js";
import type { FaultLog } from "../../faults/fault-log.js";
import type { Machine } from "../../machine/machine.js";
import type { Conditions } from "../../plan/conditions.js";
import { Demand } from "./demand.js";
import { type Evidence, explainSymptom, explainUnplayed, type Verdict } from "./explain.js";
import { BEHIND_MS, READING_MS, SeatProgress, type Symptom } from "./seat-progress.js";

/** After an outage, a pause or a dip, a link counts as up again this much later, plus its round trip. */
const SETTLE_MS = 1000;
/** A seat that is this far behind when the match ends, or has waited this long for a state, is followed further. */
const MIN_AWAITED_MS = 1000;
/** A match went unplayed if all its seats together had an input applied in less than this share of its ticks. */
const MIN_PLAYED_SHARE = 0.2;

/** What the watch reads of one simulated player's machine. */
export interface WatchedClient {
  /** Null while nobody is in the seat. */
  readonly driver: ClientDriver | null;
  readonly network: { readonly link: SimulatedLink | undefined; readonly isDipping: boolean };
}

/** How far the judge has seen one client get. */
interface ClientWatch {
  readonly seat: number;
  readonly tick: number;
  readonly owedEvents: readonly { readonly tick: number }[];
}

/** What it reads of the match's judge. */
interface Judge {
  readonly aborted: boolean;
  readonly clients: readonly ClientWatch[];
  readonly faults: FaultLog;
  readonly host: Machine;
  readonly sight: Sightlines | undefined;
  readonly tick: number;
}

/** One player's stay in a seat. */
interface Stay {
  readonly driver: ClientDriver;
  readonly progress: SeatProgress;
  /** Its link counts as down until then. */
  downUntilMs: number;
  /** How far behind it was when its link was last up, and how long it has been read since the match ended. */
  lagMs: number;
  overtimeMs: number;
  link: LinkReader | undefined;
  /** What its earlier links dropped for their size. */
  earlierOversized: number;
  /** At the last reading: the authority's tick, and its count of this seat's applied inputs. */
  tick: number;
  ledger: object | undefined;
  applied: number;
}

/** Finds the seats that cannot play: those that never get in, stay behind, or have almost no input applied. */
export class PlayWatch {
  readonly #judge: Judge;
  readonly #authority: ServerMatch;
  /** These are by seat. */
  readonly #stays: (Stay | undefined)[] = [];
  readonly #demands: Demand[] = [];
  readonly #unplayable = new Set<number>();
  #lastLagsMs: readonly number[] = [];
  #network: Network | undefined;
  #timer: Timer | undefined;
  #applied = 0;
  /** How long the players waited for the match to start. */
  #startMs = 0;
  /** The seat that waited longest for its first state while the match ran. */
  #longestWait = { seat: 0, waitedMs: 0 };

  constructor(judge: Judge, authority: ServerMatch) {
    this.#judge = judge;
    this.#authority = authority;
  }

  /** Whether the network must stay as it is after the match, to show whether a seat would ever have caught up. */
  get isUndecided(): boolean {
    return this.#judge.clients.some(
      (watch) =>
        (this.#stays[watch.seat]?.lagMs ?? 0) >= MIN_AWAITED_MS &&
        !this.#unplayable.has(watch.seat) &&
        this.#lagMsOf(watch) > 0,
    );
  }

  /** Starts reading the seats of a simulated match. Without this, only a dismissal or a missed deadline is a fault. */
  start(clock: Clock, conditions: Conditions, clients: readonly WatchedClient[]): void {
    this.#network = conditions.network;
    const timer = clock.timer(() => {
      timer.at(clock.now() + READING_MS);
      if (this.#judge.aborted) return;
      for (const [seat, client] of clients.entries()) this.#read(seat, client, conditions, clock.now());
    });
    timer.at(clock.now() + READING_MS);
    this.#timer = timer;
  }

  /** Stops reading, before the network heals, and judges the match as a whole. */
  stop(): void {
    this.#timer?.cancel();
    const { tick, host, aborted } = this.#judge;
    if (this.#network === undefined || this.#unplayable.size > 0 || aborted) return;
    if (tick === 0) {
      // Nothing else that keeps a match from starting is known to be a fault, so the run calls the rest invalid.
      const seat = this.#stays.findIndex((stay) => oversizedOf(stay) > 0);
      if (seat !== -1) this.report(seat, { name: "outside", waitedMs: this.#startMs, download: null });
      return;
    }
    const { seat, waitedMs } = this.#longestWait;
    const playedMs = tick * host.model.tickMs;
    if (this.#applied >= MIN_PLAYED_SHARE * tick || waitedMs < Math.max(BEHIND_MS + this.#network.rttMs, playedMs / 2))
      return;
    const isOwnEnd = this.#authority.current?.ended === true;
    const verdict = explainUnplayed(this.#applied, playedMs / 1000, isOwnEnd, this.#evidenceOf(seat));
    this.#add(verdict, isOwnEnd ? "error" : "warning");
  }

  /** Call it shortly before the deadline to agree, so that `excuses` can tell who is still catching up. */
  noteLags(): void {
    this.#lastLagsMs = this.#judge.clients.map((watch) => this.#lagMsOf(watch));
  }

  /** Call it with each input that a client sends. */
  noteInput(seat: number, input: unknown): void {
    if (this.#stays[seat]?.progress.isSuspect && !this.#unplayable.has(seat)) this.#demandOf(seat).addInput(input);
  }

  /** Whether a client that missed the deadline to agree only had too much to catch up on. That makes it unplayable. */
  excuses(watch: ClientWatch): boolean {
    const earlierLagMs = this.#lastLagsMs[watch.seat] ?? 0;
    if (this.#lagMsOf(watch) < earlierLagMs)
      this.report(watch.seat, { name: "behind", lagMs: this.#lagMsOf(watch), isLoading: false });
    return this.#unplayable.has(watch.seat);
  }

  /** Whether the server has given up on some of a client's events. That makes it unplayable. */
  hasMissedEvents(seat: number): boolean {
    const hasMissed = (this.#stays[seat]?.driver.end.missedEvents ?? 0) > 0;
    if (hasMissed) this.report(seat, { name: "missed" });
    return hasMissed;
  }

  /** Makes a fault of a seat's first symptom. */
  report(seat: number, symptom: Symptom): void {
    if (this.#unplayable.has(seat)) return;
    this.#unplayable.add(seat);
    // Weighing is slow, and the other seats of a match have the same cause.
    if (this.#unplayable.size === 1) this.#add(explainSymptom(symptom, this.#evidenceOf(seat)), "error");
  }

  #read(seat: number, client: WatchedClient, conditions: Conditions, nowMs: number): void {
    const stay = this.#stayOf(seat, client, conditions.network);
    if (stay === undefined || this.#unplayable.has(seat)) return;
    const judge = this.#judge;
    const { ticks, applied } = this.#countInputs(seat, stay);
    const isUp = this.#isUp(seat, stay, client, conditions, nowMs);
    const watch = judge.clients[seat] as ClientWatch;
    const isPlaying = this.#authority.phase === "playing";
    if (judge.tick === 0) this.#startMs = nowMs;
    if (!isUp || judge.tick === 0 || (!isPlaying && this.#lagMsOf(watch) === 0)) return;

    // Inputs that queue on their way up show in the round trip. Between peers they come too late, and are not applied.
    const connection = judge.host.model.hasPeers ? undefined : this.#authority.roster.at(seat)?.connection;
    if (!isPlaying) stay.overtimeMs += READING_MS;
    const ageMs = this.#lagMsOf(watch) + stay.overtimeMs;
    const lagMs = watch.tick === -1 ? null : Math.max(ageMs, connection?.roundTrip.smoothedMs ?? 0);
    const symptom = stay.progress.read({ lagMs, download: stay.driver.end.download, ticks, applied });
    const { waitedMs } = stay.progress;
    stay.lagMs = lagMs ?? waitedMs;
    if (isPlaying && waitedMs > this.#longestWait.waitedMs) this.#longestWait = { seat, waitedMs };
    if (symptom !== undefined) this.report(seat, symptom);
  }

  /** The age of a client's newest state, or of the oldest event that it has yet to hear. */
  #lagMsOf({ tick, owedEvents }: ClientWatch): number {
    return (this.#judge.tick - Math.min(tick, owedEvents[0]?.tick ?? tick)) * this.#judge.host.model.tickMs;
  }

  #stayOf(seat: number, { driver }: WatchedClient, network: Network): Stay | undefined {
    if (driver === null) this.#stays[seat] = undefined;
    else if (driver !== this.#stays[seat]?.driver) {
      const { rttMs, jitterMs = 0, stallMs = 0, downBytesPerSec = Number.POSITIVE_INFINITY } = network;
      const delayMs = rttMs + jitterMs + stallMs + 1000 / this.#judge.host.model.netcode.snapshotRate;
      const progress = new SeatProgress(delayMs, (1000 * MAX_PACKET_BYTES) / downBytesPerSec);
      const counts = {
        lagMs: 0,
        overtimeMs: 0,
        earlierOversized: 0,
        tick: this.#judge.tick,
        ledger: undefined,
        applied: 0,
      };
      this.#stays[seat] = { driver, progress, downUntilMs: 0, link: undefined, ...counts };
    }
    return this.#stays[seat];
  }

  /** The ticks and the applied inputs since the last reading. Each connection has a ledger of its own. */
  #countInputs(seat: number, stay: Stay): { ticks: number; applied: number } {
    const { tick } = this.#judge;
    const ledger = this.#authority.feedOf(seat)?.queue.ledger;
    const total = ledger?.applied ?? 0;
    const counts = { ticks: tick - stay.tick, applied: total - (ledger === stay.ledger ? stay.applied : 0) };
    Object.assign(stay, { tick, ledger, applied: total });
    this.#applied += counts.applied;
    return counts;
  }

  #isUp(seat: number, stay: Stay, { network }: WatchedClient, conditions: Conditions, nowMs: number): boolean {
    if (network.link !== undefined && network.link !== stay.link?.link) {
      stay.earlierOversized = oversizedOf(stay);
      stay.link = new LinkReader(network.link);
      stay.progress.disturb();
    }
    const isDisturbed =
      network.isDipping ||
      conditions.incidents.some(
        (one) => (one.seat ?? seat) === seat && one.atMs <= nowMs && nowMs < one.atMs + one.durationMs + READING_MS,
      );
    if (isDisturbed) {
      stay.downUntilMs = nowMs + SETTLE_MS + conditions.network.rttMs;
      stay.progress.disturb();
    }
    return stay.link?.isPassing() === true && nowMs >= stay.downUntilMs;
  }

  #evidenceOf(seat: number): Evidence {
    const { journal, current } = this.#authority;
    const demand = this.#demandOf(seat);
    return {
      model: this.#judge.host.model,
      seat,
      network: this.#network,
      oversized: oversizedOf(this.#stays[seat]),
      whole: current === undefined ? [] : demand.whole(current),
      down: demand.down(journal),
      up: demand.up(journal),
    };
  }

  #demandOf(seat: number): Demand {
    this.#demands[seat] ??= new Demand(this.#judge.host.model, this.#judge.sight, seat);
    return this.#demands[seat];
  }

  #add(verdict: Verdict, severity: "error" | "warning"): void {
    this.#judge.faults.add({ ...verdict, kind: "unplayable", severity, tick: this.#judge.tick });
  }
}

/** Tells a burst of losses, which is a short outage, from a link that passes packets. A full queue is no outage. */
class LinkReader {
  readonly link: SimulatedLink;
  readonly #seen = { up: { packets: 0, lost: 0, isLosing: false }, down: { packets: 0, lost: 0, isLosing: false } };

  constructor(link: SimulatedLink) {
    this.link = link;
  }

  /** False if either direction lost all that it was given since the last call, or when it was last given anything. */
  isPassing(): boolean {
    for (const direction of ["up", "down"] as const) {
      const { packets, lost } = this.link.stats[direction];
      const seen = this.#seen[direction];
      if (packets > seen.packets)
        this.#seen[direction] = { packets, lost, isLosing: lost - seen.lost >= packets - seen.packets };
    }
    return !this.#seen.up.isLosing && !this.#seen.down.isLosing;
  }
}

function oversizedOf(stay: Stay | undefined): number {
  const stats = stay?.link?.link.stats;
  return (stay?.earlierOversized ?? 0) + (stats === undefined ? 0 : stats.up.oversized + stats.down.oversized);
}
