import { anything } from "../core/anything.js";
import { contextOf, OffscreenCanvas } from "./canvas.js";
import { fire, MouseEvent, overwrite, PARENT, Target } from "./events.js";
import { escapeMarkup, parseInto, serialize } from "./markup.js";
import type { Realm } from "./realm.js";
import { parseSelector } from "./selector.js";
import { ClassList, createStyle } from "./styling.js";
import { VIEWPORT } from "./surroundings.js";

/** What the nodes of one page share. */
export interface Dom {
  readonly realm: Realm;
  readonly window: Target;
  document: Element | null;
  focused: Element | null;
}

/** The tag of an element that was made up because a program looked for it. It passes for any kind of element. */
export const UNKNOWN_TAG = "unknown";
const NODE_TYPES: Readonly<Record<string, number>> = { "#text": 3, "#comment": 8, "#document": 9, "#fragment": 11 };
/** Names under which libraries keep their own data on a node, and names by which they tell a node from other values. */
const ABSENT =
  /^[_$]|\d{3}|^(?:then|toJSON|length|window|jquery|host|assignedSlot|correspondingUseElement|documentMode|attachEvent|doScroll|ontouch.*)$/;
/** Engines tell one source of pixels from another by its fields, so these elements make up only methods. */
const PICTURES = ["canvas", "img", "video"];
const METHOD = /^(?:get|set|has|add|remove|request|cancel|release|capture|to|scroll|webkit|moz|ms|pause|animate)/;
const MEDIA_EVENTS = ["loadedmetadata", "loadeddata", "canplay", "canplaythrough"];
/** What an element fires soon after it is given a `src`. A script that is added to the page is never run. */
const LOAD_EVENTS: Readonly<Record<string, string[]>> = { audio: MEDIA_EVENTS, video: MEDIA_EVENTS, script: ["error"] };
const INSERTIONS = { beforebegin: "before", afterbegin: "prepend", beforeend: "append", afterend: "after" } as const;
const IMAGE_SIZE = 64;
const CANVAS = { width: 300, height: 150 };

/** Gives each node a part that accepts anything, for every property that it lacks. */
class Lenient extends Target {}
Object.setPrototypeOf(
  Lenient.prototype,
  new Proxy(Object.create(Target.prototype), {
    get(known, key, node: Element) {
      if (key in known || typeof key === "symbol" || ABSENT.test(key)) return Reflect.get(known, key, node);
      if (/^on[a-z]+$/.test(key)) return null;
      if (Object.hasOwn(node, "constructor")) return undefined;
      if (PICTURES.includes(node.localName) && !METHOD.test(key)) return undefined;
      const value = anything();
      Object.defineProperty(node, key, { value, writable: true, configurable: true });
      return value;
    },
  }),
);

/** Any node of a page. An element that is made up has no known kind, so one class has what every kind of element needs. */
export class Element extends Lenient {
  readonly localName: string;
  parentNode: Element | null = null;
  id = "";
  className = "";
  value = "";
  width = 0;
  height = 0;
  readonly #dom: Dom;
  readonly #attributes = new Map<string, string>();
  /** What was made up for each selector that found nothing. */
  #madeUp: Map<string, Element> | undefined;
  #style: object | undefined;
  #dataset: object | undefined;
  readonly #children: Element[] = [];
  /** What was assigned to `innerHTML`. A game may do that in every frame, so it is parsed only when it is looked into. */
  #markup = "";
  #text = "";
  #source = "";

  constructor(dom: Dom, tag = UNKNOWN_TAG) {
    super(dom.realm);
    this.#dom = dom;
    this.localName = tag.toLowerCase();
    if (this.localName === "canvas" || tag === UNKNOWN_TAG) Object.assign(this, CANVAS);
  }

  override [PARENT](): Target | null {
    return this === this.#dom.document ? this.#dom.window : this.parentNode;
  }

