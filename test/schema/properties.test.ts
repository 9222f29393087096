import fc from "fast-check";
import { expect, test } from "vitest";
import { MalformedError } from "../../src/schema/bits.js";
import { compile, compileWith } from "../../src/schema/compile.js";
import { applyChange, diff } from "../../src/schema/diff.js";
import { generating } from "../../src/schema/generate.js";
import { sample } from "../../src/schema/sample.js";
import { looping } from "../../src/schema/struct.js";
import { t } from "../../src/schema/t.js";
import { anySchema, decoded, encoded, seeded, settled } from "./support.js";

const ODD = [Number.NaN, -Infinity, Infinity, -0, 0.5, 1e300, "7", null, undefined, true, [], {}, [null], 1n, Symbol()];
ODD.push(new Map([[1, 2]]), new Set(), new Float32Array(2));

/** Changes some numbers a little, and with `odd` plants values of the wrong sort. */
function disturbed(value, random, odd) {
  if (odd && random() < 0.1) return ODD[Math.floor(random() * ODD.length)];
  if (value instanceof Uint8Array) {
    const bytes = value.map((byte) => (random() < 0.05 ? byte + 1 : byte));
    return random() < 0.2 ? bytes.fill(7, random() * bytes.length).slice(0, random() * 2 * bytes.length) : bytes;
  }
  if (value instanceof Map || value instanceof Set) {
    const entries = [...value.entries()].filter(() => random() < 0.8);
    if (random() < 0.2) entries.reverse();
    const keyed = entries.map(([key, item]) => [random() < 0.2 ? disturbed(key, random, odd) : key, item] as const);
    if (value instanceof Set) return new Set(keyed.map(([key]) => key));
    return new Map(keyed.map(([key, item]) => [key, disturbed(item, random, odd)]));
  }
  if (Array.isArray(value)) {
    const items = value.filter(() => random() < 0.8).map((item) => disturbed(item, random, odd));
    return odd && random() < 0.3 ? [...items, ...items].reverse() : items;
  }
  if (typeof value === "object" && value !== null) {
    const entries = Object.entries(value).map(([name, field]) => [
      name,
      name === "id" || name === "seat" ? field : disturbed(field, random, odd),
    ]);
    return Object.fromEntries(odd && random() < 0.1 ? [...entries.slice(1), ["stray", 1]] : entries);
  }
  return typeof value === "number" && random() < 0.6 ? value + (random() - 0.5) * 10 ** (random() * 6 - 4) : value;
}

/** Runs `observe` with each back end on generated schemas, and requires the same result of both. */
function onBothBackEnds(observe) {
  fc.assert(
    fc.property(anySchema, fc.integer(), (schema, seed) => {
      const [generated, looped] = [generating, looping].map((backEnd) => {
        const random = seeded(seed);
        const ops = compileWith(schema, backEnd);
        const a = sample(schema, random);
        const b = random() < 0.4 ? sample(schema, random) : settled(schema, disturbed(a, random, false), ops).value;
        return observe({ schema, ops, a, b, random, used: () => ops.clone(sample(schema, random)) });
      });
      expect(generated).toEqual(looped);
    }),
    { seed: 1, numRuns: 500 },
  );
}

function objectsIn(value, found = new Set()) {
  if (typeof value !== "object" || value === null) return found;
  for (const field of value instanceof Map ? value.values() : Object.values(value)) objectsIn(field, found);
  return found.add(value);
}

function expectApart(a, b) {
  const mine = objectsIn(a);
  expect([...objectsIn(b)].filter((object) => mine.has(object))).toEqual([]);
}

test("a value survives the codec against any base, within maxBits, and costs one bit when unchanged", () => {
  onBothBackEnds(({ ops, a, b, used }) =>
    [ops.create(), a, b].map((base) => {
      const { bytes, bits } = encoded(ops, a, base);
      const result = decoded(ops, bytes, base, used());
      expect(result).toEqual(a);
      expect(ops.equal(result, a)).toBe(true);
      expectApart(result, base);
      expect(bits).toBeLessThanOrEqual(base === a ? 1 : ops.maxBits);
      return bytes;
    }),
  );
});

test("copies are equal, hash alike and share no object", () => {
  onBothBackEnds(({ ops, a, b, used }) => {
    for (const copy of [ops.clone(a), ops.copy(used(), a)]) {
      expect(copy).toEqual(a);
      expect(ops.equal(copy, a)).toBe(true);
      expect(ops.hash(copy, 5)).toBe(ops.hash(a, 5));
      expectApart(copy, a);
    }
    expect(ops.hash(a, 5) === ops.hash(b, 5)).toBe(ops.equal(a, b));
    const visible = ops.copyVisible(used(), a);
    expect(ops.equalPredicted(visible, a)).toBe(true);
    return [ops.hash(a, 5), visible, ops.equalUnpredicted(a, b)];
  });
});

test("valid values and defaults settle to themselves with no fault", () => {
  onBothBackEnds(({ schema, ops, a, b }) => {
    for (const value of [a, b, ops.create()]) expect(settled(schema, value, ops)).toEqual({ value, faults: [] });
  });
});

