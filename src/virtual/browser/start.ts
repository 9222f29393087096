import type { PlatformSetup, Started } from "../program/platform.js";

/** Starts a program on the adapter's machine, as that machine's first event. */
export function startBrowser({ adapter }: PlatformSetup): Started {
  return { quit: () => adapter.machine.halt() };
}
