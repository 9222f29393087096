import { anything } from "../core/anything.js";
import { type Dom, Element, textNode, UNKNOWN_TAG } from "./element.js";
import { fire, overwrite, PageEvent, type Target } from "./events.js";
import type { Realm } from "./realm.js";
import type { CookieJar } from "./storage.js";

/** The tag of each `HTML…Element`, where that is not its name. */
const TAGS: Readonly<Record<string, string>> = { Anchor: "a", Image: "img", Paragraph: "p", UList: "ul" };
const KINDS = `Anchor Audio Body Button Canvas Dialog Div Form Head IFrame Image Input Label LI Link Option Paragraph
  Script Select Span Style Table Template TextArea UList Video`.split(/\s+/);
const NODE_CONSTANTS = { ELEMENT_NODE: 1, TEXT_NODE: 3, COMMENT_NODE: 8, DOCUMENT_NODE: 9, DOCUMENT_FRAGMENT_NODE: 11 };

/** Defines `document`, and the classes of its nodes. */
export function defineDocument(realm: Realm, window: Target, cookies: CookieJar): void {
  const dom: Dom = { realm, window, document: null, focused: null };
  const create = (tag: string): Element => new Element(dom, tag);
  const [document, html, head, body] = [create("#document"), create("html"), create("head"), create("body")];
  dom.document = document;
  document.appendChild(html).append(head, body);
  const byId = new Map<string, Element>();
  overwrite(document, {
    documentElement: html,
    head,
    body,
    defaultView: realm.global.value,
    currentScript: null,
    readyState: "loading",
    visibilityState: "visible",
    hidden: false,
    referrer: "",
    compatMode: "CSS1Compat",
    pointerLockElement: null,
    fullscreenElement: null,
    domain: realm.url.hostname,
    fonts: Object.assign(anything() as object, { ready: Promise.resolve(), load: async () => [] }),
    createElement: create,
    createElementNS: (_namespace: string, tag: string) => create(tag),
    createTextNode: (text: unknown) => textNode(dom, "#text", text),
    createComment: (text: unknown) => textNode(dom, "#comment", text),
    createDocumentFragment: () => create("#fragment"),
    createEvent: () => new PageEvent(""),
    hasFocus: () => !Reflect.get(document, "hidden"),
    exitPointerLock: () =>
      realm.soon(() => fire(overwrite(document, { pointerLockElement: null }), "pointerlockchange")),
    // Games look their elements up in every frame, so the last answer is tried first.
    getElementById(id: string): Element {
      const known = byId.get(id);
      if (known?.id === id && known.isConnected) return known;
      const found = document.querySelector(`#${String(id).replace(/\W/g, "\\$&")}`);
      byId.set(id, found);
      return found;
    },
    getElementsByName: (name: string) => document.querySelectorAll(`[name="${name}"]`),
  });
  Object.defineProperties(document, {
    cookie: { get: () => cookies.read("script"), set: (line: unknown) => cookies.write(String(line), "script") },
    location: Object.getOwnPropertyDescriptor(realm.global.value, "location") as PropertyDescriptor,
    activeElement: { get: () => dom.focused ?? body },
    URL: { get: () => realm.url.href },
    baseURI: { get: () => realm.url.href },
  });
  realm.global.define({ document });
  realm.defineLazily(nodeClasses(dom));
}

function nodeClasses(dom: Dom): Record<string, () => unknown> {
  /** All nodes have one class, so `instanceof` goes by the tag. A program's subclass is tested in the usual way. */
  const kind =
    (tag: string, isOne: (node: Element) => boolean, setUp?: (node: Element, args: unknown[]) => void) => () => {
      const own = class extends Element {
        constructor(...args: unknown[]) {
          super(dom, tag);
          setUp?.(this, args);
        }

        static override [Symbol.hasInstance](value: unknown): boolean {
          // biome-ignore lint/complexity/noThisInStatic: a subclass inherits this method.
          if (this !== own) return Function.prototype[Symbol.hasInstance].call(this, value);
          return value instanceof Element && isOne(value);
        }
      };
      return Object.assign(own, NODE_CONSTANTS);
    };
  const tagged = (tag: string, setUp?: (node: Element, args: unknown[]) => void) =>
    kind(tag, ({ localName }) => localName === tag || (localName === UNKNOWN_TAG && tag[0] !== "#"), setUp);
  const anyElement = kind(UNKNOWN_TAG, (node) => node.nodeType === 1);
  return {
    ...Object.fromEntries(KINDS.map((name) => [`HTML${name}Element`, tagged(TAGS[name] ?? name.toLowerCase())])),
    Node: kind(UNKNOWN_TAG, () => true),
    Element: anyElement,
    HTMLElement: anyElement,
    SVGElement: kind("svg", ({ localName }) => localName === "svg"),
    HTMLMediaElement: kind("audio", ({ localName }) => localName === "audio" || localName === "video"),
    Document: tagged("#document"),
    HTMLDocument: tagged("#document"),
    DocumentFragment: tagged("#fragment"),
    Text: tagged("#text", (node, [textContent]) => Object.assign(node, { textContent })),
    Image: tagged("img", (node, [width = 0, height = 0]) => Object.assign(node, { width, height })),
    Audio: tagged("audio", (node, [src = ""]) => Object.assign(node, { src })),
    Option: tagged("option", (node, [textContent, value = textContent]) => Object.assign(node, { textContent, value })),
  };
}
