import { describe, expect, test } from "vitest";
import { compileWith } from "../../src/schema/compile.js";
import { applyChange, diff, generalPath } from "../../src/schema/diff.js";
import { generating } from "../../src/schema/generate.js";
import { hashString, mix } from "../../src/schema/hash.js";
import { looping } from "../../src/schema/struct.js";
import { seated, t } from "../../src/schema/t.js";
import { nearest } from "../../src/text/edit-distance.js";
import { didYouMean } from "../../src/text/nearest.js";
import { decoded, encoded, settled } from "./support.js";

const bullets = t.entities(t.struct({ x: t.fixed(0, 100, 0.01) }), 100);

describe.each([
  ["generated", generating],
  ["looping", looping],
])("%s code", (_name, backEnd) => {
  const opsOf = (schema) => compileWith(schema, backEnd);
  const settle = (schema, raw) => settled(schema, raw, opsOf(schema));
  const rounder = (field) => {
    const ops = opsOf(t.struct({ field }));
    return (raw) => ops.settle(ops.create(), { field: raw }, []).field;
  };

  test("fixed-point values are the doubles a user would type", () => {
    const [hundredths, thirds, shifted] = [
      t.fixed(-20, 20, 0.01),
      t.fixed(0, 600, 0.3),
      t.fixed(0.05, 200.05, 0.1),
    ].map(rounder);
    for (let k = 0; k <= 2000; k++) {
      expect(hundredths(k * 0.01)).toBe(Number(`${k}e-2`));
      expect(thirds(k * 0.3)).toBe(Number(`${k * 3}e-1`));
      expect(shifted(0.05 + k * 0.1)).toBe(Number(`${k * 10 + 5}e-2`));
    }
    expect(hundredths(-0.001)).toBe(0);
    expect(rounder(t.fixed(-Math.PI, Math.PI, Math.PI / 7))(0.01)).toBe(0);
  });

  test("a speed of one and a half steps goes as far left as right", () => {
    const round = rounder(t.fixed(0, 20, 0.01));
    let [left, right] = [10, 10];
    for (let tick = 0; tick < 400; tick++) [left, right] = [round(left - 0.015), round(right + 0.015)];
    expect([left, right]).toEqual([2, 18]);
  });

  test("half a step past the end is rounding, and more is a fault", () => {
    const schema = t.struct({ x: t.fixed(0, 20, 0.01) });
    expect(settle(schema, { x: 20.005 })).toEqual({ value: { x: 20 }, faults: [] });
    expect(settle(schema, { x: 20.006 })).toMatchObject({
      value: { x: 20 },
      faults: [{ kind: "bad-value", path: "x" }],
    });
  });

  test("angles wrap, and blend and are measured the short way", () => {
    expect(settle(t.angle(), 2.5 * Math.PI)).toEqual({ value: Math.PI / 2, faults: [] });
    expect(rounder(t.angle())(Math.PI)).toBe(-Math.PI);
    expect(opsOf(t.angle()).lerp(0, 3, -3, 0.25)).toBeCloseTo(3 + (2 * Math.PI - 6) / 4);
    expect(opsOf(t.angle()).distance(3, -3)).toBeCloseTo(2 * Math.PI - 6);
  });

  test("negative zero is zero to equal, hash and the codec", () => {
    const ops = opsOf(t.struct({ a: t.f32(), b: t.f64() }));
    const [negative, base] = [
      { a: -0, b: -0 },
      { a: 1, b: 1 },
    ];
    expect(ops.equal(negative, ops.create())).toBe(true);
    expect(ops.hash(negative, 0)).toBe(ops.hash(ops.create(), 0));
    expect(encoded(ops, negative, base)).toEqual(encoded(ops, ops.create(), base));
    expect(decoded(ops, encoded(ops, base, negative).bytes)).toEqual(base);
  });

  test("each fault names its place by seat and id", () => {
    const player = t.struct({ hp: t.int(0, 9), action: t.enum(["idle", "slash"]), target: t.optional(t.seat()) });
    const schema = t.struct({ bullets, players: seated(player, 4), names: t.list(t.string(2), 2) });
    const { value, faults } = settle(schema, {
      bullets: [{ id: 4194304, x: Number.NaN }, { id: 2, x: 1 }, { x: 1 }, { id: 2, x: 5 }],
      players: [{ seat: 3, hp: 1.5, action: "slsah", targte: 1 }],
      names: ["a😀", undefined, "c"],
    });
    expect(faults.map((fault) => `${fault.kind} ${fault.path}: ${fault.message}`)).toEqual([
      "bad-value bullets[#4194304].x: Expected a number from 0 to 100, but found NaN.",
      expect.stringMatching(/^bad-value bullets: The item at position 2 was dropped/),
      expect.stringMatching(/^bad-value bullets\[#2\]: Two items have id 2/),
      "bad-value players[3].hp: Expected an integer from 0 to 9, but found 1.5.",
      expect.stringMatching(/^bad-value players\[3\].action: .*Did you mean "slash"\?/),
      expect.stringMatching(/^not-in-schema players\[3\].targte: .*Did you mean "target"\?/),
      expect.stringMatching(/^bad-value names: The list has 3 items/),
      expect.stringMatching(/^bad-value names\[0\]: The string's length is 3/),
      "bad-value names[1]: Expected a string, but it is missing.",
    ]);
    expect(value).toEqual({
      bullets: [
        { id: 2, x: 1 },
        { id: 4194304, x: 0 },
      ],
      players: [{ seat: 3, hp: 2, action: "idle", target: null }],
      names: ["a", ""],
    });
  });

  test("each call adds at most 16 faults, and a getter that throws is one", () => {
    const ops = opsOf(t.list(t.struct({ x: t.bool() }), 50));
    const faults = [];
    for (let call = 0; call < 2; call++) ops.settle([], Array(50).fill({}), faults);
    expect(faults).toHaveLength(32);
    const { proxy, revoke } = Proxy.revocable({}, {});
    revoke();
    expect(settled(null, [proxy], ops)).toMatchObject({ value: [], faults: [{ kind: "bad-value", path: "" }] });
  });

  test("entities in any order are sorted with no fault", () => {
    const ordered = Array.from({ length: 100 }, (_, i) => ({ id: i * 2 ** 40, x: i }));
    expect(settle(bullets, [...ordered].reverse())).toEqual({ value: ordered, faults: [] });
  });

  test("an unchanged entity costs a bit, a small change less than a large one, and an id is paid once", () => {
    const ops = opsOf(bullets);
    const base = Array.from({ length: 99 }, (_, i) => ({ id: i * 2 ** 22, x: 1 }));
    const cost = (value) => encoded(ops, value, base).bits;
    const moved = (x) => base.map((bullet, i) => (i === 50 ? { ...bullet, x } : bullet));
    expect(cost(moved(1.01))).toBe(2 + 99 + 6);
    expect(cost(moved(99))).toBeGreaterThan(cost(moved(1.01)));
    expect(cost(base.filter((_, i) => i !== 50))).toBeLessThan(98 + 16);
    const grown = [...base, { id: Number.MAX_SAFE_INTEGER, x: 2 }];
    expect(decoded(ops, encoded(ops, grown, base).bytes, base)).toEqual(grown);
  });

  test("writing into a value reuses its objects", () => {
    const ops = opsOf(t.struct({ bullets }));
    const [a, b] = [{ bullets: [{ id: 1, x: 1 }] }, { bullets: [{ id: 2, x: 2 }] }];
    const into = ops.clone(a);
    const bullet = into.bullets[0];
    expect(ops.copy(into, b).bullets[0]).toBe(bullet);
    expect(ops.settle(into, a, []).bullets[0]).toBe(bullet);
    expect(decoded(ops, encoded(ops, b, a).bytes, a, into).bullets[0]).toBe(bullet);
  });

  test("entities blend by id, fractions run on to the end of their range, and integers hold", () => {
    const a = [
      { id: 1, x: 10 },
      { id: 2, x: 20 },
    ];
    const b = [
      { id: 2, x: 60 },
      { id: 3, x: 90 },
    ];
    expect(opsOf(bullets).lerp([], a, b, 0.5)).toEqual([a[0], { id: 2, x: 40 }]);
    expect(opsOf(bullets).lerp([], a, b, 3)).toEqual([{ id: 2, x: 100 }, b[1]]);
    expect(opsOf(bullets).distance(a, b)).toBe(40);
    expect(opsOf(t.int(0, 9)).lerp(0, 1, 9, 0.99)).toBe(1);
  });

  test("unpredicted and server-only fields are told apart", () => {
    const coarse = t.fixed(0, 10, 1);
    const ops = opsOf(t.struct({ x: t.fixed(0, 9, 0.5), score: t.unpredicted(coarse), plan: t.serverOnly(coarse) }));
    const a = { x: 1, score: 1, plan: 1 };
    const verdicts = (b) => [ops.equalPredicted(a, b), ops.equalUnpredicted(a, b), ops.distance(a, b)];
    expect(verdicts({ ...a, x: 3 })).toEqual([false, true, 2]);
    expect(verdicts({ ...a, score: 3 })).toEqual([true, false, 0]);
    expect(verdicts({ ...a, plan: 3 })).toEqual([true, true, 0]);
    expect(ops.copyVisible(ops.clone(a), a)).toEqual({ ...a, plan: 0 });
    expect(ops.precision).toBe(0.5);
  });

  test("a carried press never replaces one that is set, even to 0", () => {
    const ops = opsOf(t.struct({ held: t.bool(), hand: t.struct({ fire: t.press(), slot: t.press(t.int(0, 3)) }) }));
    const from = { held: true, hand: { fire: true, slot: 2 } };
    const into = { held: false, hand: { fire: false, slot: 0 } };
    expect(ops.carryPresses(into, from)).toEqual({ held: false, hand: { fire: true, slot: 0 } });
    expect(ops.clearPresses(from)).toEqual({ held: true, hand: { fire: false, slot: null } });
  });
});

test("a diff names leaves, whole items and whole lists, and applies where a parent is absent", () => {
  const schema = t.struct({
    bullets,
    aim: t.optional(t.struct({ x: t.f64(), y: t.f64() })),
    slots: t.list(t.bool(), 3),
  });
  const a = {
    bullets: [
      { id: 1, x: 1 },
      { id: 7, x: 1 },
    ],
    aim: { x: 1, y: 1 },
    slots: [],
  };
  const b = { bullets: [{ id: 7, x: 2 }], aim: { x: 2, y: 1 }, slots: [true] };
  const changes = diff(schema, a, b);
  expect(changes).toEqual([
    { path: "bullets[#1]", keys: ["bullets", 1], before: { id: 1, x: 1 }, after: undefined },
    { path: "bullets[#7].x", keys: ["bullets", 7, "x"], before: 1, after: 2 },
    { path: "aim.x", keys: ["aim", "x"], before: 1, after: 2 },
    { path: "slots", keys: ["slots"], before: [], after: [true] },
  ]);
  const target = { bullets: [], aim: null, slots: [] };
  for (const change of changes) applyChange(schema, target, change);
  expect(target).toEqual({ ...b, aim: { x: 2, y: 0 } });
  expect(generalPath("players[1].shots[#7].x")).toBe("players[*].shots[*].x");
});

test("only a close name is suggested", () => {
  expect(nearest("wfii", ["mobile", "wifi"])).toBe("wifi");
  expect(didYouMean("HP", ["x", "hp"])).toBe(' Did you mean "hp"?');
  expect(didYouMean("z", ["x", "velocity"])).toBe("");
});

test("each input bit flips about half the bits of a hash, and order matters", () => {
  for (let bit = 0; bit < 32; bit++) {
    let flips = 0;
    for (let i = 0; i < 200; i++)
      flips += ((mix(7, i) ^ mix(7, i ^ (1 << bit))) >>> 0).toString(2).replaceAll("0", "").length;
    expect(Math.abs(flips / 200 - 16)).toBeLessThan(1.5);
  }
  expect(hashString("b", hashString("a"))).not.toBe(hashString("a", hashString("b")));
});
