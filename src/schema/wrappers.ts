import { stir } from "./hash.js";
import { always, keep, type Part, same, simplified, take, zero } from "./part.js";

/** `t.optional`. */
export function optionalPart(inner: Part): Part {
  const { create, clone, hash, settle, encode, decode, lerp, distanceSquared } = inner;
  const blank = create();
  const comparing = (equal: Part["equal"]): Part["equal"] =>
    equal === same ? same : (a, b) => (a === null || b === null ? a === b : equal(a, b));
  const copying = (copy: Part["copy"]): Part["copy"] =>
    copy === take ? take : (into, value) => (value === null ? null : copy(into ?? create(), value));
  const equal = comparing(inner.equal);
  const copy = copying(inner.copy);
  const part: Part = {
    maxBits: 2 + inner.maxBits,
    precision: inner.precision,
    create: () => null,
    clone: clone === keep ? keep : (value) => (value === null ? null : clone(value)),
    copy,
    copyVisible: copying(inner.copyVisible),
    equal,
    equalPredicted: comparing(inner.equalPredicted),
    equalUnpredicted: comparing(inner.equalUnpredicted),
    hash: (value, h) => (value === null ? stir(h, 0) : hash(value, stir(h, 1))),
    settle: (into, raw, faults) => (raw === null || raw === undefined ? null : settle(into ?? create(), raw, faults)),
    encode(w, value, base) {
      const changed = !equal(value, base);
      w.bool(changed);
      if (!changed) return;
      if (base !== null) w.bool(value !== null);
      if (value !== null) encode(w, value, base ?? blank);
    },
    decode(r, into, base) {
      if (!r.bool()) return copy(into, base);
      return base === null || r.bool() ? decode(r, into ?? create(), base ?? blank) : null;
    },
    clearPresses: keep,
    carryPresses: keep,
    lerp: (into, a, b, alpha) =>
      a === null || b === null ? copy(into, alpha >= 1 ? b : a) : lerp(into ?? create(), a, b, alpha),
    distanceSquared: (a, b) => (a === null || b === null ? 0 : distanceSquared(a, b)),
  };
  return simplified(part, [inner]);
}

/** `t.press`, over the bool or the optional that holds it. Its default is its unset value. */
export function pressPart(holder: Part): Part {
  const { clone } = holder;
  const unset = holder.create();
  return { ...holder, clearPresses: () => unset, carryPresses: (into, from) => (into === unset ? clone(from) : into) };
}

/** `t.unpredicted`. */
export function unpredictedPart(inner: Part): Part {
  return { ...inner, precision: 0, equalPredicted: always, equalUnpredicted: inner.equal, distanceSquared: zero };
}

/** `t.serverOnly`. */
export function serverOnlyPart(inner: Part): Part {
  const { copy } = inner;
  const blank = inner.create();
  return {
    ...inner,
    precision: 0,
    copyVisible: (into) => copy(into, blank),
    equalPredicted: always,
    distanceSquared: zero,
  };
}
