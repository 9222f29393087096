import { expect, test } from "vitest";
import { createRandom, deriveSeed } from "../../src/math/random.js";
import { randomAt } from "../../src/math/random-at.js";

// Recordings depend on these. If this test fails, the code is wrong: never update the numbers.
const PINNED = {
  sequences: [
    [4000152176, 3671850888, 505578077],
    [1693684819, 541875468, 2354226417],
    [942524917, 1087727894, 2594939063],
    [313728973, 2823637931, 4234050834],
    [3878293768, 2497420921, 4201183947],
  ],
  draws: [3236573174, 1133096047],
  seeds: [4246954602, 3038294614, 1389612676],
};

const take = (count, draw) => Array.from({ length: count }, (_, i) => draw(i));

test("the sequences never change", () => {
  const words = (values) => values.map((value) => value * 2 ** 32);
  expect({
    sequences: [0, 1, -1, 2 ** 53 - 1, 0.5].map((seed) => words(take(3, createRandom(seed)))),
    draws: words([randomAt(1, 0, 0, 0), randomAt(2 ** 40, 2047, 2 ** 31 - 1, 9)]),
    seeds: [deriveSeed(1, "bot"), deriveSeed(1, 7), deriveSeed(2 ** 40, "")],
  }).toEqual(PINNED);
});

test.each([
  ["one generator's draws", createRandom(3)],
  ["first draws of neighbouring seeds", (i) => createRandom(i)()],
  ["first draws of neighbouring large seeds", (i) => createRandom(2 ** 52 + i)()],
  ["randomAt over seeds", (i) => randomAt(i, 0, 0, 0)],
  ["randomAt over lanes", (i) => randomAt(1, i % 2048, i >> 11, 0)],
  ["randomAt over calls", (i) => randomAt(1, 0, i, 0)],
  ["randomAt over draws", (i) => randomAt(1, 0, 0, i)],
  ["sub-seeds over numbers", (i) => deriveSeed(1, i) / 2 ** 32],
  ["sub-seeds over names", (i) => deriveSeed(1, `bot ${i}`) / 2 ** 32],
])("%s are even in [0, 1) and unrelated to their neighbours", (_, draw) => {
  const values = take(51_200, draw);
  expect(values.every((value) => value >= 0 && value < 1)).toBe(true);
  const cells = new Array(256).fill(0);
  for (let i = 0; i < values.length; i += 2) cells[Math.floor(values[i] * 16) * 16 + Math.floor(values[i + 1] * 16)]++;
  // 255 degrees of freedom: mean 255, standard deviation 23.
  const chiSquared = cells.reduce((sum, count) => sum + (count - 100) ** 2 / 100, 0);
  expect(Math.abs(chiSquared - 255)).toBeLessThan(90);
});

test("every bit of a seed counts, as do its sign and its fraction", () => {
  const seeds = [0, -1, 0.25, 1e300, 2e300, ...take(53, (bit) => 2 ** bit), ...take(52, (bit) => 2 ** 52 + 2 ** bit)];
  for (const use of [(s) => createRandom(s)(), (s) => randomAt(s, 1, 1, 1), (s) => deriveSeed(s, "a")]) {
    expect(new Set(seeds.map(use)).size).toBe(seeds.length);
    expect(use(-0)).toBe(use(0));
    expect(() => use(Number.NaN)).toThrow("seed must be a finite number");
  }
});

test("arguments cannot stand in for one another", () => {
  const draws = take(256, (i) => randomAt(i & 3, (i >> 2) & 3, (i >> 4) & 3, i >> 6));
  expect(new Set(draws).size).toBe(256);
  expect(new Set([1, "1", "", "\0", "ab", "ba"].map((label) => deriveSeed(0, label))).size).toBe(6);
});
