import fc from "fast-check";
import { expect, test } from "vitest";
import { Summary } from "../../src/metrics/summary.js";

function summarise(samples) {
  const summary = new Summary();
  for (const sample of samples) summary.add(sample);
  return summary;
}

test("no samples give nulls, and non-finite ones are not samples", () => {
  expect(summarise([Number.NaN, Infinity]).figures()).toEqual({
    min: null,
    mean: null,
    max: null,
    p95: null,
    samples: 0,
  });
});

test("signed samples are exact to a thousandth", () => {
  expect(summarise([-2.5, 0.1004, 8.4]).figures()).toMatchObject({ min: -2.5, mean: 2, max: 8.4, samples: 3 });
});

test("merging through JSON in any order equals adding to one summary", () => {
  const parts = fc.array(
    fc.array(
      fc.oneof(
        fc.double(),
        fc.integer().map((n) => n / 777),
      ),
    ),
  );
  const property = fc.property(parts, (groups) => {
    const merged = new Summary();
    for (const group of groups.toReversed()) merged.merge(JSON.parse(JSON.stringify(summarise(group).toData())));
    expect(merged.toData()).toEqual(summarise(groups.flat()).toData());
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a small sample survives a sum past 2^53", () => {
  const { mean, samples } = summarise([...Array(50).fill(1e12), 0.001, ...Array(50).fill(-1e12)]).figures();
  expect(mean * samples).toBeCloseTo(0.001, 9);
});

test("p95 is within 2% at every scale and sign", () => {
  const property = fc.property(fc.array(fc.integer(), { minLength: 1, size: "medium" }), fc.nat(12), (raw, digits) => {
    const samples = raw.map((n) => Math.round(n * 10 ** (digits - 7)) / 1000).sort((a, b) => a - b);
    const exact = samples[Math.ceil((samples.length * 95) / 100) - 1];
    expect(Math.abs(summarise(samples).figures().p95 - exact)).toBeLessThanOrEqual(Math.abs(exact) * 0.02);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
