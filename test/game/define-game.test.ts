import { t } from "tickproof";
import { expect, test } from "vitest";
import { modelOf } from "../../src/game/model.js";
import { gameWith } from "./support.js";

const settings = t.struct({ size: t.int(1, 9), hard: t.bool() });

test.each([
  [{ tickrate: 60 }, /no option "tickrate".*tickRate/],
  [{ name: "" }, /name must be a string of 1 to 100/],
  [{ version: {} }, /version must be a number/],
  [{ tickRate: "60" }, /tickRate must be a number from 1 to 1000, not "60"/],
  [{ tickRate: Number.NaN }, /tickRate .* not NaN/],
  [{ seats: 2 }, /seats must be an object with min, max, not 2/],
  [{ seats: { min: 0, max: 2 } }, /seats.min must be a whole number from 1/],
  [{ seats: { min: 3, max: 2 } }, /seats.max must be a whole number from 3 to 256, not 2/],
  [{ input: { dx: t.bool() } }, /input must be a t.struct/],
  [{ world: t.bool() }, /world must be a t.struct/],
  [{ join: t.string(8) }, /join must be a t.struct/],
  [{ player: t.struct({ seat: t.seat() }) }, /seat/],
  [{ outcome: "winner" }, /outcome must be a schema/],
  [{ events: t.struct({}) }, /events must be a plain object of schemas/],
  [{ commands: { buy: {} } }, /commands.buy must be a schema/],
  [{ move: undefined }, /move must be a function, not undefined/],
  [{ step: null }, /step must be a function, not null/],
  [{ netcode: { inputRedundency: 1 } }, /no option "inputRedundency".*inputRedundancy/],
  [{ netcode: { mode: "peer" } }, /netcode.mode must be .*not "peer"/],
  [{ netcode: { inputQueueLimit: 0 } }, /inputQueueLimit must be a whole number from 1/],
  [{ netcode: { snapshotRate: 51 } }, /snapshotRate must be a number from 1 to 50/],
  [{ settings, defaultSettings: { size: 10 } }, /settings.size/],
  [{ settings, defaultSettings: { sise: 3 } }, /no field "sise".*size/],
  [{ defaultSettings: { size: 3 } }, /declares no settings schema/],
])("defineGame refuses %o, saying %s", (parts, message) => {
  expect(() => gameWith(parts)).toThrow(message);
});

test("settings are the schema's defaults, then the game's, then each layer", () => {
  const model = modelOf(gameWith({ settings, defaultSettings: { size: 4 } }));
  expect(model.resolveSettings()).toEqual({ size: 4, hard: false });
  expect(model.resolveSettings({ size: 5, hard: true }, { size: 6 })).toEqual({ size: 6, hard: true });
});

test("the schema hash follows the schemas, and not the rules", () => {
  const hash = (parts) => modelOf(gameWith(parts)).schemaHash;
  expect(hash({ move() {} })).toBe(hash({}));
  const others = [{ world: t.struct({ count: t.int(0, 101) }) }, { settings }, { events: { hit: t.struct({}) } }];
  expect(new Set([{}, ...others].map(hash)).size).toBe(4);
});
