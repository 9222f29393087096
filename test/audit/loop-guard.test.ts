import { expect, test } from "vitest";
import { EndlessLoop } from "../../src/lab/faults/endless-loop.js";
import { LoopGuard } from "../../src/lab/machine/guard.js";
import { HOST } from "../../src/project/virtual-modules.js";

/** Runs guarded code in which `work()` takes a millisecond, and returns the line that is blamed, if one is. */
function blamedLine(code: string): number | undefined {
  let nowMs = 0;
  const guard = new LoopGuard(3000, { nowMs: () => nowMs });
  const guarded = guard.insertInto(code, { ofPosition: (line) => ({ site: line }) } as never);
  try {
    new Function(HOST, "work", guarded)({ hooks: guard.hooks }, () => nowMs++);
    return undefined;
  } catch (error) {
    if (error instanceof EndlessLoop) return Number(error.site.site);
    throw error;
  }
}

test.each([
  "for (let n = 0; n < 20000; n++) work();",
  "for (let n = 0; n < 1e7; n++);",
  "let left = 20000; while (left--) work();",
  "const all = Array(20000).fill(0); while (all.length > 0 && work() >= 0) all.pop();",
  "for (let n = 0; n < 1000; n++) for (const _ of Array(20)) work();",
])("a long loop that nears its bound is let run: %s", (code) => {
  expect(blamedLine(code)).toBeUndefined();
});

test.each([
  ["for (let n = 0; n < 20000; ) work();", 1],
  ["for (let n = 0; n < 20000; n--) work();", 1],
  ["for (let n = 0; n < 500; n = (n + 1) % 256) work();", 1],
  ["for (let n = 0; n !== 1001; n += 2) work();", 1],
  ["for (let n = 0; n < Number.MAX_SAFE_INTEGER; n++) work();", 1],
  ["const all = [0]; for (let n = 0; n < all.length; n++) all.push(work());", 1],
  ["while (true)\n for (let n = 0; n < 50; n++) work();", 1],
  ["for (let n = 0; n < 50; n++)\n while (n === 40) work();", 2],
])("an endless loop is blamed: %s", (code, line) => {
  expect(blamedLine(code)).toBe(line);
});
