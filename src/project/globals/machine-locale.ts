import { Surroundings, USUAL } from "./surroundings.js";

type Method = (this: unknown, ...args: unknown[]) => unknown;
type Constructor = new (...args: unknown[]) => object;

/** Formats whose `format()` with no date reads the clock. */
const FORMATS = ["format", "formatToParts"] as const;

/** The engine falls back on the machine's locale where it is given none, or none that it knows. */
export function localesOr(given: unknown, fallback: () => string): unknown {
  if (given === undefined) return fallback();
  if (typeof given === "string" && isKnown(given)) return given;
  if (typeof given !== "string" && Intl.Collator.supportedLocalesOf(given as string[]).length > 0) return given;
  return fallback();
}

/** Asking the engine takes microseconds, and a comparator asks for each pair. */
let lastKnown = USUAL.locale;

function isKnown(locale: string): boolean {
  if (locale !== lastKnown && Intl.DateTimeFormat.supportedLocalesOf(locale).length > 0) lastKnown = locale;
  return locale === lastKnown;
}

/** Options for formatting a date, with the machine's time zone unless they name one. */
export function zonedOptions(given: unknown, surroundings: Surroundings, name: string): unknown {
  const options = given as Intl.DateTimeFormatOptions | null | undefined;
  if (options === null || options?.timeZone !== undefined) return options;
  return Object.create(Object(options), { timeZone: { value: surroundings.read("timeZone", name) } });
}

/** An `Intl` with the machine's locale and time zone. `nowMs` is its clock, and is told what reads it. */
export function createIntl(surroundings: Surroundings, nowMs: (name: string) => number): typeof Intl {
  const intl: typeof Intl = Object.create(Intl);
  for (const key of Object.getOwnPropertyNames(Intl)) {
    const real = Reflect.get(Intl, key) as Constructor;
    if (!("supportedLocalesOf" in real)) continue;
    const name = `Intl.${key}`;
    const construct = (target: Constructor, [given, options]: unknown[], newTarget: object = target): object => {
      const locales = localesOr(given, () => surroundings.read("locale", name));
      if (key !== "DateTimeFormat") return Reflect.construct(target, [locales, options], newTarget as Constructor);
      const args = [locales, zonedOptions(options, surroundings, name)];
      return withClock(Reflect.construct(target, args, newTarget as Constructor), () => nowMs(name));
    };
    const value = new Proxy(real, { construct, apply: (target, _self, args) => construct(target, args) });
    Object.defineProperty(intl, key, { value, writable: true, configurable: true });
  }
  return intl;
}

function withClock(format: object, nowMs: () => number): object {
  for (const key of FORMATS) {
    const real = Reflect.get(format, key) as Method;
    const value = (date: unknown = nowMs()): unknown => real.call(format, date);
    Object.defineProperty(format, key, { value, writable: true, configurable: true });
  }
  return format;
}

/** The methods of primitives that take locales, and at which position. An array's calls those of its elements. */
const SHARED_METHODS: readonly (readonly [holder: object, name: string, position: number])[] = [
  [String.prototype, "localeCompare", 1],
  [String.prototype, "toLocaleLowerCase", 0],
  [String.prototype, "toLocaleUpperCase", 0],
  [Number.prototype, "toLocaleString", 0],
  [BigInt.prototype, "toLocaleString", 0],
];

let isInstalled = false;

/**
 * Makes the methods of strings and numbers use the locale of the machine that calls them. All code in a thread shares
 * their prototypes, so a caller that is not in a script whose name starts with `scriptPrefix` keeps the real locale.
 */
export function watchLocaleMethods(scriptPrefix: string): void {
  if (isInstalled) return;
  isInstalled = true;
  const realIsUsual = new Intl.Collator().resolvedOptions().locale === USUAL.locale;
  // Outside its rules, as in a bot, a project is known only by its place on the stack.
  const isProject = (): boolean => realIsUsual || String(new Error().stack).includes(scriptPrefix);
  for (const [holder, name, position] of SHARED_METHODS) {
    const real = Reflect.get(holder, name) as Method;
    const watched: Method = function (...args) {
      const { current } = Surroundings;
      if (current !== undefined || isProject())
        args[position] = localesOr(args[position], () => current?.read("locale", name) ?? USUAL.locale);
      return real.apply(this, args);
    };
    Reflect.set(holder, name, watched);
  }
}
