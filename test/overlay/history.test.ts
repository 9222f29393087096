import { expect, test } from "vitest";
import { History, SAMPLE_MS, WINDOW_MS } from "../../src/overlay/history.js";
import { PLOT, plot, roundUp, strokes } from "../../src/overlay/plot.js";

/** A client that gets 15 of 20 snapshots, 3 kB down and 1 kB up each second. */
function steady(atMs: number, more = {}): any {
  const snapshots = { sent: atMs * 0.02, received: atMs * 0.015 };
  const now = { transport: "datagrams", rttMs: 80, tickSkewMs: -10, queueDepth: 2, spreadReplays: 0 };
  return { ...now, snapshots, bytes: { down: 3 * atMs, up: atMs }, ...more };
}

function recorded(untilMs: number, statsAt = steady, everyMs = SAMPLE_MS) {
  const history = new History();
  for (let atMs = 0; atMs <= untilMs; atMs += everyMs) history.record(statsAt(atMs), atMs);
  return history;
}

test.each([SAMPLE_MS, 1000, 60_000])("totals become the same rates when they are read every %i ms", (everyMs) => {
  const history = recorded(120_000, steady, everyMs);
  expect(history.samples.at(-1)).toMatchObject({ rttMs: 80, lossPct: 25, downKBps: 3, upKBps: 1 });
});

test("a peer's totals become held inputs a second, and the mean depth of its rollbacks", () => {
  const peer = (atMs) =>
    steady(atMs, {
      inputDelayMs: 50,
      heldInputs: atMs / 500,
      rollbacks: atMs / 250,
      rollbackTicks: (3 * atMs) / 250,
    });
  expect(recorded(5000, peer).samples.at(-1)).toMatchObject({ inputDelayMs: 50, heldPerSec: 2, rollbackTicks: 3 });
});

test("what a client had counted before the overlay came is neither a rate nor an overload", () => {
  const history = new History();
  history.record(steady(90_000, { spreadReplays: 7 }), 90_000);
  expect(history.samples).toMatchObject([{ rttMs: 80, lossPct: null, downKBps: null }]);
  expect(history.isOverloaded(90_000)).toBe(false);
});

test("the limited share is that of the last second", () => {
  const history = recorded(6000, (atMs) => steady(atMs, { isLimited: atMs >= 2000 && atMs < 4000 }));
  const at = (atMs) => history.samples.find((sample) => sample.atMs === atMs)?.limitedPct;
  expect([1750, 2250, 3500, 5000].map(at)).toEqual([0, 40, 100, 0]);
});

test("a second of silence shows as no data, and not as the last good figures", () => {
  const history = recorded(6000, (atMs) => steady(Math.min(atMs, 5000)));
  expect(history.samples.at(-1)).toMatchObject({ rttMs: null, skewMs: null, lossPct: null, downKBps: 0 });
  expect(history.samples.at(-2)?.rttMs).toBe(80);
});

test("the history keeps half a minute, and no more samples when they come faster", () => {
  expect(recorded(100_000).samples[0]?.atMs).toBe(100_000 - WINDOW_MS);
  expect(recorded(10_000, steady, 1).samples).toHaveLength(WINDOW_MS / SAMPLE_MS + 1);
});

test("the overload warning comes when spread replays rise, and goes when they have stopped", () => {
  const history = recorded(2000, (atMs) => steady(atMs, { spreadReplays: atMs < 1000 ? 0 : 3 }));
  expect([history.isOverloaded(2000), history.isOverloaded(6000)]).toEqual([true, false]);
});

test("a chart's upper edge is a round number that holds every value", () => {
  expect([1, 1.1, 20, 21, 501, 1000].map(roundUp)).toEqual([1, 2, 20, 50, 1000, 1000]);
  const { samples } = recorded(1000);
  expect(plot(samples, "rttMs", { least: 20 }, 1000).top).toBe(100);
  expect(plot(samples, "queueDepth", { least: 5 }, 1000).top).toBe(5);
});

test("a line ends at the right edge, with negative values below the middle", () => {
  const { line } = plot(recorded(WINDOW_MS).samples, "skewMs", { least: 20, signed: true }, WINDOW_MS);
  expect(line).toMatch(new RegExp(`^M0,${PLOT.height * 0.75}L.*L${PLOT.width},${PLOT.height * 0.75}h0$`));
});

test("a line breaks where there was no data, and where nothing was sampled", () => {
  const history = recorded(3000, (atMs) => steady(atMs, atMs === 1500 ? { rttMs: null } : {}));
  history.record(steady(9000), 9000);
  expect(plot(history.samples, "rttMs", { least: 20 }, 9000).line.match(/M/g)).toHaveLength(3);
  expect(plot([], "rttMs", { least: 20 }, 0)).toEqual({ top: 20, line: "", area: "" });
});

test("marks fall where their time is, and leave with the window", () => {
  expect(strokes([0, 25_000], 40_000)).toBe(`M${PLOT.width / 2},0V${PLOT.height}`);
});
