import { expect, test } from "vitest";
import { game } from "../../examples/crawler/game.js";
import { modelOf } from "../../src/game/model.js";
import { BundleLog } from "../../src/netcode/peers/bundle-log.js";
import { BitReader, BitWriter } from "../../src/schema/bits.js";
import { Tick } from "../../src/simulate/tick.js";

test("a log and its clone give back bundles of every size, after their slots have held others", () => {
  const model = modelOf(game);
  const log = new BundleLog(model);
  const tick = new Tick(model);
  const bundleOf = (number: number) => Uint8Array.from({ length: 1 + (number % 67) }, (_, at) => number + at);
  log.restart(0);
  for (let number = 1; number <= 2000; number++) log.add(bundleOf(number), tick, []);

  expect(log.at(log.floor)).toBeUndefined();
  for (const one of [log, log.clone()]) {
    for (let number = log.floor + 1; number <= 2000; number++) {
      const [w, r] = [new BitWriter(), new BitReader()];
      w.bool(true);
      one.write(w, number);
      r.reset(w.finish());
      r.bool();
      expect([one.at(number), r.bytes(r.varint())]).toEqual([bundleOf(number), bundleOf(number)]);
    }
  }
});
