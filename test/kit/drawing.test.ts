import { expect, test } from "vitest";
import { InputLatch, Interpolator, lerpAngle, Smoother } from "../../src/index.js";

const lerp = (_into: unknown, a: number, b: number, alpha: number) => a + (b - a) * alpha;
const distance = (a: number, b: number) => Math.abs(a - b);

test("the interpolator draws one interval behind on an even stream, and ignores an older snapshot", () => {
  const interpolator = new Interpolator<number>({ lerp, intervalMs: 50 });
  expect([interpolator.sample(0), interpolator.delayMs]).toEqual([undefined, null]);
  for (const timeMs of [0, 50, 100]) interpolator.push(timeMs * 2, timeMs, timeMs + 1000);
  interpolator.push(-999, 75, 1101);
  expect([interpolator.sample(1110), interpolator.delayMs]).toEqual([120, 50]);
  expect(interpolator.sample(9000)).toBe(400);
});

test("the interpolator starts when no jitter is too large", () => {
  const interpolator = new Interpolator<number>({ lerp, intervalMs: 50, maxJitterMs: Infinity });
  for (const timeMs of [0, 50, 100]) interpolator.push(timeMs * 2, timeMs, timeMs + 1000);
  expect(interpolator.sample(1110)).toBe(120);
});

test("the interpolator finds its pace again within half a second after the sender freezes for two", () => {
  const interpolator = new Interpolator<number>({ lerp, intervalMs: 50 });
  const drawn = new Map<number, number>();
  for (let nowMs = 0, timeMs = 0; nowMs <= 6000; nowMs += 10) {
    if (nowMs % 50 === 0 && (nowMs < 2000 || nowMs >= 4000)) {
      interpolator.push(timeMs, timeMs, nowMs);
      timeMs += 50;
    }
    drawn.set(nowMs, interpolator.sample(nowMs)!);
  }
  for (let nowMs = 4500; nowMs < 6000; nowMs += 10) {
    expect(drawn.get(nowMs + 10)! - drawn.get(nowMs)!).toBeGreaterThanOrEqual(8.99);
  }
});

test.each([
  ["2 a second", [500]],
  ["8 a second", [100, 150]],
  ["unevenly", [150, 500, 200, 450, 500, 150, 300]],
])("the interpolator stays smooth and near the present while snapshots come %s, and afterwards", (_name, gapsMs) => {
  const interpolator = new Interpolator<number>({ lerp, intervalMs: 50 });
  const frames = [];
  for (let nowMs = 0, timeMs = 0, index = 0; nowMs < 30_000; nowMs += 10) {
    const isLimited = () => timeMs >= 5000 && timeMs < 20_000;
    while (timeMs + (isLimited() ? 200 : 0) <= nowMs) {
      interpolator.push(timeMs, timeMs, nowMs);
      timeMs += isLimited() ? gapsMs[index++ % gapsMs.length] : 50;
    }
    const drawnMs = interpolator.sample(nowMs)!;
    frames.push({ nowMs, drawnMs, stepMs: drawnMs - (frames.at(-1)?.drawnMs ?? drawnMs) });
    if (nowMs === 19_000) expect(interpolator.delayMs).toBe(Math.max(...gapsMs));
  }
  expect(Math.max(...frames.map(({ nowMs, drawnMs }) => nowMs - drawnMs))).toBeLessThan(750);
  expect(Math.max(...frames.map(({ stepMs }) => stepMs))).toBeLessThan(11.01);
  expect(Math.min(...frames.slice(800).map(({ stepMs }) => stepMs))).toBeGreaterThan(8.99);
  expect(frames.at(-1).nowMs - frames.at(-1).drawnMs).toBeLessThan(100);
});

test("an angle is blended the short way, across either seam", () => {
  expect(lerpAngle(-0.1, 0.1, 0.5)).toBeCloseTo(0);
  expect(lerpAngle(3, -3, 0.25)).toBeCloseTo(3 + (2 * Math.PI - 6) / 4);
  expect(lerpAngle(2 * Math.PI - 0.1, 0.1, 0.75)).toBeCloseTo(0.05);
});

test("the smoother halves an error each half-life, on top of a state that moves on, and adds errors up", () => {
  const smoother = new Smoother<number>({ lerp, distance, snapAbove: 10, halfLifeMs: 100 });
  expect(smoother.correct(8, 0, 0)).toBe(false);
  expect(smoother.apply(0, 0)).toBeCloseTo(8);
  expect(smoother.apply(50, 100)).toBeCloseTo(54);
  expect(smoother.correct(50, 48, 100)).toBe(false);
  expect(smoother.apply(48, 200)).toBeCloseTo(51);
  expect(smoother.correct(48, 40, 200)).toBe(true);
  expect(smoother.apply(40, 200)).toBe(40);
});

test("the latch holds a tap for one input, and takes a key's repeats for no press", () => {
  const latch = new InputLatch();
  latch.down("A");
  latch.up("A");
  latch.down("B");
  expect([latch.held("A"), latch.pressed("A"), latch.pressed("B")]).toEqual([true, true, true]);
  latch.next();
  latch.down("B");
  expect([latch.held("A"), latch.held("B"), latch.pressed("B")]).toEqual([false, true, false]);
  latch.reset();
  expect(latch.held("B")).toBe(false);
});
