import { expect, onTestFinished, test } from "vitest";
import { setThreadLimits } from "../../src/lab/threads/limits.js";
import { checkGame, lineGame } from "./line-game.js";

test.each([
  [{ onServerLine: "while (count === 5);" }, /^The server hangs/],
  [{ onClientLine: "for (;count === 5;) try { while (true); } catch {}" }, /^Seat \d hangs/],
  [{ onServerLine: "if (count === 5) (function f() { process.nextTick(f); })();" }, /^The server .* chain/],
  [{ onClientLine: "if (count === 5) (function f() { queueMicrotask(f); })();" }, /^Seat \d .* chain/],
  [{ onClientLine: "if (count === 5) (function f() { Promise.resolve().then(f).catch(f); })();" }, /chain/],
  [{ onServerLine: "if (count === 5) (async function f() { await null; f(); })();" }, /chain/],
])("a hang has its machine and its line: %j", async (parts: any, message) => {
  setThreadLimits({ suspectMs: 250 });
  onTestFinished(() => setThreadLimits({}));
  const { findings } = await checkGame(lineGame(parts));
  const source = parts.onServerLine ?? parts.onClientLine;
  const site = expect.stringMatching(parts.onServerLine ? /^server\.mjs:/ : /^bot\.mjs:/);
  expect(findings).toMatchObject([{ kind: "hung", source, site, message: expect.stringMatching(message) }]);
});
