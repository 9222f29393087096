import type { Model } from "../../game/model.js";
import { Tick } from "../../simulate/tick.js";
import type { FollowerEnd } from "../session/follower.js";
import { message, Topic } from "../wire/messages.js";
import { MAX_MESSAGE_BYTES } from "../wire/reliable.js";
import { adoptTick, type Baseline } from "./baseline.js";
import { BundleLog } from "./bundle-log.js";
import type { Inheritance } from "./handover.js";
import { KeptCommands } from "./kept-commands.js";
import type { SequencerPacket } from "./sequencer-packet.js";

/** The most bytes of bundles in one offer, which leaves room for the message's header. */
const OFFER_BYTES = MAX_MESSAGE_BYTES - 16;
const LENGTH_BYTES = 3;

/** Whether a peer's confirmed ticks are the sequencer's own, as far as one packet shows. */
export type HistoryMatch = "same" | "other" | "unknown";

/**
 * A peer's part in a change of host. It keeps what it needs to become the host, and sends a new host what that lacks.
 */
export class HostMigration {
  readonly commands = new KeptCommands((lost) => this.#end.reportUndelivered(lost));
  readonly #model: Model;
  readonly #end: FollowerEnd;
  readonly #log: BundleLog;
  #awaySeats = 0;
  #hasOffered = false;
  /**
   * The first tick that the present host announced in play. Every command of this peer's that an earlier host ran is in
   * the log by that tick.
   */
  #metAtTick: number | undefined;

  constructor(model: Model, end: FollowerEnd) {
    this.#model = model;
    this.#end = end;
    this.#log = new BundleLog(model);
  }

  /** The tick and log from which this peer would carry on as the host. */
  makeInheritance(confirmed: Tick, formerHost: string): Inheritance {
    const tick = adoptTick(this.#model, new Tick(this.#model), confirmed);
    return { tick, log: this.#log.clone(), formerHost, awaySeats: this.#awaySeats };
  }

  restart(baseline: Baseline): void {
    this.#log.restart(baseline.tick.number, baseline);
    this.commands.settle(this.#log.seats);
  }

  /** Logs a confirmed tick, whose bundle is in `packet` between `from` and `to`. */
  confirmed(tick: Tick, identities: readonly string[], packet: Uint8Array, from: number, to: number): void {
    this.#log.add(packet, tick, identities, from, to);
    if (tick.commands.length + tick.leaves.length > 0) this.commands.settle(this.#log.seats);
  }

  meetHost(): void {
    this.commands.hold();
    this.#hasOffered = false;
    this.#metAtTick = undefined;
  }

  /** Compares this peer's ticks with the sequencer's, and offers a new host those that it lacks. */
  hear({ tick, isGathering, firstTick, lineage, awaySeats }: SequencerPacket): HistoryMatch {
    const log = this.#log;
    if (!isGathering) this.#awaySeats = awaySeats;
    if (log.newest > tick && (!isGathering || log.floor > tick)) return "other";
    const own = log.lineageAt(firstTick - 1);
    if (own === undefined || lineage === undefined) return "unknown";
    if (own !== lineage) return "other";
    if (!isGathering) this.#metAtTick ??= tick;
    else if (log.newest > tick && !this.#hasOffered) return this.#offer(tick + 1) ? "same" : "other";
    return "same";
  }

  /** Sends the commands that wait, once it is known which have run. */
  releaseCommands(seat: number | null): void {
    if (!this.commands.isHeld || seat === null || this.#log.newest < (this.#metAtTick ?? Infinity)) return;
    const record = this.#log.seats.get(seat);
    if (record !== undefined) this.commands.release(this.#end.channel, seat, record);
  }

  /** Sends the new host the bundles from `firstTick` on. Returns false if one is too large for a message. */
  #offer(firstTick: number): boolean {
    this.#hasOffered = true;
    for (let next = firstTick; next <= this.#log.newest; ) {
      const first = next;
      const offer = message(Topic.bundles, "An offer of bundles", (w) => {
        w.varint(first);
        for (let bytes = this.#log.at(next); bytes !== undefined; bytes = this.#log.at(++next)) {
          if (w.byteLength + LENGTH_BYTES + bytes.length > OFFER_BYTES) break;
          w.varint(bytes.length);
          w.bytes(bytes);
        }
        w.varint(0);
      });
      if (next === first) return false;
      this.#end.channel.send(offer);
    }
    return true;
  }
}
