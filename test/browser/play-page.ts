import type { Page } from "playwright-core";
import { expect } from "vitest";
import { eventually } from "./chromium.js";

/** What the client on a page of `tickproof play` has to draw, and how it stands. */
export function look(page: Page) {
  return page.evaluate(() => {
    const { status, seat, room } = window.tickproof;
    const view = window.tickproof.view();
    const { transport } = window.tickproof.stats();
    return { status, seat, room, transport, self: view?.self, players: view?.state.players ?? [], tick: view?.tick };
  });
}

/** Waits until a page has a match to draw. */
export async function playing(page: Page): Promise<Page> {
  await eventually(() => look(page)).toMatchObject({ status: "playing", tick: expect.any(Number) });
  return page;
}

/** Holds a key down until the page's own player meets a condition. */
export async function holdUntil(page: Page, key: string, isMet: (self) => boolean): Promise<void> {
  await page.keyboard.down(key);
  await eventually(async () => isMet((await look(page)).self)).toBe(true);
  await page.keyboard.up(key);
}

/** Keeps the page's sockets in `window.sockets`, so that a test can drop one. */
export function keepSockets(page: Page) {
  return page.addInitScript(() => {
    window.sockets = [];
    window.WebSocket = class extends WebSocket {
      bytesHeard = 0;
      constructor(url) {
        super(url);
        window.sockets.push(this);
        this.addEventListener("message", ({ data }) => {
          this.bytesHeard += data.byteLength ?? 0;
        });
      }
    };
  });
}

/** Leaves a gap between frames. With no GPU, two pages that draw flat out would take all of a small machine. */
export function fewerFrames(page: Page) {
  return page.addInitScript(spaceFrames);
}

/** The same, to run in a page. */
export function spaceFrames() {
  const request = window.requestAnimationFrame;
  window.requestAnimationFrame = (draw) => setTimeout(() => request(draw), 70);
}
