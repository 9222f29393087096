import type { Model } from "../../game/model.js";
import type { Tick } from "../../game/tick.js";
import type { Member } from "../roster.js";
import type { BundleLog } from "./bundle-log.js";

/** Time for the others to notice too, to ask who the new host is, and to connect. */
const GATHER_MS = 8000;
/** No peer can be further ahead of another than this, so a peer can make up no more ticks than this. */
const MAX_AHEAD_MS = 4000;

/** What a peer brings to the sequencer that it starts, when the host has gone. */
export interface Inheritance {
  /** Its newest confirmed tick. */
  readonly tick: Tick;
  readonly log: BundleLog;
  /** By seat. */
  readonly identities: ReadonlyMap<number, string>;
  /** The identity of the host that has gone, who is not waited for. */
  readonly formerHost: string;
}

/**
 * A new host's wait for the other peers. The old host's last bundles may have reached some and not others, and what
 * any peer has confirmed must stand. So it takes the ticks that they have and it lacks, before it makes any.
 */
export class Handover {
  /** The newest tick that a peer may supply. */
  readonly lastTick: number;
  readonly #formerHost: string;
  #turnsLeft: number;

  constructor(model: Model, { tick, formerHost }: Inheritance) {
    this.lastTick = tick.number + model.ticksIn(MAX_AHEAD_MS);
    this.#formerHost = formerHost;
    this.#turnsLeft = model.ticksIn(GATHER_MS);
  }

  /** Counts one turn. Returns whether every player is back and has nothing more to give, or the time is up. */
  isOver(members: readonly Member[], currentTick: number): boolean {
    const isSettled = ({ seat, identity, connection }: Member): boolean =>
      seat === null ||
      identity === this.#formerHost ||
      (connection !== null && connection.lastSequence > 0 && connection.baseTick <= currentTick);
    return --this.#turnsLeft <= 0 || members.every(isSettled);
  }
}
