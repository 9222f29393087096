import { networkInterfaces } from "node:os";
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { CHROMIUM_FLAGS, findChromium } from "../../src/lab/live/chromium.js";

/** This only ends a wait that would never end: no test measures speed. */
const PATIENCE_MS = 60_000;

/** The program and its flags. Throws unless loopback is the only network. */
export function chromiumCommand(): { executablePath: string; args: string[] } {
  const addresses = Object.values(networkInterfaces()).flat();
  if (addresses.every((each) => each?.internal)) return { executablePath: findChromium(), args: CHROMIUM_FLAGS };
  throw new Error("Chromium would use this machine's network. Run: npm run test:system -- FILE");
}

/**
 * Shares one Chromium among a file's tests, and returns what opens a page in a profile of its own. `prepare` runs
 * before the page loads. The page closes after the test, which fails if anything on it was thrown and not caught.
 */
export function useChromium(viewport = { width: 700, height: 480 }) {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ ...chromiumCommand(), timeout: PATIENCE_MS });
  });
  afterAll(() => browser?.close());

  return async (url: string, prepare?: (page: Page) => Promise<unknown>): Promise<Page> => {
    const context = await browser.newContext({ viewport, permissions: ["microphone"] });
    context.setDefaultTimeout(PATIENCE_MS);
    const page = await context.newPage();
    const uncaught: Error[] = [];
    page.on("pageerror", (error) => uncaught.push(error));
    onTestFinished(async () => {
      await context.close();
      expect(uncaught).toEqual([]);
    });
    await prepare?.(page);
    await page.goto(url);
    return page;
  };
}

/** An `expect` that asks until it is met. `read` may throw meanwhile, as it does while a page reloads. */
export function eventually<T>(read: () => T | Promise<T>) {
  return expect.poll(read, { timeout: PATIENCE_MS, interval: 40 });
}
