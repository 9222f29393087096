import type { Model } from "../../game/model.js";
import type { Journal } from "../../simulate/journal.js";
import type { Tick } from "../../simulate/tick.js";
import type { Connection } from "../session/connection.js";
import type { Member } from "../session/roster.js";
import { TIMEOUT_MS } from "../wire/protocol.js";
import { baselinePacket } from "./baseline.js";
import type { BundleLog } from "./bundle-log.js";

/** A peer is sent a whole state no more often than this, however often it asks. */
const BASELINE_EVERY_MS = 500;

/** A connected peer may fall this far behind, beyond the time that its state took to arrive. */
const MAX_LAG_MS = 30_000;
/** The longest that a state may take to arrive. */
const MAX_TRANSFER_MS = 15 * 60_000;

/** How far the sending of a baseline to one connection has got. */
interface BaselineProgress {
  /** The tick of the oldest baseline that it may have taken without the sequencer hearing of it, or −1. */
  tick: number;
  /** The last turn in which that was on its way, and how many turns it was. */
  sentAtTurn: number;
  transferTurns: number;
  isRepair: boolean;
  /** Set while it waits for a repair: the tick that it got wrong. */
  wrongTick: number | undefined;
}

/** Decides who is sent a whole state: a peer that has none, one that the log has left behind, and one that is wrong. */
export class BaselineSender {
  /** Counts the sequencer's rounds of packets. */
  #turn = 0;
  readonly #model: Model;
  readonly #log: BundleLog;
  readonly #journal: Journal;
  readonly #accounts = new WeakMap<Connection, BaselineProgress>();
  /** The members that have been sent a state since they last reported a desync. */
  readonly #mayReport = new WeakSet<Member>();

  constructor(model: Model, log: BundleLog, journal: Journal) {
    this.#model = model;
    this.#log = log;
    this.#journal = journal;
  }

  /** The tick after which a connection needs bundles, or −1 if it can use none. */
  startOf(connection: Connection): number {
    if (this.#isLost(connection)) return this.#accountOf(connection).tick;
    return Math.min(connection.baseTick, this.#log.newest);
  }

  requestRepair(connection: Connection, wrongTick: number): void {
    this.#accountOf(connection).wrongTick = wrongTick;
  }

  /** Counts a round of packets, and keeps the bundles that each connected peer has yet to get. */
  beginTurn(connections: readonly Connection[]): void {
    this.#turn++;
    for (const connection of connections) {
      if (connection.member === null || connection.isLeaving) continue;
      const account = this.#accountOf(connection);
      if (connection.transfer !== undefined && account.sentAtTurn >= this.#turn - 1) {
        account.sentAtTurn = this.#turn;
        account.transferTurns++;
        // The one before it has served after all.
        if (!account.isRepair && !this.#isLost(connection)) connection.downlink.transfer = undefined;
      }
      if (!this.#isLost(connection)) account.tick = -1;
      this.#log.keepAfter(this.startOf(connection));
    }
  }

  hasLeftBehind(connection: Connection): boolean {
    const start = this.startOf(connection);
    if (start < 0) return false;
    const model = this.#model;
    const excusedTicks = Math.min(model.ticksIn(MAX_TRANSFER_MS), this.#accountOf(connection).transferTurns);
    return this.#log.newest - start > excusedTicks + model.ticksIn(MAX_LAG_MS);
  }

  isDue(connection: Connection): boolean {
    const { member, lastSequence, transfer, flow, isLeaving } = connection;
    const { sentAtTurn, transferTurns, wrongTick } = this.#accountOf(connection);
    if (member === null || lastSequence === 0 || (wrongTick === undefined && !this.#isLost(connection))) return false;
    // A peer takes up its baseline with the next packet, and acknowledges it after that. One that was slow to arrive is worth a longer wait.
    const waitTicks =
      this.#model.ticksIn(BASELINE_EVERY_MS + 2 * flow.baseRttMs) +
      Math.min(transferTurns, this.#model.ticksIn(TIMEOUT_MS));
    return transfer === undefined && !isLeaving && this.#turn - sentAtTurn >= waitTicks;
  }

  /** Sends a baseline of `tick`, which must be the newest tick in the log. */
  send(connection: Connection, tick: Tick, nowMs: number): void {
    const member = connection.member as Member;
    const account = this.#accountOf(connection);
    const { wrongTick } = account;
    const repair = wrongTick === undefined ? undefined : { evidence: this.#journal.at(wrongTick)?.state };
    const start = { seats: this.#log.seats, lineage: this.#log.lineageAt(tick.number) as number };
    const { downlink } = connection;
    downlink.sendState(baselinePacket(this.#model, downlink.session, { ...start, tick, repair }), nowMs);
    // A peer whose acknowledgements were lost carries on from the earlier one, and so skips no event.
    if (account.tick < 0) {
      account.tick = tick.number;
      account.transferTurns = 0;
    }
    account.sentAtTurn = this.#turn;
    account.isRepair = repair !== undefined;
    account.wrongTick = undefined;
    this.#mayReport.add(member);
  }

  /** Whether a member may report a desync: once for each state that it is sent. */
  takeReport(member: Member): boolean {
    return this.#mayReport.delete(member);
  }

  #isLost({ baseTick }: Connection): boolean {
    return baseTick < 0 || baseTick < this.#log.floor;
  }

  #accountOf(connection: Connection): BaselineProgress {
    let account = this.#accounts.get(connection);
    if (account === undefined) {
      account = {
        tick: -1,
        sentAtTurn: Number.NEGATIVE_INFINITY,
        transferTurns: 0,
        isRepair: false,
        wrongTick: undefined,
      };
      this.#accounts.set(connection, account);
    }
    return account;
  }
}
