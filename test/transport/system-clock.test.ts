import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { systemClock } from "../../src/transport/system-clock.js";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

test("a timer fires once, at the last time it was armed for, unless cancelled", () => {
  const callback = vi.fn();
  const timer = systemClock.timer(callback);
  timer.at(systemClock.now() + 5);
  timer.at(systemClock.now() + 2 ** 32);
  vi.advanceTimersByTime(2 ** 32 - 1);
  expect(callback).toHaveBeenCalledTimes(0);
  vi.advanceTimersByTime(1);
  timer.at(0);
  timer.cancel();
  vi.runAllTimers();
  expect(callback).toHaveBeenCalledTimes(1);
});

test("a timeout that comes early is waited out", () => {
  const now = vi.spyOn(performance, "now").mockReturnValue(0);
  const callback = vi.fn();
  systemClock.timer(callback).at(10);
  now.mockReturnValue(9.6);
  vi.advanceTimersByTime(10);
  expect(callback).toHaveBeenCalledTimes(0);
  now.mockReturnValue(10.6);
  vi.advanceTimersByTime(1);
  expect(callback).toHaveBeenCalledTimes(1);
});
