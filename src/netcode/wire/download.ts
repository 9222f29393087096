import type { BitReader, BitWriter } from "../../schema/bits.js";
import { Assembly, PIECE_BYTES, readPiece } from "./fragments.js";
import { MAX_DOWN_BYTES } from "./protocol.js";

/** A receipt lists this many parts from the first that is missing, so no later one is sent. */
export const MAX_RECEIPT_PARTS = 4096;
/** A receipt is due after this many parts, however fast they come, and sooner while the sender is speeding up. */
const PARTS_PER_RECEIPT = 16;

/** How much of a large state has arrived. */
export interface Progress {
  readonly receivedBytes: number;
  readonly totalBytes: number;
}

/** A client's side of the transfers on one link. */
export class Download {
  /** How many parts and probes have arrived since the last receipt. A probe, or a last part, counts as many. */
  unanswered = 0;
  #serial = 0;
  #id = 0;
  #parts: Assembly | undefined;
  #firstMissing = 0;
  #end = 0;

  get progress(): Progress | null {
    const parts = this.#parts;
    return parts ? { receivedBytes: parts.pieces.size * PIECE_BYTES, totalBytes: parts.count * PIECE_BYTES } : null;
  }

  get isUrgent(): boolean {
    return this.unanswered >= Math.min(PARTS_PER_RECEIPT, 2 + this.#end / PARTS_PER_RECEIPT);
  }

  /** Reads a part or a probe, after its header. Returns the packet if that completes it. */
  receive(r: BitReader): Uint8Array | undefined {
    const serial = r.varint();
    const piece = r.remainingBytes > 0 ? readPiece(r, MAX_DOWN_BYTES) : undefined;
    this.#serial = Math.max(this.#serial, serial);
    if (piece !== undefined && piece.id > this.#id) {
      this.#id = piece.id;
      this.#parts = new Assembly(piece.count);
      this.#firstMissing = this.#end = 0;
    }
    const parts = piece?.id === this.#id ? this.#parts : undefined;
    const whole = piece && parts?.add(piece);
    if (piece && parts) this.#end = Math.max(this.#end, piece.index + 1);
    while (parts?.pieces.has(this.#firstMissing)) this.#firstMissing++;
    if (whole !== undefined) this.#parts = undefined;
    this.unanswered += this.#parts && piece ? 1 : PARTS_PER_RECEIPT;
    return whole;
  }

  /** For a transfer that the sender has given up. */
  abandon(): void {
    this.#parts = undefined;
  }

  /** `sequence` is that of the last packet of inputs. */
  writeReceipt(w: BitWriter, sequence: number): void {
    const from = this.#firstMissing;
    const count = Math.min(MAX_RECEIPT_PARTS, this.#end - from);
    for (const value of [this.#serial, sequence, this.#id, from, count]) w.varint(value);
    for (let index = from; index < from + count; index++) w.bool(this.#parts?.pieces.has(index) === true);
    this.unanswered = 0;
  }
}
