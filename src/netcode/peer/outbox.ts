import type { Model } from "../../game/model.js";
import type { BitWriter } from "../../schema/bits.js";
import { InputCodec } from "../input-codec.js";
import { InputRing } from "./input-ring.js";

/** A peer's own inputs on one connection, each repeated until the sequencer has it. */
export class Outbox {
  readonly ring: InputRing;
  /** The tick of the newest input. */
  newest = 0;
  /** The newest that the sequencer has. */
  acknowledged = 0;
  readonly #model: Model;
  readonly #codec: InputCodec;
  #sent = 0;
  #oldestRepeatable = 0;

  constructor(model: Model) {
    this.#model = model;
    this.ring = new InputRing(model);
    this.#codec = new InputCodec(model.input);
  }

  add(tick: number, input: unknown): void {
    // After a jump, what went before is long late.
    if (tick !== this.newest + 1) this.#oldestRepeatable = tick;
    this.ring.set(tick, input);
    this.newest = tick;
    this.#sent++;
  }

  write(w: BitWriter): void {
    const reach = Math.min(this.#model.netcode.inputRedundancy, this.ring.windowTicks);
    const oldest = Math.max(this.acknowledged + 1, this.newest - reach, this.#oldestRepeatable);
    w.varint(oldest > this.newest ? 0 : this.#sent);
    if (oldest <= this.newest) this.#oldestRepeatable = this.#codec.write(w, this.ring, oldest, this.newest);
  }
}
