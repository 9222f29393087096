import { expect, test } from "vitest";
import { startPlay } from "../play/support.js";
import { tagFiles, writeProject } from "../support/project.js";
import { useChromium } from "./chromium.js";
import { look, playing, spaceFrames } from "./play-page.js";

const openPage = useChromium();

test.each([
  ["with Web Locks", () => {}],
  ["without them, as on plain HTTP", () => delete Navigator.prototype.locks],
])("a tab opened from a game takes a seat of its own, and a reload keeps each seat: %s", async (_how, prepare) => {
  const { url } = await startPlay(writeProject(tagFiles()), "--players", "2");
  const first = await openPage(url, async (page) => {
    await page.context().addInitScript(spaceFrames);
    await page.context().addInitScript(prepare);
  });
  const placeOf = async (page) => {
    const { room, seat } = await look(await playing(page));
    return `${room} ${seat}`;
  };
  const home = await placeOf(first);

  // The new tab has a copy of the storage, and is reloaded before it ever joins.
  const [second] = await Promise.all([first.waitForEvent("popup"), first.evaluate(() => void open("/game.js.map"))]);
  await second.waitForLoadState();
  expect(await second.evaluate(() => Object.keys(sessionStorage))).toContainEqual(
    expect.stringMatching(/^tickproof seat /),
  );
  await second.reload();
  await second.goto(url);
  const away = await placeOf(second);
  expect(away).not.toBe(home);
  expect(await placeOf(first)).toBe(home);

  for (const page of [first, second, first]) await page.reload();
  expect([await placeOf(first), await placeOf(second)]).toEqual([home, away]);

  const [third] = await Promise.all([first.waitForEvent("popup"), first.evaluate(() => void open(location.href))]);
  expect([home, away]).not.toContain(await placeOf(third));
  expect(await placeOf(first)).toBe(home);
});
