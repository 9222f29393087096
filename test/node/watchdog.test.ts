import { expect, onTestFinished, test, vi } from "vitest";
import { startWatchdog } from "../../src/node/watchdog.js";

const LIMITS = { startMs: 5000, silenceMs: 1000, totalMs: (tick) => 10_000 + 100 * tick };

/** Watches work for a virtual minute, and returns each alarm with its time. */
function alarmsOf(heartbeatAt, limits = LIMITS, stopAtMs = 60_000) {
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => void vi.useRealTimers());
  const alarms = [];
  const stop = startWatchdog(
    () => heartbeatAt(Date.now()),
    limits,
    (limit) => alarms.push([limit, Date.now()]),
  );
  setTimeout(stop, stopAtMs);
  vi.advanceTimersByTime(60_000);
  return alarms;
}

test.each([
  ["never starts", () => ({ beats: 0, tick: 0 }), [["start", 5000]]],
  ["starts late and falls silent", (ms) => ({ beats: ms < 4000 ? 0 : 1, tick: 0 }), [["silence", 5000]]],
  ["beats and stays at one tick", (ms) => ({ beats: ms, tick: 20 }), [["total", 12_000]]],
  ["beats just often enough, and keeps pace", (ms) => ({ beats: 1 + Math.floor(ms / 1000), tick: ms / 100 }), []],
])("work that %s", (_name, heartbeatAt, alarms) => {
  expect(alarmsOf(heartbeatAt)).toEqual(alarms);
});

test("a start-up may be silent for longer than the work after it", () => {
  const limits = { ...LIMITS, firstSilenceMs: 4000 };
  expect(alarmsOf(() => ({ beats: 1, tick: 0 }), limits)).toEqual([["silence", 4250]]);
  expect(alarmsOf((ms) => (ms < 3000 ? { beats: 1, tick: 0 } : { beats: 2, tick: 1 }), limits)).toEqual([
    ["silence", 4000],
  ]);
});

test("a watchdog that was stopped raises no alarm", () => {
  expect(alarmsOf(() => ({ beats: 0, tick: 0 }), LIMITS, 4900)).toEqual([]);
});

test("a jump of the clock, as after sleep, raises no alarm", () => {
  const sleeping = () => {
    vi.setSystemTime(Date.now() + 3_600_000);
    return { beats: 1, tick: 0 };
  };
  expect(alarmsOf(sleeping, LIMITS, 900)).toEqual([]);
});
