import { MAX_PENDING_INPUTS } from "../../game/modes.js";
import { type BitReader, type BitWriter, MalformedError } from "../../schema/bits.js";
import type { Ops } from "../../schema/compile.js";
import { MAX_INPUT_NUMBER, MAX_PACKET_BYTES } from "./protocol.js";

/** Writes and reads a run of inputs, newest first, each as a delta against the one after it. */
export class InputCodec {
  /** After `read`: the newest number, and the inputs from that one backwards. */
  newest = 0;
  count = 0;
  readonly inputs: unknown[] = [];
  readonly #ops: Ops<unknown>;
  readonly #blank: unknown;

  constructor(ops: Ops<unknown>) {
    this.#ops = ops;
    this.#blank = ops.create();
  }

  /** Writes the inputs from `newest` back to `oldest`, or as many as fit the packet. Returns the oldest written. */
  write(w: BitWriter, source: { inputAt(number: number): unknown }, oldest: number, newest: number): number {
    w.varint(newest < oldest ? 0 : newest);
    if (newest < oldest) return oldest;
    let base = this.#blank;
    let largestBytes = 0;
    for (let number = newest; ; number--) {
      const input = source.inputAt(number);
      const startBytes = w.byteLength;
      this.#ops.encode(w, input, base);
      largestBytes = Math.max(largestBytes, w.byteLength - startBytes);
      base = input;
      const more = number > oldest && w.byteLength + 2 * largestBytes + 2 <= MAX_PACKET_BYTES;
      w.bool(more);
      if (!more) return number;
    }
  }

  /** Reads what `write` wrote, as far back as the inputs are newer than `known`. */
  read(r: BitReader, known: number): void {
    this.newest = r.varint();
    this.count = 0;
    if (this.newest >= MAX_INPUT_NUMBER) throw new MalformedError("an input's number is out of range");
    let base = this.#blank;
    for (let more = this.newest > 0; more; more = r.bool() && this.newest - this.count > known) {
      if (this.count >= MAX_PENDING_INPUTS) throw new MalformedError("it has too many inputs");
      base = this.#ops.decode(r, this.inputs[this.count] ?? this.#ops.create(), base);
      this.inputs[this.count++] = base;
    }
  }
}
