import { expect, test } from "vitest";
import { modelOf } from "../../src/game/model.js";
import { playIsolation } from "../../src/lab/match/isolation-match.js";
import { runMatch } from "../../src/lab/match/run-match.js";
import { Stage } from "../../src/lab/match/stage.js";
import { measureIsolation } from "../../src/lab/plan/isolation.js";
import { checkFiles } from "../lab/support.js";
import { load, walkerFiles } from "./support.js";

async function measure(parts, options = {}, play = runMatch) {
  const { program, spec, config } = await load(walkerFiles(parts), { players: 3, ...options });
  return measureIsolation((one) => play(program, one), spec, modelOf(config.game).netcode.graceMs);
}

/** Plays the scenario with something done to the match in which a player vanishes. */
const meddling = (meddle) => async (program, spec) => {
  const stage = await Stage.create(program, spec);
  if (spec.isolation === "vanish") meddle(stage);
  return playIsolation(stage, 60_000);
};

test.each(["server", "lockstep", "rollback"])(
  "in %s, bystanders notice nothing, and the seat is freed on time",
  async (mode) => {
    const isolation = await measure({}, { mode });
    expect(isolation).toMatchObject({
      score: 100,
      seat: 2,
      removalDueMs: 6000,
      removedAfterMs: expect.closeTo(6000, -2.7),
    });
    expect(isolation.longestGapMs).toBeGreaterThanOrEqual(50);
    expect(isolation.longestGapMs).toBeLessThan(200);
  },
);

test("the same seed gives the same figures, even in chaos", async () => {
  const first = await measure({}, { network: "chaos", seed: 5 });
  expect(first.removedAfterMs).toBeGreaterThan(5000);
  expect(await measure({}, { network: "chaos", seed: 5 })).toEqual(first);
});

test("an authority that waits for the leaver loses the points for the gap", async () => {
  const waits = meddling(({ clock, serverClock }) => clock.timer(() => serverClock.pause(1500)).at(3000));
  const isolation = await measure({}, { mode: "lockstep" }, waits);
  expect(isolation.longestGapMs).toBeGreaterThanOrEqual(1500);
  expect(isolation.score).toBeLessThanOrEqual(50);
});

test("a rule that shoves the others while a player is away loses the points for corrections", async () => {
  const isolation = await measure({ step: "if (players[2]?.stillTicks > 20) players[0].x += 1;" });
  expect(isolation.control.corrections).toBe(0);
  expect(isolation.corrections).toBeGreaterThan(60);
  expect(isolation.score).toBeLessThan(76);
});

test("a leaver that is never removed loses the points for removal", async () => {
  const keeps = meddling(({ judge, server }) =>
    judge.tickListeners.push(() => {
      for (const member of server.end.match.roster.members) member.graceTicks = 100;
    }),
  );
  expect(await measure({}, {}, keeps)).toMatchObject({ removedAfterMs: null, score: 80 });
});

test("a match that ends before the removal is scored without it", async () => {
  expect(await measure({ step: "if (world.ticks === 100) ctx.end();" })).toMatchObject({
    removedAfterMs: null,
    score: 100,
  });
});

test("there is no score for two players, or for a match that ends or throws too soon", async () => {
  expect(await measure({}, { players: 2 })).toBeNull();
  expect(await measure({ step: "if (world.ticks === 10) ctx.end();" })).toBeNull();
  expect(await measure({ step: "if (world.ticks === 60) throw new Error('oops');" })).toBeNull();
});

test("a check scores each cell outside its counts and digest, and a reproduce command does not", async () => {
  const options = { players: 3, matches: 1, seconds: 2, mode: "server,lockstep" };
  const [full, quick] = await Promise.all([
    checkFiles(walkerFiles(), options),
    checkFiles(walkerFiles(), { ...options, shrinkSec: 0 }),
  ]);
  expect(full.cells.map(({ isolation }) => isolation.score)).toEqual([100, 100]);
  expect(quick.cells.map(({ isolation }) => isolation)).toEqual([null, null]);
  expect(full).toMatchObject({ matches: 2, digest: quick.digest, simulatedSec: 4, inputs: quick.inputs });
});
