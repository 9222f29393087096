import { expect, test } from "vitest";
import { mapChildren } from "../../src/schema/map-children.js";
import { signatureOf } from "../../src/schema/signature.js";
import { nodeOf, type Schema, t } from "../../src/schema/t.js";
import { childAt, forEachChild, nodesIn, structFields, unwrapped } from "../../src/schema/walk.js";

const point = t.struct({ x: t.f32() });
/** A builder that is added to `t` must be added here, and then fails these tests until the traversal knows it. */
const EXAMPLES: Record<keyof typeof t, Schema> = {
  bool: t.bool(),
  press: t.press(point),
  int: t.int(0, 3),
  fixed: t.fixed(0, 1, 0.5),
  angle: t.angle(),
  f32: t.f32(),
  f64: t.f64(),
  enum: t.enum(["a"]),
  seat: t.seat(),
  string: t.string(4),
  struct: t.struct({ point, jump: t.press() }),
  list: t.list(point, 2),
  entities: t.entities(point, 2),
  optional: t.optional(point),
  unpredicted: t.unpredicted(point),
  serverOnly: t.serverOnly(point),
  ownerOnly: t.ownerOnly(point),
  map: t.map(t.string(4), point, 2),
  set: t.set(t.seat(), 2),
  record: t.record(t.seat(), point, 2),
  union: t.union({ rest: t.struct({}), go: point }),
  bytes: t.bytes(4),
  instance: t.instance(class {}, { point }),
  opaque: t.opaque({ save: () => new Uint8Array(), load: () => 0 }),
};

function visits(schema: Schema, value: unknown, other?: unknown): unknown[] {
  const seen: unknown[] = [];
  forEachChild(nodeOf(schema), value, other, (node, part, match, key) => seen.push([key, node.kind, part, match]));
  return seen;
}

test.each(Object.keys(t))("the traversal reaches and can replace every part of t.%s", (name) => {
  const node = nodeOf(EXAMPLES[name]);
  const widened = (each) => (each.kind === "f32" ? { ...each, kind: "f64" } : mapChildren(each, widened));
  expect(nodesIn(node)).toHaveLength(node.parts);
  expect(signatureOf(widened(node))).toBe(signatureOf(node).replaceAll("f32", "f64"));
});

test("nodes come parents first, and a rejected node hides its contents", () => {
  const node = nodeOf(t.struct({ a: t.serverOnly(point), b: t.list(t.bool(), 1) }));
  const kinds = nodesIn(node, ({ kind }) => kind !== "serverOnly").map(({ kind }) => kind);
  expect(kinds).toEqual(["struct", "list", "bool"]);
});

test("fields and paths are found through wrappers", () => {
  const wrapped = nodeOf(t.unpredicted(t.optional(point)));
  expect(unwrapped(wrapped)).toBe(point);
  expect(structFields(wrapped).map(({ name }) => name)).toEqual(["x"]);
  expect(structFields(nodeOf(t.press()))).toEqual([]);
  expect(childAt(wrapped, "x")?.kind).toBe("f32");
  expect(childAt(wrapped, "y")).toBeUndefined();
  expect(childAt(nodeOf(t.optional(t.list(point, 2))), 1)).toBe(point);
});

test("the parts of two values are paired by name, by position or by id", () => {
  expect(visits(point, { x: 1 }, { x: 2 })).toEqual([["x", "f32", 1, 2]]);
  expect(visits(t.list(t.bool(), 2), [true, false], [false])).toEqual([
    [0, "bool", true, false],
    [1, "bool", false, undefined],
  ]);
  const [first, second, moved] = [4, 9, 9].map((id, x) => ({ id, x }));
  expect(visits(EXAMPLES.entities, [first, second], [moved])).toEqual([
    [4, "struct", first, undefined],
    [9, "struct", second, moved],
  ]);
});

test("a scalar and a null have no parts, and a null matches nothing", () => {
  expect(visits(t.string(4), "ab")).toEqual([]);
  expect(visits(EXAMPLES.optional, null, { x: 1 })).toEqual([]);
  expect(visits(EXAMPLES.optional, { x: 1 }, null)).toEqual([["x", "f32", 1, undefined]]);
});
