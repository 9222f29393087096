import type { Page } from "playwright-core";
import { describe, expect, test } from "vitest";
import { ARENA, BODY } from "../../examples/duel/arena.js";
import { colourOf } from "../../examples/duel/draw/paint.js";
import { ATTACKS, MAX_HP } from "../../examples/duel/frames.js";
import { SCENE } from "../../examples/duel/renderer.js";
import { DUEL, startPlay } from "../play/support.js";
import { eventually, useChromium } from "./chromium.js";
import { openHideable } from "./hideable-tab.js";
import { fewerFrames, holdUntil, keepSockets, look, playing, spaceFrames } from "./play-page.js";

const openPage = useChromium();
const open = (url: string, prepare?: (page: Page) => Promise<unknown>) =>
  openPage(url, (page) => Promise.all([fewerFrames(page), prepare?.(page)]));
const LEFT_WALL = BODY.halfWidth;
const RIGHT_WALL = ARENA.width - BODY.halfWidth;

/** Where a seat's colour is on the canvas, in the arena's pixels: its middle near the floor, and its widest run above. */
function painted(page: Page, seat: number) {
  return page.evaluate(
    ([colour, sceneWidth, sceneHeight]) => {
      const canvas = document.querySelector("#canvas");
      const { data, width, height } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      const scale = Math.max(sceneWidth / width, sceneHeight / height);
      const low = [];
      let longest = 0;
      for (let y = 0; y < height; y++) {
        for (let x = 0, run = 0; x < width; x++) {
          const at = 4 * (y * width + x);
          run = ((data[at] << 16) | (data[at + 1] << 8) | data[at + 2]) === colour ? run + 1 : 0;
          if (run > 0 && y > height / 2) low.push(x);
          if (y < height / 5) longest = Math.max(longest, run);
        }
      }
      return { x: (low.sort((a, b) => a - b)[low.length >> 1] - width / 2) * scale, healthBar: longest * scale };
    },
    [Number.parseInt(colourOf(seat).slice(1), 16), SCENE.width, SCENE.aboveFloor + SCENE.belowFloor],
  );
}

/** Both the view and the pixels have this seat's fighter standing at `x`. */
async function expectShown(page: Page, seat: number, x: number) {
  await eventually(async () => (await look(page)).players.find((each) => each.seat === seat)?.x).toBe(x);
  await eventually(async () => Math.abs((await painted(page, seat)).x + ARENA.width / 2 - x)).toBeLessThan(
    BODY.halfWidth,
  );
}

