/**
 * The server's queue of one connection's inputs, with a ledger that gives each input number one fate.
 *
 * It simulates each input once: a player whose inputs are missing waits, and catches up later. It is the wrong choice
 * where every player must move on every tick, as in lockstep.
 */

import { requireKnownOptions } from "../text/known-options.js";
import { requireInteger } from "./require-number.js";

/** What became of the inputs so far. */
export interface InputLedger {
  applied: number;
  /** Never arrived. */
  lost: number;
  /** Arrived, with no turn left for it. */
  late: number;
  /** Arrived at a full queue. */
  evicted: number;
  /** Turns run on a substitute. They spend no input number. */
  filled: number;
  /** Ticks on which no input was there to apply, since the first that was. */
  missedTicks: number;
  /** All ticks since then. */
  ticks: number;
}

type Dropped = "lost" | "late" | "evicted";

/** How an `InputQueue` behaves, and what it does with inputs. */
export interface InputQueueOptions<Input> {
  /** How many moves a player can bank, and how many ticks pass without an input before a substitute fills in. */
  readonly bankTicks: number;
  /** Applies one input. `carried` is the fate of a dropped input whose presses it took over. */
  readonly apply: (input: Input, number: number, carried: Dropped | null) => void;
  /** Runs one move on a substitute. `last` is the newest input that was applied. */
  readonly fill?: (last: Input | undefined) => void;
  /** Told of each input that will never be applied. One that was `lost` becomes `late` if it turns up after all. */
  readonly onDrop?: (number: number, fate: Dropped) => void;
  /** How many inputs it holds. Default: 1,024. */
  readonly limit?: number;
  /** Default: 1. */
  readonly firstNumber?: number;
  /** Copies an input, reusing `into` if it likes. Default: the queue keeps the object that it is given. */
  readonly copy?: (into: Input | undefined, from: Input) => Input;
  /** Adds the presses of a dropped input to another and returns that, or returns undefined if there were none. */
  readonly carry?: (into: Input, dropped: Input) => Input | undefined;
}

/** How far a number may lie ahead of the acknowledged one, and how long a lost one is remembered. */
const WINDOW = 1024;
/** The least depth to aim for: one input in reserve, and half a tick for the phase between the two clocks. */
const MIN_DEPTH = 1.5;
/** The queue covers this many mean deviations of the arrivals' timing. */
const JITTER_COVER = 3;
/** Caps one sample of jitter at this many ticks, because a stall should not make the buffer grow. */
const MAX_JITTER_SAMPLE = 3;
const LEVEL_RATE = 1 / 16;
const JITTER_RATE = 1 / 64;

const Slot = {
  Empty: 0,
  Queued: 1,
  Evicted: 2,
  Lost: 3,
};

/** Orders one connection's inputs, hands out at most two a tick, and accounts for every number. */
export class InputQueue<Input> {
  readonly ledger: InputLedger = { applied: 0, lost: 0, late: 0, evicted: 0, filled: 0, missedTicks: 0, ticks: 0 };
  readonly #options: InputQueueOptions<Input>;
  readonly #limit: number;
  /** Twice the window: ahead of the cursor what has arrived, behind it what was lost. */
  readonly #slots = new Uint8Array(2 * WINDOW);
  readonly #inputs: (Input | undefined)[] = new Array(WINDOW).fill(undefined);
  readonly #spare: Input[] = [];
  #next: number;
  #newest: number;
  #horizon = 0;
  #depth = 0;
  #bankedMoves = 0;
  #starvedTicks = 0;
  #last: Input | undefined;
  /** Dropped inputs whose presses the next applied one takes over, oldest first. */
  readonly #dropped: { input: Input; fate: Dropped }[] = [];
  #arrivals = 0;
  /** Inputs that found the queue full since the last tick. */
  #overflow = 0;
  #lead = 0;
  #jitter = 0;
  #meanDepth = MIN_DEPTH;

  constructor(options: InputQueueOptions<Input>) {
    requireKnownOptions("InputQueue", options, [
      "bankTicks",
      "apply",
      "fill",
      "onDrop",
      "carry",
      "copy",
      "limit",
      "firstNumber",
    ]);
    const { bankTicks, limit = WINDOW, firstNumber = 1 } = options;
    if (typeof options.apply !== "function") throw new TypeError("apply must be a function: (input, number) => void.");
    requireInteger("bankTicks", bankTicks, 1);
    requireInteger("firstNumber", firstNumber, 0);
    if (requireInteger("limit", limit, 1) > WINDOW)
      throw new RangeError(`limit must be at most ${WINDOW}; got ${limit}.`);
    this.#options = options;
    this.#limit = limit;
    this.#next = firstNumber;
    this.#newest = firstNumber - 1;
  }

  /** Every number up to this one has its fate. Send it to the client. */
  get acknowledged(): number {
    return this.#next - 1;
  }

  /** How many inputs are waiting. */
  get depth(): number {
    return this.#depth;
  }

  /** How many ticks early (+) or late (−) inputs come, against a depth that just covers their jitter. Steer by it. */
  get skewTicks(): number {
    return this.#meanDepth - this.#targetDepth;
  }

