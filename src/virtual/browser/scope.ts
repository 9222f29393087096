// The globals that a page and a Worker both have.
import { defineCommonGlobals } from "../globals/common.js";
import type { Adapter } from "../network/network.js";
import type { Runnable } from "../program/platform.js";
import { createWebSocket } from "../sockets/web-socket.js";
import { EventSource } from "./event-source.js";
import { EVENT_CLASSES, handlersFor, Target, withFirstArgument } from "./events.js";
import { createFetch, type Site } from "./fetch.js";
import type { Realm } from "./realm.js";
import { createNavigator, DRAWING_CLASSES } from "./surroundings.js";
import { Timers } from "./timers.js";
import { XMLHttpRequest } from "./xhr.js";

/** What a page shares with its Workers. */
export interface Tab extends Site {
  readonly adapter: Adapter;
  readonly program: Runnable;
  /** Runs a program's top level. A rejection is reported as an uncaught error. */
  run(program: Runnable, realm: Realm): Promise<void>;
  /** A number that no Worker or object URL of this tab has had. */
  nextId(): number;
}

const HANDLERS = handlersFor("error unhandledrejection message messageerror online offline");

/** `use` names the realm's streams of chance. Returns the target that stands for its global object, and its timers. */
export function defineScope(realm: Realm, tab: Tab, use: string): { target: Target; timers: Timers } {
  const { global } = realm;
  defineCommonGlobals(global, realm.machine, use);
  const target = new Target(realm, global.value);
  const timers = new Timers(realm);
  const requester = { realm, fetch: createFetch(realm, tab) };
  global.define({
    ...timers.globals(),
    ...HANDLERS,
    ...EVENT_CLASSES,
    ...DRAWING_CLASSES,
    self: global.value,
    global: global.value,
    origin: tab.origin,
    isSecureContext: true,
    crossOriginIsolated: false,
    navigator: createNavigator(requester.fetch),
    addEventListener: target.addEventListener.bind(target),
    removeEventListener: target.removeEventListener.bind(target),
    dispatchEvent: target.dispatchEvent.bind(target),
    reportError: (thrown: unknown) => realm.report(thrown),
    fetch: requester.fetch,
    XMLHttpRequest: withFirstArgument(XMLHttpRequest, requester),
    EventSource: withFirstArgument(EventSource, requester),
    WebSocket: createWebSocket(tab.adapter, tab.origin === realm.url.origin ? realm.url.href : tab.origin, () =>
      tab.cookies.read("http"),
    ),
    URL: withObjectUrls(tab),
  });
  realm.defineLazily({
    Request: () =>
      new Proxy(Request, {
        construct: (base, [input, init], newTarget) =>
          Reflect.construct(base, [input instanceof base ? input : new URL(input, realm.url), init], newTarget),
      }),
  });
  return { target, timers };
}

/** Node's object URLs are random, and would keep their Blobs after the match. */
function withObjectUrls(tab: Tab): typeof URL {
  const own = {
    createObjectURL(blob: Blob): string {
      const url = `blob:${tab.origin}/00000000-0000-4000-8000-${String(tab.nextId()).padStart(12, "0")}`;
      tab.blobs.set(url, blob);
      return url;
    },
    revokeObjectURL: (url: string): void => void tab.blobs.delete(url),
  };
  return new Proxy(URL, {
    get: (base, key) => Reflect.get(Object.hasOwn(own, key) ? own : base, key),
    set: (_base, key, value) => Reflect.set(own, key, value),
  });
}