  get childNodes(): Element[] {
    const markup = this.#markup;
    this.#markup = "";
    if (markup !== "") parseInto(this, markup, (tag) => new Element(this.#dom, tag));
    return this.#children;
  }
  get nodeType(): number {
    return NODE_TYPES[this.localName] ?? 1;
  }
  get nodeName(): string {
    return this.nodeType === 1 ? this.localName.toUpperCase() : this.localName;
  }
  get tagName(): string {
    return this.nodeName;
  }
  get ownerDocument(): Element | null {
    return this === this.#dom.document ? null : this.#dom.document;
  }
  get isConnected(): boolean {
    return this.#dom.document?.contains(this) === true;
  }
  get parentElement(): Element | null {
    return this.parentNode?.nodeType === 1 ? this.parentNode : null;
  }
  get children(): Element[] {
    return liveList(() => this.childNodes.filter((node) => node.nodeType === 1));
  }
  get childElementCount(): number {
    return this.children.length;
  }
  get firstChild(): Element | null {
    return this.childNodes[0] ?? null;
  }
  get lastChild(): Element | null {
    return this.childNodes.at(-1) ?? null;
  }
  get firstElementChild(): Element | null {
    return this.children[0] ?? null;
  }
  get lastElementChild(): Element | null {
    return this.children.at(-1) ?? null;
  }
  get nextSibling(): Element | null {
    return this.#neighbour(this.parentNode?.childNodes, 1);
  }
  get previousSibling(): Element | null {
    return this.#neighbour(this.parentNode?.childNodes, -1);
  }
  get nextElementSibling(): Element | null {
    return this.#neighbour(this.parentNode?.children.slice(), 1);
  }
  get previousElementSibling(): Element | null {
    return this.#neighbour(this.parentNode?.children.slice(), -1);
  }

  hasChildNodes(): boolean {
    return this.childNodes.length > 0;
  }

  contains(node: unknown): boolean {
    return node === this || (node instanceof Element && this.contains(node.parentNode));
  }

  /** Anything but a node, such as a stubbed renderer's view, is accepted and left out. */
  insertBefore<Child>(child: Child, next: Element | null): Child {
    if (!(child instanceof Element) || child === next) return child;
    if (child.contains(this)) throw new DOMException("The new child contains the parent.", "HierarchyRequestError");
    for (const node of child.localName === "#fragment" ? [...child.childNodes] : [child]) {
      node.#detach();
      const index = next ? this.childNodes.indexOf(next) : -1;
      this.childNodes.splice(index < 0 ? this.childNodes.length : index, 0, node);
      node.parentNode = this;
    }
    return child;
  }

  appendChild<Child>(child: Child): Child {
    return this.insertBefore(child, null);
  }

  removeChild<Child>(child: Child): Child {
    if (child instanceof Element) child.#detach();
    return child;
  }

  replaceChild(child: unknown, old: Element): Element {
    this.insertBefore(child, old);
    return child === old ? old : this.removeChild(old);
  }

  append(...children: unknown[]): void {
    this.#insertAll(children, null);
  }

  prepend(...children: unknown[]): void {
    this.#insertAll(children, this.firstChild);
  }

  before(...siblings: unknown[]): void {
    if (this.parentNode) this.parentNode.#insertAll(siblings, this);
  }

  after(...siblings: unknown[]): void {
    if (this.parentNode) this.parentNode.#insertAll(siblings, this.nextSibling);
  }

  replaceWith(...siblings: unknown[]): void {
    this.before(...siblings);
    this.#detach();
  }

  replaceChildren(...children: unknown[]): void {
    this.textContent = "";
    this.#insertAll(children, null);
  }

  remove(): void {
    this.#detach();
  }

  cloneNode(isDeep = false): Element {
    const { id, className, value, width, height } = this;
    const copy = Object.assign(new Element(this.#dom, this.localName), { id, className, value, width, height });
    for (const [name, text] of this.#attributes) copy.#attributes.set(name, text);
    if (isDeep || this.nodeType !== 1) copy.#text = this.#text;
    if (isDeep) copy.append(...this.childNodes.map((child) => child.cloneNode(true)));
    return copy;
  }

  get textContent(): string {
    return this.#text + this.childNodes.map((child) => child.textContent).join("");
  }
  set textContent(text: unknown) {
    for (const child of this.#children.splice(0)) child.parentNode = null;
    this.#markup = "";
    this.#text = String(text ?? "");
  }

  get innerHTML(): string {
    return this.#markup || escapeMarkup(this.#text) + this.#children.map(serialize).join("");
  }
  set innerHTML(markup: unknown) {
    this.textContent = "";
    this.#markup = String(markup ?? "");
  }
  get outerHTML(): string {
    return serialize(this);
  }
  set outerHTML(markup: string) {
    this.insertAdjacentHTML("beforebegin", markup);
    this.#detach();
  }

  insertAdjacentHTML(where: InsertPosition, innerHTML: string): void {
    this.insertAdjacentElement(where, Object.assign(new Element(this.#dom, "#fragment"), { innerHTML }));
  }

  insertAdjacentElement(where: InsertPosition, node: Element): Element {
    this[INSERTIONS[where.toLowerCase() as InsertPosition]](node);
    return node;
  }

  /** A template's nodes. */
  get content(): Element {
    const fragment = new Element(this.#dom, "#fragment");
    fragment.append(...this.childNodes.map((child) => child.cloneNode(true)));
    return overwrite(this, { content: fragment }).content;
  }
  set content(content: unknown) {
    overwrite(this, { content });
  }

  get style(): object {
    this.#style ??= createStyle();
    return this.#style;
  }
  set style(cssText: string) {
    Object.assign(this.style, { cssText });
  }
  get dataset(): object {
    this.#dataset ??= {};
    return this.#dataset;
  }
  get classList(): ClassList {
    return new ClassList(this);
  }
  set classList(names: string) {
    this.className = String(names);
  }

  getAttribute(name: string): string | null {
    if (name === "id" || name === "class") return (name === "id" ? this.id : this.className) || null;
    return this.#attributes.get(name) ?? null;
  }

  getAttributeNames(): string[] {
    return [...new Set(["id", "class", ...this.#attributes.keys()])].filter((name) => this.hasAttribute(name));
  }

  hasAttribute(name: string): boolean {
    return this.getAttribute(name) !== null;
  }

  setAttribute(name: string, value: unknown): void {
    const text = String(value);
    this.#attributes.set(name, text);
    if (name === "class") this.className = text;
    else if (name === "width" || name === "height") this[name] = Number.parseInt(text, 10) || 0;
    else if (/^(id|src|value|type|name)$/.test(name)) Reflect.set(this, name, text);
    else if (name === "checked" || name === "disabled") Reflect.set(this, name, true);
    else if (name.startsWith("data-")) {
      const key = name.slice("data-".length).replace(/-(.)/g, (_dash, letter: string) => letter.toUpperCase());
      Reflect.set(this.dataset, key, text);
    }
  }

  removeAttribute(name: string): void {
    if (name === "id" || name === "class") this.setAttribute(name, "");
    if (name === "disabled") Reflect.set(this, name, false);
    this.#attributes.delete(name);
  }

  matches(selector: string): boolean {
    return parseSelector(selector).matches(this);
  }

  closest(selector: string): Element | null {
    return this.matches(selector) ? this : (this.parentElement?.closest(selector) ?? null);
  }

  /** Never null: what cannot be found is taken to be in the page's HTML, and is made up. */
  querySelector(selector: string): Element {
    const { matches, tag, id, classes } = parseSelector(selector);
    const madeUp = this.#madeUp?.get(selector);
    if (madeUp !== undefined && this.contains(madeUp)) return madeUp;
    const found = this.#descendants().find(matches) ?? madeUp;
    if (found !== undefined) return found;
    const element = Object.assign(new Element(this.#dom, tag), { id: id ?? "", className: classes.join(" ") });
    this.#madeUp ??= new Map();
    this.#madeUp.set(selector, element);
    return (this === this.#dom.document ? (Reflect.get(this, "body") as Element) : this).appendChild(element);
  }

  querySelectorAll(selector: string): Element[] {
    const found = this.#descendants().filter(parseSelector(selector).matches);
    return found.length > 0 ? found : [this.querySelector(selector)].filter((element) => this.contains(element));
  }

  getElementsByTagName(tag: string): Element[] {
    return liveList(() => this.querySelectorAll(tag));
  }

  getElementsByClassName(names: string): Element[] {
    return liveList(() => this.querySelectorAll(names.trim().replace(/^|\s+/g, ".")));
  }

  click(): void {
    if (Reflect.get(this, "disabled")) return;
    const type: unknown = Reflect.get(this, "type");
    if (type === "checkbox" || type === "radio")
      Reflect.set(this, "checked", type === "radio" || !Reflect.get(this, "checked"));
    if (!this.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }))) return;
    if (type === "checkbox" || type === "radio")
      for (const name of ["input", "change"]) fire(this, name, { bubbles: true });
    else if (type === "submit" || (type === "" && this.localName === "button")) this.closest("form")?.requestSubmit();
  }

  requestSubmit(): void {
    fire(this, "submit", { bubbles: true, cancelable: true });
  }

  focus(): void {
    if (this.#dom.focused === this) return;
    this.#dom.focused?.blur();
    this.#dom.focused = this;
    fire(this, "focus");
  }

  blur(): void {
    if (this.#dom.focused !== this) return;
    this.#dom.focused = null;
    fire(this, "blur");
  }

  requestPointerLock(): Promise<void> {
    const { realm, document } = this.#dom;
    if (document) realm.soon(() => fire(overwrite(document, { pointerLockElement: this }), "pointerlockchange"));
    return Promise.resolve();
  }

  /** A canvas or an image is as large as it says. Anything else fills the window. */
  getBoundingClientRect(): Record<"x" | "y" | "left" | "top" | "right" | "bottom" | "width" | "height", number> {
    const isSized = this.localName === "canvas" || this.width !== CANVAS.width || this.height !== CANVAS.height;
    const { width, height } = isSized && this.width > 0 ? this : VIEWPORT;
    return { x: 0, y: 0, left: 0, top: 0, right: width, bottom: height, width, height };
  }

  getContext(kind: string): unknown {
    return contextOf(this, kind);
  }

  transferControlToOffscreen(): OffscreenCanvas {
    return new OffscreenCanvas(this.width, this.height);
  }

  toDataURL(): string {
    return "data:,";
  }

  get src(): string {
    return this.#source;
  }
  set src(source: string) {
    this.#source = String(source);
    if (source !== "") this.load();
  }

  /** Nothing is fetched. */
  load(): void {
    const source = this.#source;
    this.#dom.realm.soon(() => {
      if (source !== this.#source) return;
      this.width ||= IMAGE_SIZE;
      this.height ||= IMAGE_SIZE;
      overwrite(this, { complete: true, readyState: 4, naturalWidth: this.width, naturalHeight: this.height });
      for (const type of LOAD_EVENTS[this.localName] ?? ["load"]) fire(this, type);
    });
  }

  decode(): Promise<void> {
    return new Promise((resolve) => this.#dom.realm.soon(resolve));
  }

  play(): Promise<void> {
    return Promise.resolve();
  }

  canPlayType(): string {
    return "probably";
  }

  #detach(): void {
    this.parentNode?.childNodes.splice(this.parentNode.childNodes.indexOf(this), 1);
    this.parentNode = null;
  }

  #insertAll(children: readonly unknown[], next: Element | null): void {
    for (const child of children)
      this.insertBefore(typeof child === "string" ? textNode(this.#dom, "#text", child) : child, next);
  }

  #neighbour(nodes: readonly Element[] | undefined, step: number): Element | null {
    return nodes?.[nodes.indexOf(this) + step] ?? null;
  }

  #descendants(found: Element[] = []): Element[] {
    for (const child of this.childNodes) {
      if (child.nodeType === 1) found.push(child);
      child.#descendants(found);
    }
    return found;
  }
}

// Plain values that a program tests or computes with, where a part that accepts anything would count as true.
overwrite(Element.prototype, {
  type: "",
  name: "",
  title: "",
  href: "",
  checked: false,
  disabled: false,
  hidden: false,
  complete: false,
  offsetLeft: 0,
  offsetTop: 0,
  clientLeft: 0,
  clientTop: 0,
  scrollLeft: 0,
  scrollTop: 0,
  offsetParent: null,
  isContentEditable: false,
  shadowRoot: null,
  paused: true,
  muted: false,
  volume: 1,
  currentTime: 0,
});
for (const name of ["innerText", "nodeValue"]) {
  const descriptor = Object.getOwnPropertyDescriptor(Element.prototype, "textContent") as PropertyDescriptor;
  Object.defineProperty(Element.prototype, name, descriptor);
}
for (const box of ["client", "offset", "scroll"]) {
  for (const [name, side] of [
    ["Width", "width"],
    ["Height", "height"],
  ] as const) {
    Object.defineProperty(Element.prototype, box + name, {
      get(this: Element) {
        return this.getBoundingClientRect()[side];
      },
      set(this: Element, value: unknown) {
        overwrite(this, { [box + name]: value });
      },
    });
  }
}

export function textNode(dom: Dom, kind: "#text" | "#comment", textContent: unknown): Element {
  return Object.assign(new Element(dom, kind), { textContent });
}

/** A list that follows the page, so that `while (list.length) list[0].remove()` ends. */
function liveList(read: () => Element[]): Element[] {
  return new Proxy([], {
    get(_empty, key) {
      const list = read();
      if (key === "item") return (index: number) => list[index] ?? null;
      const value: unknown = Reflect.get(list, key);
      return typeof value === "function" ? value.bind(list) : value;
    },
    has: (_empty, key) => key in read(),
  });
}
