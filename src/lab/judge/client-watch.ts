import { playerAt } from "../../game/state.js";
import type { Sight } from "../../game/visibility.js";
import { CorrectionGauge, isLarge } from "../../netcode/correction-gauge.js";
import type { SeatFeed } from "../../netcode/session/authority.js";
import type { ClientListener } from "../../netcode/session/follower.js";
import type { Correction } from "../../netcode/session/prediction.js";
import type { Snapshot } from "../../netcode/session/snapshot-history.js";
import type { Desync } from "../../netcode/wire/desync.js";
import type { GameEvent, Tick } from "../../simulate/tick.js";
import { THE_BOT } from "../faults/fault-log.js";
import type { Machine } from "../machine/machine.js";
import { addCounts, SeatHealth, type SeatHealthData } from "../results/seat-health.js";
import { ChronicWatch } from "./audit/chronic.js";
import type { Judge } from "./judge.js";
import { VisibilityWatch } from "./visibility-watch.js";

/** What one of a client's connections counted, on both sides. */
export interface LineBooks {
  readonly bytesUp: number;
  readonly bytesDown: number;
  /** How many inputs the client sent on it. */
  readonly sent: number;
  /** Null if the authority never gave it a seat. */
  readonly inputs: Pick<SeatFeed, "queue" | "firstNumber"> | null;
}

/** Checks what one seat's client is told against what the authority did, and keeps its health and its books. */
export class ClientWatch {
  readonly seat: number;
  readonly machine: Machine;
  readonly health = new SeatHealth();
  /** The listener to give to this seat's client. */
  readonly listener: Required<
    Pick<
      ClientListener,
      "snapshot" | "event" | "corrected" | "measured" | "ended" | "rebased" | "rewound" | "diverged" | "desynced"
    >
  >;
  /** Confirmed events that it has yet to be told of. */
  readonly owedEvents: GameEvent[] = [];
  /** The tick of its newest snapshot, or −1. */
  tick = -1;
  /** Told whenever it learns of a newer confirmed tick. */
  onTick: (() => void) | undefined;

  readonly #judge: Judge;
  readonly #gauge: CorrectionGauge;
  readonly #chronic = new ChronicWatch();
  readonly #sightWatch: VisibilityWatch | undefined;
  #isWhole = true;
  #isPresent = false;
  #sawEnd = false;
  /** What the client knew of its link at its newest snapshot. */
  #isLimited = false;
  /** Whether its present connection has brought it a state. Undefined in a live match, which does not call `dialled`. */
  #isFollowing: boolean | undefined;
  /** Set from the tick at which a peer finds its own state wrong, until its repair. */
  #wrongTick: number | undefined;

  /** Adds itself to the judge's clients, so create the watches in the order of their seats. */
  constructor(judge: Judge, seat: number, machine: Machine) {
    const { rttMs, tickSkewMs, inputDelayMs, rollbackTicks } = this.health.summaries;
    this.#judge = judge;
    this.seat = seat;
    this.machine = machine;
    this.#gauge = new CorrectionGauge(machine.model);
    this.#sightWatch = judge.sight && new VisibilityWatch(machine.model, judge.sight, seat);
    this.listener = {
      snapshot: (snapshot) => this.#checkSnapshot(snapshot),
      event: (event) => judge.checksTicks && this.#checkEvent(event),
      corrected: (correction) => this.#corrected(correction),
      measured: (roundTripMs, skewMs, delayMs, isLimited) => {
        this.#isLimited = isLimited;
        if (roundTripMs !== null) rttMs.add(roundTripMs);
        tickSkewMs.add(skewMs);
        judge.anomalies.skew(seat, skewMs);
        inputDelayMs.add(delayMs);
      },
      rebased: (tick) => this.#rebased(tick),
      rewound: (_seen, _settled, depthTicks) => depthTicks > 0 && rollbackTicks.add(depthTicks),
      diverged: ({ confirmed }) => {
        this.#wrongTick ??= confirmed;
      },
      desynced: (desync) => this.#repaired(desync),
      ended: () => {
        this.#sawEnd = true;
      },
    };
    judge.clients.push(this);
  }

