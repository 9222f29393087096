import { expect, test } from "vitest";
import { createRandom } from "../../src/math/random.js";
import { sortFew } from "../../src/simulate/visibility/sort-few.js";

test("sortFew gives the engine's order at every length, equals included", () => {
  const random = createRandom(1);
  const byKey = (a, b) => a.key - b.key;
  for (let length = 0; length < 70; length++) {
    const items = Array.from({ length }, (_, index) => ({ index, key: Math.floor(5 * random()) }));
    expect(sortFew([...items], byKey)).toEqual(items.sort(byKey));
  }
});
