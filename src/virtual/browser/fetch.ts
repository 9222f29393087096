import type { Realm } from "./realm.js";
import type { CookieJar } from "./storage.js";

/** What the requests of a page and its Workers share. */
export interface Site {
  readonly origin: string;
  readonly cookies: CookieJar;
  /** By the URL that `URL.createObjectURL` gave out. */
  readonly blobs: Map<string, Blob>;
  /** The machine's own, which knows nothing of pages. */
  readonly fetch: typeof fetch;
  readonly userAgent: string;
}

/** What a `data:` URL holds, or what a `blob:` URL of this site stands for. */
export function blobAt(site: Site, url: URL): Blob | undefined {
  if (url.protocol !== "data:") return site.blobs.get(url.href);
  const [, type = "", base64, text] = /^data:([^,]*?)(;base64)?,([^#]*)/i.exec(url.href) ?? [];
  if (text === undefined) return undefined;
  const bytes = text.replace(/%([\da-f]{2})/gi, (_all, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
  return new Blob([Buffer.from(bytes, base64 ? "base64" : "latin1")], { type });
}

/** A browser's `fetch`: it takes relative URLs, and sends the page's origin and cookies. */
export function createFetch(realm: Realm, site: Site): typeof fetch {
  const send = async (input: RequestInfo | URL, init?: RequestInit): Promise<Response> => {
    const request = input instanceof Request ? input : undefined;
    const url = new URL(request?.url ?? String(input), realm.url);
    if (url.protocol === "data:" || url.protocol === "blob:") {
      const blob = blobAt(site, url);
      if (blob === undefined) throw new TypeError("Failed to fetch");
      return new Response(await realm.machine.realWork(() => blob.arrayBuffer()), {
        headers: { "content-type": blob.type },
      });
    }
    const isOwnOrigin = url.origin === site.origin;
    const credentials = init?.credentials ?? request?.credentials ?? "same-origin";
    const hasCookies = credentials === "include" || (credentials === "same-origin" && isOwnOrigin);
    const cookie = hasCookies ? site.cookies.read("http") : "";
    const headers = new Headers(init?.headers ?? request?.headers);
    if (!isOwnOrigin || !/^(GET|HEAD)$/i.test(init?.method ?? request?.method ?? "GET"))
      headers.set("origin", site.origin);
    if (cookie !== "") headers.set("cookie", cookie);
    headers.set("user-agent", site.userAgent);
    const response = await site.fetch(request ?? url.href, { ...init, headers });
    if (hasCookies) for (const line of response.headers.getSetCookie()) site.cookies.write(line, "http");
    return response;
  };
  // A Worker that has been terminated hears of no answer.
  return (input, init) =>
    new Promise((resolve, reject) => {
      send(input, init).then(
        (response) => realm.isClosed || resolve(response),
        (error: unknown) => realm.isClosed || reject(error),
      );
    });
}
