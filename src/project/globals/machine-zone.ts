import { localesOr, zonedOptions } from "./machine-locale.js";
import { type Surroundings, USUAL } from "./surroundings.js";

type Method = (this: Date, ...args: unknown[]) => unknown;

const RealDate = Date;
const REAL = Date.prototype as unknown as Readonly<Record<string, Method>>;
const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
const UNITS = ["FullYear", "Month", "Date", "Hours", "Minutes", "Seconds", "Milliseconds"];

/** A date in ISO form without a time is in UTC. With a time and no offset, it is local. */
const ISO_DATE = /^(?:[+-]\d{6}|\d{4})(?:-\d\d){0,2}$/;
const ISO_LOCAL_TIME = /^[+-]?[\d-]+T[\d:.]+$/i;
const NAMES_ZONE = /(?<![a-z])(?:Z|UTC?|GMT|[ECMP][SD]T)(?![a-z])|:\d\d(?:\.\d+)?\s*(?:[AP]M\s*)?[+-]\d/i;

const offsetFormats = new Map<string, Intl.DateTimeFormat>();

/** How far a zone's clocks are ahead of UTC at a time. */
function offsetMs(timeZone: string, timeMs: number): number {
  if (timeZone === USUAL.timeZone || Number.isNaN(new RealDate(timeMs).getTime())) return 0;
  const format = offsetFormats.get(timeZone) ?? new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  offsetFormats.set(timeZone, format);
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(timeMs)) ?? [];
  return (sign === "-" ? -MINUTE_MS : MINUTE_MS) * (60 * Number(hours) + Number(minutes));
}

/** The time at which a zone's clocks show `shownMs`. A skipped or repeated hour takes the offset before the change. */
function timeShowing(timeZone: string, shownMs: number): number {
  const [before, after] = [offsetMs(timeZone, shownMs - DAY_MS), offsetMs(timeZone, shownMs + DAY_MS)];
  const fits = (offset: number): boolean => offsetMs(timeZone, shownMs - offset) === offset;
  return shownMs - (before === after || fits(before) || !fits(after) ? before : after);
}

/** A date whose UTC fields are what a zone's clocks show at `date`. */
function shownAt(timeZone: string, date: Date): Date {
  const timeMs = RealDate.prototype.getTime.call(date);
  return new RealDate(timeMs + offsetMs(timeZone, timeMs));
}

/** The two halves of what `toString` gives. */
function describe(timeZone: string, date: Date): [day: string, time: string] | undefined {
  const shown = shownAt(timeZone, date);
  if (Number.isNaN(shown.getTime())) return undefined;
  const [weekday, day, month, year, time] = shown.toUTCString().split(/,? /);
  const aheadMs = shown.getTime() - date.getTime();
  const offset = new RealDate(Math.abs(aheadMs)).toISOString().slice(11, 16).replace(":", "");
  const zone = timeZone === USUAL.timeZone ? "Coordinated Universal Time" : timeZone;
  return [`${weekday} ${month} ${day} ${year}`, `${time} GMT${aheadMs < 0 ? "-" : "+"}${offset} (${zone})`];
}

function localMethods(surroundings: Surroundings): Record<string, Method> {
  const methods: Record<string, Method> = {};
  const define = (name: string, method: (date: Date, timeZone: string, args: unknown[]) => unknown): void => {
    methods[name] = function (...args) {
      return method(this, surroundings.read("timeZone", `Date's ${name}`), args);
    };
  };
  for (const unit of [...UNITS, "Day"])
    define(`get${unit}`, (date, zone) => REAL[`getUTC${unit}`]?.call(shownAt(zone, date)));
  for (const unit of UNITS) {
    define(`set${unit}`, (date, zone, args) =>
      date.setTime(timeShowing(zone, REAL[`setUTC${unit}`]?.apply(shownAt(zone, date), args) as number)),
    );
  }
  define("getYear", (date, zone) => shownAt(zone, date).getUTCFullYear() - 1900);
  define("getTimezoneOffset", (date, zone) => (date.getTime() - shownAt(zone, date).getTime()) / MINUTE_MS);
  define("toString", (date, zone) => describe(zone, date)?.join(" ") ?? "Invalid Date");
  define("toDateString", (date, zone) => describe(zone, date)?.[0] ?? "Invalid Date");
  define("toTimeString", (date, zone) => describe(zone, date)?.[1] ?? "Invalid Date");
  for (const name of ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"]) {
    methods[name] = function (given, options) {
      const locales = localesOr(given, () => surroundings.read("locale", name));
      return REAL[name]?.call(this, locales, zonedOptions(options, surroundings, name));
    };
  }
  return methods;
}

/** A `Date` that has the present of `Clocked`, and whose local time is that of the machine's time zone. */
export function withTimeZone(Clocked: DateConstructor, surroundings: Surroundings): DateConstructor {
  const fromLocal = (shownMs: number, name: string): number =>
    timeShowing(surroundings.read("timeZone", name), shownMs);
  const parse = (value: unknown, name = "Date.parse"): number => {
    const text = `${value}`;
    const bare = text.replace(/\(.*?(?:\)|$)/g, "");
    if (ISO_DATE.test(text) || NAMES_ZONE.test(bare) || Number.isNaN(RealDate.parse(text))) return RealDate.parse(text);
    return fromLocal(RealDate.parse(ISO_LOCAL_TIME.test(text) ? `${text}Z` : `${bare} UTC`), name);
  };
  function LocalDate(...parts: unknown[]): Date | string {
    if (new.target === undefined) return prototype.toString.call(new RealDate(Clocked()));
    let args = parts;
    if (parts.length > 1) args = [fromLocal(RealDate.UTC(...(parts as [number, number])), "new Date")];
    else if (typeof parts[0] === "string") args = [parse(parts[0], "new Date")];
    return Reflect.construct(Clocked, args, new.target);
  }
  const prototype: Date = Object.create(RealDate.prototype);
  for (const [name, value] of Object.entries({ ...localMethods(surroundings), constructor: LocalDate }))
    Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
  Object.defineProperty(LocalDate, Symbol.hasInstance, {
    // A date from `structuredClone` or from one of Node's modules is a date too.
    value(this: unknown, value: unknown): boolean {
      return Function.prototype[Symbol.hasInstance].call(this === LocalDate ? RealDate : this, value);
    },
  });
  const statics = { prototype, parse: (text: unknown) => parse(text), UTC: Clocked.UTC, now: Clocked.now };
  return Object.assign(LocalDate, statics) as unknown as DateConstructor;
}
