// Node's EventTarget has no tree, calls no `on…` handlers, and throws a listener's error where no page could hear of it.
import type { Realm } from "./realm.js";

type Fields = Record<string, unknown>;
type ListenerOptions = boolean | AddEventListenerOptions | null;

interface Listener {
  readonly callback: EventListenerOrEventListenerObject;
  readonly capture: boolean;
  readonly once: boolean;
  isRemoved: boolean;
}

const PHASE = { none: 0, capturing: 1, atTarget: 2, bubbling: 3 } as const;
const MODIFIERS = { altKey: false, ctrlKey: false, metaKey: false, shiftKey: false };
const MODIFIER_FIELDS: Readonly<Record<string, string>> = {
  Alt: "altKey",
  Control: "ctrlKey",
  Meta: "metaKey",
  Shift: "shiftKey",
};
/** The method that leads from a target to the next one up. A symbol keeps it from programs. */
export const PARENT = Symbol("parent");

/** Sets own properties, over any getter that the object inherits. */
export function overwrite<Value extends object>(object: Value, fields: object): Value {
  for (const [name, value] of Object.entries(fields))
    Object.defineProperty(object, name, { value, writable: true, enumerable: true, configurable: true });
  return object;
}

/** An event that carries every field that it is given. */
export class PageEvent extends Event {
  static readonly defaults: Fields = {};

  constructor(type: string, init: Fields | null = {}) {
    super(type, init ?? {});
    overwrite(this, { ...new.target.defaults, ...init });
  }

  override initEvent(type: string, bubbles = false, cancelable = false): void {
    overwrite(this, { type, bubbles, cancelable });
  }

  /** Node's own does not know what `initEvent` has set. */
  override preventDefault(): void {
    if (this.cancelable) overwrite(this, { defaultPrevented: true });
  }

  initCustomEvent(type: string, bubbles: boolean, cancelable: boolean, detail: unknown): void {
    overwrite(this, { type, bubbles, cancelable, detail });
  }
}

class UIEvent extends PageEvent {
  static override readonly defaults: Fields = { detail: 0, view: null, which: 0 };

  getModifierState(key: string): boolean {
    return Reflect.get(this, MODIFIER_FIELDS[key] ?? "") === true;
  }
}

class KeyboardEvent extends UIEvent {
  static override readonly defaults: Fields = {
    ...UIEvent.defaults,
    ...MODIFIERS,
    key: "",
    code: "",
    keyCode: 0,
    charCode: 0,
    location: 0,
    repeat: false,
    isComposing: false,
  };

  constructor(type: string, init?: Fields) {
    super(type, { which: init?.keyCode ?? 0, keyCode: init?.which ?? 0, ...init });
  }
}

export class MouseEvent extends UIEvent {
  static override readonly defaults: Fields = {
    ...UIEvent.defaults,
    ...MODIFIERS,
    button: 0,
    buttons: 0,
    screenX: 0,
    screenY: 0,
    movementX: 0,
    movementY: 0,
    relatedTarget: null,
  };

  /** Every element lies at the page's corner, so all positions are the same. */
  constructor(type: string, init?: Fields) {
    const [x, y] = [init?.clientX ?? 0, init?.clientY ?? 0];
    const position = { x, y, clientX: x, clientY: y, pageX: x, pageY: y, offsetX: x, offsetY: y, layerX: x, layerY: y };
    super(type, { ...position, which: Number(init?.button ?? 0) + 1, ...init });
  }
}

function eventClass(base: typeof PageEvent, defaults: Fields): typeof PageEvent {
  return class extends base {
    static override readonly defaults = { ...base.defaults, ...defaults };
  };
}

const Mouse = MouseEvent as typeof PageEvent;

export const EVENT_CLASSES = {
  UIEvent,
  KeyboardEvent,
  MouseEvent,
  PointerEvent: eventClass(Mouse, {
    pointerId: 0,
    pointerType: "",
    isPrimary: false,
    width: 1,
    height: 1,
    pressure: 0,
  }),
  WheelEvent: eventClass(Mouse, { deltaX: 0, deltaY: 0, deltaZ: 0, deltaMode: 0 }),
  DragEvent: eventClass(Mouse, { dataTransfer: null }),
  TouchEvent: eventClass(UIEvent, { ...MODIFIERS, touches: [], targetTouches: [], changedTouches: [] }),
  FocusEvent: eventClass(UIEvent, { relatedTarget: null }),
  InputEvent: eventClass(UIEvent, { data: null, inputType: "" }),
  SubmitEvent: eventClass(PageEvent, { submitter: null }),
  GamepadEvent: eventClass(PageEvent, { gamepad: null }),
  ErrorEvent: eventClass(PageEvent, { message: "", filename: "", lineno: 0, colno: 0, error: undefined }),
  PromiseRejectionEvent: eventClass(PageEvent, { reason: undefined }),
  ProgressEvent: eventClass(PageEvent, { lengthComputable: false, loaded: 0, total: 0 }),
  HashChangeEvent: eventClass(PageEvent, { oldURL: "", newURL: "" }),
  PopStateEvent: eventClass(PageEvent, { state: null }),
  PageTransitionEvent: eventClass(PageEvent, { persisted: false }),
  StorageEvent: eventClass(PageEvent, { key: null, oldValue: null, newValue: null }),
};

