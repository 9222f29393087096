import { expect, test } from "vitest";
import { ClockEstimator } from "../../src/kit/clock-estimator.js";
import { RoundTripEstimator } from "../../src/kit/round-trip.js";
import { createRandom } from "../../src/math/random.js";

test("with no usable sample, every estimate is null", () => {
  const trip = new RoundTripEstimator();
  const clock = new ClockEstimator();
  for (const bad of [-1, Number.NaN, Infinity]) {
    trip.record(bad);
    clock.record(0, 5, bad);
  }
  const figures = [trip.smoothedMs, trip.jitterMs, trip.minMs, trip.latestMs, clock.offsetMs, clock.remoteAt(0)];
  expect(figures).toEqual(new Array(6).fill(null));
  expect(trip.samples).toBe(0);
});

test("the round trip starts at its first sample and follows a lasting change", () => {
  const trip = new RoundTripEstimator();
  trip.record(40);
  expect([trip.smoothedMs, trip.jitterMs]).toEqual([40, 0]);
  for (let i = 0; i < 60; i++) trip.record(i % 2 ? 210 : 190);
  expect(Math.abs(trip.smoothedMs - 200)).toBeLessThan(1);
  expect(Math.abs(trip.jitterMs - 10)).toBeLessThan(1);
  expect([trip.minMs, trip.latestMs, trip.samples]).toEqual([40, 210, 61]);
});

/** The error after each of 600 exchanges, ten a second, where three in ten replies are 300 ms late. */
function errorsMs(remoteAt) {
  const random = createRandom(4);
  const estimator = new ClockEstimator();
  return Array.from({ length: 600 }, (_, i) => {
    const readAtMs = i * 100 + 30 + 20 * random();
    const backAtMs = readAtMs + 30 + 20 * random() + (random() < 0.3 ? 300 : 0);
    estimator.record(i * 100, remoteAt(readAtMs), backAtMs);
    return Math.abs(estimator.remoteAt(readAtMs) - remoteAt(readAtMs));
  });
}

test.each([1, 1.001, 0.999])("a clock at rate %d is known to 5 ms despite slow replies", (rate) => {
  expect(Math.max(...errorsMs((ms) => 9000 + ms * rate).slice(32))).toBeLessThan(5);
});

test.each([5000, -5000, 25])("a step of %d ms is followed", (stepMs) => {
  const errors = errorsMs((ms) => ms + (ms >= 30_000 ? stepMs : 0));
  expect(errors[300]).toBeLessThan(200);
  expect(Math.max(...errors.slice(332))).toBeLessThan(5);
});
