// The client that `connect` returns, on a real server with virtual time and sockets in memory.

import { EventEmitter } from "node:events";
import { onTestFinished, vi } from "vitest";
import { connectClient } from "../../src/client/connect.js";
import { game, inMemory, settled } from "../server/support.js";

/** Starts to connect. `route` may send each socket to another URL, as a proxy would, or throw. */
export function begin(server, { route = (url) => url, ...options } = {}) {
  const { clock, WebSocket: Base } = inMemory();
  const log = { sockets: [], statuses: [], chat: [], declined: [] };
  class WebSocket extends Base {
    constructor(url) {
      super(route(url));
      log.sockets.push(this);
    }
  }
  const callbacks = {
    onStatus: (status) => log.statuses.push(status),
    onChat: ({ from, text }) => log.chat.push([from.id, text]),
    onDeclined: ({ request }) => log.declined.push(request),
  };
  const joining = connectClient({ game, url: server.url, WebSocket, ...callbacks, ...options }, { clock });
  const left = joining.then(
    (client) => client,
    () => undefined,
  );
  onTestFinished(async () => (await left)?.leave());
  return { log, joining };
}

export async function join(server, options = {}) {
  const { log, joining } = begin(server, options);
  return Object.assign(await settled(joining), { log });
}

/** Makes the test run in a tab. `reload` drops a client as closing its page would, and keeps the tab's storage. */
export function inTab() {
  const stored = new Map();
  const sessionStorage = {
    getItem: (key) => stored.get(key),
    setItem: (key, value) => stored.set(key, value),
    removeItem: (key) => stored.delete(key),
  };
  const load = () => {
    const document = Object.assign(new EventTarget(), { hidden: false });
    const window = Object.assign(new EventTarget(), { document });
    const addEventListener = window.addEventListener.bind(window);
    for (const [name, value] of Object.entries({ window, document, sessionStorage, addEventListener, navigator: {} }))
      vi.stubGlobal(name, value);
  };
  load();
  // Unlike a browser, Node warns of more than ten listeners on one signal.
  const { defaultMaxListeners } = EventEmitter;
  EventEmitter.defaultMaxListeners = 0;
  onTestFinished(() => {
    EventEmitter.defaultMaxListeners = defaultMaxListeners;
    vi.unstubAllGlobals();
  });
  return {
    stored,
    reload(client) {
      window.dispatchEvent(new Event("pagehide"));
      client.driver.stop();
      load();
    },
  };
}
