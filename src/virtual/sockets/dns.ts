// Node's `dns`, which knows the names of the simulated network and no others.
import realDns from "node:dns";
import { isIP } from "node:net";
import { promisify } from "node:util";
import type { Adapter } from "../network/network.js";
import { takeCallback } from "./classes.js";
import { codedError, hostNotFound, unsupported } from "./errors.js";

const CONSTANTS = Object.fromEntries(Object.entries(realDns).filter(([name]) => /^[A-Z\d_]+$/.test(name)));
/** Queries for other records than addresses. */
const OTHER_QUERIES = Object.keys(realDns).filter((name) => /^(?:resolve[A-Z]|reverse|lookupService)/.test(name));

interface QueryOptions {
  readonly family?: number | string;
  readonly all?: boolean;
  readonly ttl?: boolean;
}

/** The address that a host name stands for, or undefined if it is unknown. */
export function addressOf(adapter: Adapter, host: string): string | undefined {
  if (isIP(host) !== 0) return host;
  return host.toLowerCase() === "localhost" ? "127.0.0.1" : adapter.network.resolve(host)?.address;
}

export function createDns(adapter: Adapter): { promises: object } {
  const { machine } = adapter;
  /** Makes a function that takes a host, options and a callback. `results` gives what the callback gets. */
  const query =
    (syscall: string, results: (address: string, options: QueryOptions) => unknown[]) =>
    (host: string, ...args: unknown[]): void => {
      const callback = takeCallback(args);
      if (callback === undefined)
        throw codedError("ERR_INVALID_ARG_TYPE", 'The "callback" argument must be of type function.', TypeError);
      const options = (typeof args[0] === "number" ? { family: args[0] } : (args[0] ?? {})) as QueryOptions;
      const address = addressOf(adapter, host || "localhost");
      if (address === undefined) machine.block({ kind: "host", host, port: 0 }, `Cannot find ${host}.`);
      machine.schedule(() =>
        address === undefined ? callback(hostNotFound(host, syscall)) : callback(null, ...results(address, options)),
      );
    };
  const asIpv6 = (address: string): string => (isIP(address) === 6 ? address : `::ffff:${address}`);
  const records = (address: string, { ttl }: QueryOptions): unknown[] => [[ttl ? { address, ttl: 60 } : address]];
  const lookup = query("getaddrinfo", (found, { family, all }) => {
    const address = family === 6 || family === "IPv6" ? asIpv6(found) : found;
    return all ? [[{ address, family: isIP(address) }]] : [address, isIP(address)];
  });
  const lookupLater = (host: string, options?: unknown): Promise<unknown> =>
    new Promise((resolve, reject) =>
      lookup(host, options, (error: Error | null, address: unknown, family?: number) =>
        error ? reject(error) : resolve(family === undefined ? address : { address, family }),
      ),
    );
  Object.defineProperty(lookup, promisify.custom, { value: lookupLater });
  const resolve4 = query("queryA", records);
  const resolve6 = query("queryAaaa", (address, options) => records(asIpv6(address), options));
  const refuse = (name: string) => (): never => {
    throw unsupported(machine, `dns.${name}`);
  };
  const queries = {
    ...Object.fromEntries(OTHER_QUERIES.map((name) => [name, refuse(name)])),
    resolve4,
    resolve6,
    resolve(host: string, ...args: unknown[]): void {
      const type = typeof args[0] === "string" ? args.shift() : "A";
      (type === "A" ? resolve4 : type === "AAAA" ? resolve6 : refuse(`resolve of ${type} records`))(host, ...args);
    },
  };
  let servers = ["127.0.0.1"];
  let order = "verbatim";
  const settings = {
    getServers: () => [...servers],
    setServers(given: string[]): void {
      servers = [...given];
    },
    getDefaultResultOrder: () => order,
    setDefaultResultOrder(given: string): void {
      order = given;
    },
  };
  const moduleOf = (functions: object): object => {
    class Resolver {}
    Object.assign(Resolver.prototype, functions, settings, { cancel() {}, setLocalAddress() {} });
    return { ...CONSTANTS, ...functions, ...settings, Resolver };
  };
  const promised = Object.fromEntries(Object.entries(queries).map(([name, ask]) => [name, promisify(ask)]));
  return Object.assign(moduleOf(queries), { lookup, promises: { ...moduleOf(promised), lookup: lookupLater } });
}
