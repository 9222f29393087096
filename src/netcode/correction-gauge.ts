import type { Model } from "../game/model.js";
import type { Player } from "../game/state.js";
import { CorrectionMonitor } from "../kit/correction-monitor.js";
import { nodeOf, type Schema, type SchemaNode } from "../schema/t.js";
import { childrenOf } from "../schema/walk.js";

/** A correction larger than this share of the world snaps, because a long slide looks worse than a jump. */
const SNAP_SHARE = 0.15;

/** Measures one player's corrections, and knows which are abnormal for that player's conditions. */
export class CorrectionGauge {
  readonly monitor: CorrectionMonitor;
  readonly snapDistance: number;
  readonly #model: Model;

  constructor(model: Model) {
    this.#model = model;
    this.snapDistance = snapDistanceOf(model.playerSchema);
    // With a floor of 0, a spell of corrections in discrete fields alone would pin the threshold at 0 for good.
    this.monitor = new CorrectionMonitor({ floor: model.player.precision });
  }

  sizeOf(seen: Player, settled: Player): number {
    const { game, player } = this.#model;
    return game.correctionSize === undefined ? player.distance(seen, settled) : game.correctionSize(seen, settled);
  }

  /** Whether a client that keeps the default smoothing would snap this correction, and not ease it. */
  isLarge(seen: Player, settled: Player): boolean {
    return this.#model.player.distance(seen, settled) > this.snapDistance;
  }

  measure(seen: Player, settled: Player): { size: number; abnormal: boolean } {
    const size = this.sizeOf(seen, settled);
    return { size, abnormal: this.monitor.record(size) };
  }
}

/** How large an error snaps by default. Floats have no range to go by, so a value of only those always eases. */
export function snapDistanceOf(schema: Schema): number {
  return SNAP_SHARE * widestRange(nodeOf(schema)) || Number.POSITIVE_INFINITY;
}

/** The widest range of a predicted fixed-point number, or 0. */
function widestRange(node: SchemaNode): number {
  if (node.kind === "fixed") return node.max - node.min;
  if (node.kind === "unpredicted" || node.kind === "serverOnly" || node.kind === "press") return 0;
  return Math.max(0, ...childrenOf(node).map(widestRange));
}
