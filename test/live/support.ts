import { readdirSync, readFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { probeFiles } from "../lab/support.js";

/** Throws unless loopback is the only network, as it must be for WebRTC and Chromium. */
export function requireLoopbackOnly() {
  const addresses = Object.values(networkInterfaces()).flat();
  if (addresses.some((each) => !each?.internal)) throw new Error("Run: npm run test:system -- test/live");
}

/** The probe game, with a bot that always walks. `bot` is more source for each of its turns. */
export function walkerFiles({ bot = "", ...rules }: { bot?: string; move?: string; step?: string } = {}) {
  const config = `bot: () => ({ self }) => {
    ${bot}
    return { dx: 1, fire: false, look: false, ask: null };
  }`;
  return probeFiles({ ...rules, config, hides: false });
}

/** The ids of the processes whose environment has this text, which they inherit from whoever started them. */
export function processesWith(marker: string): string[] {
  return readdirSync("/proc").filter((id) => {
    try {
      return (
        /^\d+$/.test(id) &&
        ["environ", "cmdline"].some((file) => readFileSync(`/proc/${id}/${file}`, "latin1").includes(marker))
      );
    } catch {
      return false;
    }
  });
}
