import type { Machine } from "../core/machine.js";

/** A `localStorage` or `sessionStorage`. Its items are its own properties, as in a browser. */
export class Storage {
  constructor() {
    // biome-ignore lint/correctness/noConstructorReturn: an assignment must store text, which takes a proxy.
    return new Proxy(this, { set: (items, key, value) => store(items, key, value) });
  }

  get length(): number {
    return Object.keys(this).length;
  }

  key(index: number): string | null {
    return Object.keys(this)[index] ?? null;
  }

  getItem(key: string): string | null {
    return Object.getOwnPropertyDescriptor(this, key)?.value ?? null;
  }

  setItem(key: string, value: unknown): void {
    store(this, key, value);
  }

  removeItem(key: string): void {
    Reflect.deleteProperty(this, key);
  }

  clear(): void {
    for (const key of Object.keys(this)) Reflect.deleteProperty(this, key);
  }
}

function store(items: object, key: string | symbol, value: unknown): boolean {
  return Reflect.defineProperty(items, key, {
    value: String(value),
    writable: true,
    enumerable: true,
    configurable: true,
  });
}

interface Cookie {
  readonly pair: string;
  readonly expiresMs: number;
  readonly isHttpOnly: boolean;
}

/** A page's cookies. Every host is the game's server, so domains and paths are not told apart. */
export class CookieJar {
  readonly #machine: Machine;
  readonly #cookies = new Map<string, Cookie>();

  constructor(machine: Machine) {
    this.#machine = machine;
  }

  /** Takes a `Set-Cookie` header, or what a script assigns to `document.cookie`. */
  write(line: string, by: "http" | "script"): void {
    const [[name = "", value = ""] = [], ...rest] = line.split(";").map((part) => {
      const [key = "", ...values] = part.split("=");
      return [key.trim(), values.join("=").trim()] as const;
    });
    const attributes = new Map(rest.map(([key, text]) => [key.toLowerCase(), text]));
    const isHttpOnly = attributes.has("httponly");
    if (by === "script" && (isHttpOnly || this.#cookies.get(name)?.isHttpOnly)) return;
    const maxAgeMs = 1000 * Number.parseInt(attributes.get("max-age") ?? "", 10);
    const ends = [this.#machine.wallMs() + maxAgeMs, Date.parse(attributes.get("expires") ?? "")];
    const expiresMs = ends.find((end) => !Number.isNaN(end)) ?? Number.POSITIVE_INFINITY;
    this.#cookies.set(name, { pair: `${name}=${value}`, expiresMs, isHttpOnly });
  }

  read(by: "http" | "script"): string {
    const nowMs = this.#machine.wallMs();
    return [...this.#cookies.values()]
      .filter(({ expiresMs, isHttpOnly }) => expiresMs > nowMs && (by === "http" || !isHttpOnly))
      .map(({ pair }) => pair)
      .join("; ");
  }
}
