import type { Model } from "../../game/model.js";
import type { State } from "../../game/state.js";
import { placeAsIn } from "../../simulate/place-as-in.js";
import type { Teleport } from "../../simulate/tick.js";

/** The most teleports kept. When no frames are drawn, as in a hidden tab, the oldest are forgotten. */
const MAX_KEPT = 8192;

type TimedTeleport = Teleport & { readonly tick: number };

/** The teleports that the drawn time has not yet left behind. */
export class Teleports {
  readonly #model: Model;
  #kept: TimedTeleport[] = [];

  constructor(model: Model) {
    this.#model = model;
  }

  add(teleport: TimedTeleport): void {
    if (this.#kept.length >= MAX_KEPT) this.#kept.splice(0, MAX_KEPT / 2);
    this.#kept.push(teleport);
  }

  /** Puts whatever jumped between two snapshots at one end of its jump, in the state that was blended from them. */
  apply(drawn: State, drawnTick: number, from: State, fromTick: number, to: State, toTick: number): void {
    if (this.#kept.length === 0) return;
    this.#kept = this.#kept.filter(({ tick }) => tick > fromTick);
    // Latest first, so that of two jumps the earlier decides.
    for (let index = this.#kept.length - 1; index >= 0; index--) {
      const teleport = this.#kept[index] as TimedTeleport;
      if (teleport.tick <= toTick) placeAsIn(this.#model, drawn, drawnTick < teleport.tick ? from : to, teleport);
    }
  }
}