  get #targetDepth(): number {
    // A depth that the queue cannot reach would have the client speed up for ever.
    const most = Math.min(this.#limit, Math.max(MIN_DEPTH, this.#options.bankTicks / 4));
    return Math.min(MIN_DEPTH + JITTER_COVER * this.#jitter, most);
  }

  /** Offers an input. Returns false, and does nothing, for a repeat or for a number too far from the acknowledged one. */
  receive(number: number, input: Input): boolean {
    if (!Number.isSafeInteger(number) || number < this.#next - WINDOW || number >= this.#next + WINDOW) return false;
    const slot = number & (2 * WINDOW - 1);
    if (number < this.#next) {
      if (this.#slots[slot] !== Slot.Lost) return false;
      this.#slots[slot] = Slot.Empty;
      this.ledger.lost--;
      this.#drop(number, "late", this.#keep(input));
      return true;
    }
    if (number > this.#newest) {
      for (let gap = this.#newest + 1; gap <= number; gap++) this.#slots[gap & (2 * WINDOW - 1)] = Slot.Empty;
      this.#arrivals += number - this.#newest;
      this.#newest = number;
    } else if (this.#slots[slot] !== Slot.Empty) return false;
    const fits = this.#depth < this.#limit;
    this.#slots[slot] = fits ? Slot.Queued : Slot.Evicted;
    this.#inputs[number & (WINDOW - 1)] = this.#keep(input);
    if (fits) this.#depth++;
    else this.#overflow++;
    return true;
  }

  /** Says that no number below this one will be sent again, so that a gap there is skipped and not waited for. */
  giveUpBelow(number: number): void {
    if (number > this.#horizon) this.#horizon = Math.min(number, this.#newest + 1);
  }

  /** Runs one tick: calls `apply` up to twice, or `fill`, or neither while the player waits. */
  tick(): void {
    const { bankTicks } = this.#options;
    const { ledger } = this;
    const target = this.#targetDepth;
    // The bank holds what earlier ticks did not spend, beside this tick's own move.
    this.#bankedMoves = Math.min(this.#bankedMoves, bankTicks) + 1;
    while (this.#depth > bankTicks + Math.ceil(target) && this.#reach(true))
      this.#drop(this.#next, "late", this.#take());

    const depth = this.#depth + this.#overflow;
    this.#overflow = 0;
    const moved = this.#reach(this.#starvedTicks >= bankTicks);
    if (moved) {
      this.#starvedTicks = 0;
      this.#apply();
      // Catching up stops at the depth that jitter needs: an emptied queue would miss the very next late packet.
      if (this.#bankedMoves >= 1 && this.#depth >= target + 1 && this.#reach(false)) this.#apply();
    } else if (++this.#starvedTicks > bankTicks) {
      this.#bankedMoves--;
      ledger.filled++;
      this.#options.fill?.(this.#last);
    }
    if (ledger.applied === 0) {
      this.#bankedMoves = this.#arrivals = 0;
      return;
    }
    ledger.ticks++;
    if (!moved) ledger.missedTicks++;
    this.#measure(depth);
  }

  #measure(depth: number): void {
    // `lead` is how far arrivals are ahead of their own recent pace.
    const lead = (this.#lead + this.#arrivals - 1) * (1 - LEVEL_RATE);
    this.#lead = Math.max(-MAX_JITTER_SAMPLE, Math.min(MAX_JITTER_SAMPLE, lead));
    this.#arrivals = 0;
    this.#jitter += JITTER_RATE * (Math.abs(this.#lead) - this.#jitter);
    this.#meanDepth += LEVEL_RATE * (depth - this.#meanDepth);
  }

  /** Moves past what will never be applied. Returns whether an input is then next. */
  #reach(skipAnyGap: boolean): boolean {
    while (this.#next <= this.#newest) {
      const slot = this.#next & (2 * WINDOW - 1);
      if (this.#slots[slot] === Slot.Queued) return true;
      if (this.#slots[slot] === Slot.Evicted) this.#drop(this.#next, "evicted", this.#take());
      else if (this.#next < this.#horizon || skipAnyGap) {
        this.#slots[slot] = Slot.Lost;
        this.#drop(this.#next++, "lost", undefined);
      } else break;
    }
    return false;
  }

  #take(): Input {
    const number = this.#next++;
    const input = this.#inputs[number & (WINDOW - 1)] as Input;
    if (this.#slots[number & (2 * WINDOW - 1)] === Slot.Queued) this.#depth--;
    this.#slots[number & (2 * WINDOW - 1)] = Slot.Empty;
    this.#inputs[number & (WINDOW - 1)] = undefined;
    return input;
  }

  #apply(): void {
    const number = this.#next;
    let input = this.#take();
    let carried: Dropped | null = null;
    while (this.#dropped.length > 0) {
      const dropped = this.#dropped.shift() as { input: Input; fate: Dropped };
      const merged = this.#options.carry?.(input, dropped.input);
      if (merged !== undefined) {
        input = merged;
        carried ??= dropped.fate;
      }
      this.#recycle(dropped.input);
    }
    this.#bankedMoves--;
    this.ledger.applied++;
    if (this.#last !== undefined) this.#recycle(this.#last);
    this.#last = input;
    this.#options.apply(input, number, carried);
  }

  #drop(number: number, fate: Dropped, input: Input | undefined): void {
    this.ledger[fate]++;
    if (input !== undefined && this.#dropped.length < WINDOW) this.#dropped.push({ input, fate });
    this.#options.onDrop?.(number, fate);
  }

  #keep(input: Input): Input {
    return this.#options.copy === undefined ? input : this.#options.copy(this.#spare.pop(), input);
  }

  #recycle(input: Input): void {
    if (this.#options.copy !== undefined) this.#spare.push(input);
  }
}
