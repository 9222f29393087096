import type { Adapter } from "../network/network.js";

/** One machine's stand-ins for Node's networking. Each is made on first use. */
export interface SocketModules {
  /** Returns the stand-in for net, tls, http, https, dgram, dns or dns/promises, or undefined for another name. */
  builtin(name: string): unknown;
  readonly fetch: typeof fetch;
}

export function createSocketModules(_adapter: Adapter): SocketModules {
  return { builtin: () => undefined, fetch };
}
