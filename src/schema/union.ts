import { didYouMean } from "../text/nearest.js";
import { bitsFor } from "./bits.js";
import { mismatch, prefixPaths } from "./faults.js";
import { stir } from "./hash.js";
import { maxIndexBits, readIndex, sizeBitsFor, writeIndex } from "./index-code.js";
import type { UnionNode } from "./node.js";
import { keep, type Part, scalarPart, simplified } from "./part.js";
import { enumPart } from "./scalars.js";
import { type Fields, isStructLike } from "./struct.js";

/** The `kind` field of one member. The union checks, hashes and sends it. */
export function tagPart(name: string): Part<string> {
  return scalarPart(name, {
    maxBits: 0,
    hash: (_value, h) => h,
    settle: () => name,
    encode: () => {},
    decode: () => name,
  });
}

/** `t.union`, given the operations of each variant. */
export function unionPart({ variants }: UnionNode, parts: readonly Part<Fields>[]): Part<Fields> {
  const names = variants.map(({ name }) => name);
  const indices = new Map<unknown, number>(names.map((name, index) => [name, index]));
  const blanks = parts.map((part) => part.create());
  const first = parts[0] as Part<Fields>;
  const isEntity = variants[0]?.node.fields[0]?.node.kind === "id";
  const width = bitsFor(names.length - 1);
  const sizeBits = sizeBitsFor(width);
  const settleKind = enumPart(names).settle;
  const indexOf = (value: Fields): number => indices.get(value.kind) ?? 0;
  const partOf = (value: Fields): Part<Fields> => parts[indexOf(value)] as Part<Fields>;

  /** Gives an object another kind in place, since whoever holds an entity expects it to be updated, not replaced. */
  const turned = (into: Fields, kind: unknown): Fields => {
    if (into.kind === kind) return into;
    const fresh = (parts[indices.get(kind) ?? 0] as Part<Fields>).create();
    for (const name of Object.keys(into).reverse()) delete into[name];
    return Object.assign(Object.setPrototypeOf(into, Object.getPrototypeOf(fresh)), fresh);
  };
  /** What a value of the kind at `index` is sent against. An entity's id is not sent, so the base must have it. */
  const baseFor = (index: number, base: Fields): Fields => {
    if (base.kind === names[index]) return base;
    const blank = blanks[index] as Fields;
    if (isEntity) blank.id = base.id;
    return blank;
  };
  const comparing = (op: "equal" | "equalPredicted" | "equalUnpredicted") => (a: Fields, b: Fields) =>
    a.kind === b.kind && partOf(a)[op](a, b);
  const copying = (op: "copy" | "copyVisible") => (into: Fields, value: Fields) =>
    partOf(value)[op](turned(into, value.kind), value);
  const equal = comparing("equal");
  const copy = copying("copy");
  const part: Part<Fields> = {
    maxBits: 1 + maxIndexBits(width) + parts.reduce((most, { maxBits }) => Math.max(most, maxBits), 0),
    precision: parts.reduce((coarsest, { precision }) => Math.max(coarsest, precision), 0),
    create: first.create,
    clone: (value) => partOf(value).clone(value),
    copy,
    copyVisible: copying("copyVisible"),
    equal,
    equalPredicted: comparing("equalPredicted"),
    equalUnpredicted: comparing("equalUnpredicted"),
    hash: (value, h) => partOf(value).hash(value, stir(h, indexOf(value))),
    settle(into, raw, faults) {
      const kind = isStructLike(raw) ? raw.kind : undefined;
      const index = indices.get(kind);
      if (index !== undefined) return (parts[index] as Part<Fields>).settle(turned(into, kind), raw, faults);
      const result = copy(into, first.create());
      if (!isStructLike(raw) || raw instanceof Map || raw instanceof Set || ArrayBuffer.isView(raw)) {
        const isName = typeof raw === "string" && indices.has(raw);
        const hint = isName ? ` Write { kind: "${raw}" }.` : typeof raw === "string" ? didYouMean(raw, names) : "";
        mismatch(faults, "an object with a kind", raw, hint);
        return result;
      }
      const known = faults.length;
      settleKind("", kind, faults);
      prefixPaths(faults, known, ".kind");
      if (isEntity) result.id = first.settle(first.create(), raw, []).id;
      return result;
    },
    encode(w, value, base) {
      const changed = !equal(value, base);
      w.bool(changed);
      if (!changed) return;
      writeIndex(w, indexOf(value), indexOf(base), width, sizeBits);
      partOf(value).encode(w, value, baseFor(indexOf(value), base));
    },
    decode(r, into, base) {
      if (!r.bool()) return copy(into, base);
      const index = readIndex(r, indexOf(base), width, sizeBits, names.length - 1);
      return (parts[index] as Part<Fields>).decode(r, turned(into, names[index]), baseFor(index, base));
    },
    clearPresses: keep,
    carryPresses: keep,
    lerp: (into, a, b, alpha) =>
      a.kind === b.kind ? partOf(a).lerp(turned(into, a.kind), a, b, alpha) : copy(into, alpha >= 1 ? b : a),
    distanceSquared: (a, b) => (a.kind === b.kind ? partOf(a).distanceSquared(a, b) : 0),
  };
  return simplified(part, parts);
}
