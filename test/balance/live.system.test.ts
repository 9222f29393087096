import { expect, test } from "vitest";
import { balanceRange, ONE_CELL } from "./support.js";

test("a live cell gives the game's metrics over real sockets", async () => {
  const report = await balanceRange({}, { ...ONE_CELL, live: "websocket" });
  expect(report).toMatchObject({ verdict: "pass", attempts: 2, qualified: 2, setup: { live: "websocket" } });
  expect(report.cells[0].categories.range.shots.value).toBeGreaterThan(0);
  expect(report.matches[0].players.map(({ profile }) => profile)).toEqual(["fair", "fair"]);
});
