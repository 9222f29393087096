import { expect, test } from "vitest";
import { FixedTimestep } from "../../src/kit/fixed-timestep.js";
import { createRandom } from "../../src/math/random.js";

test("timers 1 to 4 ms late for ten minutes give 36,000 ticks, within one", () => {
  const random = createRandom(1);
  const timestep = new FixedTimestep({ tickRate: 60 });
  let ticks = 0;
  for (let nowMs = 0; nowMs < 600_000; nowMs = timestep.nextAtMs + 1 + 3 * random()) ticks += timestep.due(nowMs);
  expect(Math.abs(ticks - 36_000)).toBeLessThanOrEqual(1);
});

test.each([-5000.1, 0, 1.7e12])("from %d, waking at nextAtMs yields one tick at any rate", (startMs) => {
  const random = createRandom(2);
  const timestep = new FixedTimestep({ tickRate: 59.94 });
  const counts = new Set([timestep.due(startMs)]);
  for (let i = 0; i < 20_000; i++) {
    if (i % 7 === 0) timestep.rate = 0.9 + 0.2 * random();
    counts.add(timestep.due(timestep.nextAtMs - 1e-9));
  }
  expect([...counts]).toEqual([1]);
});

test("time beyond the cap is dropped and counted, until a reset", () => {
  const timestep = new FixedTimestep({ tickRate: 60 });
  expect([0, 1, 2000, 2000, 100].map((nowMs) => timestep.due(nowMs))).toEqual([1, 0, 15, 0, 0]);
  expect(timestep.droppedTicks).toBe(105);
  timestep.reset();
  expect([timestep.alpha(9000), timestep.due(9000), timestep.droppedTicks]).toEqual([0, 1, 0]);
});

test("a change of rate moves neither the next tick nor alpha, and paces the ticks after it", () => {
  const timestep = new FixedTimestep({ tickRate: 10 });
  timestep.due(0);
  timestep.rate = 2;
  expect([timestep.nextAtMs, timestep.alpha(25), timestep.alpha(500)]).toEqual([100, 0.25, 1]);
  expect([timestep.due(100), timestep.nextAtMs, timestep.alpha(125)]).toEqual([1, 150, 0.5]);
});

test("impossible settings are refused by name", () => {
  expect(() => new FixedTimestep({ tickRate: 0 })).toThrow("tickRate");
  expect(() => new FixedTimestep({ tickRate: 60, maxCatchUpTicks: 0.5 })).toThrow("maxCatchUpTicks");
  expect(() => Object.assign(new FixedTimestep({ tickRate: 60 }), { rate: -1 })).toThrow("rate");
});
