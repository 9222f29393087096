import { expect, test } from "vitest";
import { modelOf } from "../../src/game/model.js";
import { VirtualClock } from "../../src/index.js";
import { SharedTimer } from "../../src/server/guard/shared-timer.js";
import { ServerDriver } from "../../src/transport/server-driver.js";
import { BusyClock, walker } from "../support/wired.js";

/** A shared timer on a clock that counts its wake-ups. */
function rig() {
  const base = new VirtualClock();
  const busy = new BusyClock(base);
  const counts = { wakes: 0 };
  const timer = (callback) =>
    busy.timer(() => {
      counts.wakes++;
      callback();
    });
  return { base, busy, counts, shared: new SharedTimer({ now: () => busy.now(), timer }) };
}

test("timers fire at their own times, and not once cancelled or moved", () => {
  const { base, shared } = rig();
  const fired = [];
  const [a, b, c, d] = [..."abcd"].map((name) =>
    shared.timer(() => {
      fired.push([name, shared.now()]);
      if (name === "a") d.cancel();
    }),
  );
  a.at(30);
  b.at(10);
  b.at(40);
  c.at(20);
  d.at(30);
  base.advance(100);
  expect(fired).toEqual([
    ["c", 20],
    ["a", 30],
    ["b", 40],
  ]);
});

test("nothing stays armed after the last timer is cancelled", () => {
  const { base, shared, counts } = rig();
  const timer = shared.timer(() => {});
  timer.at(10);
  timer.cancel();
  base.advance(100);
  expect(counts.wakes).toBe(0);
});

test("slow callbacks take turns, with a break after each", () => {
  const { base, busy, shared, counts } = rig();
  const order = [];
  for (const name of "abc") {
    const timer = shared.timer(() => {
      order.push(name);
      busy.spend(20);
      if (order.length <= 3) timer.at(0);
    });
    timer.at(0);
  }
  base.advance(1000);
  expect(order.join("")).toBe("abcabc");
  expect(counts.wakes).toBe(6);
});

test("a callback that throws does not cost the others their turn", () => {
  const { base, shared } = rig();
  let fired = false;
  shared.timer(() => JSON.parse("{")).at(5);
  shared.timer(() => (fired = true)).at(5);
  expect(() => base.advance(10)).toThrow(SyntaxError);
  base.advance(10);
  expect(fired).toBe(true);
});

test("rooms that were made at different times tick in one wake-up, at the full rate", () => {
  const { base, busy, shared, counts } = rig();
  busy.lateMs = () => 0.1;
  const model = modelOf(walker());
  const match = { moveSeed: 1, stepSeed: 2, settings: model.resolveSettings() };
  let ticks = 0;
  for (let room = 0; room < 10; room++) {
    const afterTick = () => ticks++;
    new ServerDriver({ model, match, clock: shared, inStep: true, newToken: () => "", afterTick, onError() {} });
    base.advance(3.7);
  }
  ticks = counts.wakes = 0;
  base.advance(1000);
  expect(ticks).toBe(600);
  expect(counts.wakes).toBe(60);
});
