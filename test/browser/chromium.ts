import { accessSync, constants } from "node:fs";
import { networkInterfaces } from "node:os";
import { delimiter, join } from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";

const FLAGS = [
  // With these two and the microphone permission, WebRTC has a loopback candidate.
  "--allow-loopback-in-peer-connection",
  "--disable-features=WebRtcHideLocalIpsWithMdns",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--disable-gpu",
  "--no-first-run",
];

/** This only ends a wait that would never end: no test measures speed. */
const PATIENCE_MS = 60_000;

function findChromium(): string {
  const { CHROMIUM, PATH = "" } = process.env;
  const onPath = PATH.split(delimiter).flatMap((folder) => [
    join(folder, "chromium"),
    join(folder, "chromium-browser"),
  ]);
  for (const path of CHROMIUM ? [CHROMIUM] : onPath) {
    try {
      accessSync(path, constants.X_OK);
      return path;
    } catch {}
  }
  const where = CHROMIUM ? `CHROMIUM is ${CHROMIUM}, which is no program` : "There is no chromium on PATH";
  throw new Error(`${where}. Install Debian's chromium, or set CHROMIUM to the path of one.`);
}

/** The program and its flags. Throws unless loopback is the only network. */
export function chromiumCommand(): { executablePath: string; args: string[] } {
  const addresses = Object.values(networkInterfaces()).flat();
  if (addresses.every((each) => each?.internal)) return { executablePath: findChromium(), args: FLAGS };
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
