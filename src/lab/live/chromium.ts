import { accessSync, constants, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Browser } from "playwright-core";
import { UsageError } from "../../node/usage-error.js";

const NAMES = ["chromium", "chromium-browser"];

/** Chromium reads only the last --disable-features, so this list takes the place of Playwright's. */
const UNWANTED_FEATURES = [
  // It would hide the loopback candidate behind a name.
  "WebRtcHideLocalIpsWithMdns",
  // Even a headless window loads these ahead of need, which takes a second of CPU for each page.
  ...["WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "InitialWebUI", "SpareRendererForSitePerProcess"],
  // Services that look for Google or for devices.
  ...["AimEnabled", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints", "Translate"],
];

/** How Chromium is started: with WebRTC on loopback, and with no traffic of its own. */
export const CHROMIUM_FLAGS = [
  // With this and the microphone permission, WebRTC has a loopback candidate.
  "--allow-loopback-in-peer-connection",
  `--disable-features=${UNWANTED_FEATURES.join()}`,
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--disable-gpu",
  "--no-first-run",
];

/** How long Chromium may take to start, or a page to load. It only ends a wait that would never end. */
export const PATIENCE_MS = 60_000;

/** The path of Chromium: the CHROMIUM variable, or else the first on PATH. */
export function findChromium(): string {
  const { CHROMIUM, PATH = "" } = process.env;
  const onPath = PATH.split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
  for (const path of CHROMIUM ? [CHROMIUM] : onPath) {
    try {
      accessSync(path, constants.X_OK);
      if (statSync(path).isFile()) return path;
    } catch {
      // This path has no Chromium, so try the next.
    }
  }
  const where = CHROMIUM ? `CHROMIUM is ${CHROMIUM}, which is no program` : "There is no chromium on PATH";
  throw new UsageError(`${where}. Install Chromium (on Debian: apt install chromium), or set CHROMIUM to its path.`);
}

/** Starts a headless Chromium whose WebRTC can use loopback. It is killed if this process exits first. */
export async function launchChromium(flags: readonly string[] = []): Promise<Browser> {
  const executablePath = findChromium();
  const { chromium } = await import("playwright-core").catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
    throw new UsageError("--live browser drives Chromium with playwright-core. Run: npm install -D playwright-core");
  });
  return chromium
    .launch({ executablePath, args: [...CHROMIUM_FLAGS, ...flags], timeout: PATIENCE_MS })
    .catch((error: Error) => {
      throw new UsageError(
        `${executablePath} did not start (${error.message.split("\n")[0]}). Set CHROMIUM to one that does.`,
      );
    });
}
