import { spawnSync } from "node:child_process";
import { availableParallelism } from "node:os";
import { UsageError } from "../../node/usage-error.js";
import { show } from "../../node/values.js";
import { LIVE_MODES, type LiveMode } from "../results/check-report.js";

/** What a live check does unless it is told otherwise. It takes as long as it plays, so it plays little. */
export const LIVE_DEFAULTS = { matches: 2, seconds: 30, shrinkSec: 0 } as const;

/** How many clients one core runs in real time with room to spare. A page costs as much as several sockets. */
const CLIENTS_PER_CORE = { websocket: 6, datagrams: 6, browser: 2 } as const;
/** The most matches at once. Each is a process or a browser, so memory sets the limit. */
const MAX_AT_ONCE = { websocket: 12, datagrams: 12, browser: 4 } as const;

/** The longest wait for the process that tries to load WebRTC, in case it hangs. */
const PROBE_MS = 30_000;

/** Whether a match's process could load WebRTC. Another process tries, since this may be a thread, which must not. */
function hasWebRtc(): boolean {
  const script = 'import("node-datachannel").then(() => process.exit(0), () => process.exit(1))';
  const cwd = new URL(".", import.meta.url);
  return spawnSync(process.execPath, ["-e", script], { cwd, stdio: "ignore", timeout: PROBE_MS }).status === 0;
}

/** Checks the `live` option, for a run that has a peer mode or has none. Null is a check in simulated time. */
export function liveModeOf(option: unknown, hasPeers: boolean): LiveMode | null {
  if (option === undefined || option === false) return null;
  if (option === true) return hasPeers && hasWebRtc() ? "datagrams" : "websocket";
  const mode = LIVE_MODES.find((name) => name === option);
  if (mode !== undefined) return mode;
  throw new UsageError(
    `--live must be one of ${LIVE_MODES.join(", ")}, not ${show(option)}. If that is the project, put it before --live.`,
  );
}

/** How many matches this machine can be expected to keep up with at once. */
export function matchesAtOnce(mode: LiveMode, players: number): number {
  const affordable = Math.floor((availableParallelism() * CLIENTS_PER_CORE[mode]) / Math.max(2, players));
  return Math.max(1, Math.min(MAX_AT_ONCE[mode], affordable));
}
