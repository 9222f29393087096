import { runInNewContext } from "node:vm";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { BitWriter, MalformedError } from "../../src/schema/bits.js";
import { compile } from "../../src/schema/compile.js";
import { applyChange, diff, generalPath } from "../../src/schema/diff.js";
import { misfitsIn } from "../../src/schema/misfits.js";
import { nodeOf, t } from "../../src/schema/t.js";
import { strangersOps } from "../../src/simulate/visibility/strangers.js";
import { decoded, encoded, seeded, settled } from "./support.js";

class Vec {
  x: number;
  y: number;
  constructor(x: number, y: number) {
    this.x = x;
    this.y = y;
  }
  sum() {
    return this.x + this.y;
  }
}
const xy = { x: t.fixed(0, 9, 0.5), y: t.fixed(0, 9, 0.5) };
const vec = t.instance(Vec, xy);
const bag = t.map(t.string(9), t.fixed(0, 9, 0.5), 2000);
const task = t.union({ rest: t.struct({}), go: vec, say: t.struct({ x: t.string(3) }) });
const mapOf = (entries) => new Map<string, number>(Object.entries(entries));
const faultsOf = (schema, raw) => settled(schema, raw).faults.map(({ path, message }) => `${path}: ${message}`);

test("the order of insertion is kept, sent, compared, hashed and patched", () => {
  const ops = compile(bag);
  const [za, az] = [mapOf({ z: 1, a: 2 }), mapOf({ a: 2, z: 1 })];
  const patched = diff(bag, az, za).reduce((map, change) => applyChange(bag, map, change), ops.clone(az));
  const sent = [ops.create(), az].map((base) => decoded(ops, encoded(ops, za, base).bytes, base));
  for (const map of [...sent, patched, ops.copy(ops.clone(az), za), settled(bag, za).value])
    expect([...map.keys()]).toEqual(["z", "a"]);
  expect(ops.equal(za, az)).toBe(false);
  expect(ops.hash(za, 0)).not.toBe(ops.hash(az, 0));
});

test("one entry that is changed, added, removed or moved is a few bytes", () => {
  const ops = compile(bag);
  const base = new Map(Array.from({ length: 1000 }, (_, i) => [`k${i}`, 1]));
  const edits = [
    (map) => map.set("k500", 2),
    (map) => map.set("new", 2),
    (map) => map.delete("k500"),
    (map) => map.delete("k3") && map.set("k3", 1),
  ];
  for (const edit of edits) {
    const value = ops.clone(base);
    edit(value);
    const { bytes } = encoded(ops, value, base);
    expect(bytes.length).toBeLessThan(12);
    expect([...decoded(ops, bytes, base)]).toEqual([...value]);
  }
});

test("a path names an entry by its key, whatever the key holds", () => {
  const schema = t.struct({ bag, seen: t.set(t.seat(), 4) });
  const changes = diff(schema, { bag: mapOf({ '"].x[': 1 }), seen: new Set() }, { bag: new Map(), seen: new Set([3]) });
  expect(changes.map(({ path, before, after }) => [path, generalPath(path), before, after])).toEqual([
    ['bag["\\"].x["]', "bag[*]", 1, undefined],
    ["seen[3]", "seen[*]", undefined, 3],
  ]);
});

test("keys are checked and rounded, and an entry is never lost in silence", () => {
  const halves = t.fixed(0, 9, 0.5);
  const raw = new Map([1, 1.1, 20].map((key) => [key, true]));
  expect([...settled(t.map(halves, t.bool(), 4), raw).value.keys()]).toEqual([1]);
  expect(faultsOf(t.map(halves, t.bool(), 4), raw)).toEqual([
    expect.stringContaining("[1]: Two keys round to 1"),
    expect.stringContaining("The key 20 was dropped"),
  ]);
  expect(settled(t.set(halves, 4), new Set([1.1, 1]))).toEqual({ value: new Set([1]), faults: [] });
  expect(faultsOf(t.set(halves, 1), new Set([1, 2]))).toEqual([": The set has 2 items, and its schema allows 1."]);
  expect(faultsOf(t.record(t.seat(), t.bool(), 4), { 1: true, "01": true })).toHaveLength(1);
});

test("a record holds constructor as any other key, and never __proto__", () => {
  const schema = t.record(t.string(12), t.struct({ admin: t.bool() }), 4);
  const ops = compile(schema);
  const value = { constructor: { admin: true }, toString: { admin: false } };
  expect(Object.entries(decoded(ops, encoded(ops, value).bytes))).toEqual(Object.entries(value));
  expect(diff(schema, {}, value).map(({ before }) => before)).toEqual([undefined, undefined]);
  const hostile = JSON.parse('{ "__proto__": { "admin": true } }');
  expect(faultsOf(schema, hostile)).toEqual([expect.stringContaining("Use t.map")]);
  expect(() => decoded(ops, encoded(ops, hostile).bytes)).toThrow(MalformedError);
});

