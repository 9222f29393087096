import { expect, test } from "vitest";
import { ProgressBar } from "../../src/report/progress-bar.js";

function play(terminal) {
  const written = [];
  let nowMs = 0;
  const bar = new ProgressBar({ ...terminal, write: (text) => written.push(text) }, () => nowMs);
  for (const matches of [25, 26]) {
    nowMs = 975 + matches;
    bar.update({ matches, totalMatches: 100, simulatedSec: 60, findings: 1 });
  }
  bar.clear();
  return written;
}

test("the bar skips redraws that come too fast, and erases itself", () => {
  const bar = "█".repeat(6) + "░".repeat(18);
  expect(play({ isTTY: true })).toEqual([`\r\x1b[K${bar}  25 of 100 matches, 1 finding, 3.0 s left`, "\r\x1b[K"]);
});

test("the bar never wraps", () => {
  expect(play({ isTTY: true, columns: 30 })[0].replace("\r\x1b[K", "")).toHaveLength(29);
});

test("a pipe gets no bar", () => {
  expect(play({})).toEqual([]);
});
