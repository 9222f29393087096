import { builtinsForPage } from "../node/start.js";
import type { PlatformSetup, Started } from "../program/platform.js";
import { createSocketModules } from "../sockets/modules.js";
import { webRtcGlobals } from "../webrtc/browser.js";
import { defineDocument } from "./document.js";
import { EVENT_CLASSES, errorEvent, fire, handlersFor, type Target } from "./events.js";
import { createNavigation } from "./navigation.js";
import { Realm } from "./realm.js";
import { defineScope, type Tab } from "./scope.js";
import { CookieJar, Storage } from "./storage.js";
import { defineSurroundings, USER_AGENT } from "./surroundings.js";
import type { Timers } from "./timers.js";
import { messageOf, workerClass } from "./worker.js";

const HANDLERS = handlersFor(
  "load beforeunload unload pageshow pagehide focus blur resize scroll hashchange popstate storage keydown keyup " +
    "keypress click dblclick contextmenu wheel mousedown mouseup mousemove pointerdown pointerup pointermove",
);

/** Starts a program on the adapter's machine, as that machine's first event. */
export function startBrowser(setup: PlatformSetup): Started {
  const cookies = new CookieJar(setup.adapter.machine);
  return openPage(setup, { cookies, localStorage: new Storage(), sessionStorage: new Storage() });
}

/** What a tab keeps when its page is loaded again. */
interface TabStorage {
  readonly cookies: CookieJar;
  readonly localStorage: Storage;
  readonly sessionStorage: Storage;
}

function openPage(setup: PlatformSetup, storage: TabStorage): Started {
  const page = new Page(setup, storage);
  return { hide: (durationMs) => page.hide(durationMs), quit: () => page.quit() };
}

class Page {
  readonly #realm: Realm;
  readonly #window: Target;
  readonly #timers: Timers;
  readonly #setup: PlatformSetup;
  readonly #storage: TabStorage;
  #isHidden = false;
  #isLeaving = false;
  #isReporting = false;

