import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import type { Page } from "playwright-core";
import { replay } from "tickproof/lab";
import { createServer } from "tickproof/server";
import { expect, onTestFinished, test } from "vitest";
import { game } from "../overlay/gust/game.js";
import { writeProject } from "../support/project.js";
import { eventually, useChromium } from "./chromium.js";

const open = useChromium({ width: 800, height: 900 });
const GUST = fileURLToPath(new URL("../overlay/gust", import.meta.url));
const POLICY = "default-src 'none'; script-src 'self'; connect-src 'self'; require-trusted-types-for 'script'";
const HTML = '<!doctype html><meta charset="utf-8"><script type="module" src="/page.js"></script><textarea></textarea>';
const bundle = await build({ entryPoints: [join(GUST, "page.ts")], bundle: true, format: "esm", write: false });

/** Opens a page of the game, with the overlay open, under a policy that allows nothing but its script and socket. */
async function play(shareCauses: boolean): Promise<Page> {
  const http = createHttpServer(({ url }, response) => {
    const [type, body] = url === "/page.js" ? ["text/javascript", bundle.outputFiles[0].text] : ["text/html", HTML];
    response.writeHead(200, { "content-type": type, "content-security-policy": POLICY }).end(body);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  const server = await createServer({ game, server: http, shareCauses, datagrams: false });
  onTestFinished(async () => {
    await server.close();
    http.close().closeAllConnections();
  });
  const page = await open(`http://127.0.0.1:${server.port}/`);
  await eventually(() => page.innerText(".status")).toBe("playing");
  return page;
}

const button = (page: Page, name: string) => page.getByRole("button", { name });
const roundTripMs = async (page: Page) => Number(await page.innerText("[data-metric=rttMs]"));
const self = (page: Page) => page.evaluate(() => window.client.view().self);

/** Jumps once, and waits for the correction that it brings. */
async function jump(page: Page) {
  await page.keyboard.press("Space");
  await eventually(() => self(page)).toMatchObject({ jumps: 1, x: 5 });
}

test("a correction gains its cause, the ghost is listed, and the saved recording replays", async () => {
  const page = await play(true);
  await page.getByText("Server's ghost").click();
  await eventually(() => page.evaluate(() => window.client.view()?.ghost?.x)).toBe(0);
  await eventually(() => page.evaluate(() => document.activeElement.tagName)).toBe("BODY");
  await jump(page);

  const entry = page.locator("li", { hasText: "authority" });
  await eventually(() => entry.innerText()).toMatch(/x: predicted 0, was 5; step set x at tick \d+ \(gust\)\s+size 5 /);
  expect(await page.getByText("keeps causes to itself").isVisible()).toBe(false);
  expect(await page.locator(".eased").getAttribute("d")).toMatch(/^M/);
  await eventually(() => page.locator("tbody tr").allTextContents()).toEqual([
    "jumps11",
    "x55",
    'sign"<img src=x>""<img src=x>"',
  ]);

  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Save recording").click()]);
  expect(await page.innerText(".command")).toBe(`npx tickproof replay ${download.suggestedFilename()}`);
  const file = join(writeProject({}), download.suggestedFilename());
  await download.saveAs(file);
  expect(await replay(file, { project: GUST })).toMatchObject({ verdict: "pass", state: { players: [{ x: 5 }] } });
  // The library asks once whether it may compile its codecs, and does without.
  expect(await page.evaluate(() => window.blocked)).toEqual([
    expect.stringMatching(/^require-trusted-types-for Function/),
  ]);
  expect((await page.locator("aside").boundingBox())?.width).toBe(340);
});

test("a server that keeps its causes gives the correction alone, and no recording", async () => {
  const page = await play(false);
  await jump(page);
  await eventually(() => page.innerText(".log")).toMatch(/causes are not shared.*size 5 · eased/s);
  expect(await page.getByText("keeps causes to itself").innerText()).toContain("serve --share-causes");
  // The refusal comes after any cause would have.
  await button(page, "Save recording").click();
  await eventually(() => page.innerText("aside")).toMatch(/Not saved\. .*shareCauses/);
  expect(await page.innerText(".log")).not.toMatch(/authority|step|asking/);
});

test("added delay raises the round trip shown, outlasts a dropped connection, and goes with the overlay", async () => {
  const page = await play(true);
  await eventually(() => roundTripMs(page)).toBeLessThan(100);
  await page.getByLabel("Added round trip").fill("300");
  await eventually(() => roundTripMs(page)).toBeGreaterThan(250);
  expect(await page.innerText(".worsened")).toMatch(/Worsened\s+\+300 ms/);

  await page.evaluate(() => Object.assign(window, { firstLink: window.client.link }));
  await button(page, "Drop connection").click();
  const isBack = () => window.client.link !== window.firstLink && window.client.status === "playing";
  await eventually(() => page.evaluate(isBack)).toBe(true);
  await page.getByText("Server's ghost").click();
  await button(page, "Hide").click();
  await eventually(() => page.innerText(".tab")).toMatch(/\d{3,} ms\s+worsened/);

  await page.evaluate(() => window.panel.remove());
  expect(await page.locator("tickproof-overlay").count()).toBe(0);
  expect(await page.evaluate(() => window.client.view().ghost)).toBeUndefined();
  await eventually(() => page.evaluate(() => window.client.stats().rttMs)).toBeLessThan(100);
});

test("the panel is worked by keyboard, takes nothing from the game, and is not drawn while closed", async () => {
  const page = await play(true);
  const isOpen = () => page.isVisible("aside");
  await page.locator("textarea").press("Backquote");
  expect(await isOpen()).toBe(true);

  for (const key of ["Tab", "Space"]) await page.keyboard.press(key);
  expect(await isOpen()).toBe(false);
  await page.keyboard.press("Backquote");
  await page.getByLabel("Added loss").press("ArrowRight");
  expect(await page.innerText(".worsened")).toContain("1% loss");
  await button(page, "Reset").click();
  await page.getByLabel("Added jitter").click({ position: { x: 1, y: 9 } });
  await eventually(() => page.evaluate(() => document.activeElement.tagName)).toBe("BODY");
  // Neither those clicks nor that space was a jump, and this one is.
  await jump(page);

  await button(page, "Reset").press("Escape");
  expect(await isOpen()).toBe(false);
  const drawn = await page.innerHTML("aside");
  const tick = () => page.evaluate(() => window.client.view().tick);
  const closedAt = await tick();
  await eventually(tick).toBeGreaterThan(closedAt + game.tickRate);
  expect(await page.innerHTML("aside")).toBe(drawn);
  expect(await self(page)).toMatchObject({ jumps: 1 });

  await page.setViewportSize({ width: 400, height: 800 });
  await page.click(".tab");
  expect(await page.locator("aside").boundingBox()).toEqual({ x: 0, y: 360, width: 400, height: 440 });
});