test("anything settles to a valid value that depends on it alone, and is left untouched", () => {
  onBothBackEnds(({ schema, ops, a, random, used }) => {
    const raw = disturbed(a, random, true);
    for (const object of objectsIn(raw)) if (!ArrayBuffer.isView(object)) Object.freeze(object);
    const faults = [];
    const value = ops.settle(used(), raw, faults);
    expect(settled(schema, raw, ops)).toEqual({ value, faults });
    expect(settled(schema, value, ops)).toEqual({ value, faults: [] });
    expect(faults.length).toBeLessThanOrEqual(16);
    expect(faults.filter((fault) => fault.message.includes("threw"))).toEqual([]);
    expectApart(value, raw);
    return { value, faults };
  });
});

test("damaged bytes give a valid value or a MalformedError", () => {
  const seen = { valid: 0, refused: 0 };
  onBothBackEnds(({ schema, ops, a, b, random, used }) => {
    const into = used();
    return Array.from({ length: 8 }, () => {
      const whole = encoded(ops, a, b).bytes;
      const bytes = new Uint8Array(Math.floor(whole.length * (0.7 + random()))).map(
        (_, i) => whole[i] ?? random() * 256,
      );
      bytes[Math.floor(random() * Math.min(bytes.length, whole.length))] ^= 1 + random() * 255;
      let value;
      try {
        value = decoded(ops, bytes, b, into);
      } catch (error) {
        expect(error).toBeInstanceOf(MalformedError);
        seen.refused++;
        return "refused";
      }
      expect(settled(schema, value, ops)).toEqual({ value, faults: [] });
      seen.valid++;
      return ops.clone(value);
    });
  });
  expect(Math.min(seen.valid, seen.refused)).toBeGreaterThan(500);
});

test("a diff agrees with equal, and applying it turns one value into the other", () => {
  onBothBackEnds(({ schema, ops, a, b, used }) => {
    const changes = diff(schema, a, b);
    expect(changes.length === 0).toBe(ops.equal(a, b));
    expect(diff(schema, a, b, { predictedOnly: true }).length === 0).toBe(ops.equalPredicted(a, b));
    const apply = (start) => changes.reduce((target, change) => applyChange(schema, target, change), start);
    const result = apply(ops.clone(a));
    expect(result).toEqual(b);
    expect(ops.equal(result, b)).toBe(true);
    expectApart(result, [b, changes]);
    expect(() => [apply(used()), apply(ops.create())]).not.toThrow();
  });
});

test("interpolation starts at one value and ends at the other, and distance is symmetric", () => {
  onBothBackEnds(({ ops, a, b, used }) => {
    expect(ops.lerp(used(), a, b, 0)).toEqual(a);
    expect(ops.lerp(used(), a, b, 1)).toEqual(b);
    expect(ops.distance(a, ops.clone(a))).toBe(0);
    expect(ops.distance(a, b)).toBe(ops.distance(b, a));
    expect(ops.precision).toBeGreaterThan(0);
    return [ops.lerp(used(), a, b, 0.3), ops.lerp(used(), a, b, 1.5), ops.distance(a, b)];
  });
});

test("presses carried into a cleared value restore it", () => {
  onBothBackEnds(({ schema, ops, a, b }) => {
    const cleared = ops.clearPresses(ops.clone(a));
    if (!compile(schema).hasPress) expect(cleared).toEqual(a);
    const restored = ops.carryPresses(ops.clone(cleared), a);
    expect(restored).toEqual(a);
    expectApart(restored, a);
    return [cleared, ops.carryPresses(ops.clone(b), a)];
  });
});

test.each([generating, looping])("a stray property is found on an entity that is otherwise unchanged", (backEnd) => {
  const ops = compileWith(t.entities(t.struct({ hp: t.int(0, 9), aim: t.optional(t.int(0, 9)) }), 4), backEnd);
  class Guarded {
    id = 1;
    aim = null;
    hidden = 3;
    get hp() {
      return this.hidden;
    }
  }
  const strays = [{ id: 1, hp: 3, aim: null, hidden: 3 }, { id: 1, hp: 3, hidden: 3 }, new Guarded()].map((entity) => {
    const faults = [];
    ops.settle([{ id: 1, hp: 3, aim: null }], [entity], faults);
    return faults.map(({ kind, path }) => `${kind} ${path}`);
  });
  expect(strays).toEqual(Array(3).fill(["not-in-schema [#1].hidden"]));
});

test("a list of the same length with another item in it is sent as both back ends send it", () => {
  const schema = t.entities(t.struct({ hp: t.int(0, 9) }), 99);
  const base = Array.from({ length: 60 }, (_, id) => ({ id, hp: 1 }));
  const value = [...base.slice(0, 30), { id: 30, hp: 2 }, ...base.slice(32), { id: 70, hp: 3 }];
  const [generated, looped] = [generating, looping].map((backEnd) => compileWith(schema, backEnd));
  expect(encoded(generated, value, base)).toEqual(encoded(looped, value, base));
  expect(decoded(generated, encoded(generated, value, base).bytes, base)).toEqual(value);
});
