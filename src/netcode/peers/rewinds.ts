import type { Model } from "../../game/model.js";
import type { State } from "../../game/state.js";
import { playerAt } from "../../game/state.js";
import type { ClientListener } from "../session/follower.js";
import type { Correction, Misprediction } from "../session/prediction.js";
import { PeerCorrections } from "./corrections.js";
import type { PeerTimeline } from "./timeline.js";

/** Reports how one packet changed the displayed ticks: as a rollback, and as a correction of this peer's player or the world. */
export class Rewinds {
  readonly counts = { heldInputs: 0, rollbacks: 0, rollbackTicks: 0 };
  readonly corrections: PeerCorrections;
  readonly #model: Model;
  readonly #listener: ClientListener;
  /** The state that was displayed before this packet changed it. */
  #seen: State;
  #changedTick: number | undefined;
  #claim: Misprediction | undefined;
  #isRebase = false;

  constructor(model: Model, listener: ClientListener) {
    this.#model = model;
    this.#listener = listener;
    this.#seen = model.state.create();
    this.corrections = new PeerCorrections(model);
  }

  /** Whether there is a change to `tell` of. */
  get isPending(): boolean {
    return this.#changedTick !== undefined;
  }

  /** Notes that a tick which may have been displayed is about to change. */
  changing(timeline: PeerTimeline, shownTick: number, seat: number | null, tick: number): void {
    if (shownTick < 0) return;
    if (this.#changedTick === undefined) {
      this.#seen = this.#model.state.copy(this.#seen, timeline.at(shownTick).state);
      this.#claim =
        seat !== null && timeline.head > timeline.confirmed ? timeline.account(seat, timeline.head) : undefined;
    }
    this.#changedTick = Math.min(tick, this.#changedTick ?? tick);
  }

  /** Notes that the change is a state of the sequencer's, at this tick. */
  rebased(seat: number | null, tick: number): void {
    this.corrections.forget();
    if (!this.isPending) return;
    this.#isRebase = true;
    const seen = seat === null ? undefined : playerAt(this.#seen, seat);
    const ticks = { fromTick: Math.max(0, tick - 1), toTick: tick, firstNumber: tick };
    this.#claim = seen && { ...ticks, seat: seen.seat, inputs: [], predicted: this.#model.player.clone(seen) };
  }

  /** Reports what changed. Call it after the ticks up to the displayed one have run again. */
  tell(settled: State, shownTick: number, corrected: ((correction: Correction) => void) | undefined): void {
    const isRebase = this.#isRebase;
    const depthTicks = isRebase ? 0 : Math.max(0, shownTick - (this.#changedTick as number) + 1);
    this.#changedTick = undefined;
    this.#isRebase = false;
    this.counts.rollbacks += Math.sign(depthTicks);
    this.counts.rollbackTicks += depthTicks;
    this.#listener.rewound?.(this.#seen, settled, depthTicks);
    const correction = this.#claim && this.corrections.of(this.#claim, this.#seen, settled);
    if (correction === undefined || corrected === undefined) return;
    if (isRebase) corrected(correction);
    else this.corrections.wait(correction);
  }
}