describe.each([
  ["websocket", "Playing over WebSocket"],
  ["datagrams", "Playing over datagrams"],
])("over %s", (transport, statusLine) => {
  test("two pages fight by keyboard, and one returns to its seat after a dropped socket and a reload", async () => {
    const { url, output } = await startPlay(DUEL, "--players", "1");
    const ada = await open(`${url}?transport=${transport}&name=Ada`, keepSockets);
    await eventually(() => ada.innerText("#notice")).toContain("Waiting for players");
    const link = await ada.innerText("#link");
    const bo = await open(`${link}&transport=${transport}&name=Bo`, keepSockets);
    const pages = await Promise.all([ada, bo].map(playing));
    const { room } = await look(ada);
    for (const [seat, page] of pages.entries()) {
      await eventually(() => look(page)).toMatchObject({
        room,
        seat,
        transport,
        players: [{ name: "Ada" }, { name: "Bo" }],
      });
      await eventually(() => page.innerText("#status")).toBe(statusLine);
      expect(await page.innerText("#room")).toBe(room);
      expect(await page.isHidden("#notice")).toBe(true);
    }

    // At a wall, where a fighter stops does not depend on when the key came up.
    await Promise.all([
      holdUntil(ada, "KeyA", ({ x }) => x === LEFT_WALL),
      holdUntil(bo, "ArrowLeft", ({ x }) => x === LEFT_WALL),
    ]);
    for (const page of pages) await expectShown(page, 1, LEFT_WALL);
    // While a busy machine stalls, datagrams rightly give way to the socket, so it may have carried a few.
    const socketShare = await ada.evaluate(() => window.sockets[0].bytesHeard / window.tickproof.stats().bytes.down);
    expect(Math.round(socketShare)).toBe(transport === "websocket" ? 1 : 0);

    await eventually(() => look(ada)).toMatchObject({ self: { invulnerableTicks: 0 } });
    const full = (await painted(bo, 0)).healthBar;
    await bo.keyboard.press("KeyK");
    const hp = MAX_HP - ATTACKS.heavy.damage;
    for (const page of pages) {
      await eventually(() => look(page)).toMatchObject({ players: [{ hp }, { hp: MAX_HP }] });
      await eventually(async () => (await painted(page, 0)).healthBar / full).toBeCloseTo(hp / MAX_HP, 1);
    }

    await ada.evaluate(() => {
      window.notices = [];
      const title = document.querySelector("#notice-title");
      new MutationObserver(() => window.notices.push(title.textContent)).observe(title, { childList: true });
      window.sockets[0].close();
    });
    await eventually(() => ada.evaluate(() => window.notices.slice(0, 2))).toEqual(["Reconnecting", ""]);
    await eventually(() => look(ada)).toMatchObject({ status: "playing", seat: 0, transport, self: { hp } });

    // As a person would type the code.
    await ada.goto(`${url}?transport=${transport}&room=${room.slice(0, 3).toLowerCase()}-${room.slice(3)}`);
    await eventually(() => look(ada)).toMatchObject({ status: "playing", room, seat: 0, transport, self: { hp } });
    await holdUntil(ada, "KeyD", ({ x }) => x === RIGHT_WALL);
    for (const page of pages) {
      await expectShown(page, 0, RIGHT_WALL);
      await expectShown(page, 1, LEFT_WALL);
      expect((await look(page)).players).toHaveLength(2);
    }
    expect(output.stderr).toBe("");
  });
});

test("a tab that is hidden lets go of its keys, keeps its seat, and plays on when it is shown", async () => {
  const { url } = await startPlay(DUEL, "--players", "1");
  const other = await open(`${url}?transport=websocket`);
  await other.waitForSelector("#share");

  const { page: tab, hide, show } = await openHideable(`${url}?transport=websocket`);
  await playing(tab);
  await tab.evaluate(spaceFrames);

  await tab.keyboard.down("KeyA");
  await eventually(async () => (await look(other)).players[1]?.facing === -1 && (await look(tab)).self.vx < 0).toBe(
    true,
  );
  await hide();
  await holdUntil(other, "KeyA", ({ x }) => x === LEFT_WALL);

  await show();
  await eventually(() => look(tab)).toMatchObject({ status: "playing", seat: 1, self: { vx: 0 } });
  // With A still counted as down, D would only cancel it.
  await holdUntil(tab, "KeyD", ({ x }) => x === RIGHT_WALL);
  for (const page of [tab, other]) {
    await expectShown(page, 0, LEFT_WALL);
    await expectShown(page, 1, RIGHT_WALL);
  }
});

test("a page whose content security policy forbids eval still plays", async () => {
  // In server mode so small a game would not ask for generated code.
  const { url } = await startPlay(DUEL, "--players", "1", "--mode", "rollback");
  const page = await open(`${url}?transport=websocket`, async (page) => {
    await page.context().grantPermissions(["local-network-access"]);
    await page.addInitScript(() => {
      window.blocked = [];
      document.addEventListener("securitypolicyviolation", (event) => window.blocked.push(event.blockedURI));
    });
    await page.route(/\/\?/, async (route) => {
      const response = await route.fetch();
      await route.fulfill({
        response,
        headers: { ...response.headers(), "content-security-policy": "script-src 'self'" },
      });
    });
  });
  await page.waitForSelector("#share");
  const other = await open(`${url}?transport=websocket`);
  await playing(page);
  await holdUntil(page, "KeyA", ({ x }) => x === LEFT_WALL);
  for (const each of [page, other]) await expectShown(each, 0, LEFT_WALL);
  expect(await page.evaluate(() => window.blocked)).toContain("eval");
});
