import type { Adapter } from "../network/network.js";

/** The standard `WebSocket` class of one machine. A page gives its own address, for relative URLs and `Origin`. */
export function createWebSocket(_adapter: Adapter, _pageUrl?: string): unknown {
  return undefined;
}
