import { EVENT_CLASSES, type Target } from "./events.js";
import type { Realm } from "./realm.js";

const URL_PARTS = ["href", "protocol", "host", "hostname", "port", "pathname", "search", "hash"] as const;

/** A page's `location` and `history`. They move within the page, and call `load` to go beyond it. */
export function createNavigation(
  realm: Realm,
  window: Target,
  load: (url: URL) => void,
): { location: { href: string }; history: object } {
  const { url } = realm;
  const entries = [{ href: url.href, state: null as unknown }];
  let index = 0;

  const record = (href: string, state: unknown, replaces: boolean): void => {
    if (replaces) entries[index] = { href, state };
    else entries.splice(++index, entries.length, { href, state });
    url.href = href;
  };
  const announce = (oldURL: string): void => {
    const newURL = url.href;
    window.dispatchEvent(new EVENT_CLASSES.PopStateEvent("popstate", { state: entries[index]?.state }));
    if (new URL(oldURL).hash === url.hash) return;
    realm.soon(() => window.dispatchEvent(new EVENT_CLASSES.HashChangeEvent("hashchange", { oldURL, newURL })));
  };
  const navigate = (to: string, replaces = false): void => {
    const [from, { href }] = [url.href, new URL(to, url)];
    if (!href.startsWith(`${from.split("#")[0]}#`)) load(new URL(href));
    else if (href !== from) {
      record(href, null, replaces);
      announce(from);
    }
  };
  const change = (replaces: boolean) => (state: unknown, _title: string, to?: string | null) => {
    const next = new URL(to ?? url.href, url);
    if (next.origin !== url.origin) throw new DOMException(`${next} is not of this page's origin.`, "SecurityError");
    record(next.href, structuredClone(state), replaces);
  };
  const go = (steps = 0): void => {
    if (steps === 0) load(new URL(url));
    realm.soon(() => {
      const [from, entry] = [url.href, entries[index + steps]];
      if (entry === undefined || steps === 0) return;
      index += steps;
      url.href = entry.href;
      announce(from);
    });
  };

  const location = {
    href: url.href,
    origin: url.origin,
    assign: (to: string) => navigate(to),
    replace: (to: string) => navigate(to, true),
    reload: () => go(0),
    toString: () => url.href,
  };
  for (const part of URL_PARTS) {
    const set = (value: string): void => {
      if (part === "href") navigate(value);
      else if (part === "hash") navigate(`#${String(value).replace(/^#/, "")}`);
      else navigate(Object.assign(new URL(url), { [part]: value }).href);
    };
    Object.defineProperty(location, part, { enumerable: true, get: () => url[part], set });
  }
  const history = {
    get length() {
      return entries.length;
    },
    get state() {
      return entries[index]?.state;
    },
    scrollRestoration: "auto",
    pushState: change(false),
    replaceState: change(true),
    go,
    back: () => go(-1),
    forward: () => go(1),
  };
  return { location, history };
}
