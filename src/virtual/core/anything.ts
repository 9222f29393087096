type Key = string | symbol;
type Callable = (...args: unknown[]) => unknown;

/** Reads the handler behind a value. */
const HANDLER = Symbol("handler");

/** What the language asks of any value. Every other symbol reads as undefined. */
const PROTOCOLS = new Map<Key, unknown>([
  [Symbol.toPrimitive, (hint: string) => (hint === "string" ? "" : 0)],
  [Symbol.iterator, function* () {}],
  [Symbol.asyncIterator, async function* () {}],
  [Symbol.hasInstance, hasInstance],
  ["toString", () => ""],
  ["valueOf", () => 0],
  ["toJSON", () => null],
  ["length", 0],
  ["call", Function.prototype.call],
  ["apply", Function.prototype.apply],
  ["hasOwnProperty", Object.prototype.hasOwnProperty],
]);

/** A value that accepts any use and does nothing. It stands for a stubbed module, and for the parts of a DOM that we lack. */
export function anything(): unknown {
  return new Anything().value;
}

function blank(): void {}

function hasInstance(this: object, value: unknown): boolean {
  if (typeof value === "function" && (Reflect.get(value, HANDLER) as Anything | undefined)?.maker === this) return true;
  return Function.prototype[Symbol.hasInstance].call(this, value);
}

class Anything implements ProxyHandler<Callable> {
  /** A bound function can be called and constructed, and has no fixed property that a proxy would have to report. */
  readonly value: Callable = new Proxy(blank.bind(undefined), this);
  /** The value whose `new` made this one. */
  maker: object | undefined;
  /** The result of a call may be used as a promise of itself, as in `app.init().then(start)`. */
  #hasThen = false;
  /** What is written lives on the proxy's target. What was only read lives in `#parts`. */
  #isWritten = false;
  #parts: Map<string, unknown> | undefined;
  /** The parts of each object that inherits from this one, so that two instances of a subclass share none. */
  #heirs: WeakMap<object, Map<string, unknown>> | undefined;
  #prototype: object | undefined;

  get(target: Callable, key: Key, receiver: object): unknown {
    if (this.#isWritten && key in target) return Reflect.get(target, key, receiver);
    const isOwn = receiver === this.value;
    const known = (isOwn ? this.#parts : this.#heirs?.get(receiver))?.get(key as string);
    if (known !== undefined) return known;
    if (key === HANDLER) return isOwn ? this : undefined;
    if (key === "then") return this.#hasThen && isOwn ? this.#then.bind(this) : undefined;
    // An instance of a subclass has fields of its own to show in JSON.
    if (key === "toJSON" && !isOwn) return undefined;
    if (typeof key === "symbol" || PROTOCOLS.has(key)) return PROTOCOLS.get(key);
    const part = anything();
    this.#partsOf(receiver).set(key, part);
    return part;
  }

  set(target: Callable, key: Key, value: unknown, receiver: object): boolean {
    this.#prepare(target);
    return receiver === this.value ? Reflect.set(target, key, value) : Reflect.set(target, key, value, receiver);
  }

  defineProperty(target: Callable, key: Key, descriptor: PropertyDescriptor): boolean {
    this.#prepare(target);
    return Reflect.defineProperty(target, key, descriptor);
  }

  apply(_target: Callable, self: unknown): unknown {
    // A subclass that was compiled to ES5 goes on with what `Base.call(this)` returns.
    const prototype = this.#parts?.get("prototype");
    if (prototype !== undefined && Object.prototype.isPrototypeOf.call(prototype, self as object)) return self;
    const result = new Anything();
    result.#hasThen = true;
    return result.value;
  }

  construct(_target: Callable, _args: unknown[], newTarget: object): object {
    if (newTarget !== this.value) return Object.create(Reflect.get(newTarget, "prototype"));
    const instance = new Anything();
    instance.maker = newTarget;
    return instance.value;
  }

  /** A bundler makes a module's namespace from the module's prototype, so that must have every name too. */
  getPrototypeOf(target: Callable): object | null {
    if (!Object.isExtensible(target)) return Object.getPrototypeOf(target);
    this.#prototype ??= new Proxy({}, { get: (_empty, key) => Reflect.get(this.value, key) });
    return this.#prototype;
  }

  #partsOf(receiver: object): Map<string, unknown> {
    if (receiver === this.value) {
      this.#parts ??= new Map();
      return this.#parts;
    }
    this.#heirs ??= new WeakMap();
    const parts = this.#heirs.get(receiver) ?? new Map();
    this.#heirs.set(receiver, parts);
    return parts;
  }

  /** Takes from the target what it has as a function, which leaves only what is written. */
  #prepare(target: Callable): void {
    if (this.#isWritten) return;
    this.#isWritten = true;
    Reflect.deleteProperty(target, "name");
    Reflect.deleteProperty(target, "length");
    Reflect.setPrototypeOf(target, null);
  }

  async #then(onValue?: Callable | null): Promise<unknown> {
    await undefined;
    // A promise can only be fulfilled with a value that has no `then`.
    this.#hasThen = false;
    try {
      return onValue?.(this.value);
    } finally {
      this.#hasThen = true;
    }
  }
}
