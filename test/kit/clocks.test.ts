import fc from "fast-check";
import { expect, test } from "vitest";
import { MachineClock } from "../../src/kit/machine-clock.js";
import { VirtualClock } from "../../src/kit/virtual-clock.js";

test("timers fire by time and then by arming order, however they were re-armed or cancelled", () => {
  const steps = fc.array(fc.tuple(fc.nat(24), fc.option(fc.nat(9))), { minLength: 40, maxLength: 150 });
  const property = fc.property(steps, (actions) => {
    const clock = new VirtualClock();
    const fired = [];
    const timers = Array.from({ length: 25 }, (_, id) => clock.timer(() => fired.push([id, clock.now()])));
    const armed = new Map();
    for (const [id, timeMs] of actions) {
      armed.delete(id);
      if (timeMs === null) timers[id].cancel();
      else timers[id].at(armed.set(id, timeMs).get(id));
    }
    clock.advance(9);
    expect(fired).toEqual([...armed].sort((a, b) => a[1] - b[1]));
  });
  fc.assert(property, { seed: 1 });
});

test("a stop and an exception each leave the clock at that callback, ready to go on", () => {
  const clock = new VirtualClock();
  clock.timer(() => clock.stop()).at(5);
  clock.timer(() => clock.advance(1)).at(7);
  clock.advance(100);
  expect(clock.now()).toBe(5);
  expect(() => clock.advance(100)).toThrow("cannot advance its own clock");
  expect(clock.now()).toBe(7);
  clock.runUntil(50);
  expect(clock.now()).toBe(50);
});

test("a timer that re-arms for ever at one instant is reported", () => {
  const clock = new VirtualClock();
  const timer = clock.timer(() => timer.at(-1));
  timer.at(3);
  expect(() => clock.advance(10)).toThrow("stuck at 3 ms");
});

test("a drifting machine's timers are on time and never early", () => {
  const base = new VirtualClock();
  const machine = new MachineClock(base, { offsetMs: -12345.678, rate: 1.0007 });
  const lateMs = [];
  let dueAtMs = machine.now();
  const timer = machine.timer(() => {
    lateMs.push(machine.now() - dueAtMs);
    dueAtMs += 1000 / 60;
    timer.at(dueAtMs);
  });
  timer.at(dueAtMs);
  base.advance(100_000);
  expect(lateMs).toHaveLength(6005);
  expect(lateMs.every((ms) => ms >= 0 && ms < 1e-6)).toBe(true);
});

test("a paused machine's time passes, and its timers fire in order when the last pause ends", () => {
  const base = new VirtualClock();
  const machine = new MachineClock(base, { offsetMs: 1000 });
  const fired = [];
  const [onWaking, second, first, cancelled, moved] = [..."wbacm"].map((name) =>
    machine.timer(() => fired.push(`${name}@${base.now()}`)),
  );
  onWaking.at(1100);
  second.at(1020);
  for (const timer of [first, cancelled, moved]) timer.at(1010);
  machine.pause(60);
  base.advance(50);
  machine.pause(50);
  machine.pause(1);
  cancelled.cancel();
  moved.at(1150);
  expect([machine.isPaused, machine.now(), fired]).toEqual([true, 1050, []]);
  base.advance(200);
  expect([machine.isPaused, fired]).toEqual([false, ["a@100", "b@100", "w@100", "m@150"]]);
});
