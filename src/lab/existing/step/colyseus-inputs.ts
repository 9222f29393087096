// Follows inputs through Colyseus's input channel, which is binary and copies each input on both sides.
import type { Courier } from "./courier.js";
import { type Input, putStamp, Stamp } from "./ledger.js";

/** The classes of Colyseus that are patched, by the package and the file that define them. */
export const COLYSEUS_FILES = /node_modules\/@colyseus\/(?:sdk|core)\/.*\bInput(?:Handle|Buffer)\./;

interface Handle {
  readonly sentCount: number;
  readonly replayBufferSize: number;
  send(): number;
  at(seq: number): object | undefined;
}

interface InputBuffer {
  push(input: object, renderTime?: number, reckonTime?: number, seq?: number): void;
}

export class ColyseusInputs {
  readonly #courier: Courier;
  readonly #inputToSend: (seat: number) => Input;
  readonly #seqs = new WeakMap<Input, number>();

  /** `inputToSend` gives the input that a seat has just marked, and marks one if it has not. */
  constructor(courier: Courier, inputToSend: (seat: number) => Input) {
    this.#courier = courier;
    this.#inputToSend = inputToSend;
  }

  /** Patches a class of one machine's own copy of Colyseus, if it is one of the two that hold inputs. */
  patch(seat: number | null, prototype: Partial<Handle & InputBuffer>): void {
    if (seat !== null && prototype.send && prototype.at) this.#patchHandle(seat, prototype as Handle);
    if (seat === null && prototype.push) this.#patchBuffer(prototype as InputBuffer);
  }

  #patchHandle(seat: number, prototype: Handle): void {
    const { send, at } = prototype;
    const rings = new WeakMap<Handle, Stamp[]>();
    const beforeSend = (handle: Handle): void => {
      const input = this.#inputToSend(seat);
      const seq = handle.sentCount + 1;
      const ring = rings.get(handle) ?? [];
      ring[seq % handle.replayBufferSize] = new Stamp(input);
      rings.set(handle, ring);
      this.#seqs.set(input, seq);
      this.#courier.postBinary(input);
    };
    prototype.send = function (this: Handle) {
      // A handle whose connection is closed sends nothing.
      if (Reflect.get(this, "_host")?.connection?.isOpen !== false) beforeSend(this);
      return send.call(this);
    };
    prototype.at = function (this: Handle, seq) {
      const input = at.call(this, seq);
      if (input !== undefined) putStamp(input, rings.get(this)?.[seq % this.replayBufferSize]);
      return input;
    };
  }

  #patchBuffer(prototype: InputBuffer): void {
    const { push } = prototype;
    const used = new WeakSet<InputBuffer>();
    const stampFor = (buffer: InputBuffer, seq: number | undefined): Stamp | undefined => {
      const isFirst = !used.has(buffer);
      used.add(buffer);
      return this.#courier.readBinary(isFirst, (input) => seq === undefined || this.#seqs.get(input) === seq);
    };
    prototype.push = function (this: InputBuffer, input, renderTime, reckonTime, seq) {
      putStamp(input, stampFor(this, seq));
      push.call(this, input, renderTime, reckonTime, seq);
    };
  }
}
