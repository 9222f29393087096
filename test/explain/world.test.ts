import { scenario } from "tickproof/lab";
import { expect, onTestFinished, test, vi } from "vitest";
import { Explainer } from "../../src/explain/explainer.js";
import { modelOf } from "../../src/game/model.js";
import { defineGame, t, VirtualClock } from "../../src/index.js";
import { CorrectionGauge } from "../../src/netcode/correction-gauge.js";
import { CorrectionLog, logCorrections } from "../../src/overlay/correction-log.js";
import { Party } from "../peers/party.js";
import { writeProject } from "../support/project.js";
import { ballFiles } from "./games.js";

async function play(act: (match: any) => unknown, files = ballFiles(), options = {}) {
  const match: any = await scenario({ project: writeProject(files), network: { rttMs: 120 }, ...options });
  await match.run(1000);
  await act(match);
  await match.run(1000);
  return { corrections: match.corrections, report: await match.end() };
}

const kick = (match) => match.seat(1).press({ kick: true });

test("another player's kick corrects a ball in the world, with its cause, fields and size", async () => {
  const { corrections, report } = await play((match) => {
    match.seat(1).hold({ wave: true });
    return match.run(50).then(() => kick(match));
  });
  const fields = ["x", "y", "vx", "vy", "spin"].map((name) => `world.ball.${name}`);
  expect(corrections).toMatchObject([{ seat: 0, causes: ["remote-input"], fields }]);
  expect(corrections[0].explanation).toMatch(
    /^world\.ball\.x: predicted 0, was -\d+; .*; seat 1's input at tick \d+ \(kick: guessed false, was true\); the player saw world\.ball\.spin change from none to left$/,
  );
  expect(report).toMatchObject({ verdict: "pass", corrections: { total: 1, abnormal: 0, patterns: [{ fields }] } });
  expect(report.cells[0].netcodeHealth[0].corrections.size.max).toBeGreaterThan(3);
});

test.each([
  ["a wrong guess that leaves the world alone", (match) => match.seat(1).hold({ wave: true }), ballFiles(), {}],
  ["an unpredicted part of the world", kick, ballFiles({ ball: "t.unpredicted(ball)" }), {}],
  ["a kick in lockstep", kick, ballFiles(), { mode: "lockstep" }],
  ["a kick in server mode", kick, ballFiles(), { mode: "server" }],
])("%s is no correction", async (_, act, files, options) => {
  expect((await play(act, files, options)).corrections).toEqual([]);
});

test("a ball that is corrected all the time, through an outage and a new connection, is no finding", async () => {
  const { report } = await play(async (match) => {
    for (const seat of [0, 1]) match.seat(seat).script(({ tick }) => ({ kick: tick % 8 === 4 * seat }));
    await match.run(3000);
    match.seat(0).cut("up", 400);
    await match.run(1000);
    match.seat(1).reconnect();
    await match.run(2000);
  });
  expect(report).toMatchObject({ verdict: "pass", findings: [], corrections: { byCause: { unexplained: 0 } } });
  expect(report.corrections.total).toBeGreaterThan(50);
});

const game = defineGame({
  name: "puck",
  tickRate: 60,
  seats: { min: 1, max: 2 },
  netcode: { mode: "rollback", inputDelayTicks: 0 },
  input: t.struct({ push: t.press(t.int(1, 90)) }),
  player: t.struct({ x: t.fixed(0, 100, 0.01), push: t.int(0, 90) }),
  world: t.struct({ puck: t.fixed(0, 100, 0.01), score: t.int(0, 9) }),
  setup: () => ({ puck: 0, score: 0 }),
  spawn: () => ({ x: 0, push: 0 }),
  move(player, input) {
    player.push = input.push ?? 0;
  },
  step({ world, players }) {
    for (const { push } of players) world.puck += push;
  },
});

/** The host pushes the puck. Returns what the guest's `onCorrection` and overlay were told. */
function pushed(...pushes: number[]) {
  const told: any[] = [];
  const party = new Party(game, { rttMs: 120 });
  const [host, guest] = party.seat({}, { options: { onCorrection: (correction) => told.push(correction) } });
  const log = new CorrectionLog();
  guest.client.link.sharesCauses = true;
  guest.client.onlookers.add(logCorrections(guest.client, log, new VirtualClock()));
  for (const push of pushes) {
    host.client.press({ push });
    party.run(1000);
  }
  return { told, rows: log.rows(0), stats: guest.client.stats() };
}

test("onCorrection, stats and the overlay are told of the world", () => {
  const { told, rows, stats } = pushed(2, 40);
  expect(told).toMatchObject([
    { size: 2, snapped: false, world: { seen: { puck: 0 }, settled: { puck: 2 } } },
    { size: 40, snapped: true },
  ]);
  expect(stats.corrections).toEqual({ smoothed: 1, snapped: 1, abnormal: 0 });
  expect(rows[1]).toMatchObject({
    fields: ["world.puck"],
    cause: "remote-input",
    text: expect.stringMatching(/^world\.puck: predicted 0, was 2; seat 0's input/),
  });
});

test("a peer's account of a world that its guesses do not give is unexplained", () => {
  const { explain } = Explainer.prototype;
  const spy = vi.spyOn(Explainer.prototype, "explain").mockImplementation(function (this: Explainer, claim) {
    return explain.call(this, { ...claim, worldHash: 1 });
  });
  onTestFinished(() => spy.mockRestore());
  expect(pushed(2).rows).toMatchObject([{ cause: "unexplained", text: expect.stringContaining("another world") }]);
});

test("the usual size of a world's correction is learnt apart from the player's, and not from a changed score", () => {
  const gauge = new CorrectionGauge(modelOf(game));
  const seen = { seat: 0, x: 0, push: 0 };
  const isAbnormal = (x: number, world?: object) =>
    gauge.measure({
      seen,
      settled: { ...seen, x },
      world: world && { seen: { puck: 0, score: 0 }, settled: { puck: 0, score: 0, ...world } },
    } as never).abnormal;
  for (let round = 0; round < 40; round++) isAbnormal(0, { puck: 10 });
  for (let round = 0; round < 200; round++) [isAbnormal(0.1), isAbnormal(0, { score: 1 })];
  expect([isAbnormal(0, { puck: 10 }), isAbnormal(0.1)]).toEqual([false, false]);
  expect([isAbnormal(0, { puck: 50 }), isAbnormal(5)]).toEqual([true, true]);
});