test("entries blend by key, and a union only while its kind stays", () => {
  const ops = compile(bag);
  expect(ops.lerp(ops.create(), mapOf({ a: 1, b: 2 }), mapOf({ b: 4, c: 9 }), 0.5)).toEqual(mapOf({ a: 1, b: 3 }));
  const { lerp, create } = compile(task);
  const go = (x) => ({ kind: "go", x, y: 0 });
  expect(lerp(create(), go(1), go(2), 0.5).sum()).toBe(1.5);
  expect(lerp(create(), go(1), { kind: "say", x: "hi" }, 0.9)).toEqual(go(1));
});

test("an entity that changes its kind keeps its id, and nothing of its old kind", () => {
  const schema = t.entities(task, 4);
  const ops = compile(schema);
  const before = settled(schema, [{ id: 7, kind: "go", x: 1, y: 2 }]).value;
  const after = [{ id: 7, kind: "say", x: "hi" }];
  expect(decoded(ops, encoded(ops, after, before).bytes, before, ops.clone(before))).toStrictEqual(after);
  expect(diff(schema, before, after).map(({ path }) => path)).toEqual(["[#7]"]);
  const [renamed] = diff(schema, after, [{ id: 7, kind: "say", x: "ho" }]);
  expect(applyChange(schema, ops.clone(before), renamed)).toEqual(before);
  expect(settled(schema, [{ id: 7, kind: "sey" }]).value).toEqual([{ id: 7, kind: "rest" }]);
  expect(faultsOf(schema, [{ id: 7, kind: "sey" }])).toEqual([expect.stringMatching(/^\[#7\]\.kind: .*mean "?say/)]);
  expect(faultsOf(task, {})).toEqual([expect.stringMatching(/^kind: .*missing/)]);
});

test("secrets inside a member or an entry are hidden", () => {
  const card = t.struct({ face: t.ownerOnly(t.seat()), seed: t.serverOnly(t.seat()), worth: t.seat() });
  const ops = strangersOps(nodeOf(t.map(t.seat(), t.union({ none: t.struct({}), card }), 2)));
  const hand = new Map([[1, { kind: "card", face: 5, seed: 6, worth: 7 }]]);
  expect(ops.copyVisible(ops.create(), hand)).toEqual(new Map([[1, { kind: "card", face: 0, seed: 0, worth: 7 }]]));
});

test("a changed byte of a megabyte is a few bytes, and no array takes much more than its length", () => {
  const schema = t.bytes(2 ** 20);
  const ops = compile(schema);
  const base = new Uint8Array(2 ** 20).fill(1);
  const value = ops.clone(base).fill(9, 700_001, 700_002);
  expect(encoded(ops, base).bytes.length).toBeLessThan(12);
  expect(encoded(ops, value, base).bytes.length).toBeLessThan(8);
  expect(ops.equal(decoded(ops, encoded(ops, value, base).bytes, base), value)).toBe(true);
  expect(ops.hash(value, 0)).not.toBe(ops.hash(base, 0));
  expect(diff(schema, base, value)).toEqual([{ path: "[700001]", keys: [700_001], before: 1, after: 9 }]);
  const small = compile(t.bytes(2000));
  const random = seeded(1);
  for (let longest = 1; longest < 90; longest++) {
    const [a, b] = [0, 1].map(() => {
      const bytes = new Uint8Array(2000);
      for (let at = 0; at < 2000; at += 1 + Math.floor(random() * longest)) bytes.fill(random() * 3, at);
      return bytes;
    });
    const { bytes, bits } = encoded(small, a, b);
    expect(bits).toBeLessThanOrEqual(small.maxBits);
    expect(small.equal(decoded(small, bytes, b), a)).toBe(true);
  }
});

test("a change past the end of an array is refused", () => {
  const w = new BitWriter();
  for (const bit of [true, false, true]) w.bool(bit);
  for (const count of [0, 5]) w.varint(count);
  expect(() => decoded(compile(t.bytes(9)), w.finish(), new Uint8Array(4))).toThrow(MalformedError);
});

test("each copy of a class gets its own instances, and all have one signature", () => {
  const Twin = class Vec {};
  const [ours, theirs] = [vec, t.instance(Twin, xy)].map((schema) => compile(t.struct({ at: schema })));
  const value = { at: new Vec(1, 2) };
  expect(ours.clone(value).at.sum()).toBe(3);
  for (const copy of [theirs.clone(value), theirs.copy(theirs.create(), value)]) expect(copy.at).toBeInstanceOf(Twin);
  expect(faultsOf(t.instance(Twin, xy), value.at)).toEqual([]);
  expect(theirs.signature).toBe(ours.signature);
  expect(compile(t.struct({ at: t.struct(xy) })).clone(value).at).not.toBeInstanceOf(Vec);
  expect(faultsOf(vec, new (class Vec3 extends Vec {})(1, 2))).toEqual([expect.stringContaining("one of Vec3")]);
});

test.each([
  [t.struct(xy), new Map([["x", 1]]), /Found a Map where the schema has a t\.struct\. Use t\.map\(/],
  [t.record(t.seat(), t.seat(), 2), new Map(), /a Map .* t\.record\. Use t\.map\(/],
  [t.list(t.seat(), 2), new Set(), /a Set .* t\.list\. Use t\.set\(/],
  [t.optional(t.list(t.seat(), 2)), new Uint8Array(2), /a Uint8Array .* Use t\.bytes\(/],
  [t.bytes(2), new Float32Array(2), /a Float32Array .* t\.list\(/],
  [t.f32(), new Vec(1, 2), /an instance of Vec .* Use t\.instance\(Vec, /],
  [bag, { a: 1 }, /Expected a Map/],
])("a value of the wrong sort is one fault that names the builder: %#", (schema, raw, message) => {
  const faults = faultsOf(t.struct({ all: t.list(schema, 1) }), { all: [raw] });
  expect(faults).toEqual([expect.stringMatching(message)]);
  expect(faults[0]).toMatch(/^all\[0\]: /);
});

test("an instance in a struct is no fault, and can be found for a warning", () => {
  const schema = t.struct({ at: t.struct(xy), kept: vec });
  const raw = { at: new Vec(1, 2), kept: new Vec(1, 2) };
  expect(faultsOf(schema, raw)).toEqual([]);
  expect(misfitsIn(nodeOf(schema), raw)).toEqual([
    { path: ".at", keepsFields: true, message: expect.stringContaining("t.instance(Vec, fields)") },
  ]);
});

class Wallet {
  #coins = 0;
  get coins() {
    return this.#coins;
  }
}
class Polar {
  get x() {
    return 0;
  }
}

test.each([
  [() => t.map(t.struct({}), t.bool(), 2), "t.map: a key must be a string"],
  [() => t.set(t.ownerOnly(t.seat()), 2), "Put that around the t.set"],
  [() => t.map(t.seat(), t.press(), 2), "cannot hold a t.press()"],
  [() => t.record(t.f32(), t.bool(), 2), "Use t.map"],
  [() => t.set(t.seat()), "t.set: max is undefined"],
  [() => t.bytes(2 ** 23 + 1), "from 1 to 8388608"],
  [() => t.union({}), "t.union: it needs an object"],
  [() => t.union({ a: t.bool() }), '"a" must be a t.struct'],
  [() => t.union({ a: t.struct({ kind: t.seat() }) }), 'has a field "kind"'],
  [() => t.entities(t.union({ a: t.struct({ id: t.seat() }) }), 2), '"id" is added for you'],
  [() => t.instance(xy), "not a class"],
  [() => t.instance(Vec), "t.instance: it needs an object"],
  [() => t.instance(Vec, { x: 1 }), 't.instance: field "x" is 1'],
  [() => t.instance(Map, {}), "Use t.map"],
  [() => t.instance(Wallet, {}), "private member #coins"],
  [() => t.instance(class extends Polar {}, xy), "is an accessor"],
])("a builder refuses with the cause and the fix: %#", (make, message) => {
  expect(make).toThrow(message);
});

test("a minified production page defines such a game at once, and has the server's hash once the code is loaded", async () => {
  const contents = `import { defineGame, t } from "./dist/index.js";
    import { loadSchemaCode } from "./dist/client/connect.js";
    import { modelOf } from "./dist/game/model.js";
    class Vector { double() { return 2 * this.x; } }
    const rules = { setup() {}, spawn() {}, move() {} };
    const model = modelOf(defineGame({ name: "g", tickRate: 60, seats: { min: 1, max: 2 }, ...rules,
      input: t.struct({}), player: t.struct({ at: t.instance(Vector, { x: t.int(2, 9) }) }),
      world: t.struct({ tiles: t.bytes(9) }), settings: t.struct({ tags: t.set(t.seat(), 2) }),
      events: { did: t.union({ rest: t.struct({}) }) } }));
    const early = model.schemaHash;
    globalThis.result = loadSchemaCode().then(() =>
      [early, model.player.create().at.double(), model.events.of("did").blank.kind, model.resolveSettings().tags.size].join());`;
  const [page, server] = await Promise.all(
    (["browser", "node"] as const).map(async (platform) => {
      const { outputFiles } = await build({
        stdin: { contents, resolveDir: "." },
        define: { "process.env.NODE_ENV": '"production"' },
        platform,
        minify: platform === "browser",
        bundle: true,
        write: false,
      });
      return runInNewContext(`${outputFiles[0].text}; result`, { TextEncoder, TextDecoder });
    }),
  );
  expect(page).toMatch(/^\d+,4,rest,0$/);
  expect(page).toBe(server);
});