export function errorEvent(error: unknown): Event {
  const message = `Uncaught ${error instanceof Error ? `${error.name}: ${error.message}` : "exception"}`;
  return new EVENT_CLASSES.ErrorEvent("error", { error, message, cancelable: true });
}

/** A null `on…` handler for each of these types of event, which are separated by spaces. */
export function handlersFor(types: string): Record<string, null> {
  return Object.fromEntries(types.split(" ").map((type) => [`on${type}`, null]));
}

/** An event target of a page or a Worker. */
export class Target {
  readonly #realm: Realm;
  /** What the program sees: this object, or the global object for which it stands. */
  readonly #owner: object;
  /** A list is replaced and never changed, so a dispatch need not copy it. */
  #listeners: Map<string, readonly Listener[]> | undefined;

  constructor(realm: Realm, owner?: object) {
    this.#realm = realm;
    this.#owner = owner ?? this;
  }

  /** The target to which its events bubble. */
  [PARENT](): Target | null {
    return null;
  }

  addEventListener(type: string, callback: EventListenerOrEventListenerObject | null, options?: ListenerOptions): void {
    const { capture = false, once = false, signal } = optionsOf(options);
    if (!callback || signal?.aborted || this.#find(type, callback, capture)) return;
    this.#listeners ??= new Map();
    this.#listeners.set(type, [...(this.#listeners.get(type) ?? []), { callback, capture, once, isRemoved: false }]);
    signal?.addEventListener("abort", () => this.#remove(type, this.#find(type, callback, capture)));
  }

  removeEventListener(type: string, callback: unknown, options?: ListenerOptions): void {
    this.#remove(type, this.#find(type, callback, optionsOf(options).capture ?? false));
  }

  dispatchEvent(event: Event): boolean {
    const path: Target[] = [];
    for (let target: Target | null = this; target !== null; target = target[PARENT]()) path.push(target);
    const state = overwrite(event, {
      target: this.#owner,
      srcElement: this.#owner,
      currentTarget: null,
      eventPhase: PHASE.none,
      cancelBubble: false,
      composedPath: () => path.map((target) => target.#owner),
      stopPropagation,
      stopImmediatePropagation,
    });
    stoppedAtOnce.delete(event);
    for (const target of path.toReversed()) target.#notify(event, true, target === this);
    for (const target of event.bubbles ? path : [this]) target.#notify(event, false, target === this);
    Object.assign(state, { currentTarget: null, eventPhase: PHASE.none });
    return !event.defaultPrevented;
  }

  #notify(event: Event, capture: boolean, isTarget: boolean): void {
    if (event.cancelBubble) return;
    const owner = this.#owner;
    const passing = capture ? PHASE.capturing : PHASE.bubbling;
    Object.assign(event, { currentTarget: owner, eventPhase: isTarget ? PHASE.atTarget : passing });
    const listeners = this.#listeners?.get(event.type) ?? [];
    if (!capture) this.#callHandler(event);
    for (const listener of listeners) {
      if (listener.capture !== capture || listener.isRemoved || stoppedAtOnce.has(event)) continue;
      if (listener.once) this.#remove(event.type, listener);
      const { callback } = listener;
      if (typeof callback === "function") this.#realm.call(callback, owner, [event]);
      else this.#realm.call(callback.handleEvent, callback, [event]);
    }
  }

  #callHandler(event: Event): void {
    const handler: unknown = Reflect.get(this.#owner, `on${event.type}`);
    if (typeof handler !== "function") return;
    if (this.#owner !== this && event instanceof EVENT_CLASSES.ErrorEvent) {
      // A global `onerror` takes the event's fields in its place.
      const { message, filename, lineno, colno, error } = event as Event as ErrorEvent;
      this.#realm.call(handler, this.#owner, [message, filename, lineno, colno, error]);
    } else if (this.#realm.call(handler, this.#owner, [event]) === false) event.preventDefault();
  }

  #find(type: string, callback: unknown, capture: boolean): Listener | undefined {
    return this.#listeners?.get(type)?.find((each) => each.callback === callback && each.capture === capture);
  }

  #remove(type: string, listener: Listener | undefined): void {
    if (listener === undefined) return;
    listener.isRemoved = true;
    this.#listeners?.set(type, this.#listeners.get(type)?.filter((each) => each !== listener) ?? []);
  }
}

const stoppedAtOnce = new WeakSet<Event>();

function stopPropagation(this: Event): void {
  this.cancelBubble = true;
}

function stopImmediatePropagation(this: Event): void {
  this.cancelBubble = true;
  stoppedAtOnce.add(this);
}

function optionsOf(options: ListenerOptions | undefined): AddEventListenerOptions {
  if (typeof options !== "object" || options === null) return { capture: Boolean(options) };
  return { capture: Boolean(options.capture), once: options.once, signal: options.signal };
}

export function fire(target: Target, type: string, fields?: Fields): boolean {
  return target.dispatchEvent(new PageEvent(type, fields));
}

/** A class as a program sees it: its constructor is given `first`, and then the program's arguments. */
export function withFirstArgument<First>(base: new (first: First, ...rest: never[]) => object, first: First): unknown {
  return new Proxy(base, {
    construct: (target, args, newTarget) => Reflect.construct(target, [first, ...args], newTarget),
  });
}
