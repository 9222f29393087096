import type { Adapter } from "../network/network.js";

/** The stand-in for "node-datachannel" or "node-datachannel/polyfill", or undefined for another name. */
export function dataChannelModule(_adapter: Adapter, _name: string): unknown {
  return undefined;
}
