// What a machine's rules get from chance, the clock and the engine's maths, when the audit decides it.
import { createRandom, deriveSeed } from "../../math/random.js";
import type { AmbientKind } from "../../project/globals/globals.js";
import { stir } from "../../schema/hash.js";

/** A tape holds this many values of each kind. A rule that takes more gets others when it is run again. */
const MAX_TAPE_VALUES = 65_536;
/** After this many extreme values in one run, chance is ordinary again, so that a loop which draws until it is content ends. */
const MAX_EXTREMES = 1024;
const NEARLY_ONE = 1 - Number.EPSILON;

/** A century and half a year. */
export const FAR_AHEAD_MS = 3_171_582_123_457;

/** The chance and the time that one tick's rules took on the authority. */
export class Tape {
  readonly tick: number;
  readonly random: number[] = [];
  readonly clock: number[] = [];
  /** The same for two ticks that made the same calls in the same rules, and seldom for others. */
  signature = 0;

  constructor(tick: number) {
    this.tick = tick;
  }

  noteCall(rule: string, name: string): void {
    this.signature = stir(this.signature, rule.length + 64 * name.length);
  }

  keep(kind: "random" | "clock", value: number): void {
    if (this[kind].length < MAX_TAPE_VALUES) this[kind].push(value);
  }
}

/** Other values than the tape's, which a real machine could also have given. */
export interface Variation {
  /** `extremes` gives 0 or nearly 1, call by call. */
  readonly chance: "lowest" | "highest" | "extremes" | "any";
  /** How far the clock is ahead, and how far it jumps after each reading. */
  readonly aheadMs: number;
  readonly jumpMs: number;
  /** Scales the results of the engine's maths. A change in the last bit would be rounded away. */
  readonly mathFactor?: number;
  readonly seed: number;
}

/** Chooses the calls that a variation applies to. It is asked during each call. */
export type Choice = (kind: AmbientKind, name: string) => boolean;

const CHANCE_AND_CLOCK: Choice = (kind) => kind !== "math";

/** The values for one run of one tick: the tape's, but for the chosen calls if there is a variation. */
export class AmbientValues {
  /** The chance that the calls which are not chosen have got. */
  readonly others: number[] = [];
  readonly #tape: Tape;
  readonly #variation: Variation | undefined;
  readonly #choice: Choice;
  /** For what the tape lacks, and for the variation. */
  readonly #dice: () => number;
  readonly #otherDice: () => number;
  readonly #controlOthers: readonly number[] | undefined;
  #isChosen = false;
  #draws = 0;
  #readings = 0;
  #jumpedMs = 0;

  /** With a `control` that had the same choice, a chosen line that draws more often does not shift what the others get. */
  constructor(tape: Tape, variation?: Variation, choice = CHANCE_AND_CLOCK, control?: AmbientValues) {
    this.#tape = tape;
    this.#variation = variation;
    this.#choice = choice;
    this.#controlOthers = control?.others;
    this.#dice = createRandom(tape.tick);
    this.#otherDice = createRandom(deriveSeed(variation?.seed ?? 0, "variation"));
  }

  /** Told of each call before it is made. Returns the factor for a result of the engine's maths. */
  call(kind: AmbientKind, name: string): number | undefined {
    this.#isChosen = this.#choice(kind, name);
    return this.#isChosen ? this.#variation?.mathFactor : undefined;
  }

  random(): number {
    const taped = this.#tape.random[this.#draws++] ?? this.#dice();
    if (this.#isChosen)
      return this.#variation ? variedChance(this.#variation.chance, this.#draws, this.#otherDice) : taped;
    const value = this.#controlOthers?.[this.others.length] ?? taped;
    this.others.push(value);
    return value;
  }

  /** `ownMs` is the machine's own time, which serves if the authority did not read the clock. */
  nowMs(ownMs: number): number {
    const { clock } = this.#tape;
    const valueMs = clock[this.#readings++] ?? clock.at(-1) ?? ownMs;
    if (!this.#isChosen || this.#variation === undefined) return valueMs;
    const variedMs = valueMs + this.#variation.aheadMs + this.#jumpedMs;
    this.#jumpedMs = Math.min(FAR_AHEAD_MS, this.#jumpedMs + this.#variation.jumpMs);
    return variedMs;
  }
}

/** The value of a run's draw number `draws`. */
export function variedChance(chance: Variation["chance"], draws: number, dice: () => number): number {
  const value = dice();
  if (chance === "any" || draws > MAX_EXTREMES) return value;
  return chance === "lowest" || (chance === "extremes" && value < 0.5) ? 0 : NEARLY_ONE;
}
