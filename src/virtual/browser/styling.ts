// An element's style and classes. They keep what is written, and lay nothing out.

/** A style reads as "" wherever nothing was written. */
const STYLE = new Proxy(
  {
    setProperty(name: string, value: unknown): void {
      Reflect.set(this, camelCase(name), value);
    },
    getPropertyValue(name: string): string {
      return String(Reflect.get(this, camelCase(name)));
    },
    removeProperty(name: string): void {
      Reflect.deleteProperty(this, camelCase(name));
    },
  },
  { get: (known, key, style) => (key in known || typeof key === "symbol" ? Reflect.get(known, key, style) : "") },
);

export function createStyle(): object {
  return Object.create(STYLE);
}

function camelCase(name: string): string {
  return name.startsWith("--") ? name : name.replace(/-(.)/g, (_dash, letter: string) => letter.toUpperCase());
}

export class ClassList {
  readonly #element: { className: string };

  constructor(element: { className: string }) {
    this.#element = element;
  }

  get length(): number {
    return this.#names().length;
  }

  [Symbol.iterator](): Iterator<string> {
    return this.#names().values();
  }

  forEach(visit: (name: string) => void): void {
    this.#names().forEach(visit);
  }

  contains(name: string): boolean {
    return this.#names().includes(name);
  }

  add(...names: string[]): void {
    this.#element.className = [...new Set([...this.#names(), ...names])].join(" ");
  }

  remove(...names: string[]): void {
    this.#element.className = this.#names()
      .filter((name) => !names.includes(name))
      .join(" ");
  }

  toggle(name: string, isOn = !this.contains(name)): boolean {
    if (isOn) this.add(name);
    else this.remove(name);
    return Boolean(isOn);
  }

  replace(old: string, name: string): boolean {
    if (!this.contains(old)) return false;
    this.remove(old);
    return this.toggle(name, true);
  }

  toString(): string {
    return this.#element.className;
  }

  #names(): string[] {
    return String(this.#element.className).match(/\S+/g) ?? [];
  }
}