  /**
   * Whether the client agrees with the server. Each snapshot was checked as it arrived, so it only needs to have the
   * last.
   */
  get agrees(): boolean {
    return (
      !this.#isPresent ||
      (this.#sawEnd && this.#isWhole && this.owedEvents.length === 0 && this.tick === this.#judge.tick)
    );
  }

  /** The oldest confirmed tick that it may yet ask about. */
  get oldestTick(): number {
    return this.#isPresent ? (this.#wrongTick ?? this.tick) : Number.POSITIVE_INFINITY;
  }

  /** A new client is about to connect for this seat. */
  arrived(): void {
    this.#isPresent = true;
    this.owedEvents.length = 0;
    this.tick = -1;
  }

  /** The client has opened a connection. */
  dialled(): void {
    this.#isFollowing = false;
  }

  /** The client has stopped for good, and is owed nothing more. */
  left(): void {
    this.#isPresent = this.#isLimited = false;
  }

  /**
   * Notes that the client threw. The others play on, which gives the audit time to find out what this machine lacked.
   */
  crashed(error: unknown): void {
    this.#judge.audit.clientThrew(this.machine, error);
    this.#judge.faults.addThrown(error, this.machine, THE_BOT, this.tick);
    this.left();
  }

  /** Returns whether the player should join again as a newcomer. */
  refused({ reason, message }: { readonly reason: string; readonly message: string }): boolean {
    this.left();
    if (reason === "behind") this.#judge.play.report(this.seat, { name: "dismissed" });
    // Two refusals are expected: of a player who was away beyond the grace period, and of one who came after the end.
    else if (reason !== "token" && reason !== "ended")
      this.#desync("handshake", `was refused by the server. ${message}`);
    return reason === "token";
  }

  /** Notes a confirmed tick. `isTold` is whether the authority sends this seat the tick's events. */
  confirm(tick: Tick, isTold: boolean): void {
    if (playerAt(tick.state, this.seat) !== undefined) {
      this.health.counts.seatedTicks++;
      if (this.#isLimited) this.health.limitedTicks++;
    }
    if (!isTold || !this.#isPresent) return;
    const { events, hasPeers } = this.machine.model;
    const { sight } = this.#judge;
    for (const event of tick.events) {
      const seen = sight?.sightOfEvent(playerAt(tick.state, this.seat), event, tick);
      if (seen ?? (hasPeers || !events.of(event.name).serverOnly))
        this.owedEvents.push(sight?.shownEvent(event, seen as Sight) ?? event);
    }
  }

  /** Adds one connection to the books. Call it once for each, at the end. */
  book({ bytesUp, bytesDown, sent, inputs }: LineBooks): void {
    const { counts } = this.health;
    counts.bytesUp += bytesUp;
    counts.bytesDown += bytesDown;
    if (inputs === null) return;
    const { queue, firstNumber } = inputs;
    const { ticks, missedTicks, ...fates } = queue.ledger;
    addCounts(this.health.inputs, { ...fates, sent, pending: firstNumber + sent - 1 - queue.acknowledged });
    counts.ticks += ticks;
    counts.missedTicks += missedTicks;
  }

  /** Reports what can only be judged over the whole match, and returns the seat's health. */
  close(): SeatHealthData {
    const { sent, applied, lost, late, evicted, pending } = this.health.inputs;
    const accounted = applied + lost + late + evicted + pending;
    if (accounted !== sent) this.#desync("ledger", `sent ${sent} inputs, and the ledger accounts for ${accounted}.`);
    if (this.#wrongTick !== undefined)
      this.#repaired({ tick: this.#wrongTick, field: null, explanation: "it was never repaired" });
    this.#chronic.close(this.seat, this.machine.config, this.#judge.faults);
    return this.health.toData();
  }

  #checkSnapshot(snapshot: Snapshot): void {
    const { tick, state, isWhole = true } = snapshot;
    this.#isWhole = isWhole;
    if (this.#isFollowing === false) this.#isFollowing = true;
    if (tick > this.tick) this.onTick?.();
    this.tick = tick;
    this.#chronic.snapshots++;
    if (this.#wrongTick !== undefined) {
      this.#forgetEvents(tick);
      return;
    }
    const judge = this.#judge;
    if (!judge.checksTicks) return;
    // Selecting what a seat may see costs as much as sending it. A wrong thing stays wrong until the seat's turn.
    const isDue = this.#sightWatch && (judge.isOver || judge.sampling.coversSeat(this.seat, tick));
    const difference =
      this.#sightWatch === undefined
        ? judge.differenceFromServer(tick, state)
        : this.#sightWatch.differenceOf(snapshot, isDue ? judge.journalled(tick)?.state : undefined);
    if (difference !== undefined)
      this.#desync("snapshot", `decoded a snapshot that is not the server's state (${difference}).`);
  }

  #checkEvent(event: GameEvent): void {
    if (this.#wrongTick !== undefined || this.#judge.play.hasMissedEvents(this.seat)) {
      this.#forgetEvents(event.tick);
      return;
    }
    const owed = this.owedEvents.shift();
    const { ops } = this.machine.model.events.of(event.name);
    const same = owed?.name === event.name && owed.tick === event.tick && owed.seat === event.seat;
    if (
      !same ||
      !ops.equal(this.machine.model.hasPeers ? owed.data : ops.copyVisible(ops.create(), owed.data), event.data)
    ) {
      this.#desync(
        "events",
        `was told of "${event.name}" at tick ${event.tick} out of order, twice or with other data.`,
      );
    }
  }

  /** A peer may skip to a whole state, and so past events, only as it connects or is repaired. */
  #rebased(tick: number): void {
    const [owed] = this.owedEvents;
    if (this.#isFollowing && this.#wrongTick === undefined && owed !== undefined && owed.tick <= tick)
      this.#desync("events", `was connected, and was never told of "${owed.name}" at tick ${owed.tick}.`);
    this.#forgetEvents(tick);
  }

  #forgetEvents(upToTick: number): void {
    while ((this.owedEvents[0]?.tick ?? Number.POSITIVE_INFINITY) <= upToTick) this.owedEvents.shift();
  }

  #repaired({ tick, field, explanation }: Desync): void {
    this.#wrongTick = undefined;
    const message = `Seat ${this.seat}'s confirmed state differs from the sequencer's (${explanation}).`;
    this.#judge.faults.add({ kind: "desync", about: "snapshot", tick, field, message });
  }

  #corrected(correction: Correction): void {
    const { counts, byCause, summaries } = this.health;
    counts.corrections++;
    if (!this.#judge.checksTicks) return;
    const { size, abnormal, isWarmingUp, threshold } = this.#gauge.measure(correction);
    if (abnormal) counts.abnormal++;
    if (isLarge(this.machine.model, this.#gauge, correction)) counts.snapped++;
    if (Number.isFinite(size)) summaries.size.add(size);
    const explanation = this.#judge.explain(correction.misprediction);
    const { tick, cause } = explanation;
    byCause[cause]++;
    const verdict = isWarmingUp ? "unjudged" : abnormal ? "abnormal" : "normal";
    this.#judge.closeUp?.corrected(this.seat, { tick, size, threshold, verdict, cause });
    this.#chronic.add(explanation);
  }

  #desync(about: string, what: string): void {
    this.#judge.faults.add({ kind: "desync", about, tick: this.#judge.tick, message: `Seat ${this.seat} ${what}` });
  }
}
