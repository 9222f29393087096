import fc from "fast-check";
import { BitReader, BitWriter } from "../../src/schema/bits.js";
import { compile } from "../../src/schema/compile.js";
import { mix } from "../../src/schema/hash.js";
import { seated, t } from "../../src/schema/t.js";

export function seeded(seed) {
  let draws = 0;
  return () => mix(seed, draws++) / 2 ** 32;
}

export function encoded(ops, value, base = ops.create()) {
  const w = new BitWriter();
  ops.encode(w, value, base);
  return { bytes: w.finish().slice(), bits: w.bitLength };
}

export function decoded(ops, bytes, base = ops.create(), into = ops.create()) {
  const r = new BitReader();
  r.reset(bytes);
  return ops.decode(r, into, base);
}

export function settled(schema, raw, ops = compile(schema)) {
  const faults = [];
  return { value: ops.settle(ops.create(), raw, faults), faults };
}

const fixed = fc
  .tuple(
    fc.constantFrom(0.01, 0.1, 0.25, 0.3, 1 / 64, 1 / 60, 5, 1e-6, Math.PI / 7, 64 / 65535),
    fc.integer({ min: -70000, max: 70000 }),
    fc.constantFrom(0, 1, 20, 2000, 65536, 2 ** 32 - 1),
    fc.constantFrom(0, 0, 0.5, 0.123),
  )
  .map(([step, first, steps, shift]) => t.fixed((first + shift) * step, (first + shift + steps) * step, step));

const int = fc
  .tuple(
    fc.constantFrom(0, -1, 7, -1000, -(2 ** 31), 2 ** 52 + 1),
    fc.constantFrom(0, 1, 2, 15, 16, 100, 1000, 65535, 2 ** 24, 2 ** 31, 2 ** 32 - 1),
  )
  .map(([min, span]) => t.int(min, min + span));

const leaf = fc.oneof(
  fixed,
  int,
  fc.integer({ min: 1, max: 32 }).map((bits) => t.angle(bits)),
  fc.uniqueArray(fc.string(), { minLength: 1, maxLength: 20 }).map((members) => t.enum(members)),
  fc.constantFrom(t.bool(), t.f32(), t.f64(), t.seat(), t.string(6)),
);

const name = fc.constantFrom("x", "y", "hp", "0", "", "constructor", "a b", '"]; throw 1; //', "\u2028", "`$\\", "*/");
const fieldsOf = (field) => fc.dictionary(name, field, { maxKeys: 4 });
const structOf = (field) => fieldsOf(field).map((fields) => t.struct(fields));

class Thing {}
const instanceOf = (field) => fieldsOf(field).map(({ constructor: _, ...fields }) => t.instance(Thing, fields));
const unionOf = (field) =>
  fc
    .dictionary(name, fc.oneof(structOf(field), instanceOf(field)), { minKeys: 1, maxKeys: 3 })
    .map((members) => t.union(members));
const recordKey = fc.oneof(int, fc.constantFrom(t.string(1), t.seat(), t.enum(["b", "7", "constructor", "2", "]"])));

function nested(depth) {
  if (depth === 0) return leaf;
  const inner = nested(depth - 1);
  return fc.oneof(
    leaf,
    structOf(inner),
    inner.map((x) => t.list(x, 5)),
    structOf(inner).map((x) => t.entities(x, 6)),
    structOf(inner).map((x) => seated(x, 4)),
    instanceOf(inner),
    unionOf(inner),
    unionOf(inner).map((x) => t.entities(x, 6)),
    fc.tuple(leaf, inner).map(([key, x]) => t.map(key, x, 5)),
    fc.tuple(recordKey, inner).map(([key, x]) => t.record(key, x, 5)),
    fc.oneof(
      leaf.map((x) => t.set(x, 5)),
      fc.constantFrom(t.bytes(3), t.bytes(100)),
    ),
    fc.tuple(fc.constantFrom(t.optional, t.unpredicted, t.serverOnly), inner).map(([wrap, x]) => wrap(x)),
  );
}

const press = fc.oneof(fc.constant(t.press()), nested(1).map(t.press));

export const anySchema = fc.oneof(nested(3), structOf(leaf), structOf(fc.oneof(nested(2), press, structOf(press))));
