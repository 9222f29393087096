import { hashString } from "../../schema/hash.js";
import { canonicalText, capture, firstMismatch, type Mismatch, type Snapshot } from "./snapshot.js";

/** The newest values are kept whole, up to this many parts in all, so that a difference can name its field. */
const MAX_KEPT_VALUES = 2_000_000;
/** Older ones are kept as hashes, up to this many keys: over four hours at 60 a second. */
const MAX_HASHES = 1_000_000;

/** What another machine gave for the same key. `mismatch` is undefined where only a hash of its value is left. */
export interface Disagreement {
  readonly machine: string;
  readonly mismatch: Mismatch | undefined;
}

/** Holds the values that machines give to `probe.agree`, and compares them. */
export class Agreement {
  readonly #kept = new Map<string, { machine: string; snapshot: Snapshot; size: number; isShared: boolean }>();
  readonly #hashes = new Map<string, { readonly machine: string; readonly hash: number }>();
  readonly #maxKeptValues: number;
  #keptValues = 0;

  constructor(maxKeptValues = MAX_KEPT_VALUES) {
    this.#maxKeptValues = maxKeptValues;
  }

  give(machine: string, key: string, value: unknown): Disagreement | undefined {
    const { snapshot, size } = capture(value);
    const known = this.#kept.get(key);
    // A machine may change its own value until another has been compared with it.
    if (known !== undefined && (known.machine !== machine || known.isShared)) {
      known.isShared = true;
      const mismatch = firstMismatch(known.snapshot, snapshot);
      return mismatch && { machine: known.machine, mismatch };
    }
    const old = this.#hashes.get(key);
    if (old !== undefined)
      return old.hash === hashOf(snapshot) ? undefined : { machine: old.machine, mismatch: undefined };
    this.#keptValues += size - (known?.size ?? 0);
    this.#kept.set(key, { machine, snapshot, size, isShared: false });
    if (this.#keptValues > this.#maxKeptValues) this.#forgetOldest();
    return undefined;
  }

  /** Frees a quarter of the room at once, because finding the oldest entry of a Map is slow after many deletions. */
  #forgetOldest(): void {
    for (const [key, { machine, snapshot, size }] of this.#kept) {
      if (this.#keptValues <= 0.75 * this.#maxKeptValues) break;
      this.#kept.delete(key);
      this.#keptValues -= size;
      this.#hashes.set(key, { machine, hash: hashOf(snapshot) });
    }
    for (const key of this.#hashes.keys()) {
      if (this.#hashes.size <= MAX_HASHES) break;
      this.#hashes.delete(key);
    }
  }
}

function hashOf(snapshot: Snapshot): number {
  return hashString(canonicalText(snapshot));
}
