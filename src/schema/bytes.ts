/*
 * `t.bytes`. A changed array is sent as its length, and then as runs that differ from the base, which counts as
 * zeros past its end:
 *
 *   1, gap, n, 0, width - 1, n values    after `gap` unchanged bytes, these, each in the bits that the largest needs
 *   1, gap, n, 1, width - 1, value       after `gap` unchanged bytes, n of this one
 *   0                                    the end
 */
import { bitsFor, MalformedError } from "./bits.js";
import { mismatch, report } from "./faults.js";
import { stir } from "./hash.js";
import { type Part, scalarPart } from "./part.js";
import { sortOf } from "./sorts.js";

/** A gap or a repeat this long saves more than the heads of two runs cost, so no encoding is much longer than its bytes. */
const MIN_SAVING = 20;
const MAX_HEAD_BITS = 69;
/** Below this length, making a view of words costs more than it saves. */
const MIN_WORDWISE_BYTES = 64;

/** The whole words of an array, which is copied if they are not aligned. All engines in use are little-endian. */
function wordsOf(bytes: Uint8Array): Int32Array {
  const aligned = bytes.byteOffset % 4 === 0 ? bytes : new Uint8Array(bytes);
  return new Int32Array(aligned.buffer, aligned.byteOffset, aligned.length >> 2);
}

/** The first word from `from` on that starts a group of four in which two arrays differ, or that starts no whole group. */
function skipEqualWords(a: Int32Array, b: Int32Array, from: number): number {
  const last = Math.min(a.length, b.length) - 4;
  let i = from;
  while (i <= last && a[i] === b[i] && a[i + 1] === b[i + 1] && a[i + 2] === b[i + 2] && a[i + 3] === b[i + 3]) i += 4;
  return i;
}

/** The first position from `from` on at which two arrays differ, or the length of the shorter. */
export function firstDifference(a: Uint8Array, b: Uint8Array, from: number): number {
  const end = Math.min(a.length, b.length);
  const nearEnd = Math.min(end, (from + MIN_WORDWISE_BYTES) & ~3);
  let at = from;
  while (at < nearEnd && a[at] === b[at]) at++;
  if (at === nearEnd && at < end) at = 4 * skipEqualWords(wordsOf(a), wordsOf(b), at >> 2);
  while (at < end && a[at] === b[at]) at++;
  return at;
}

/** An unsigned hash of some bytes. It keeps four running hashes, whose multiplications a processor overlaps. */
export function digestOf(bytes: Uint8Array): number {
  let [a, b, c, d] = [bytes.length, 1, 2, 3];
  let i = 0;
  if (bytes.length >= MIN_WORDWISE_BYTES) {
    const words = wordsOf(bytes);
    for (const last = words.length - 4; i <= last; i += 4) {
      a = stir(a, words[i] as number);
      b = stir(b, words[i + 1] as number);
      c = stir(c, words[i + 2] as number);
      d = stir(d, words[i + 3] as number);
    }
  }
  for (let at = 4 * i; at < bytes.length; at++) a = stir(a, bytes[at] as number);
  return stir(stir(stir(a, b), c), d) >>> 0;
}

const equal = (a: Uint8Array, b: Uint8Array): boolean =>
  a === b || (a.length === b.length && firstDifference(a, b, 0) === a.length);

function copy(into: Uint8Array, value: Uint8Array): Uint8Array {
  if (into.length !== value.length) return new Uint8Array(value);
  into.set(value);
  return into;
}

/** Cut or padded with zeros, in `into` if that has the length. */
function resized(value: Uint8Array, length: number, into?: Uint8Array): Uint8Array {
  const result = into?.length === length ? into.fill(0, value.length) : new Uint8Array(length);
  result.set(value.length > length ? value.subarray(0, length) : value);
  return result;
}

/** Where the run of changes that starts at `start` ends, and whether it repeats one byte. */
function runFrom(value: Uint8Array, base: Uint8Array, start: number): [end: number, repeats: boolean] {
  let end = start + 1;
  while (end < value.length && value[end] === value[start]) end++;
  if (end - start >= MIN_SAVING) return [end, true];
  end = start + 1;
  for (let at = end, repeatsFrom = start; at < value.length && at - end < MIN_SAVING; at++) {
    if (value[at] !== value[at - 1]) repeatsFrom = at;
    if (value[at] === base[at]) continue;
    if (at - repeatsFrom >= 2 * MIN_SAVING) return [repeatsFrom, false];
    end = at + 1;
  }
  return [end, false];
}

export function bytesPart(maxLength: number): Part<Uint8Array> {
  const clone = (value: Uint8Array): Uint8Array => new Uint8Array(value);
  return scalarPart<Uint8Array>(new Uint8Array(0), {
    maxBits: 3 * MAX_HEAD_BITS + 8 * maxLength,
    create: () => new Uint8Array(0),
    clone,
    copy,
    copyVisible: copy,
    equal,
    equalPredicted: equal,
    lerp: (into, a, b, alpha) => copy(into, alpha >= 1 ? b : a),
    hash: (value, h) => stir(h, digestOf(value)),
    settle(into, raw, faults) {
      if (!ArrayBuffer.isView(raw) || sortOf(raw) !== "Uint8Array") {
        mismatch(faults, "a Uint8Array", raw, Array.isArray(raw) ? " Wrap it in Uint8Array.from(…)." : "");
        return new Uint8Array(0);
      }
      const bytes = raw as Uint8Array;
      if (bytes.length <= maxLength) return copy(into, bytes);
      report(faults, "bad-value", "", `The array has ${bytes.length} bytes, and its schema allows ${maxLength}.`);
      return resized(bytes, maxLength, into);
    },
    encode(w, value, base) {
      const isResized = value.length !== base.length;
      const old = isResized ? resized(base, value.length) : base;
      let start = firstDifference(value, old, 0);
      w.bool(isResized || start < value.length);
      if (!isResized && start === value.length) return;
      w.bool(isResized);
      if (isResized) w.varint(value.length);
      for (let done = 0; start < value.length; start = firstDifference(value, old, done)) {
        const [end, repeats] = runFrom(value, old, start);
        w.bool(true);
        w.varint(start - done);
        w.varint(end - start);
        w.bool(repeats);
        const last = repeats ? start : end - 1;
        let all = 1;
        for (let at = start; at <= last; at++) all |= value[at] as number;
        const width = bitsFor(all);
        w.bits(width - 1, 3);
        for (let at = start; at <= last; at++) w.word(value[at] as number, width);
        done = end;
      }
      w.bool(false);
    },
    decode(r, into, base) {
      if (!r.bool()) return copy(into, base);
      const length = r.bool() ? r.varint() : base.length;
      if (length > maxLength) throw new MalformedError("An array has too many bytes.");
      const result = resized(base, length, into);
      for (let at = 0; r.bool(); ) {
        at += r.varint();
        const end = at + r.varint();
        if (end > length) throw new MalformedError("A change is past the end of an array.");
        const repeats = r.bool();
        const width = r.bits(3) + 1;
        if (repeats) result.fill(r.bits(width), at, end);
        else for (; at < end; at++) result[at] = r.bits(width);
        at = end;
      }
      return result;
    },
  });
}
