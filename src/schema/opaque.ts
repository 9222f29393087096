import { MalformedError } from "./bits.js";
import { digestOf } from "./bytes.js";
import { stir } from "./hash.js";
import { always, type Part, scalarPart } from "./part.js";

/** The most bytes that one `t.opaque` may save. */
export const MAX_OPAQUE_BYTES = 16 * 2 ** 20;
/** An opaque value is saved for good, and counts in a state's hash, in one tick of this many. */
const KEYFRAME_TICKS = 32;

export const isKeyframe = (tick: number): boolean => tick % KEYFRAME_TICKS === 0;

/**
 * Stands in a state for a `t.opaque` as it was at the end of one tick. Only a running rule holds the live object, so a
 * state is copied as cheaply with one as without. Its members are private, so that it looks empty to code that walks a state.
 */
export class Saved {
  readonly #tick: number;
  #bytes: Uint8Array | undefined;
  #digest: number | undefined;

  constructor(tick: number, bytes?: Uint8Array, digest?: number) {
    this.#tick = tick;
    this.#bytes = bytes;
    this.#digest = digest;
  }

  get tick(): number {
    return this.#tick;
  }

  /** The bytes, if they are at hand. */
  get held(): Uint8Array | undefined {
    return this.#bytes;
  }

  set held(bytes: Uint8Array | undefined) {
    this.#bytes = bytes;
  }

  /** Undefined if it is not known without running ticks again. */
  get digest(): number | undefined {
    if (this.#bytes !== undefined) this.#digest ??= digestOf(this.#bytes);
    return this.#digest;
  }

  /** The bytes, whatever it takes to get them. */
  bytes(): Uint8Array {
    if (this.#bytes === undefined)
      throw new MalformedError("A t.opaque is needed at a tick for which it was not saved.");
    return this.#bytes;
  }

  toJSON(): string {
    const { digest } = this;
    return digest === undefined ? "opaque" : `opaque #${digest.toString(16).padStart(8, "0")}`;
  }
}

/** Whether two of one tick are known to differ. */
export function savedDiffer(a: Saved | null, b: Saved | null): boolean {
  if (a === b || a === null || b === null || a.tick !== b.tick || !(a.held || isKeyframe(a.tick))) return false;
  return b.digest !== undefined && a.digest !== undefined && a.digest !== b.digest;
}

/** `t.opaque`. Its default is null. A full value carries the bytes, and a delta at most their digest. */
export function opaquePart(): Part<Saved | null> {
  return scalarPart<Saved | null>(null, {
    maxBits: 128 + 8 * MAX_OPAQUE_BYTES,
    copyVisible: () => null,
    equal: (a, b) => a?.tick === b?.tick && !savedDiffer(a, b),
    equalPredicted: always,
    hash: (value, h) => stir(h, value !== null && isKeyframe(value.tick) ? (value.digest ?? 0) : 0),
    settle: (_into, raw) => (raw instanceof Saved ? raw : null),
    encode(w, value, base) {
      w.bool(value !== null);
      if (value === null) return;
      const isNext = base !== null && value.tick === base.tick + 1;
      w.bool(isNext);
      if (!isNext) w.varint(value.tick);
      if (base === null) {
        const bytes = value.bytes();
        w.varint(bytes.length);
        w.bytes(bytes);
      } else if (isKeyframe(value.tick)) w.bits(value.digest ?? 0, 32);
    },
    decode(r, _into, base) {
      if (!r.bool()) return null;
      const tick = r.bool() ? (base?.tick ?? 0) + 1 : r.varint();
      if (base !== null) return new Saved(tick, undefined, isKeyframe(tick) ? r.bits(32) >>> 0 : undefined);
      const length = r.varint();
      if (length > MAX_OPAQUE_BYTES) throw new MalformedError("A t.opaque has too many bytes.");
      return new Saved(tick, new Uint8Array(r.bytes(length)));
    },
  });
}
