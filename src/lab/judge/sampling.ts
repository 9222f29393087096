import type { Model } from "../../game/model.js";
import { deriveSeed } from "../../math/random.js";
import { mix } from "../../schema/hash.js";
import type { Tick } from "../../simulate/tick.js";
import type { MatchSpec } from "../results/match-spec.js";

/** Ticks are sampled in runs of this length, since some checks compare one tick with those just before it. */
const WINDOW_MS = 300;
/** One window in this many is sampled, and so are the first few of a match. */
const WINDOW_ONE_IN = 24;
const FIRST_WINDOWS = 2;
/** An event or a command counts as new this many times. */
const NEW_TIMES = 4;
/** A room with more seats than this has about this many checked at a time. */
const SEATS_AT_ONCE = 8;

/**
 * Decides which ticks and seats get the costly checks. It follows from the match's seed and from what happens in the
 * match, so it is the same on every worker. In a match that is not sampled, every tick gets them.
 */
export class Sampling {
  readonly isOn: boolean;
  readonly #seed: number;
  readonly #windowTicks: number;
  readonly #seatGroups: number;
  readonly #newBlocks: () => number;
  readonly #times = new Map<string, number>();
  #knownBlocks = 0;

  /** `newBlocks` returns a number that grows whenever the authority runs a block of its rules that has seldom run. */
  constructor(model: Model, { isSampled = false, seed, players }: MatchSpec, newBlocks = (): number => 0) {
    this.isOn = isSampled;
    this.#seed = deriveSeed(seed, "sampling");
    this.#windowTicks = model.ticksIn(WINDOW_MS);
    this.#seatGroups = Math.ceil(players / SEATS_AT_ONCE);
    this.#newBlocks = newBlocks;
  }

  /** Whether the authority has run seldom-run code since `isNew` was last asked. */
  get hasNewCode(): boolean {
    return this.#newBlocks() !== this.#knownBlocks;
  }

  /** Whether a tick gets every check, whatever happens in it. */
  covers(tick: number): boolean {
    if (!this.isOn) return true;
    const window = (tick / this.#windowTicks) | 0;
    return window < FIRST_WINDOWS || mix(this.#seed, window) % WINDOW_ONE_IN === 0;
  }

  /** Whether it is a seat's turn to have what its client holds checked in full. */
  coversSeat(seat: number, tick: number): boolean {
    if (this.#seatGroups <= 1) return this.covers(tick);
    const window = (tick / this.#windowTicks) | 0;
    // Within each round of windows, every group has one turn.
    const group = (window + mix(this.#seed, (window / this.#seatGroups) | 0)) % this.#seatGroups;
    return seat % this.#seatGroups === group && this.covers(tick);
  }

  /** Whether a tick has new code, a new event or command, a join, a leave or the ending. Call it for each, in turn. */
  isNew(tick: Tick): boolean {
    let isNew = this.hasNewCode || tick.rostered !== null || tick.ended;
    if (isNew) this.#knownBlocks = this.#newBlocks();
    for (let index = 0; index < tick.events.length; index++) isNew = this.#count(tick.events[index]?.name) || isNew;
    for (let index = 0; index < tick.commands.length; index++)
      isNew = this.#count(`command ${tick.commands[index]?.name}`) || isNew;
    return isNew;
  }

  #count(name = ""): boolean {
    const times = this.#times.get(name) ?? 0;
    if (times < NEW_TIMES) this.#times.set(name, times + 1);
    return times < NEW_TIMES;
  }
}
