import type { Model } from "../../game/model.js";
import type { Player } from "../../game/state.js";
import { playerAt } from "../../game/state.js";
import type { CallObserver } from "../../simulate/call.js";
import { Journal } from "../../simulate/journal.js";
import { Simulator } from "../../simulate/simulator.js";
import type { GameEvent, MatchSetup, Move, Tick } from "../../simulate/tick.js";
import type { Misprediction } from "../session/prediction.js";
import { adoptTick } from "./baseline.js";
import { inputOf, isEventful } from "./bundle.js";
import { InputRing } from "./input-ring.js";

/** A peer keeps this much of the confirmed past: for its input delay, for a repair, and for a desync's recording. */
export const PAST_MS = 1500;

/** A peer's ticks: the confirmed ones, and after them those that it has run on guesses. */
export class PeerTimeline {
  readonly journal: Journal;
  /** The tick that it started from, the newest that is confirmed, and the newest that has been run. −1 before any. */
  first = -1;
  confirmed = -1;
  head = -1;
  /** Told of each event of a guessed tick. `pass` changes whenever such ticks are run again. */
  foresaw: ((event: GameEvent, tick: number, pass: object) => void) | undefined;

  readonly #model: Model;
  readonly #simulator: Simulator;
  /** By seat: inputs known ahead of their bundle. */
  readonly #known: InputRing[] = [];
  #guess: unknown;
  #pass = {};

  constructor(model: Model, match: MatchSetup, observer: CallObserver | undefined) {
    this.#model = model;
    this.#simulator = new Simulator(model, match, observer);
    const { maxRollbackTicks } = model.netcode;
    if (this.#simulator.opaque && maxRollbackTicks > 0) this.#simulator.opaque.keptTicks = maxRollbackTicks + 2;
    this.journal = new Journal(model, model.ticksIn(PAST_MS) + maxRollbackTicks + 2);
    this.#guess = model.input.create();
  }

  at(number: number): Tick {
    return this.journal.at(number) as Tick;
  }

  knownOf(seat: number): InputRing {
    this.#known[seat] ??= new InputRing(this.#model);
    return this.#known[seat];
  }

  /** Whether a state from the sequencer can be run on. The `load` of a `t.opaque` may throw at its bytes. */
  accepts({ state, number }: Tick): boolean {
    try {
      this.#simulator.opaque?.load(state, number);
      return true;
    } catch {
      return false;
    }
  }

  release(): void {
    this.#simulator.opaque?.release();
  }

  /** Starts again from a tick of the sequencer's. */
  restart(from: Tick): void {
    adoptTick(this.#model, this.journal.begin(from.number), from);
    this.first = this.confirmed = this.head = from.number;
    for (const ring of this.#known) ring?.clear();
  }

  /** Puts the sequencer's state in the place of a confirmed tick's, and runs the confirmed ticks after it again. */
  patch(from: Tick): void {
    const tick = this.at(from.number);
    tick.state = this.#model.state.copy(tick.state, from.state);
    for (let number = from.number + 1; number <= this.confirmed; number++) this.#run(this.at(number));
    this.first = from.number;
    this.head = this.confirmed;
  }

  /** Lets go of the confirmed ticks before this one, but for the newest. A short journal stays in the processor's cache. */
  forgetBefore(number: number): void {
    this.journal.forgetBefore(Math.min(number, this.confirmed));
    for (const ring of this.#known) ring?.release(this.confirmed);
  }

  /** Whether the next tick has been run with exactly the inputs of this bundle. */
  wasGuessed(bundle: Tick): boolean {
    if (this.head < bundle.number || isEventful(bundle)) return false;
    const guessed = this.at(bundle.number);
    for (let index = 0; index < bundle.moveCount; index++) {
      if (!this.#model.input.equal((bundle.moves[index] as Move).input, (guessed.moves[index] as Move).input))
        return false;
    }
    return true;
  }

  /** Confirms the next tick, running it unless it `wasGuessed`. If it is run, the guesses after it are dropped. */
  confirm(bundle: Tick, wasGuessed: boolean): Tick {
    if (!wasGuessed) {
      this.#run(this.journal.begin(bundle.number).repeat(bundle));
      this.head = bundle.number;
    }
    return this.at(++this.confirmed);
  }

  /** The misprediction report for the guesses from the confirmed tick up to `toTick`. */
  account(seat: number, toTick: number): Misprediction | undefined {
    const { player, input } = this.#model;
    const predicted = playerAt(this.at(toTick).state, seat);
    if (predicted === undefined) return undefined;
    const inputs: unknown[] = [];
    for (let number = this.confirmed + 1; number <= toTick; number++) {
      const { moves, moveCount } = this.at(number);
      for (let index = 0; index < moveCount; index++) inputs.push(input.clone((moves[index] as Move).input));
    }
    return {
      seat,
      fromTick: this.confirmed,
      toTick,
      firstNumber: this.confirmed + 1,
      inputs,
      predicted: player.clone(predicted),
    };
  }

  /** The first guessed tick for which a better guess is now known, if any. */
  firstWrongGuess(): number | undefined {
    for (let number = this.confirmed + 1; number <= this.head; number++) {
      const { moves, moveCount } = this.at(number);
      for (let index = 0; index < moveCount; index++) {
        const { seat, input } = moves[index] as Move;
        if (!this.#model.input.equal(input, this.#bestGuess(seat, number))) return number;
      }
    }
    return undefined;
  }

  /** Drops the guessed ticks after this one, before they are run again. */
  rewind(number: number): void {
    this.head = number;
    this.#pass = {};
    for (let kept = this.confirmed + 1; kept <= number; kept++) this.#announce(this.at(kept));
  }

  /** Runs on guesses up to a tick, or up to the end of the match. */
  guessUpTo(last: number): void {
    while (this.head < last && !this.at(this.head).ended) {
      const { players } = this.at(this.head).state;
      const tick = this.journal.begin(++this.head);
      for (let index = 0; index < players.length; index++) {
        const { seat } = players[index] as Player;
        tick.addMove(seat, tick.number, this.#bestGuess(seat, tick.number));
      }
      this.#run(tick);
      this.#announce(tick);
    }
  }

  /** What is known of a seat's input, or else its last one with no press: the same as the sequencer would hold. */
  #bestGuess(seat: number, number: number): unknown {
    const ops = this.#model.input;
    const known = this.#known[seat]?.inputAt(number);
    if (known !== undefined) return known;
    this.#guess = ops.clearPresses(ops.copy(this.#guess, inputOf(this.at(number - 1), seat) ?? ops.create()));
    return this.#guess;
  }

  #run(tick: Tick): void {
    this.#simulator.advance(this.at(tick.number - 1).state, tick);
  }

  #announce(tick: Tick): void {
    if (this.foresaw !== undefined) for (const event of tick.events) this.foresaw(event, tick.number, this.#pass);
  }
}
