import { isMainThread } from "node:worker_threads";
import type * as Library from "node-datachannel";

/** node-datachannel. */
export type WebRtc = typeof Library;

let loading: Promise<WebRtc | string> | undefined;

/** Loads node-datachannel on first use. Resolves to the reason if it cannot. */
export function loadWebRtc(): Promise<WebRtc | string> {
  // It aborts the process if two threads load it.
  loading ??= isMainThread
    ? import("node-datachannel").catch(() => "node-datachannel is not installed, or has no build for this machine")
    : Promise.resolve("node-datachannel only runs on the main thread");
  return loading;
}
