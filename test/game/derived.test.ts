import { derived } from "tickproof";
import { expect, test, vi } from "vitest";

test("derived data is built once for each key, and is frozen all the way down", () => {
  const build = vi.fn((seed: number) => ({ rows: [[seed]] }));
  const level = derived(build);
  const first = level(1);
  expect(level(2)).toEqual({ rows: [[2]] });
  expect(level(1)).toBe(first);
  expect(build).toHaveBeenCalledTimes(2);
  expect(() => (first.rows[0] as number[]).push(1)).toThrow(TypeError);
});

test("keys that only look alike are told apart", () => {
  const echo = derived((...keys: any[]) => keys);
  const alike = [
    [Number.NaN],
    [1],
    ["1"],
    [1, 2],
    ["1,2"],
    [null],
    ["null"],
    [],
    [1, 2, 3, 4],
    [1, 2, 3, 4, 5],
    [1, 2, 3, 4, 6],
  ];
  for (const keys of [...alike, ...alike.toReversed()]) expect(echo(...keys)).toEqual(keys);
});

test("past keep, the result unused for longest is forgotten", () => {
  const built = [];
  const level = derived((seed: number) => built.push(seed), { keep: 2 });
  for (const seed of [1, 2, 1, 3, 1, 2]) level(seed);
  expect(built).toEqual([1, 2, 3, 2]);
});

test("forgetting a result keeps those whose keys begin with its own, or that its own begin with", () => {
  const build = vi.fn((...keys: number[]) => keys);
  const echo = derived(build, { keep: 2 });
  for (const keys of [[1], [1, 2], [3], [1, 2], [1], [3], [1]]) expect(echo(...keys)).toEqual(keys);
  expect(build.mock.calls).toEqual([[1], [1, 2], [3], [1], [3]]);
});

test("an object as a key, or a keep below 1, is refused with the fix", () => {
  expect(() => derived((world: any) => world)({ seed: 1 })).toThrow("such as world.seed");
  expect(() => derived(() => 1, { keep: 0 })).toThrow("keep must be a whole number from 1");
});
