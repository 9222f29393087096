import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { SimulatedLink } from "../../src/index.js";
import { systemClock } from "../../src/transport/system-clock.js";
import { startPlay } from "../play/support.js";
import { heavyFiles } from "../support/heavy.js";
import { writeProject } from "../support/project.js";
import { eventually, useChromium } from "./chromium.js";
import { fewerFrames, playing } from "./play-page.js";

const open = useChromium({ width: 1000, height: 900 });

/** Passes the game's packets to the page through a simulated link. */
function through(link: SimulatedLink, page: Page) {
  return page.routeWebSocket(/tickproof/, (socket) => {
    link.client.onPacket = (packet) => socket.send(Buffer.from(packet));
    socket
      .connectToServer()
      .onMessage((data) => (typeof data === "string" ? socket.send(data) : link.server.send(data)));
  });
}

test("the page of play and its overlay show a large state as it loads, and then that the link is limited", async () => {
  const files = heavyFiles(10_000, 400);
  const { url } = await startPlay(writeProject(files));
  const link = new SimulatedLink({ clock: systemClock, network: { rttMs: 20, downBytesPerSec: 1200 }, seed: 1 });
  const page = await open(`${url}?transport=websocket`, (page) =>
    Promise.all([fewerFrames(page), through(link, page)]),
  );
  await eventually(() => page.innerText("#loading-text")).toMatch(/^[1-9]\d* of \d\d kB$/);
  await eventually(() => page.innerText(".tab")).toMatch(/loading \d+%/);
  expect([await page.innerText("#status"), await page.isVisible("#notice")]).toEqual(["Loading", false]);
  await page.keyboard.press("Backquote");

  link.setNetwork({ rttMs: 20, downBytesPerSec: 12_000 });
  await playing(page);
  await eventually(() => page.isVisible("#loading")).toBe(false);
  await eventually(() => page.innerText("footer")).toMatch(/Limited\. The link carries less/);
});
