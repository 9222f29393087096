// What each engine is asked to compute. A probe returns one line for each case, so a difference names its input.

import * as exact from "../../src/math/exact/index.js";
import { createRandom, deriveSeed } from "../../src/math/random.js";
import { randomAt } from "../../src/math/random-at.js";
import { BitReader, BitWriter } from "../../src/schema/bits.js";
import { compileWith } from "../../src/schema/compile.js";
import { generating } from "../../src/schema/generate.js";
import { mix } from "../../src/schema/hash.js";
import { sample } from "../../src/schema/sample.js";
import { looping } from "../../src/schema/struct.js";
import { t } from "../../src/schema/t.js";
import { bitsOf, inputsFor, SPECIAL, specialInputsFor } from "./inputs.js";

/** One function, from "exact" or from "Math", on the special values and `count` seeded inputs. */
export function maths(library, name, count) {
  const run = (library === "exact" ? exact : Math)[name];
  const inputs = [...specialInputsFor(name), ...inputsFor(name, count)];
  return inputs.map((args) => `${args.map(bitsOf)} gives ${bitsOf(run(...args))}`);
}

/** The same cases with no line for each, which costs far more than the maths: 64 bits of hash of every bit of them. */
export function mathsDigest(library, name, count) {
  const run = (library === "exact" ? exact : Math)[name];
  const view = new DataView(new ArrayBuffer(8));
  const seen = new Set();
  let [low, high] = [0, 0];
  for (const args of [...specialInputsFor(name), ...inputsFor(name, count)]) {
    let own = 0;
    for (const x of [...args, run(...args)]) {
      view.setFloat64(0, x);
      // The language leaves the bits of NaN to the engine.
      if (Number.isNaN(x)) view.setBigInt64(0, -1n);
      own = mix(mix(own, view.getInt32(0)), view.getInt32(4));
      low = mix(mix(low, view.getInt32(0)), view.getInt32(4));
      high = mix(high, low);
    }
    seen.add(own);
  }
  return { low, high, distinctCases: seen.size };
}

/** `count` draws for each of many seeds. */
export function randomNumbers(count) {
  return SPECIAL.filter(Number.isFinite).flatMap((seed) => {
    const random = createRandom(seed);
    return Array.from({ length: count }, (_, i) => {
      const draws = [random(), randomAt(seed, i, 2, 3), deriveSeed(seed, i), deriveSeed(seed, `bot ${i}`)];
      return `${bitsOf(seed)} draw ${i} gives ${draws.map(bitsOf)}`;
    });
  });
}

class Vec {}

const world = t.struct({
  hundredths: t.fixed(-20, 20, 0.01),
  offGrid: t.fixed(0.123, 0.123 + 200 * Math.PI, Math.PI / 7),
  fine: t.fixed(-2000, 2000, 1e-6),
  aim: t.angle(12),
  fineAim: t.angle(32),
  score: t.int(-1000, 1000),
  wide: t.int(4503599627370497, 4503603922337792),
  single: t.f32(),
  double: t.f64(),
  name: t.string(6),
  action: t.enum(["idle", "slash", "épée"]),
  fire: t.press(),
  target: t.optional(t.seat()),
  trail: t.list(t.fixed(0, 1, 1 / 60), 4),
  shots: t.entities(t.struct({ x: t.fixed(-6, 6, 0.3), live: t.bool() }), 3),
  bag: t.map(t.fixed(0, 4, 0.5), t.int(0, 9), 4),
  tags: t.set(t.string(2), 3),
  scores: t.record(t.int(-3, 3), t.f32(), 4),
  names: t.record(t.enum(["b", "10", "a", "9"]), t.bool(), 4),
  units: t.entities(t.union({ rest: t.struct({}), haul: t.instance(Vec, { x: t.f32() }) }), 3),
  tiles: t.bytes(70),
});

const spelled = (value) =>
  JSON.stringify(value, (_, field) => {
    if (typeof field === "number") return bitsOf(field);
    if (field instanceof Uint8Array) return field.join();
    return field instanceof Map || field instanceof Set ? [...field] : field;
  });

/** Rounds, hashes, encodes and decodes `count` values that lie off their grids, on ties, and out of range. */
export function schemas(backEnd, count) {
  const ops = compileWith(world, { generating, looping }[backEnd]);
  const random = createRandom(1);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const disturb = (key, field) => {
    if (field instanceof Uint8Array || field instanceof Set) return field;
    if (field instanceof Map) return new Map([...field].map((entry) => disturb("", entry)));
    if (Array.isArray(field)) return field.map((item) => disturb("", item));
    if (typeof field === "object" && field !== null)
      return Object.fromEntries(Object.entries(field).map(([name, item]) => [name, disturb(name, item)]));
    if (typeof field !== "number" || key === "id") return field;
    return field + pick([0, 0.005, 0.5, random() - 0.5, random() * 100, pick(SPECIAL)]);
  };
  let base = ops.create();
  return Array.from({ length: count }, () => {
    const faults = [];
    const value = ops.settle(ops.create(), disturb("", sample(world, random)), faults);
    const writer = new BitWriter();
    ops.encode(writer, value, base);
    const bytes = writer.finish();
    const reader = new BitReader();
    reader.reset(bytes);
    const decoded = ops.decode(reader, ops.create(), base);
    base = value;
    return [spelled(value), faults.map(({ path }) => path), ops.hash(value, 0), bytes, spelled(decoded)].join(" ");
  });
}
