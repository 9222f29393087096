import { DEFAULT_PATH } from "../../transport/admission.js";

/** The WebSocket address for an http(s), ws(s) or relative URL. One that names no path gets the default. */
export function socketUrl(url: string | URL, page: string | undefined = globalThis.location?.href): string {
  let parsed: URL | undefined;
  try {
    parsed = new URL(url || "/", page);
  } catch {
    // An invalid URL is reported below, with the fix.
  }
  if (parsed === undefined || !/^(http|ws)s?:$/.test(parsed.protocol)) {
    throw new TypeError(`url must be like "http://localhost:8080" or, in a served page, a path. It is "${url}".`);
  }
  const path = parsed.pathname === "/" ? DEFAULT_PATH : parsed.pathname;
  return `${parsed.protocol.replace("http", "ws")}//${parsed.host}${path}${parsed.search}`;
}
