import { isIP } from "node:net";
import type { IceServer } from "../../transport/admission.js";
import { AddressSet } from "../addresses.js";

/** The server sends probes to each address that it is given, so a client must not aim them at its inner network. */
const NOT_PUBLIC = new AddressSet([
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  "169.254.0.0/16",
  "172.16.0.0/12",
  "192.0.0.0/24",
  "192.168.0.0/16",
  "198.18.0.0/15",
  "224.0.0.0/3",
  "::/96",
  "64:ff9b::/32",
  "fc00::/6",
]);
/** Where the address is among a candidate's words. */
const ADDRESS_WORD = 4;

/** Whether a client's candidate is a public address, written as a number. */
export function isPublicCandidate(candidate: string): boolean {
  const address = /^(?:a=)?candidate:[!-~]+ \d+ udp \d+ ([\da-f.:]+) \d+ typ [ -~]+$/i.exec(candidate)?.[1] ?? "";
  return isIP(address) !== 0 && !NOT_PUBLIC.has(address);
}

/** A client's offer without the addresses in it. Undefined unless it offers data channels and nothing else. */
export function cleanOffer(sdp: string): string | undefined {
  const lines = sdp.split(/[\r\n]+/).filter((line) => !/candidate/i.test(line));
  const media = lines.filter((line) => /^\s*m=/.test(line));
  return media.length === 1 && media[0]?.startsWith("m=application ") ? lines.join("\r\n") : undefined;
}

/** One of the server's candidates as browsers take it, under the public address if there is one of its family. */
export function announce(candidate: string, publicAddress: string | undefined): string {
  const words = candidate.replace(/^a=/, "").split(" ");
  if (
    publicAddress !== undefined &&
    candidate.includes(" typ host") &&
    isIP(words[ADDRESS_WORD] ?? "") === isIP(publicAddress)
  ) {
    words[ADDRESS_WORD] = publicAddress;
  }
  return words.join(" ");
}

/** ICE servers as node-datachannel takes them: with the credentials inside the URL. */
export function iceUrls(servers: readonly IceServer[]): string[] {
  return servers.flatMap(({ urls, username, credential = "" }) => {
    const login = username === undefined ? "" : `${encodeURIComponent(username)}:${encodeURIComponent(credential)}@`;
    return [urls].flat().map((url) => url.replace(/^turns?:/, (scheme) => scheme + login));
  });
}
