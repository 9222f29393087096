import type { Model } from "../game/model.js";
import { seatsNamedBy } from "../game/seats-in.js";
import type { GameEvent } from "../game/tick.js";

/** A correction often moves an event by an input or two. Within this much it is still the same effect. */
const SAME_EFFECT_MS = 100;
/** An effect that no frame has taken for this long is stale, as after a hidden tab. */
const STALE_MS = 1000;
const MAX_WAITING = 4096;

/** An effect of a game whose types are not known. */
export type AnyEffect = GameEvent & { readonly id: number; readonly predicted: boolean };

interface Waiting {
  readonly effect: AnyEffect;
  readonly atMs: number;
  /** The tick that must be on screen before it starts. */
  readonly dueTick: number;
}

interface Prediction {
  readonly effect: AnyEffect;
  inputNumber: number;
  /** The last replay that emitted it. */
  pass: object;
  started: boolean;
}

/** Turns predicted and confirmed events into effects that start exactly once, and are cancelled if they never happened. */
export class Effects {
  readonly #model: Model;
  readonly #nowMs: () => number;
  readonly #sameInputs: number;
  #predictions: Prediction[] = [];
  #waiting: Waiting[] = [];
  #cancelled: AnyEffect[] = [];
  #nextId = 1;

  constructor(model: Model, nowMs: () => number) {
    this.#model = model;
    this.#nowMs = nowMs;
    this.#sameInputs = model.ticksIn(SAME_EFFECT_MS);
  }

  /** This client ran a rule ahead of the authority, which emitted an event, for the first time or in a replay. */
  foresee(event: GameEvent, inputNumber: number, pass: object): void {
    if (!this.#model.hasPeers && this.#model.events.of(event.name).serverOnly) return;
    const known = this.#nearest(event, inputNumber, pass);
    if (known !== undefined) {
      known.inputNumber = inputNumber;
      known.pass = pass;
      return;
    }
    const effect = this.#queue(event, true, 0);
    if (this.#predictions.length < MAX_WAITING) this.#predictions.push({ effect, inputNumber, pass, started: false });
  }

  /** The server confirmed an event. */
  confirm(event: GameEvent, inputNumber: number, ownSeat: number | null): void {
    const known = inputNumber > 0 ? this.#nearest(event, inputNumber, undefined) : undefined;
    if (known !== undefined) {
      this.#predictions = this.#predictions.filter((other) => other !== known);
      return;
    }
    // The others are drawn in the past and their effects with them. What befalls this player shows at once.
    const isOurs = ownSeat !== null && (event.seat === ownSeat || seatsNamedBy(this.#model, event).includes(ownSeat));
    this.#queue(event, false, isOurs ? 0 : event.tick);
  }

  /** Every event of the inputs up to this one has been confirmed, so a prediction well before it was wrong. */
  settle(acknowledged: number): void {
    const isWrong = (prediction: Prediction): boolean => prediction.inputNumber + this.#sameInputs <= acknowledged;
    if (!this.#predictions.some(isWrong)) return;
    for (const { effect, started } of this.#predictions.filter(isWrong)) {
      if (started && this.#cancelled.length < MAX_WAITING) this.#cancelled.push(effect);
      else this.#waiting = this.#waiting.filter((waiting) => waiting.effect !== effect);
    }
    this.#predictions = this.#predictions.filter((prediction) => !isWrong(prediction));
  }

  /** What a frame that draws this tick is to start, and to cancel. */
  take(drawnTick: number, into: { effects: readonly AnyEffect[]; cancelled: readonly AnyEffect[] }): void {
    if (into.cancelled.length > 0 || this.#cancelled.length > 0)
      [into.cancelled, this.#cancelled] = [this.#cancelled, []];
    if (into.effects.length === 0 && this.#waiting.length === 0) return;
    const nowMs = this.#nowMs();
    const fresh = this.#waiting.filter(({ atMs }) => nowMs - atMs <= STALE_MS);
    into.effects = fresh.filter(({ dueTick }) => dueTick <= drawnTick).map(({ effect }) => effect);
    this.#waiting = fresh.filter(({ dueTick }) => dueTick > drawnTick);
    for (const prediction of this.#predictions) prediction.started ||= into.effects.includes(prediction.effect);
  }

  /** The prediction of the same name and seat that is nearest in time, among those that this pass has not emitted already. */
  #nearest({ name, seat }: GameEvent, inputNumber: number, pass: object | undefined): Prediction | undefined {
    let best: Prediction | undefined;
    let bestGap = this.#sameInputs + 1;
    for (const prediction of this.#predictions) {
      const gap = Math.abs(prediction.inputNumber - inputNumber);
      if (
        prediction.effect.name === name &&
        prediction.effect.seat === seat &&
        prediction.pass !== pass &&
        gap < bestGap
      )
        [best, bestGap] = [prediction, gap];
    }
    return best;
  }

  #queue(event: GameEvent, predicted: boolean, dueTick: number): AnyEffect {
    const effect = { ...event, id: this.#nextId++, predicted };
    if (this.#waiting.length >= MAX_WAITING) this.#waiting.splice(0, MAX_WAITING / 2);
    this.#waiting.push({ effect, atMs: this.#nowMs(), dueTick });
    return effect;
  }
}
