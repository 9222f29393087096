import fc from "fast-check";
import { expect, test } from "vitest";
import { Agreement } from "../../src/lab/existing/agreement.js";
import { canonicalText, capture, firstMismatch, MAX_DEPTH } from "../../src/lab/existing/snapshot.js";

const values = fc.anything({ withMap: true, withSet: true, withTypedArray: true, withDate: true, withBigInt: true });
const of = (value) => capture(value).snapshot;

test("a value equals its clone, and two snapshots differ whenever their texts do", () => {
  fc.assert(
    fc.property(values, values, (a, b) => {
      expect(firstMismatch(of(a), of(structuredClone(a)))).toBeUndefined();
      expect(firstMismatch(of(a), of(b)) === undefined).toBe(canonicalText(of(a)) === canonicalText(of(b)));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a snapshot does not follow later changes, and the order of keys does not count", () => {
  const state = { a: [{ x: 1 }], bytes: Buffer.of(1, 2), seen: new Set([1, 2]) };
  const before = of(state);
  expect(firstMismatch(before, of({ seen: new Set([2, 1]), bytes: Buffer.of(1, 2), a: [{ x: 1 }] }))).toBeUndefined();
  state.bytes[1] = 9;
  expect(firstMismatch(before, of(state))).toEqual({ path: "bytes[1]", first: 2, second: 9 });
});

test("a value that is too deep is refused in words", () => {
  const deep = Array.from({ length: MAX_DEPTH + 1 }).reduce((inner) => [inner], 0);
  expect(() => capture(deep)).toThrow("levels deep");
});

test("a value that is too old to be kept whole is still compared", () => {
  const agreement = new Agreement(100);
  const state = (tick) => ({ tick, tiles: new Uint8Array(4) });
  for (let tick = 0; tick < 130; tick++) agreement.give("first", `${tick}`, state(tick));
  expect(agreement.give("second", "0", state(0))).toBeUndefined();
  expect(agreement.give("second", "1", state(7))).toEqual({ machine: "first", mismatch: undefined });
  expect(agreement.give("second", "129", state(7))?.mismatch?.path).toBe("tick");
});
