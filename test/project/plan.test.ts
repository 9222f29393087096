import { expect, test } from "vitest";
import { defineGame, t } from "../../src/index.js";
import { makePlan } from "../../src/lab/plan/plan.js";
import { UsageError } from "../../src/node/usage-error.js";
import { game as tag } from "../fixtures/tag/game.js";

const settings = t.struct({ a: t.int(0, 9), b: t.int(0, 9), c: t.int(0, 9) });
const game = defineGame({ ...tag, seats: { min: 1, max: 4 }, settings, defaultSettings: { a: 1, b: 1, c: 1 } });
const config = { game, settings: { b: 2, c: 2 }, networks: { lan: { rttMs: 1 } } };

test("by default two players meet on every network", () => {
  const networks = ["perfect", "broadband", "wifi", "mobile", "websocket", "chaos", "lan"];
  expect(makePlan({}, config)).toMatchObject({
    modes: ["server"],
    networks,
    players: 2,
    matches: 50,
    seconds: 60,
    seed: 1,
  });
  expect(makePlan({}, { game: defineGame({ ...tag, seats: { min: 1, max: 1 } }) }).players).toBe(1);
});

test("settings are the game's, then the config's, then the option's", () => {
  const plan = makePlan({ settings: { c: 3 } }, config);
  expect([plan.settings, plan.settingsOption]).toEqual([{ a: 1, b: 2, c: 3 }, { c: 3 }]);
});

test("networks keep their order, and each is played once", () => {
  expect(makePlan({ network: ["lan, wifi", "lan"] }, config).networks).toEqual(["lan", "wifi"]);
});

test.each([
  ["players", [1, 4], [0, 5, 1.5]],
  ["matches", [1, 1e6], [0, 1e6 + 1, "5"]],
  ["seconds", [1 / 60, 86_400], [0.016, 86_400.5, Number.NaN, "5"]],
  ["seed", [0, 2 ** 53 - 1], [-1, 2 ** 53, null]],
  ["workers", [1, 256], [0, 257]],
])("%s is taken up to its limits, and no further", (name, good, bad) => {
  for (const value of good) expect(makePlan({ [name]: value }, config)[name]).toBe(value);
  for (const value of bad) expect(() => makePlan({ [name]: value }, config)).toThrow(`--${name} must be`);
});

test.each([
  [{ network: "wfii" }, 'Did you mean "wifi"?'],
  [{ network: "wifi," }, "empty name"],
  [{ network: [] }, "one or more"],
  [{ networks: "wifi" }, 'Did you mean "network"?'],
  [{ mode: "peer" }, 'no mode "peer"'],
  [{ settings: { a: 10 } }, "settings.a"],
  [{ settings: [] }, "must be an object"],
])("%j is refused", (options, message) => {
  expect(() => makePlan(options, config)).toThrow(UsageError);
  expect(() => makePlan(options, config)).toThrow(message);
});
