import type { PlatformSetup, Started } from "../program/platform.js";

/** Starts a program on the adapter's machine, as that machine's first event. */
export function startNode({ adapter }: PlatformSetup): Started {
  return { quit: () => adapter.machine.halt() };
}

/** One machine's stand-ins for Node's modules, for a page whose bundler would have supplied them. */
export function builtinsForPage(_setup: PlatformSetup): (name: string) => unknown {
  return () => undefined;
}
