import type { Model } from "../../game/model.js";
import type { State } from "../../game/state.js";
import { playerAt } from "../../game/state.js";
import type { Correction, Misprediction } from "../session/prediction.js";
import type { PeerTimeline } from "./timeline.js";

/** The most corrections that wait for confirmation: one for each packet of the longest rollback, with room to spare. */
const MAX_WAITING = 256;

/**
 * A peer's corrections. A rollback may change the player in ticks that are still guesses, and only a confirmed tick
 * can prove a prediction wrong. So each waits until the tick that was on show is confirmed.
 */
export class PeerCorrections {
  readonly #model: Model;
  #waiting: Correction[] = [];

  constructor(model: Model) {
    this.#model = model;
  }

  /** Call it when the displayed state has changed. Returns the correction, if this peer's own player changed. */
  of(misprediction: Misprediction, seenState: State, settledState: State): Correction | undefined {
    const ops = this.#model.player;
    const [seen, settled] = [playerAt(seenState, misprediction.seat), playerAt(settledState, misprediction.seat)];
    if (seen === undefined || settled === undefined || ops.equalPredicted(seen, settled)) return undefined;
    return { seen: ops.clone(seen), settled: ops.clone(settled), misprediction };
  }

  wait(correction: Correction): void {
    if (this.#waiting.length < MAX_WAITING) this.#waiting.push(correction);
  }

  /** Hands over the corrections that the newest confirmed tick proves. */
  prove(timeline: PeerTimeline, corrected: (correction: Correction) => void): void {
    while ((this.#waiting[0]?.misprediction.toTick ?? Number.POSITIVE_INFINITY) <= timeline.confirmed) {
      const correction = this.#waiting.shift() as Correction;
      const { toTick, seat, predicted } = correction.misprediction;
      const state = timeline.journal.at(toTick)?.state;
      const actual = state && playerAt(state, seat);
      if (actual !== undefined && !this.#model.player.equalPredicted(predicted, actual)) corrected(correction);
    }
  }

  /** Drops the waiting corrections, because the ticks that they were about have been replaced. */
  forget(): void {
    this.#waiting = [];
  }
}
