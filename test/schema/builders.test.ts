import { expect, test } from "vitest";
import { compile } from "../../src/schema/compile.js";
import { SchemaError, seated, t, withSeat } from "../../src/schema/t.js";

const repeated = (times, wrap) => Array.from({ length: times }).reduce(wrap, t.bool());

test.each([
  [() => t.int(5, 1), /min 5 is above max 1/],
  [() => t.int(0, 1.5), /t\.fixed/],
  [() => t.int(0, 2 ** 32), /32 bits/],
  [() => t.int(0), /two finite numbers/],
  [() => t.fixed(0, 1, 0), /above 0/],
  [() => t.fixed(0, 1), /step is undefined/],
  [() => t.fixed(0, 1, 0.3), /max of 1\.2/],
  [() => t.fixed(0, 1e9, 0.001), /32 bits/],
  [() => t.fixed(1e15, 1e15 + 1, 0.5), /too fine/],
  [() => t.angle(33), /1 to 32/],
  [() => t.enum([]), /array of 1/],
  [() => t.enum(["a", "a"]), /"a" is listed twice/],
  [() => t.enum([1]), /no string/],
  [() => t.string(), /maxLength is undefined/],
  [() => t.struct({ alive: t.bool }), /"alive" is a function.*t\.bool\(\)/],
  [() => t.struct({ pos: { x: t.f32() } }), /Wrap it in t\.struct/],
  [() => t.struct({ __proto__: t.bool() }), /__proto__/],
  [() => t.struct({ ["__proto__"]: t.bool() }), /__proto__/],
  [() => t.press(undefined), /not a schema/],
  [() => t.entities(t.struct({ id: t.f64() }), 4), /"id" is added for you/],
  [() => t.entities(t.bool(), 4), /struct/],
  [() => seated(t.struct({ seat: t.seat() }), 4), /"seat" is added for you/],
  [() => t.list(t.struct({ fire: t.press() }), 2), /cannot hold a t\.press/],
  [() => t.optional(t.press()), /cannot hold a t\.press/],
  [() => t.list(t.list(t.bool(), 65536), 65536), /Lower a length/],
  [() => repeated(32, (inner) => t.struct({ inner })), /32 deep/],
  [() => repeated(15, (half) => t.struct({ a: half, b: half })), /16384 parts/],
])("impossible schema %# is refused with its cause", (build, message) => {
  expect(build).toThrow(SchemaError);
  expect(build).toThrow(message);
});

test("equal schemas share their operations, even after a trip through JSON", () => {
  const build = (max) => t.struct({ x: t.fixed(0, max, 0.01), tags: t.list(t.enum(["a", "b"]), 3) });
  expect(Object.isFrozen(build(1))).toBe(true);
  expect(compile(JSON.parse(JSON.stringify(build(1))))).toBe(compile(build(1)));
  expect(compile(build(2)).signature).not.toBe(compile(build(1)).signature);
});

test("the cache forgets the schemas asked for longest ago", () => {
  const first = compile(t.int(0, 9999));
  for (let max = 0; max < 600; max++) compile(t.int(0, max));
  expect(compile(t.int(0, 9999))).not.toBe(first);
});

test("defaults are false, null, the first member and the value nearest zero", () => {
  const fields = {
    a: t.press(),
    b: t.optional(t.f32()),
    c: t.enum(["p", "q"]),
    d: t.int(3, 9),
    e: t.fixed(-2, -0.5, 0.5),
  };
  const ops = compile(withSeat(t.struct(fields)));
  expect(ops.create()).toEqual({ seat: 0, a: false, b: null, c: "p", d: 3, e: -0.5 });
  expect(ops.flat).toBe(true);
  expect(compile(t.struct({ inner: t.optional(t.struct({})) })).flat).toBe(false);
});
