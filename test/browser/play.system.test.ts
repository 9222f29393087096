import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DUEL, startPlay } from "../play/support.js";
import { tagFiles, writeProject } from "../support/project.js";
import { eventually, useChromium } from "./chromium.js";
import { fewerFrames, holdUntil, look, playing } from "./play-page.js";

const openPage = useChromium();
const open = (url: string) => openPage(url, fewerFrames);

const MARKUP = "<img src=x onerror=alert(1)>";

/** A game in which the space bar ends the match. */
const sign = (text: string, more = "") => `
import { readFileSync } from "node:fs";
import path from "path";
import { defineGame, t } from "tickproof";
import { defineConfig } from "tickproof/lab";
const game = defineGame({
  name: "<b>sign</b>", tickRate: 30, seats: { min: 1, max: 1 },
  input: t.struct({ stop: t.press() }), player: t.struct({ stopped: t.bool() }), world: t.struct({ text: t.string(40) }),
  setup: () => ({ text: ${JSON.stringify(text)} }),
  spawn: () => ({ stopped: false }),
  move(player, input) { player.stopped ||= input.stop; },
  step({ players }, ctx) { if (players.some((each) => each.stopped)) { ctx.end(); } },
});
export default defineConfig({ game, invariants: { disk: () => !!readFileSync(path.join(process.cwd(), "x")) }, ${more} });`;

test("a game with no renderer and no controls gets a live view, and keys from its input", async () => {
  const { url } = await startPlay(writeProject(tagFiles()), "--players", "1");
  const page = await open(url);
  await page.waitForSelector("#share");
  const other = await open(url);
  await playing(page);
  expect(await page.locator("#legend li").allTextContents()).toEqual(
    expect.arrayContaining(["A← dx −1", "D→ dx +1", "W↑ dy −1", "S↓ dy +1", "Space dash"]),
  );
  await page.keyboard.down("ArrowDown");
  await holdUntil(page, "KeyA", ({ x, y }) => x === 0 && y === 20);
  const row = async (each, index) =>
    (await each.locator("#players tr").nth(index).locator("> *").allTextContents()).slice(0, 3);
  expect(await row(page, 0)).toEqual(["seat", "x", "y"]);
  await eventually(() => row(page, 1)).toEqual(["0 (you)", "0", "20"]);
  await eventually(() => row(other, 1)).toEqual(["0", "0", "20"]);
  await eventually(() => look(page)).toMatchObject({ transport: "datagrams" });
});

test("a save reloads the page, a broken one is shown until the next, and a match that ends leads to another", async () => {
  const root = writeProject({ "tickproof.config.ts": sign(MARKUP) });
  const save = (source) => writeFileSync(join(root, "tickproof.config.ts"), source);
  const { url, output } = await startPlay(root);
  const page = await open(url);
  const logged = [];
  page.on("console", (message) => logged.push(message.text()));
  const expectThrown = async (pattern) => {
    for (const read of [() => page.innerText("#thrown"), () => output.stderr, () => logged.join()])
      await eventually(read).toMatch(pattern);
  };
  await eventually(() => page.innerText("#world")).toContain(MARKUP);
  expect(await page.innerText("h1")).toBe("<b>sign</b>");
  expect(await page.isHidden("#warning")).toBe(true);

  save(`const broken = ${MARKUP};`);
  await eventually(() => page.innerText("#problem")).toMatch(/^tickproof\.config\.ts:1: .*<img src=x/s);
  expect(output.stderr).toContain("error: tickproof.config.ts:1: ");
  expect(await page.locator("img").count()).toBe(0);
  expect((await look(page)).status).toBe("playing");

  save(sign("mended"));
  await eventually(() => page.innerText("#world")).toContain("mended");
  expect(await page.isHidden("#problem")).toBe(true);

  const { room } = await look(page);
  await page.keyboard.press("Space");
  await eventually(() => page.innerText("#notice")).toContain("The match is over");
  await page.getByRole("button", { name: "Rematch" }).click();
  await eventually(() => look(page)).toMatchObject({ status: "playing", room });
  await page.keyboard.press("Space");
  await page.getByRole("button", { name: "Next match" }).click();
  await eventually(() => look(page)).toMatchObject({ status: "playing", room: expect.not.stringMatching(room) });

  save(sign("doomed").replace("ctx.end()", 'throw new Error("no rule")'));
  await eventually(() => page.innerText("#world")).toContain("doomed");
  await page.keyboard.press("Space");
  await eventually(() => page.innerText("#problem")).toMatch(/no rule.*tickproof\.config\.ts:12/);
  await eventually(() => page.innerText("#notice")).toContain("Disconnected");

  save(sign("read", `profiles: [typeof readFileSync(import.meta.filename)]`));
  await eventually(() => page.innerText("#warning")).toContain("these do nothing: node:fs.readFileSync");

  save(sign("drawn", `renderer: () => () => { throw new Error("no ink"); }`));
  await expectThrown(/The renderer threw Error: no ink \(tickproof\.config\.ts:14\)/);

  save(sign("moved").replace("player.stopped ||= input.stop;", 'if (input.stop) throw new Error("no way");'));
  await eventually(() => page.innerText("#world")).toContain("moved");
  await page.keyboard.press("Space");
  await expectThrown(/move threw Error: no way \(tickproof\.config\.ts:11\)/);
  expect(await page.innerText("#notice")).toContain("The game threw an error");

  save(sign("held", `controls: () => ({ stop: document.nothing.held })`));
  await expectThrown(/controls threw TypeError: .* \(tickproof\.config\.ts:14\)/);
});

