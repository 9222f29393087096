import type { Adapter } from "../network/network.js";
import { createDgram } from "./dgram.js";
import { createDns } from "./dns.js";
import { createFetch } from "./fetch.js";
import { createHttp, createHttps } from "./http.js";
import { createNet, createTls } from "./net.js";

/** One machine's stand-ins for Node's networking. Each is made on first use. */
export interface SocketModules {
  /** Returns the stand-in for net, tls, http, https, dgram, dns or dns/promises, or undefined for another name. */
  builtin(name: string): unknown;
  readonly fetch: typeof fetch;
}

function onFirstUse<Value>(make: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= make());
}

export function createSocketModules(adapter: Adapter): SocketModules {
  const net = onFirstUse(() => createNet(adapter));
  const tls = onFirstUse(() => createTls(adapter, net()));
  const http = onFirstUse(() => createHttp(adapter.machine, net()));
  const https = onFirstUse(() => createHttps(http(), tls()));
  const dgram = onFirstUse(() => createDgram(adapter));
  const dns = onFirstUse(() => createDns(adapter));
  const modules = new Map<string, () => unknown>(Object.entries({ net, tls, http, https, dgram, dns }));
  modules.set("dns/promises", () => dns().promises);
  return {
    builtin: (name) => modules.get(name)?.(),
    fetch: createFetch(adapter.machine, (name) => (name === "http" ? http() : https())),
  };
}
