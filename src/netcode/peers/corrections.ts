import type { Model } from "../../game/model.js";
import type { State } from "../../game/state.js";
import { playerAt } from "../../game/state.js";
import type { Correction, Misprediction } from "../session/prediction.js";
import type { PeerTimeline } from "./timeline.js";

/** The most corrections that wait for confirmation: one for each packet of the longest rollback, with room to spare. */
const MAX_WAITING = 256;

/**
 * A peer's corrections. A rollback may change the player or the world in ticks that are still guesses, and only a confirmed tick
 * can prove a prediction wrong. So each waits until the tick that was on show is confirmed.
 */
export class PeerCorrections {
  readonly #model: Model;
  #waiting: Correction[] = [];

  constructor(model: Model) {
    this.#model = model;
  }

  /** Call it when the displayed state has changed. Returns the correction, if this peer's own player or the world did. */
  of(claim: Misprediction, seenState: State, settledState: State): Correction | undefined {
    const { player, world, netcode } = this.#model;
    const [seen, settled] = [playerAt(seenState, claim.seat), playerAt(settledState, claim.seat)];
    if (seen === undefined || settled === undefined) return undefined;
    const isOfWorld = netcode.mode === "rollback" && !world.equalPredicted(seenState.world, settledState.world);
    if (!isOfWorld && player.equalPredicted(seen, settled)) return undefined;
    return {
      seen: player.clone(seen),
      settled: player.clone(settled),
      world: isOfWorld ? { seen: world.clone(seenState.world), settled: world.clone(settledState.world) } : undefined,
      misprediction: isOfWorld ? { ...claim, worldHash: world.hash(seenState.world, 0) } : claim,
    };
  }

  wait(correction: Correction): void {
    if (this.#waiting.length < MAX_WAITING) this.#waiting.push(correction);
  }

  /** Hands over the corrections that the newest confirmed tick proves. */
  prove(timeline: PeerTimeline, corrected: (correction: Correction) => void): void {
    while ((this.#waiting[0]?.misprediction.toTick ?? Number.POSITIVE_INFINITY) <= timeline.confirmed) {
      const correction = this.#waiting.shift() as Correction;
      const state = timeline.journal.at(correction.misprediction.toTick)?.state;
      if (state !== undefined && this.#wasWrong(correction, state)) corrected(correction);
    }
  }

  /** Whether something that the rollback changed was shown otherwise than it is in the confirmed state. */
  #wasWrong({ seen, settled, world, misprediction }: Correction, confirmed: State): boolean {
    const ops = this.#model.player;
    const actual = playerAt(confirmed, misprediction.seat);
    if (actual === undefined) return false;
    if (world !== undefined && !this.#model.world.equalPredicted(world.seen, confirmed.world)) return true;
    return !ops.equalPredicted(seen, settled) && !ops.equalPredicted(misprediction.predicted, actual);
  }

  /** Drops the waiting corrections, because the ticks that they were about have been replaced. */
  forget(): void {
    this.#waiting = [];
  }
}