  constructor(setup: PlatformSetup, storage: TabStorage) {
    this.#setup = setup;
    this.#storage = storage;
    const { machine } = setup.adapter;
    const realm = new Realm(machine, new URL(setup.url));
    const tab = createTab(setup, storage.cookies);
    const { target, timers } = defineScope(realm, tab, "main");
    this.#realm = realm;
    this.#window = target;
    this.#timers = timers;
    this.#defineWindow(tab);
    machine.onCrash = (thrown, how) => this.#tellOf(thrown, how === "rejection");
    realm.soon(() => {
      void tab.run(setup.program, realm);
      // As in a browser, loading does not wait for a top-level `await`.
      realm.soon(() => this.#finishLoading());
    });
  }

  hide(durationMs: number): void {
    const { machine } = this.#realm;
    const untilMs = machine.world.nowMs + durationMs;
    this.#timers.hideUntil(untilMs);
    for (const atMs of [machine.world.nowMs, untilMs])
      machine.schedule(() => this.#setHidden(this.#timers.isHidden), atMs);
  }

  quit(): void {
    if (this.#isLeaving) return;
    this.#isLeaving = true;
    const realm = this.#realm;
    realm.soon(() => {
      fire(this.#window, "beforeunload", { cancelable: true, returnValue: "" });
      this.#setHidden(true);
      this.#window.dispatchEvent(new EVENT_CLASSES.PageTransitionEvent("pagehide"));
      fire(this.#window, "unload");
      realm.close();
      // What the listeners have sent leaves in the microtasks that follow.
      realm.machine.schedule(() => realm.machine.halt());
    });
  }

  /** Only this page's program is known, so a move to another page is the player leaving. */
  #load(url: URL): void {
    if (this.#isLeaving) return;
    const setup = this.#setup;
    const { origin, pathname } = new URL(setup.url);
    const isOwn = url.origin === origin && [pathname, this.#realm.url.pathname].includes(url.pathname);
    this.#realm.machine.print(isOwn ? `The page loads ${url} again.` : `The page leaves for ${url}.`);
    this.quit();
    if (isOwn)
      setup.onReload?.((adapter, program) => openPage({ ...setup, adapter, program, url: url.href }, this.#storage));
  }

  #defineWindow(tab: Tab): void {
    const realm = this.#realm;
    const window = realm.global.value;
    const { location, history } = createNavigation(realm, this.#window, (url) => this.#load(url));
    realm.global.define({
      ...HANDLERS,
      window,
      top: window,
      parent: window,
      frames: window,
      opener: null,
      name: "",
      get location(): object {
        return location;
      },
      // A bot may put a location of its own in place of ours.
      set location(to: unknown) {
        if (typeof to === "string" || to instanceof URL) location.href = String(to);
        else realm.global.define({ location: to });
      },
      history,
      Storage,
      localStorage: this.#storage.localStorage,
      sessionStorage: this.#storage.sessionStorage,
      Worker: workerClass(realm, tab),
      postMessage: (data: unknown, _origin: unknown, transfers?: unknown[]) => {
        const message = { ...messageOf(data, transfers), origin: tab.origin, source: window };
        realm.soon(() => fire(this.#window, "message", message));
      },
      // A page may close only a window that it has opened.
      close() {},
    });
    realm.global.define(webRtcGlobals(tab.adapter));
    defineSurroundings(realm);
    defineDocument(realm, this.#window, tab.cookies);
  }

  #finishLoading(): void {
    this.#tellDocument("readystatechange", { readyState: "interactive" }, false);
    this.#tellDocument("DOMContentLoaded", {}, true);
    this.#realm.soon(() => {
      this.#tellDocument("readystatechange", { readyState: "complete" }, false);
      fire(this.#window, "load");
      this.#window.dispatchEvent(new EVENT_CLASSES.PageTransitionEvent("pageshow"));
    });
  }

  #setHidden(hidden: boolean): void {
    if (hidden === this.#isHidden) return;
    this.#isHidden = hidden;
    if (hidden) fire(this.#window, "blur");
    this.#tellDocument("visibilitychange", { hidden, visibilityState: hidden ? "hidden" : "visible" }, true);
    if (!hidden) fire(this.#window, "focus");
  }

  /** The document may be one that the program has put in place of ours, and that takes only its own events. */
  #tellDocument(type: string, fields: object, bubbles: boolean): void {
    const document = this.#realm.global.value.document as Partial<Document> | undefined;
    if (!document) return;
    for (const [name, value] of Object.entries(fields))
      Reflect.defineProperty(document, name, { value, writable: true, configurable: true });
    const event = document.createEvent?.("Event");
    event?.initEvent(type, bubbles, false);
    if (event) document.dispatchEvent?.(event);
    if (bubbles && document.defaultView !== (this.#realm.global.value as unknown)) fire(this.#window, type);
  }

  /** An error in a listener for errors is a crash like any other, but the listeners do not hear of it. */
  #tellOf(thrown: unknown, isRejection: boolean): void {
    if (this.#isReporting) return;
    this.#isReporting = true;
    const fields = { reason: thrown, cancelable: true };
    this.#window.dispatchEvent(
      isRejection ? new EVENT_CLASSES.PromiseRejectionEvent("unhandledrejection", fields) : errorEvent(thrown),
    );
    this.#isReporting = false;
  }
}

function createTab(setup: PlatformSetup, cookies: CookieJar): Tab {
  const { adapter, program, url } = setup;
  const sockets = createSocketModules(adapter);
  const builtin = builtinsForPage(setup);
  let lastId = 0;
  return {
    adapter,
    program,
    origin: new URL(url).origin,
    userAgent: USER_AGENT,
    cookies,
    blobs: new Map(),
    fetch: (input, init) => sockets.fetch(input, init),
    nextId: () => ++lastId,
    async run(runnable, realm) {
      try {
        await runnable.run({ global: realm.global, env: { ...setup.env }, builtin });
      } catch (thrown) {
        realm.report(thrown);
      }
    },
  };
}
