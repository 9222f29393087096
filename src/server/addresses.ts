import type { IncomingMessage } from "node:http";
import { BlockList, isIP, isIPv6 } from "node:net";

/** A set of addresses. */
export class AddressSet {
  readonly #list = new BlockList();

  /** Each is an address, or a range such as "10.0.0.0/8". Throws on any other text. */
  constructor(ranges: readonly string[]) {
    for (const range of ranges) {
      const [, address = "", bits] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
      const most = isIPv6(address) ? 128 : 32;
      if (!isIP(address) || Number(bits ?? most) > most) throw new TypeError(`"${range}" is no address or range.`);
      this.#list.addSubnet(address, Number(bits ?? most), familyOf(address));
    }
  }

  has(address: string): boolean {
    return isIP(address) !== 0 && this.#list.check(address, familyOf(address));
  }
}

/** This machine, as seen from itself. */
export const LOOPBACK = new AddressSet(["127.0.0.0/8", "::1"]);

function familyOf(address: string): "ipv4" | "ipv6" {
  return isIPv6(address) ? "ipv6" : "ipv4";
}

/** Whom a request is from. A forwarded address counts only as far back as each hop is a trusted proxy. */
export function clientAddress(request: IncomingMessage, proxies: AddressSet): string {
  const hops = String(request.headers["x-forwarded-for"] ?? "").split(",");
  let address = request.socket.remoteAddress ?? "";
  while (proxies.has(address) && hops.length > 0) {
    // Some proxies add the port.
    const hop = (hops.pop() as string).trim().replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2");
    if (!isIP(hop)) break;
    address = hop;
  }
  return address.replace(/^::ffff:(?=\d+\.)/i, "");
}

/** What limits count an address under. One IPv6 subscriber has a whole /64. */
export function addressKey(address: string): string {
  if (!isIPv6(address)) return address;
  // A zone follows a "%", and may have colons of its own.
  const [head = [], tail = []] = address
    .replace(/%.*/, "")
    .split("::")
    .map((part) => (part === "" ? [] : part.split(":")));
  const groups = [...head, ...new Array<string>(8 - head.length - tail.length).fill("0"), ...tail];
  return groups
    .slice(0, 4)
    .map((group) => Number.parseInt(group, 16).toString(16))
    .join(":");
}

/** Whether the page that made a request may connect. Browsers always name it, so a request that does not is no page's. */
export function isOriginAllowed(request: IncomingMessage, others: readonly string[], proxies: AddressSet): boolean {
  const { origin, host, "x-forwarded-host": forwarded } = request.headers;
  if (origin === undefined || others.includes("*") || others.includes(origin)) return true;
  const own = proxies.has(request.socket.remoteAddress ?? "") ? (forwarded ?? host) : host;
  return URL.canParse(origin) && new URL(origin).host === String(own).toLowerCase();
}
