import { t } from "tickproof";
import { expect, test } from "vitest";
import { modelOf } from "../../src/game/model.js";
import { Journal } from "../../src/simulate/journal.js";
import { seatsNamedBy } from "../../src/simulate/seats-in.js";
import { gameWith } from "./support.js";

test("a journal that forgets reuses its ticks, keeps the newest two, and still fills up when nothing is forgotten", () => {
  const journal = new Journal(modelOf(gameWith()), 50);
  const kept = (count) => Array.from({ length: count }, (_, number) => number).filter((number) => journal.at(number));
  const made = new Set();
  for (let number = 0; number < 100; number++) {
    made.add(journal.begin(number));
    journal.forgetBefore(number < 90 ? number - 3 : Infinity);
  }
  expect([made.size, kept(100)]).toEqual([5, [98, 99]]);
  for (let number = 100; number < 200; number++) journal.begin(number);
  expect(kept(200)).toHaveLength(50);
});

test("an event names the seats inside its entities", () => {
  const model = modelOf(gameWith({ events: { blast: t.struct({ hit: t.entities(t.struct({ who: t.seat() }), 4) }) } }));
  const data = { hit: [{ id: 7, who: 2 }] };
  expect(seatsNamedBy(model, { name: "blast", data, seat: null, tick: 1 })).toEqual([2]);
});
