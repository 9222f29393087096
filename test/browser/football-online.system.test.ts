// The football's own server and page, started as its docs say.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Page } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { FOOTBALL } from "../examples/football.js";
import { eventually, useChromium } from "./chromium.js";
import { fewerFrames, keepSockets } from "./play-page.js";

const open = useChromium();
/** It would be markup, if the page let it. */
const BOB = "<i>Bob</i>";

async function startServer() {
  const flags = ["--port", "0", "--settings", '{ "matchSec": 1, "overtimeSec": 0 }'];
  const child = spawn(process.execPath, [join(FOOTBALL, "start.js"), ...flags]);
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { lines: [], stderr: "" };
  child.stderr.on("data", (text) => (output.stderr += text));
  const lines = createInterface(child.stdout).on("line", (line) => output.lines.push(line));
  await Promise.race([once(lines, "line"), once(child, "close")]);
  expect(output).toEqual({ lines: [expect.stringMatching(/^Open http/)], stderr: "" });
  return { url: output.lines.shift().slice("Open ".length), output };
}

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const reach = (pages: Page[], screen: string) => Promise.all(pages.map((page) => page.waitForSelector(`#${screen}`)));
const names = (page: Page, team: string) => page.locator(`.team.${team} .entry > :first-child`).allTextContents();

async function type(page: Page, label: string, text: string): Promise<void> {
  await page.getByLabel(label).fill(text);
  await page.keyboard.press("Enter");
}

test("two pages go through login, lobby, match, result, rematch and kick", async () => {
  const { url, output } = await startServer();
  const prepare = (page: Page) => Promise.all([fewerFrames(page), keepSockets(page)]);
  const pages = await Promise.all([open(url, prepare), open(url, prepare)]);
  const [ada, bob] = pages;

  await type(ada, "Your name", "Ada");
  await press(ada, "casual");
  await reach([ada], "lobby");
  const room = await ada.innerText("#room-code");
  await type(bob, "Your name", " ADA ");
  await eventually(() => bob.innerText("#notice")).toBe("The name ADA is taken. Choose another.");
  await type(bob, "Your name", BOB);
  await eventually(() => bob.textContent("#rooms")).toBe(`${room}casual1 of 4 playersJoin`);
  await press(bob, "Join");

  const bot = expect.stringMatching(/ bot$/);
  await eventually(() => names(ada, "orange")).toEqual([BOB, bot]);
  await press(bob, "Play for blue");
  await eventually(() => names(ada, "blue")).toEqual(["Ada", BOB]);
  expect(await names(ada, "orange")).toEqual([bot, bot]);
  await type(bob, "Message", "<img src=x> hello");
  for (const page of pages) await eventually(() => page.textContent("#chat")).toBe(`${BOB} <img src=x> hello`);

  await press(ada, "Ready");
  await bob.waitForSelector(".badge.ready");
  expect(await ada.isVisible("#lobby")).toBe(true);
  await Promise.all([reach(pages, "match"), press(bob, "Ready")]);
  await reach(pages, "result");
  const { score } = JSON.parse(output.lines[0]);
  for (const page of pages) expect(await page.innerText("#score")).toBe(`${score.blue} – ${score.orange}`);

  await Promise.all([reach(pages, "match"), ...pages.map((page) => press(page, "Rematch"))]);
  await reach(pages, "result");
  const played = { room, names: expect.arrayContaining(["Ada", BOB, bot]) };
  expect(output.lines.map((line) => JSON.parse(line))).toMatchObject([1, 2].map((match) => ({ ...played, match })));

  await Promise.all(pages.map((page) => press(page, "Back to the lobby")));
  expect(await names(bob, "blue")).toEqual(["Ada", BOB]);
  expect(await bob.getByRole("button", { name: "Kick" }).count()).toBe(0);
  const headers = { authorization: `Bearer ${await bob.evaluate(() => sessionStorage.token)}` };
  expect((await fetch(`${url}api/kick?room=${room}&id=1`, { method: "POST", headers })).status).toBe(403);
  await press(ada, "Kick");
  await reach([bob], "menu");
  expect(await bob.innerText("#notice")).toContain("Ada kicked you from the room.");
  await eventually(() => names(ada, "blue")).toEqual(["Ada", bot]);
  for (const page of pages) expect(await page.evaluate(() => window.sockets.length)).toBe(1);

  await type(bob, "Room code", room);
  await eventually(() => bob.innerText("#notice")).toContain("You were kicked from this room.");
  expect(output.stderr).toBe("");
});
