// A game with every kind of schema, through check, replay, scenario and the report's page.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { inflateSync } from "node:zlib";
import { check, replay, scenario } from "tickproof/lab";
import { expect, test } from "vitest";
import { eventually, useChromium } from "../browser/chromium.js";
import { edit } from "../lab/support.js";
import { runCli, writeProject } from "../support/project.js";
import { dataIn } from "./support.js";

const open = useChromium({ width: 1280, height: 1100 });
const PROJECT = "test/fixtures/colony";
const FILES = Object.fromEntries(
  ["game.ts", "vec2.ts", "tickproof.config.ts"].map((name) => [name, readFileSync(join(PROJECT, name), "utf8")]),
);
const SHORT = { network: "wifi", matches: 1, workers: 1, shrinkSec: 0 };

test("it passes in every mode, with players coming and going", async () => {
  const report = await check({ project: PROJECT, ...SHORT, mode: "server,lockstep,rollback", churn: true, seconds: 5 });
  expect(report.findings).toEqual([]);
  expect(report.verdict).toBe("pass");
});

test("a scenario takes settings as JSON, and shows collections and instances", async () => {
  const settings = { veins: [3], prices: { gold: 9 }, home: { x: 4, y: 10 } };
  const match = await scenario<any>({ project: PROJECT, players: 1, settings });
  await match.run(500);
  match.seat(0).press({ act: { kind: "dig" } });
  await match.run(1000);
  expect(match.seat(0).self?.bag.get("gold")).toBeGreaterThan(0);
  const { world } = match.state as any;
  expect(world.tiles[match.seat(0).self?.at.tile]).toBe(0);
  expect(world.scores["miner 0"]).toBeGreaterThanOrEqual(9);
  expect((await match.end()).findings).toEqual([]);
});

test("a fault is replayed and drawn, and its page holds no server-only key or value", async () => {
  let files = edit(
    FILES,
    "game.ts",
    "    scores,\n",
    "    scores, keys: t.serverOnly(t.map(t.string(9), t.int(0, 9), 2)),\n",
  );
  files = edit(files, "game.ts", "workers: [] }", 'workers: [], keys: new Map([["SECRET", 0]]) }');
  files = edit(
    files,
    "game.ts",
    "ctx) {\n    for (",
    'ctx) {\n    if (ctx.tick === 30) world.keys.set("SECRET", 10);\n    for (',
  );
  const project = writeProject(files);
  const out = join(project, "out");
  await runCli([
    "check",
    project,
    "--network",
    "wifi",
    "--matches",
    "1",
    "--seconds",
    "2",
    "--shrink-sec",
    "0",
    "--workers",
    "1",
    "--out",
    out,
  ]);
  const replayed = JSON.parse(JSON.stringify(await replay(join(out, "1-bad-value.tpr"), { project })));
  expect(replayed.findings).toMatchObject([{ kind: "bad-value", field: 'world.keys["SECRET"]' }]);
  expect(replayed.state.world.camps[0]).toEqual([0, { at: { x: 8, y: 8 }, loads: expect.any(Number) }]);
  expect(replayed.state.world.tiles).toHaveLength(256 * 256);

  const html = readFileSync(join(out, "report.html"), "utf8");
  const { inspections, links } = dataIn(html).inspections;
  const logs = inspections.map(({ log }) => inflateSync(Buffer.from(log, "base64")).toString());
  expect([html, ...logs].join().replace(/world\.keys\.set\(\\"SECRET/g, "")).not.toContain("SECRET");

  const page = await open(`${pathToFileURL(join(out, "report.html")).href}${links.findings[0]}`);
  const picture = page.getByRole("img", { name: /^The game/ });
  await eventually(() =>
    picture.evaluate((canvas: HTMLCanvasElement) =>
      [...canvas.getContext("2d")!.getImageData(100, 106, 1, 1).data].at(-1),
    ),
  ).toBe(255);
  expect(await page.getByText("The game's renderer threw").count()).toBe(0);
  expect(await page.getByRole("region", { name: "State" }).innerText()).toMatch(/tiles \(65536\).*camps \(2\)/s);
});
