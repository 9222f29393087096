import { expect, test } from "vitest";
import { defineGame, t } from "../../src/index.js";
import { conditionsOf, troublesOf } from "../../src/lab/plan/conditions.js";
import { makePlan, planFor } from "../../src/lab/plan/plan.js";
import { specOf } from "../../src/lab/plan/specs.js";
import { UsageError } from "../../src/node/usage-error.js";
import type { ProjectOutline } from "../../src/project/config/outline.js";
import { Bandwidth } from "../../src/transport/simulated/bottleneck.js";
import { game as tag } from "../fixtures/tag/game.js";

const settings = t.struct({ a: t.int(0, 9), b: t.int(0, 9), c: t.int(0, 9) });
const game = defineGame({ ...tag, seats: { min: 1, max: 4 }, settings, defaultSettings: { a: 1, b: 1, c: 1 } });
const config = { game, settings: { b: 2, c: 2 }, networks: { lan: { rttMs: 1 } } };

test("by default two players meet on every network", () => {
  const networks = ["perfect", "broadband", "wifi", "mobile", "websocket", "slow", "chaos", "lan"];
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
  [{ network: [1] }, "--network must be one or more of perfect, "],
  [{ profiles: 2 }, "--profiles must be a name or a list of names, not 2."],
  [{ onProgress: true }, "onProgress must be a function, not true."],
])("%j is refused", (options, message) => {
  expect(() => makePlan(options, config)).toThrow(UsageError);
  expect(() => makePlan(options, config)).toThrow(message);
});

test("a plan needs only a project's outline, and no game", () => {
  const project: ProjectOutline = {
    name: "bare",
    seats: { min: 3, max: 5 },
    tickRate: 1000,
    mode: "server",
    modeRefusals: { lockstep: "It has one mode.", rollback: "It has one mode." },
    liveRefusal: "It has no live runs.",
    networks: { lan: { rttMs: 1 } },
    profiles: ["calm"],
    events: [],
    mustHappen: [],
    graceMs: 0,
    serverOnly: [],
    resolveSettings: (overrides) => ({ map: "a", ...overrides }),
  };
  expect(planFor({ network: "lan", settings: { any: [1] } }, project)).toMatchObject({
    modes: ["server"],
    networks: ["lan"],
    players: 3,
    settings: { map: "a", any: [1] },
  });
  expect(() => planFor({ mode: "server,rollback" }, project)).toThrow("It has one mode.");
  expect(() => planFor({ live: true }, project)).toThrow("It has no live runs.");
});

test("a project's own slow replaces the built-in one", () => {
  const own = { ...config, networks: { slow: { rttMs: 500 } } };
  const plan = makePlan({}, own);
  expect(plan.networks).toEqual(["perfect", "broadband", "wifi", "mobile", "websocket", "chaos", "slow"]);
  expect(conditionsOf(specOf(plan, "slow", 0), own).network).toEqual({ rttMs: 500 });
});

test.each([
  ["slow", "bandwidth"],
  ["chaos", "dips"],
])("%s has no limit without %s, which shrinking tries", (name, trouble) => {
  const isLimited = (spec) => new Bandwidth(conditionsOf(spec, config).network, "down", 1).isLimited;
  const spec = specOf(makePlan({}, config), name, 0);
  expect(troublesOf(spec, config)).toContain(trouble);
  expect([isLimited(spec), isLimited({ ...spec, without: [trouble] })]).toEqual([true, false]);
});
