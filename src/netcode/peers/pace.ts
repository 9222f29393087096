import type { Model } from "../../game/model.js";
import type { RollbackBudget } from "./rollback-budget.js";

/** The span over which the shortest round trip and the longest wait for a bundle are measured. */
const MEMORY_MS = 1000;
/** A delay that is no longer needed is given back a tick at a time, this far apart. */
const SHRINK_EVERY_MS = 250;
/** A peer stops making inputs when it is this much further ahead than it should be: the sequencer has gone quiet. */
const MAX_EXTRA_LEAD_MS = 250;
/** With "auto", rollback takes this share of the round trip as input delay, and all that it cannot roll back. */
const ROLLBACK_DELAY_SHARE = 0.25;

/** The extreme of a series over its last one to two spans. */
class Recent {
  #now = Number.NaN;
  #before = Number.NaN;

  constructor(readonly extreme: "least" | "most") {}

  get value(): number {
    return Number.isNaN(this.#before) || this.#isNowBeyond(this.#before) ? this.#now : this.#before;
  }

  add(sample: number): void {
    if (!this.#isNowBeyond(sample)) this.#now = sample;
  }

  /** Starts a new span, unless the last one had no sample. */
  turn(): void {
    if (!Number.isNaN(this.#now)) [this.#before, this.#now] = [this.#now, Number.NaN];
  }

  #isNowBeyond(other: number): boolean {
    return this.extreme === "least" ? this.#now < other : this.#now > other;
  }
}

/** A peer's two clocks: the tick that its next input is for, and how far behind that it shows the game. */
export class Pace {
  /** The tick of the newest input, made or skipped. −1 until the first round trip is known. */
  inputTick = -1;
  readonly #model: Model;
  readonly #budget: RollbackBudget;
  readonly #leastRoundTrip = new Recent("least");
  readonly #mostWait = new Recent("most");
  /** The ticks between an input and its bundle, as adapted. */
  #waitTicks = 0;
  #fairTicks = 0;
  #furthestTick = -1;
  #ticks = 0;
  /**
   * True from a clock jump until the next tick. After a pause packets arrive together, and only the last has the
   * present time.
   */
  #isJumping = false;

  constructor(model: Model, budget: RollbackBudget) {
    this.#model = model;
    this.#budget = budget;
  }

  /** Whether the next input may be made. */
  get mayAdvance(): boolean {
    return this.inputTick >= 0 && this.inputTick < this.#furthestTick;
  }

  /** The delay at which nothing has to be guessed. */
  get waitTicks(): number {
    return this.#waitTicks;
  }

  /** The ticks between making an input and displaying its result. */
  get delayTicks(): number {
    const { inputDelayTicks } = this.#model.netcode;
    if (inputDelayTicks !== "auto") return inputDelayTicks;
    const waitTicks = Math.max(this.#waitTicks, this.#fairTicks);
    return Math.max(waitTicks - this.#budget.ticks, Math.floor(waitTicks * ROLLBACK_DELAY_SHARE));
  }

  /** Takes the timing in a sequencer's packet. The clock jumps ahead if its inputs would all be late. */
  hear(
    sequencerTick: number,
    targetTicks: number,
    fairTicks: number,
    latestMs: number | null,
    smoothedMs: number | null,
    windowTicks: number,
  ): void {
    const model = this.#model;
    this.#fairTicks = fairTicks;
    if (latestMs === null || smoothedMs === null) return;
    this.#leastRoundTrip.add(latestMs / model.tickMs);
    const wantedLead = Math.round(smoothedMs / model.tickMs) + targetTicks;
    const leadLimit = Math.min(windowTicks - 1, wantedLead + model.ticksIn(MAX_EXTRA_LEAD_MS));
    this.#furthestTick = sequencerTick + leadLimit;
    const leastLead = Math.min(leadLimit, Math.round(this.#leastRoundTrip.value));
    // The sequencer would refuse an input this far ahead.
    if (this.inputTick > sequencerTick + windowTicks) this.restart();
    if (!this.#isJumping && this.inputTick >= 0 && this.inputTick >= sequencerTick + leastLead - 2) return;
    const lead = Math.min(leadLimit, leastLead + targetTicks);
    if (this.inputTick < 0) this.#waitTicks = lead;
    this.inputTick = Math.max(this.inputTick, sequencerTick + lead);
    this.#isJumping = true;
  }

  /** Moves on by one tick of this machine's clock. */
  advance(confirmedTick: number): void {
    const model = this.#model;
    const waitTicks = ++this.inputTick - confirmedTick;
    this.#isJumping = false;
    this.#mostWait.add(waitTicks);
    if (waitTicks > this.#waitTicks) this.#waitTicks++;
    if (++this.#ticks % model.ticksIn(SHRINK_EVERY_MS) === 0 && this.#waitTicks > this.#mostWait.value)
      this.#waitTicks--;
    if (this.#ticks % model.ticksIn(MEMORY_MS) !== 0) return;
    this.#mostWait.turn();
    this.#leastRoundTrip.turn();
  }

  /** Forgets where the clock was, as when the match goes on from an earlier tick. */
  restart(): void {
    this.inputTick = -1;
  }

  /** Stops the clock until the next packet says where it should be. */
  halt(): void {
    this.#furthestTick = -1;
  }
}
