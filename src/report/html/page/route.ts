import { useEffect, useState } from "preact/hooks";
import type { PageData } from "../data.js";

/** What the address says after its `#`, as in `#/inspect/2?tick=415`. */
export interface Route {
  /** Null if the address names none. The overview's is empty. */
  readonly page: string | null;
  readonly id: string;
  readonly query: URLSearchParams;
}

/** What every view is given. */
export interface ViewProps {
  readonly data: PageData;
  readonly query: URLSearchParams;
  readonly setQuery: (query: URLSearchParams) => void;
}

/**
 * Limits how often the address is rewritten. Safari throws after 100 changes of the address in ten seconds, and
 * playback makes more.
 */
const ADDRESS_DELAY_MS = 150;

function routeOf(hash: string): Route {
  const [, page = null, id = "", query = ""] = /^#\/([^/?]*)\/?([^?]*)\??(.*)$/.exec(hash) ?? [];
  return { page, id, query: new URLSearchParams(query) };
}

/** The link to a view. */
export function linkTo(path: string, query: URLSearchParams | Record<string, string> = {}): string {
  const text = String(new URLSearchParams(query));
  return `#/${path}${text && `?${text}`}`;
}

/** A query with some of its values changed. */
export function changed(query: URLSearchParams, values: Record<string, string | number>): URLSearchParams {
  const next = new URLSearchParams(query);
  for (const [name, value] of Object.entries(values)) next.set(name, String(value));
  return next;
}

/** A place in a list, or the first if the query names none of them. */
export function indexIn(query: URLSearchParams, name: string, length: number): number {
  const index = Number(query.get(name));
  return Number.isInteger(index) && index >= 0 && index < length ? index : 0;
}

let timer: number | undefined;
let writtenMs = Number.NEGATIVE_INFINITY;

function replaceAddress(hash: string): void {
  const write = (): void => {
    writtenMs = performance.now();
    history.replaceState(null, "", hash);
  };
  clearTimeout(timer);
  const waitMs = writtenMs + ADDRESS_DELAY_MS - performance.now();
  if (waitMs <= 0) write();
  else timer = window.setTimeout(write, waitMs);
}

/** The current route, and what replaces its query without adding to the history. */
export function useRoute(): [Route, (query: URLSearchParams, path?: string) => void] {
  const [route, setRoute] = useState(() => routeOf(location.hash));
  useEffect(() => {
    const follow = (): void => {
      clearTimeout(timer);
      setRoute(routeOf(location.hash));
    };
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  const setQuery = (
    query: URLSearchParams,
    path = route.id === "" ? (route.page ?? "") : `${route.page}/${route.id}`,
  ): void => {
    const hash = linkTo(path, query);
    replaceAddress(hash);
    setRoute(routeOf(hash));
  };
  return [route, setQuery];
}
