// The random faults of a simulated link. Each kind has its own random stream and draws for every packet, whatever
// becomes of it, so that switching one kind off leaves the others exactly as they were.

import { createRandom, deriveSeed } from "../../math/random.js";
import type { Network } from "./network.js";

/** The shortest retransmission timeout of common TCP stacks. */
const MIN_RETRANSMIT_MS = 200;
/** A field that starts as an integer costs its compiled code when a later network makes it a fraction. */
const UNSET = Number.NaN;

/** The delay, loss and duplication of one direction. `draw` decides them for the next packet. */
export class PacketFaults {
  /** The packet's one-way delay. */
  delayMs = UNSET;
  isLost = false;
  isDuplicated = false;
  /** The mean one-way delay. */
  oneWayMs = UNSET;
  /** How long a stream takes to notice a loss and send the packet again. */
  retransmitMs = UNSET;
  mayReorder = false;

  readonly #delayRandom: () => number;
  readonly #lossRandom: () => number;
  readonly #duplicateRandom: () => number;
  #spreadMs = UNSET;
  /** Where the last delay lay in the spread, from 0 to 1. */
  #position = 0.5;
  #lastSentAtMs = Number.NEGATIVE_INFINITY;
  #lossChance = UNSET;
  #burstStartChance = UNSET;
  #burstStayChance = UNSET;
  #duplicateChance = UNSET;

  constructor(seed: number) {
    this.#delayRandom = createRandom(deriveSeed(seed, "delay"));
    this.#lossRandom = createRandom(deriveSeed(seed, "loss"));
    this.#duplicateRandom = createRandom(deriveSeed(seed, "duplicate"));
  }

  configure({ rttMs, jitterMs = 0, lossPct = 0, burstPackets = 1, reorder = false, duplicatePct = 0 }: Network): void {
    this.oneWayMs = rttMs / 2;
    this.retransmitMs = Math.max(MIN_RETRANSMIT_MS, rttMs + 4 * jitterMs);
    this.mayReorder = reorder;
    this.#spreadMs = jitterMs;
    this.#duplicateChance = duplicatePct / 100;
    // A two-state chain. Staying sets the length of a burst; starting is then chosen to give the share lost.
    const loss = lossPct / 100;
    this.#lossChance = loss;
    this.#burstStayChance = Math.max(1 - 1 / burstPackets, loss);
    this.#burstStartChance = loss < 1 ? (loss * (1 - this.#burstStayChance)) / (1 - loss) : 1;
  }

  draw(nowMs: number): void {
    this.delayMs = this.oneWayMs;
    if (this.#spreadMs > 0) this.delayMs += (this.#nextPosition(nowMs) - 0.5) * this.#spreadMs;
    this.#lastSentAtMs = nowMs;
    this.isLost = this.#lossChance > 0 && this.#lossRandom() < this.#lossChance;
    this.#lossChance = this.isLost ? this.#burstStayChance : this.#burstStartChance;
    this.isDuplicated = this.#duplicateChance > 0 && this.#duplicateRandom() < this.#duplicateChance;
  }

  #nextPosition(nowMs: number): number {
    const draw = this.#delayRandom();
    if (this.mayReorder) return draw;
    // Holding a quick packet behind a slow one would raise the mean delay. A walk that bounces off both ends stays
    // evenly spread, and cannot overtake while each step is shorter than the gap between packets.
    const reach = Math.min((nowMs - this.#lastSentAtMs) / this.#spreadMs, 1);
    const position = Math.abs(this.#position + (2 * draw - 1) * reach);
    this.#position = position > 1 ? 2 - position : position;
    return this.#position;
  }
}

/** When a link is stalled. It depends on the time alone, and both directions share it. */
export class Stalls {
  readonly #random: () => number;
  #lengthMs = 0;
  #everyMs = 0;
  #startMs = Number.POSITIVE_INFINITY;

  constructor(seed: number) {
    this.#random = createRandom(deriveSeed(seed, "stall"));
  }

  configure({ stallMs = 0, stallEverySec = 0 }: Network, nowMs: number): void {
    this.#lengthMs = stallMs;
    this.#everyMs = stallEverySec * 1000;
    this.#startMs = stallMs > 0 ? nowMs + this.#random() * this.#everyMs : Number.POSITIVE_INFINITY;
  }

  /** When a packet sent now can set off. */
  departureMs(nowMs: number): number {
    while (nowMs >= this.#startMs + this.#lengthMs) this.#startMs += (0.5 + this.#random()) * this.#everyMs;
    return nowMs >= this.#startMs ? this.#startMs + this.#lengthMs : nowMs;
  }
}