test("the terminal and the page name the mode", async () => {
  const { url, output } = await startPlay(writeProject(tagFiles()), "--mode", "rollback");
  expect(output.stdout).toContain(`Play tag in rollback mode at ${url}`);
  const page = await open(`${url}?name=Ada`);
  await eventually(() => page.innerText("header")).toContain("rollback mode");
  await eventually(() => page.innerText("#warning")).toContain("?name= does nothing in this game");
});

test("a wrong transport can be dropped, a new name takes a new seat, and only a spectator sees through fog", async () => {
  const { url } = await startPlay(join(DUEL, "../arena"), "--players", "12");
  const page = await open(`${url}?transport=pigeon&name=Ada`);
  await page.getByRole("button", { name: "Use the default transport" }).click();
  const names = () => page.evaluate(() => window.tickproof.view().state.world.scores.map(({ name }) => name));
  const token = () => page.evaluate(() => window.tickproof.token);
  await eventually(names).toContain("Ada");
  const first = await token();
  await page.reload();
  await eventually(token).toBe(first);

  const { room } = await look(page);
  await page.goto(`${url}?room=${room}&name=Bob`);
  await eventually(names).toContain("Bob");
  await eventually(names).not.toContain("Ada");
  const seen = await look(page);
  expect(seen.players.filter(({ seat, rockets }) => seat !== seen.seat && rockets > 0)).toEqual([]);

  await page.setViewportSize({ width: 375, height: 667 });
  const [tab, stage] = await Promise.all([".tab", "#stage"].map((part) => page.locator(part).boundingBox()));
  expect(tab.y + tab.height).toBeLessThanOrEqual(stage.y);

  await page.goto(`${url}?room=${room}&spectator`);
  await eventually(async () => (await look(page)).players.length).toBeGreaterThanOrEqual(12);
  await eventually(async () => (await look(page)).players.some(({ rockets }) => rockets > 0)).toBe(true);
});

test("--watch shows bots playing, the overlay makes room for itself, and a wrong code is refused in words", async () => {
  const { url } = await startPlay(DUEL, "--watch", "--players", "4");
  const page = await open(`${url}?room=NOSUCH`);
  await eventually(() => page.innerText("#notice")).toMatch(/Cannot join.*room/is);
  await page.getByRole("button", { name: "Join any room" }).click();
  await playing(page);
  await eventually(() => look(page)).toMatchObject({ seat: null, players: { length: 4 } });
  await eventually(async () => (await look(page)).players.some(({ hp }) => hp < 100)).toBe(true);
  expect(await page.innerText("#status")).toMatch(/^Watching/);

  await page.keyboard.press("Backquote");
  const panel = await page.getByLabel("Netcode overlay", { exact: true }).boundingBox();
  expect(panel?.width).toBe(340);
  await eventually(() => page.evaluate(() => document.querySelector("#canvas").width)).toBe(700 - 340);
});
