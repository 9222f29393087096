import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import proxyAddr from "proxy-addr";

/** An IPv4 address is kept as the last 32 bits of an IPv6 one, so that both ways of writing it compare equal. */
const MAPPED_PREFIX_BITS = 96;

/** The parts of a request that say where it came from. */
export interface RequestSource {
  readonly headers: IncomingHttpHeaders;
  readonly socket: { readonly remoteAddress?: string | undefined };
}

/** A set of addresses. */
export class AddressSet {
  readonly #ranges: [ipaddr.IPv6, number][];

  /** Each is an address, or a range such as "10.0.0.0/8". Throws on any other text. */
  constructor(ranges: readonly string[]) {
    this.#ranges = ranges.map((range) => {
      const [text = ""] = range.split("/");
      const address = parse(text);
      if (address === undefined) throw new TypeError(`"${range}" is no address or range.`);
      if (text === range) return [address, 128];
      return [address, ipaddr.parseCIDR(range)[1] + (isIP(text) === 4 ? MAPPED_PREFIX_BITS : 0)];
    });
  }

  has(text: string): boolean {
    const address = parse(text);
    return address !== undefined && this.#ranges.some((range) => address.match(range));
  }
}

/** This machine, as seen from itself. */
export const LOOPBACK = new AddressSet(["127.0.0.0/8", "::1"]);

/** Node decides what is an address, because ipaddr.js also takes forms such as "10" and "0x7f.1". */
function parse(text: string): ipaddr.IPv6 | undefined {
  if (isIP(text) === 0) return undefined;
  const address = ipaddr.parse(text.replace(/%.*/, ""));
  return address instanceof ipaddr.IPv4 ? address.toIPv4MappedAddress() : address;
}

/** Some proxies add the port to a forwarded address. */
function withoutPort(hop = ""): string {
  return hop.trim().replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2");
}

/** Whom a request is from. A forwarded address counts only as far back as each hop is a trusted proxy. */
export function clientAddress(request: RequestSource, proxies: AddressSet): string {
  const hops = proxyAddr.all(request as IncomingMessage, (hop) => proxies.has(withoutPort(hop)));
  const address = hops.reverse().map(withoutPort).map(parse).find(Boolean);
  return String((address?.isIPv4MappedAddress() ? address.toIPv4Address() : address) ?? "");
}

/** What limits count an address under. One IPv6 subscriber has a whole /64. */
export function addressKey(text: string): string {
  const address = parse(text);
  if (address === undefined || address.isIPv4MappedAddress()) return text;
  return address.toNormalizedString().split(":", 4).join(":");
}

/**
 * Whether the page that made a request may connect. Browsers always name it, so a request that does not is no page's.
 * `address` is the server's option of that name.
 */
export function isOriginAllowed(
  request: RequestSource,
  others: readonly string[],
  proxies: AddressSet,
  address?: string,
): boolean {
  const { origin, host, "x-forwarded-host": forwarded } = request.headers;
  if (origin === undefined || isOriginNamed(origin, others, address)) return true;
  // Each proxy adds the name under which it was reached, so the first is the one that the browser used.
  const isForwarded = forwarded !== undefined && proxies.has(request.socket.remoteAddress ?? "");
  const own = isForwarded ? String(forwarded).split(",")[0] : host;
  const page = URL.canParse(origin) ? new URL(origin) : undefined;
  return page !== undefined && page.host === hostUrl(page.protocol, own)?.host;
}

/**
 * Whether the options let a page connect under any of the server's names. They do if `others` lists it, or if `address`
 * is on the page's own host or on a subdomain of it, with any port. Both must use TLS, or neither.
 */
export function isOriginNamed(origin: string, others: readonly string[], address: string | undefined): boolean {
  if (others.includes("*") || others.includes(origin)) return true;
  if (address === undefined || !URL.canParse(origin)) return false;
  const [page, own] = [new URL(origin), new URL(address)];
  return page.protocol === own.protocol.replace("ws", "http") && `.${own.hostname}`.endsWith(`.${page.hostname}`);
}

/**
 * Whether a program on this machine sent a request straight to this server. A proxy on this machine also connects from
 * loopback, and is told apart only if it adds a header, passes on another Host or speaks HTTP/1.0, as a bare nginx does.
 */
export function isDirectLoopback({ headers, socket, httpVersion }: IncomingMessage): boolean {
  const isProxied = Object.keys(headers).some((name) => /^(forwarded|via|x-real-ip|x-forwarded-.*)$/.test(name));
  const url = hostUrl("http:", headers.host);
  if (isProxied || httpVersion === "1.0" || url === undefined) return false;
  const isOwnName = url.hostname === "localhost" || LOOPBACK.has(withoutPort(url.hostname));
  return isOwnName && Number(url.port || 80) === socket.localPort && LOOPBACK.has(socket.remoteAddress ?? "");
}

/** A Host header as a URL, which has the name in lower case and drops the scheme's default port. */
function hostUrl(protocol: string, host = ""): URL | undefined {
  const url = `${protocol}//${host.trim()}`;
  return /^[^@/\\?#]+$/.test(host) && URL.canParse(url) ? new URL(url) : undefined;
}
