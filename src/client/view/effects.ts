import type { Model } from "../../game/model.js";
import { seatsNamedBy } from "../../simulate/seats-in.js";
import type { GameEvent } from "../../simulate/tick.js";
import type { AnyEffect, AnyView, Scene } from "./presentation.js";

/** A correction often moves an event by an input or two. Within this much it is still the same effect. */
const SAME_EFFECT_MS = 100;
/** An effect that no frame has taken for this long is stale, as after a hidden tab. */
const STALE_MS = 1000;
const MAX_WAITING = 4096;

interface Waiting {
  readonly effect: AnyEffect;
  /** When it was queued, or the last frame that was too early for it. */
  atMs: number;
  /** The tick that must be on screen before it starts. */
  readonly dueTick: number;
}

interface PredictedEffect {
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
  #predictions: PredictedEffect[] = [];
  #waiting: Waiting[] = [];
  readonly #cancelled: AnyEffect[] = [];
  #nextId = 1;

  constructor(model: Model, nowMs: () => number) {
    this.#model = model;
    this.#nowMs = nowMs;
    this.#sameInputs = model.ticksIn(SAME_EFFECT_MS);
  }

  /** This client ran a rule ahead of the authority, which emitted an event, for the first time or in a replay. */
  foresee(event: GameEvent, inputNumber: number, pass: object): void {
    if (this.#model.events.of(event.name).serverOnly) return;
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
    // Other players are drawn in the past, and so are their effects. An effect that concerns this player starts at
    // once.
    const isOurs = ownSeat !== null && (event.seat === ownSeat || seatsNamedBy(this.#model, event).includes(ownSeat));
    this.#queue(event, false, isOurs ? 0 : event.tick);
  }

  /** Every event of the inputs up to this one has been confirmed, so a prediction well before it was wrong. */
  settle(acknowledged: number): void {
    const isWrong = (prediction: PredictedEffect): boolean => prediction.inputNumber + this.#sameInputs <= acknowledged;
    if (!this.#predictions.some(isWrong)) return;
    for (const { effect, started } of this.#predictions.filter(isWrong)) {
      if (started) this.#cancelled.push(effect);
      else this.#waiting = this.#waiting.filter((waiting) => waiting.effect !== effect);
    }
    this.#cancelled.splice(0, this.#cancelled.length - MAX_WAITING);
    this.#predictions = this.#predictions.filter((prediction) => !isWrong(prediction));
  }

  /**
   * Adds the effects to a scene that draws this tick. Each list is taken when it is first read, so a caller that wants
   * only the state takes nothing. The view is a new object, so that a later call leaves this one's lists as they are.
   */
  addTo(scene: Scene, drawnTick: number): AnyView {
    const source = this;
    let effects: AnyEffect[] | undefined;
    let cancelled: AnyEffect[] | undefined;
    for (const waiting of this.#waiting) if (waiting.dueTick > drawnTick) waiting.atMs = scene.timeMs;
    this.#waiting = this.#waiting.filter(({ atMs }) => scene.timeMs - atMs <= STALE_MS);
    return {
      ...scene,
      get effects() {
        effects ??= source.#start(drawnTick);
        return effects;
      },
      get cancelled() {
        cancelled ??= source.#cancelled.splice(0);
        return cancelled;
      },
    };
  }

  #start(drawnTick: number): AnyEffect[] {
    const due = this.#waiting.filter(({ dueTick }) => dueTick <= drawnTick).map(({ effect }) => effect);
    if (due.length === 0) return due;
    this.#waiting = this.#waiting.filter(({ dueTick }) => dueTick > drawnTick);
    for (const prediction of this.#predictions) prediction.started ||= due.includes(prediction.effect);
    return due;
  }

  /** The prediction of the same name and seat that is nearest in time, among those that this pass has not emitted already. */
  #nearest({ name, seat }: GameEvent, inputNumber: number, pass: object | undefined): PredictedEffect | undefined {
    let best: PredictedEffect | undefined;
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
