// What a process holds, for comparing the time after the clients have gone with the time before they came.
import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

let watched = [];

/** Notes an object that must not outlive its visit or its room. */
export function watch(object) {
  watched.push(new WeakRef(object));
}

/** Needs `--expose-gc`. Open files count the sockets of WebRTC, which Node does not know of. */
export async function footprint() {
  // What a native object held is let go a collection after the object.
  for (let round = 0; round < 4; round++) {
    await sleep(100);
    globalThis.gc();
  }
  watched = watched.filter((reference) => reference.deref() !== undefined);
  const active = process.getActiveResourcesInfo();
  const { heapUsed, arrayBuffers, rss } = process.memoryUsage();
  return {
    timers: active.filter((kind) => kind === "Timeout").length,
    sockets: active.filter((kind) => kind === "TCPSocketWrap").length,
    files: readdirSync("/dev/fd").length,
    objects: watched.length,
    heapMb: (heapUsed + arrayBuffers) / 2 ** 20,
    residentMb: rss / 2 ** 20,
  };
}
