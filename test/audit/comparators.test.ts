import { expect, test } from "vitest";
import { flawOf, mergeSorted } from "../../src/lab/judge/audit/comparators.js";
import type { Comparator } from "../../src/lab/machine/sort-watch.js";
import { createRandom } from "../../src/math/random.js";
import { acquit, plant } from "./support.js";

const options = { matches: 1, seconds: 1, players: 2 };

plant("bad-comparator", {
  "a shuffle by ctx.random": {
    step: "world.order = [0, 1, 2, 3].sort(() => ctx.random() - 0.5); // <-",
    twin: "world.order = [0, 1, 2, 3].map((n) => [ctx.random(), n]).sort((a, b) => a[0] - b[0]).map((p) => p[1]);",
    field: null,
    says: "different answers",
    options,
  },
  "a tolerance, in derived data": {
    top: `const level = derived(() =>
      [1.2, 0.6, 0].sort((a, b) => (Math.abs(a - b) < 1 ? 0 : a - b))); // <-`,
    move: "player.vx = level()[0];",
    twin: "[1.2, 0.6, 0].sort((a, b) => Math.round(a) - Math.round(b)));",
    field: null,
    says: "not transitive",
    options,
  },
  "a tie that decides the leader": {
    step: `world.round = players.toSorted((a, b) => (a.score > b.score ? -1 : 1))[0]?.score ?? 0;
      world.order = players.toSorted((a, b) => (a.score > b.score ? 1 : -1)).map((p) => p.seat); // <-`,
    twin: "world.order = players.toSorted((a, b) => a.score - b.score).map((p) => p.seat);",
    field: "world.order[*]",
    says: "Return 0 for a tie",
    options,
  },
  "a seeded shuffle as a module loads": {
    top: `const roll = createRandom(3);
      const DECK = [0, 1, 2, 3, 4, 5].sort(() => roll() - 0.5); // <-`,
    step: "world.order = [...DECK];",
    twin: "const DECK = [0, 1, 2, 3, 4, 5]; const botNames = ['a', 'b', 'c'].sort(() => roll() - 0.5);",
    field: "world.order[*]",
    options,
  },
});

acquit({
  "a comparator whose calls are counted, which the audit must not add to": {
    step: "let calls = 0; [1, 1].sort(() => (calls++, 0)); if (calls > 1) world.round = -1;",
    options,
  },
});

const numbers = (compare: (a: number, b: number) => unknown) => compare as Comparator;

test.each([
  ["intransitive", [0, 1, 2], numbers((a, b) => (a === b ? 0 : (a + 1) % 3 === b ? -1 : 1))],
  ["nan", [2, Number.NaN, 1], numbers((a, b) => a - b)],
  ["noPositive", [2, 1], numbers((a, b) => (a < b ? -1 : 0))],
  ["tie", [1, 2, 3], numbers(() => -1)],
  [undefined, [1, 2, 1, 2], numbers((a, b) => (a > b ? 1 : -1))],
  [undefined, [Number.POSITIVE_INFINITY, 1, Number.POSITIVE_INFINITY], numbers((a, b) => a - b)],
])("the flaw is %s for %j", (flaw, items, compare) => {
  expect(flawOf(items.toSorted(compare as () => number), compare)).toBe(flaw);
});

test("a sound comparator has no flaw, and gives one order in both sorts", () => {
  const random = createRandom(1);
  const compare = (a: unknown, b: unknown) => (a as number[])[0] - (b as number[])[0];
  for (let length = 0; length < 80; length++) {
    const items = Array.from({ length }, (_, index) => [Math.floor(random() * 9), index]);
    expect(flawOf(items.toSorted(compare), compare)).toBeUndefined();
    expect(mergeSorted(items, compare)).toEqual(items.toSorted(compare));
  }
});
