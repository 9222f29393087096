import { defineGame, t } from "tickproof";
import { expect, test } from "vitest";
import { makePlan } from "../../src/lab/plan/plan.js";
import { runCli, tagFiles, writeProject } from "../support/project.js";

const config = {
  game: defineGame({
    name: "crowd",
    tickRate: 30,
    seats: { min: 1, max: 64 },
    input: t.struct({}),
    player: t.struct({}),
    world: t.struct({}),
    setup: () => ({}),
    step() {},
    spawn: () => ({}),
    move() {},
  }),
};

test("a live check plays few short matches, and explicit options win", () => {
  expect(makePlan({}, config)).toMatchObject({ live: null, matches: 50 });
  expect(makePlan({ live: true }, config)).toMatchObject({ live: "websocket", matches: 2, seconds: 30, shrinkSec: 0 });
  const explicit = { live: "browser", matches: 9, seconds: 90, workers: 7 } as const;
  expect(makePlan(explicit, config)).toMatchObject(explicit);
});

test("with no name, a live check that has a peer mode goes over WebRTC", () => {
  expect(makePlan({ live: true, mode: "server,rollback" }, config).live).toBe("datagrams");
  expect(makePlan({ live: "websocket", mode: "rollback" }, config).live).toBe("websocket");
});

test("fewer matches run at once when each costs more, and never none", () => {
  const atOnce = (options) => makePlan(options, config).workers;
  expect(atOnce({ live: "browser" })).toBeLessThan(atOnce({ live: true }));
  expect(atOnce({ live: "browser", players: 64 })).toBeGreaterThanOrEqual(1);
});

test.each([
  [["--live", "my-game"], {}, /--live must be one of websocket, datagrams, browser, not "my-game".*before --live/s],
  [["--live", "--shrink-sec", "5"], {}, /--shrink-sec .* --live cannot/s],
  [["--live", "browser"], { CHROMIUM: "/no/such/chromium" }, /CHROMIUM is \/no\/such\/chromium, which is no program/],
  [["--live", "browser"], { CHROMIUM: "", PATH: "/no/such/folder" }, /no chromium on PATH\. Install Chromium/],
])("check %j with %j reaches no verdict, and says why", async (flags, env, message) => {
  const { status, stderr } = await runCli(["check", ...flags], { cwd: writeProject(tagFiles()), env });
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(status).toBe(2);
});
