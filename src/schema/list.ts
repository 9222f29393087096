import { bitsFor, MalformedError } from "./bits.js";
import { mismatch, prefixPaths, report, type ValueFault } from "./faults.js";
import { stir } from "./hash.js";
import { maxIndexBits, readIndex, sizeBitsFor, writeIndex } from "./index-code.js";
import { keep, type Part, simplified } from "./part.js";
import type { KeyedWalks } from "./struct.js";

/** Shortens a list. Writing `length` is slow, and gives up the room that the list will soon need again. */
export function truncate(list: unknown[], length: number): unknown[] {
  while (list.length > length) list.pop();
  return list;
}

/** How many items of `raw` to settle, after reporting a value that is no array or is too long. */
export function usableLength(raw: unknown, maxLength: number, faults: ValueFault[]): number {
  if (!Array.isArray(raw)) {
    mismatch(faults, "an array", raw);
    return 0;
  }
  const length = raw.length;
  if (length <= maxLength) return length;
  report(faults, "bad-value", "", `The list has ${length} items, and its schema allows ${maxLength}.`);
  return maxLength;
}

/** `t.list`. `walks` take the place of its own. */
export function listPart(item: Part, maxLength: number, walks?: KeyedWalks): Part<unknown[]> {
  const { create, clone, hash, settle, encode, decode, lerp, distanceSquared } = item;
  const blank = create();
  const width = bitsFor(maxLength);
  const sizeBits = sizeBitsFor(width);
  const comparing = (equalItems: Part["equal"]) => (a: unknown[], b: unknown[]) => {
    if (a.length !== b.length) return false;
    for (let i = 0; i < a.length; i++) if (!equalItems(a[i], b[i])) return false;
    return true;
  };
  const copying = (copyItem: Part["copy"]) => (into: unknown[], value: unknown[]) => {
    for (let i = 0; i < value.length; i++) {
      const old = i < into.length ? into[i] : create();
      const copied = copyItem(old, value[i]);
      if (i === into.length || copied !== old) into[i] = copied;
    }
    return truncate(into, value.length);
  };
  const equal = walks?.equal ?? comparing(item.equal);
  const copy = walks?.copy ?? copying(item.copy);
  const part: Part<unknown[]> = {
    maxBits: 1 + maxIndexBits(width) + maxLength * item.maxBits,
    precision: item.precision,
    create: () => [],
    clone(value) {
      const result: unknown[] = [];
      for (let i = 0; i < value.length; i++) result.push(clone(value[i]));
      return result;
    },
    copy,
    copyVisible: copying(item.copyVisible),
    equal,
    equalPredicted: comparing(item.equalPredicted),
    equalUnpredicted: comparing(item.equalUnpredicted),
    hash(value, h) {
      let result = stir(h, value.length);
      for (let i = 0; i < value.length; i++) result = hash(value[i], result);
      return result;
    },
    settle(into, raw, faults) {
      const length = usableLength(raw, maxLength, faults);
      for (let i = 0; i < length; i++) {
        const known = faults.length;
        into[i] = settle(i < into.length ? into[i] : create(), (raw as unknown[])[i], faults);
        if (faults.length !== known) prefixPaths(faults, known, `[${i}]`);
      }
      return truncate(into, length);
    },
    encode(w, value, base) {
      const changed = !equal(value, base);
      w.bool(changed);
      if (!changed) return;
      writeIndex(w, value.length, base.length, width, sizeBits);
      for (let i = 0; i < value.length; i++) encode(w, value[i], i < base.length ? base[i] : blank);
    },
    decode(r, into, base) {
      if (!r.bool()) return copy(into, base);
      const length = readIndex(r, base.length, width, sizeBits, maxLength);
      if (length > r.remainingBits) throw new MalformedError("A list has more items than bits to describe them.");
      for (let i = 0; i < length; i++) {
        into[i] = decode(r, i < into.length ? into[i] : create(), i < base.length ? base[i] : blank);
      }
      return truncate(into, length);
    },
    clearPresses: keep,
    carryPresses: keep,
    lerp(into, a, b, alpha) {
      // Once the length changes, one position need not be the same thing in both.
      if (a.length !== b.length) return copy(into, alpha >= 1 ? b : a);
      for (let i = 0; i < a.length; i++) into[i] = lerp(i < into.length ? into[i] : create(), a[i], b[i], alpha);
      return truncate(into, a.length);
    },
    distanceSquared(a, b) {
      let sum = 0;
      for (let i = 0; i < a.length && i < b.length; i++) sum += distanceSquared(a[i], b[i]);
      return sum;
    },
  };
  return simplified(walks ? { ...part, clone: walks.clone, hash: walks.hash } : part, [item]);
}
