import type { Model } from "../../game/model.js";
import type { Tick } from "../../simulate/tick.js";
import type { Member } from "../session/roster.js";
import { type BundleLog, KEPT_MS } from "./bundle-log.js";

/** How long a new host waits for the other peers to notice the change, look up the new host and connect. */
const GATHER_MS = 8000;

/** What a peer brings to the sequencer that it starts, when the host has gone. */
export interface Inheritance {
  /** The peer's newest confirmed tick. `log` holds the bundles up to it. */
  readonly tick: Tick;
  readonly log: BundleLog;
  /** The identity of the host that has gone, and one bit for each seat that had no link to it. Neither is waited for. */
  readonly formerHost: string;
  readonly awaySeats: number;
}

/**
 * A new host's wait for the other peers. The old host's last bundles may have reached some and not others, and what
 * any peer has confirmed must stand. So it takes the ticks that they have and it lacks, before it makes any.
 */
export class Handover {
  readonly #inheritance: Inheritance;
  /** The last tick that a peer may supply. No peer keeps enough bundles to have a later one. */
  readonly #lastTick: number;
  #turnsLeft: number;

  constructor(model: Model, inheritance: Inheritance) {
    this.#inheritance = inheritance;
    this.#lastTick = inheritance.tick.number + model.ticksIn(KEPT_MS);
    this.#turnsLeft = model.ticksIn(GATHER_MS);
  }

  /**
   * Whether a member may supply a tick. The former host may not, because nobody else played what it ran while cut off.
   */
  takes({ identity }: Member, tick: number): boolean {
    return identity !== this.#inheritance.formerHost && tick <= this.#lastTick;
  }

  /** Counts one turn. Returns whether every player is back and has nothing more to give, or the time is up. */
  isOver(members: readonly Member[], currentTick: number): boolean {
    const isSettled = (member: Member): boolean => {
      const { seat, connection } = member;
      if (seat === null || !this.takes(member, currentTick + 1)) return true;
      if (connection === null) return (this.#inheritance.awaySeats & (1 << seat)) !== 0;
      return connection.lastSequence > 0 && connection.baseTick <= currentTick;
    };
    return --this.#turnsLeft <= 0 || members.every(isSettled);
  }
}
