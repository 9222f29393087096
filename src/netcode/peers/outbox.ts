import type { Model } from "../../game/model.js";
import type { BitWriter } from "../../schema/bits.js";
import type { ClientListener, FollowerEnd } from "../session/follower.js";
import { InputCodec } from "../wire/input-codec.js";
import { InputRing } from "./input-ring.js";

/** A peer's own inputs on one connection, each repeated until the sequencer has it. */
export class Outbox {
  readonly ring: InputRing;
  /** The tick of the newest input. */
  newest = 0;
  readonly #model: Model;
  readonly #listener: ClientListener;
  readonly #codec: InputCodec;
  /** The tick of the newest input that the sequencer has acknowledged. */
  #acknowledged = 0;
  #sent = 0;
  #oldestRepeatable = 0;

  constructor(model: Model, listener: ClientListener) {
    this.#model = model;
    this.#listener = listener;
    this.ring = new InputRing(model);
    this.#codec = new InputCodec(model.input);
  }

  add(tick: number, input: unknown): void {
    if (tick !== this.newest + 1) this.#jumpTo(tick);
    this.ring.set(tick, input);
    this.newest = tick;
    this.#sent++;
  }

  acknowledge(tick: number): void {
    this.#acknowledged = Math.max(this.#acknowledged, Math.min(tick, this.newest));
    this.ring.release(this.#acknowledged);
  }

  /** Sends again, to a new host, the inputs for ticks that the old one never made. */
  carryOver(made: InputRing, firstTick: number, lastTick: number): void {
    for (let tick = Math.max(firstTick, lastTick - made.windowTicks); tick <= lastTick; tick++) {
      const input = made.inputAt(tick);
      if (input !== undefined) this.#pad(tick, input);
    }
  }

  #pad(tick: number, input: unknown): void {
    this.add(tick, input);
    this.#listener.padded?.();
  }

  /**
   * Skips ahead to a tick. Earlier inputs are too late and are given up, unless one has a press, which can still act.
   */
  #jumpTo(tick: number): void {
    const { ring } = this;
    const ops = this.#model.input;
    let held: unknown;
    let hasPress = false;
    const oldest = Math.max(this.#acknowledged + 1, this.#oldestRepeatable, tick - ring.windowTicks, 1);
    for (let number = oldest; number <= this.newest && tick > this.newest; number++) {
      held = ops.clearPresses(ops.clone(ring.inputAt(number)));
      hasPress ||= !ops.equal(held, ring.inputAt(number));
    }
    // A packet's inputs are for consecutive ticks, so the gap is filled as the sequencer would fill it.
    if (hasPress) while (this.newest + 1 < tick) this.#pad(this.newest + 1, held);
    else this.#oldestRepeatable = tick;
  }

  write(w: BitWriter, { maxRepeats, gapTicks }: FollowerEnd): void {
    const reach = Math.min(maxRepeats, this.ring.windowTicks);
    const oldest = Math.max(this.#acknowledged + 1, this.newest - reach, this.#oldestRepeatable);
    w.varint(oldest > this.newest ? 0 : this.#sent);
    if (oldest > this.newest) return;
    w.bool(gapTicks > 1);
    this.#oldestRepeatable = this.#codec.write(w, this.ring, oldest, this.newest);
  }
}
