import { expect, test } from "vitest";
import { ProgressBar } from "../../src/report/terminal/progress-bar.js";

function play(terminal) {
  const written = [];
  let nowMs = 0;
  const bar = new ProgressBar({ ...terminal, write: (text) => written.push(text) }, () => nowMs);
  for (const matches of [25, 26]) {
    nowMs = 975 + matches;
    bar.update({ matches, totalMatches: 100, resumedMatches: 0, timeLeftSec: null, simulatedSec: 60, findings: 1 });
  }
  bar.clear();
  return written;
}

test("the bar skips redraws that come too fast, and erases itself", () => {
  const bar = "█".repeat(4) + "░".repeat(12);
  expect(play({ isTTY: true })).toEqual([`\r\x1b[K${bar}  25 of 100 matches, 1 finding, 25/s, 3.0 s left`, "\r\x1b[K"]);
});

test("the bar never wraps", () => {
  expect(play({ isTTY: true, columns: 30 })[0].replace("\r\x1b[K", "")).toHaveLength(29);
});

test("a pipe gets no bar", () => {
  expect(play({})).toEqual([]);
});

test("a log gets a line a minute, whose rate leaves out what was resumed and whose time left is that of --for", () => {
  const written = [];
  let nowMs = 0;
  const bar = new ProgressBar({ write: (text) => written.push(text) }, () => nowMs);
  for (let second = 10; second <= 119; second++) {
    nowMs = 1000 * second;
    bar.update({
      matches: 5000 + 2 * (second - 10),
      resumedMatches: 5000,
      totalMatches: 1e6,
      timeLeftSec: 600,
      findings: 0,
    });
  }
  expect(written).toEqual(["5,100 matches, 2.0/s, 10 min left\n"]);
});
