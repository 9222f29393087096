import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { startWatchdog } from "../../src/node/watchdog.js";
import { ownWorkClock, processMeter, procMeter } from "../../src/node/work-clock.js";
import { writeProject } from "../support/project.js";

test.each([
  ["has a CPU to itself", { cpuMs: 250, isBlocked: false }, 2250],
  ["is blocked", { cpuMs: 0, isBlocked: true }, 2250],
  ["cannot be measured", undefined, 2250],
  ["gets a tenth of a CPU", { cpuMs: 25, isBlocked: false }, 20_250],
  ["waits for a CPU", { cpuMs: 0, isBlocked: false }, undefined],
])("the alarm for silent work that %s", (_name, usage, expectedMs) => {
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => void vi.useRealTimers());
  let alarmMs: number | undefined;
  const limits = { startMs: 1000, silenceMs: 2000 };
  startWatchdog(
    () => ({ beats: 1, tick: 1 }),
    limits,
    () => (alarmMs = Date.now()),
    { meter: () => usage },
  );
  vi.advanceTimersByTime(60_000);
  expect(alarmMs).toBe(expectedMs);
});

test("a thread's state and CPU time are read from its stat file, whatever its name", () => {
  const file = join(writeProject({}), "stat");
  const meter = procMeter(() => file);
  const read = (state, user, system) => {
    writeFileSync(file, `7 (a) R (b) ${state} 1 1 1 0 -1 0 0 0 0 0 ${user} ${system} 0 0`);
    return meter(250);
  };
  expect([meter(250), read("R", 100, 10), read("R", 103, 11), read("S", 103, 11), read("R", "x", 0)]).toEqual([
    undefined,
    { cpuMs: 0, isBlocked: false },
    { cpuMs: 40, isBlocked: false },
    { cpuMs: 0, isBlocked: true },
    undefined,
  ]);
});

test("without such a file, busy threads share the process's CPU time", () => {
  const totals = [0, 200, 201, 2000];
  const meter = processMeter(
    () => 4,
    () => totals.shift(),
  );
  expect([meter(250), meter(250).isBlocked, meter(250).cpuMs]).toEqual([{ cpuMs: 50, isBlocked: false }, true, 250]);
});

test("a thread's own clock leaves out waits for a CPU, and nearly all of a sleep", () => {
  const now = { wallMs: 0, cpuMs: 0 };
  const clock = ownWorkClock(
    processMeter(
      () => 1,
      () => now.cpuMs,
    ),
    () => now.wallMs,
  );
  const after = (wallMs, cpuMs) => {
    Object.assign(now, { wallMs: now.wallMs + wallMs, cpuMs: now.cpuMs + cpuMs });
    return clock();
  };
  expect([after(500, 500), after(5000, 500), after(200, 0), after(3_600_000, 0)]).toEqual([500, 1000, 1200, 2200]);
});
