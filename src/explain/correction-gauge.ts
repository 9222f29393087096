import type { Model } from "../game/model.js";
import type { Player } from "../game/tick.js";
import { CorrectionMonitor } from "../kit/correction-monitor.js";

/** Measures one player's corrections, and knows which are abnormal for that player's conditions. */
export class CorrectionGauge {
  readonly monitor: CorrectionMonitor;
  readonly #model: Model;

  constructor(model: Model) {
    this.#model = model;
    // With a floor of 0, a spell of corrections in discrete fields alone would pin the threshold at 0 for good.
    this.monitor = new CorrectionMonitor({ floor: model.player.precision });
  }

  measure(seen: Player, settled: Player): { size: number; abnormal: boolean } {
    const { game, player } = this.#model;
    const size =
      game.correctionSize === undefined ? player.distance(seen, settled) : game.correctionSize(seen, settled);
    return { size, abnormal: this.monitor.record(size) };
  }
}
