import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { FOOTBALL, playFootball } from "../examples/football.js";
import { startPlay } from "../play/support.js";
import { eventually, useChromium } from "./chromium.js";
import { replayFootball } from "./football-replay.js";
import { fewerFrames, holdUntil, look, playing } from "./play-page.js";

const openPage = useChromium();

test("a match on chaos passes with late joins, and its recording replays to the same hashes in Node and in Chromium", async () => {
  const { result, recording } = await playFootball({ network: "chaos", players: 4, churn: true, seconds: 8 });
  expect(result.faults).toEqual([]);
  expect(result.events.touch).toBeGreaterThan(0);

  const inNode = replayFootball([...recording]);
  expect(inNode.replayed).toEqual(inNode.recorded);
  expect(new Set(inNode.replayed).size).toBeGreaterThan(400);
  expect(Math.max(...inNode.joins)).toBeGreaterThan(60);

  const { outputFiles } = await build({
    stdin: {
      contents: 'import { replayFootball } from "./football-replay.js"; window.replayFootball = replayFootball;',
      resolveDir: fileURLToPath(new URL(".", import.meta.url)),
    },
    alias: { tickproof: fileURLToPath(new URL("../../src/index.ts", import.meta.url)) },
    bundle: true,
    format: "esm",
    write: false,
  });
  const page = await openPage("about:blank");
  await page.addScriptTag({ type: "module", content: outputFiles[0].text });
  await page.waitForFunction(() => "replayFootball" in window);
  // As JSON, since Playwright is slow to carry long arrays.
  const inChromium = await page.evaluate(
    (json) => JSON.stringify(window.replayFootball(JSON.parse(json))),
    JSON.stringify([...recording]),
  );
  expect(JSON.parse(inChromium)).toEqual(inNode);
});

test("a page drives and boosts against a bot, and stays in step with the server", async () => {
  const { url, output } = await startPlay(FOOTBALL);
  const page = await playing(await openPage(url, fewerFrames));
  const start = (await look(page)).self;
  await holdUntil(page, "KeyW", ({ x }) => Math.abs(x - start.x) > 1);
  await holdUntil(page, "Space", ({ fuel }) => fuel < start.fuel);
  const { tick } = await look(page);
  // The physics world is hashed in one tick of 32.
  await eventually(async () => (await look(page)).tick).toBeGreaterThan(tick + 48);
  expect(await page.evaluate(() => window.tickproof.stats().repairs)).toEqual({ smoothed: 0, snapped: 0 });
  expect(output.stderr).toBe("");
});
