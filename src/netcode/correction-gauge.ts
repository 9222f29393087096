import type { Model } from "../game/model.js";
import type { Player } from "../game/state.js";
import { CorrectionMonitor } from "../kit/correction-monitor.js";
import { nodeOf, type Schema, type SchemaNode } from "../schema/t.js";
import { childrenOf } from "../schema/walk.js";
import type { Correction } from "./session/prediction.js";

/** A correction larger than this share of the world snaps, because a long slide looks worse than a jump. */
const SNAP_SHARE = 0.15;

/** A correction's size, and how it stood against the ones before it. */
export interface Measurement {
  readonly size: number;
  readonly abnormal: boolean;
  readonly threshold: number;
  readonly isWarmingUp: boolean;
}

/** Measures one player's corrections, and knows which are abnormal for that player's conditions. */
export class CorrectionGauge {
  readonly snapDistance: number;
  readonly #model: Model;
  /** The player and the world each have their own usual size: a ball may be corrected far more than a paddle. */
  readonly #playerMonitor: CorrectionMonitor;
  readonly #worldMonitor: CorrectionMonitor;

  constructor(model: Model) {
    this.#model = model;
    this.snapDistance = snapDistanceOf(model.playerSchema);
    // With a floor of 0, a spell of corrections in discrete fields alone would pin the threshold at 0 for good.
    this.#playerMonitor = new CorrectionMonitor({ floor: model.player.precision });
    this.#worldMonitor = new CorrectionMonitor({ floor: model.world.precision });
  }

  sizeOf(seen: Player, settled: Player): number {
    const { game, player } = this.#model;
    return game.correctionSize === undefined ? player.distance(seen, settled) : game.correctionSize(seen, settled);
  }

  /** Measures the player and the world apart, and returns the larger. */
  measure({ seen, settled, world }: Correction): Measurement {
    const model = this.#model;
    if (world === undefined) return record(this.#playerMonitor, this.sizeOf(seen, settled));
    const size = model.world.distance(world.seen, world.settled);
    // A changed score has no distance, and must not teach the monitor that a moved ball is unusual.
    const ofWorld = size > 0 ? record(this.#worldMonitor, size) : NO_DISTANCE;
    if (model.player.equalPredicted(seen, settled)) return ofWorld;
    const ofPlayer = record(this.#playerMonitor, this.sizeOf(seen, settled));
    return size > ofPlayer.size ? ofWorld : ofPlayer;
  }
}

const NO_DISTANCE: Measurement = { size: 0, abnormal: false, threshold: 0, isWarmingUp: true };

function record(monitor: CorrectionMonitor, size: number): Measurement {
  const { threshold, isWarmingUp } = monitor;
  return { size, threshold, isWarmingUp, abnormal: monitor.record(size) };
}

/** Whether a client that keeps the default smoothing would snap a correction, and not ease it. */
export function isLarge(model: Model, gauge: CorrectionGauge, { seen, settled, world }: Correction): boolean {
  if (model.player.distance(seen, settled) > gauge.snapDistance) return true;
  return world !== undefined && model.world.distance(world.seen, world.settled) > snapDistanceOf(model.game.world);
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
