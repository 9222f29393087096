import type { Model } from "../../game/model.js";
import type { Journal } from "../../simulate/journal.js";
import type { Tick } from "../../simulate/tick.js";
import type { Connection } from "../session/connection.js";
import type { Member } from "../session/roster.js";
import { MAX_MESSAGE_BYTES } from "../wire/reliable.js";
import { baselineMessages } from "./baseline.js";
import type { BundleLog } from "./bundle-log.js";

/** A peer is sent a whole state no more often than this, however often it asks. */
const BASELINE_EVERY_MS = 500;

/** How far the sending of a baseline to one connection has got. */
interface BaselineProgress {
  /** The tick of the last baseline that it was sent, or −1. */
  tick: number;
  sentAtTurn: number;
  /** How many messages its channel had taken by the end of that baseline. */
  messages: number;
  /** Set while it waits for a repair: the tick that it got wrong. */
  wrongTick: number | undefined;
}

/** Decides who is sent a whole state: a peer that has none, one that the log has left behind, and one that is wrong. */
export class BaselineSender {
  /** Counts the sequencer's rounds of packets. */
  turn = 0;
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

  isDue(connection: Connection): boolean {
    const { member, lastSequence } = connection;
    const { sentAtTurn, messages, wrongTick } = this.#accountOf(connection);
    if (member === null || lastSequence === 0 || (wrongTick === undefined && !this.#isLost(connection))) return false;
    const { sent, unacknowledged, unacknowledgedBytes } = member.channel;
    // The previous baseline may still be on its way, even from before a reconnect.
    if (sent - unacknowledged < messages || unacknowledgedBytes > MAX_MESSAGE_BYTES) return false;
    return this.turn - sentAtTurn >= this.#model.ticksIn(BASELINE_EVERY_MS);
  }

  /** Sends a baseline of `tick`, which must be the newest tick in the log. */
  send(connection: Connection, tick: Tick): void {
    const member = connection.member as Member;
    const { channel } = member;
    const account = this.#accountOf(connection);
    const { wrongTick } = account;
    const repair = wrongTick === undefined ? undefined : { evidence: this.#journal.at(wrongTick)?.state };
    const start = { seats: this.#log.seats, lineage: this.#log.lineageAt(tick.number) as number };
    for (const piece of baselineMessages(this.#model, { ...start, tick, repair })) channel.send(piece);
    account.tick = tick.number;
    account.sentAtTurn = this.turn;
    account.messages = channel.sent;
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
      account = { tick: -1, sentAtTurn: Number.NEGATIVE_INFINITY, messages: 0, wrongTick: undefined };
      this.#accounts.set(connection, account);
    }
    return account;
  }
}
