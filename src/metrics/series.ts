import type { Field } from "../schema/t.js";
import { didYouMean } from "../text/nearest.js";
import { divide, type Feed, Measure } from "./measure.js";
import { Memory } from "./memory.js";
import type { MetricsRun, Sink } from "./run.js";
import { type Fold, Tally } from "./tally.js";
import type { Scope } from "./types.js";

const MAX_KEY_LENGTH = 64;
const SERIES_NAMES = { event: "on(event)", tick: "ticks", end: "end" };

type ItemReader = (item: unknown, at: unknown) => unknown;
const one = (): number => 1;

/** Implements the public type `Series`. */
export class ItemStream {
  readonly feed: Feed;
  /** Undefined after `each`, whose items have no schema. */
  readonly #fields: readonly Field[] | undefined;

  constructor(feed: Feed, fields: readonly Field[] | undefined) {
    this.feed = feed;
    this.#fields = fields;
  }

  where(test: unknown): ItemStream {
    const read = this.#reader(test, "where");
    return this.#through(({ at }, sink) => (item, owner, key) => {
      if (read(item, at)) sink(item, owner, key);
    });
  }

  by(key: unknown): ItemStream {
    if (this.feed.isKeyed) throw new TypeError("A series takes one by(). Join two keys in one function.");
    const read = this.#reader(key, "by");
    const { feed } = this.#through(({ at }, sink) => (item, owner) => {
      const text = String(plain(read(item, at)));
      if (text.length > MAX_KEY_LENGTH) throw new RangeError(`it has a key of over ${MAX_KEY_LENGTH} characters.`);
      sink(item, owner, text);
    });
    return new ItemStream({ ...feed, isKeyed: true }, this.#fields);
  }

  each(parts: unknown): ItemStream {
    const read = this.#reader(parts, "each");
    const { feed } = this.#through(({ at }, sink) => (item, owner, key) => {
      for (const part of read(item, at) as unknown[]) sink(part, owner, key);
    });
    return new ItemStream(feed, undefined);
  }

  count(): Measure {
    return this.#fold("sum", one);
  }

  sum(value: unknown): Measure {
    return this.#fold("sum", value);
  }

  mean(value: unknown): Measure {
    return this.#fold("mean", value);
  }

  min(value: unknown): Measure {
    return this.#fold("min", value);
  }

  max(value: unknown): Measure {
    return this.#fold("max", value);
  }

  distinct(value: unknown): Measure {
    const read = this.#reader(value, "distinct");
    return this.#through((run, sink) => {
      const memory = new Memory<true>();
      if (this.feed.source.when === "end") run.emptiedAtEnd.push(memory);
      return (item, owner, key) => {
        const found = plain(read(item, run.at));
        if (memory.add(owner, key === null ? found : JSON.stringify([key, found]), true)) sink(item, owner, key);
      };
    }).count();
  }

  seconds(): Measure {
    this.#require("tick", "seconds");
    return this.#fold("sum", one, 1).unit("s");
  }

  percentOfTime(): Measure {
    this.#require("tick", "percentOfTime");
    const { ticks } = clockOf(this.feed.source.scope);
    return divide("percentOfTime", this.count(), ticks, { factor: 100, unit: "%", isClock: true });
  }

  percentOfMatches(test: unknown, options: unknown = {}): Measure {
    const { yesOrNo: isYesOrNo = true, ...others } = Object(options);
    if (typeof options !== "object" || typeof isYesOrNo !== "boolean" || Object.keys(others).length > 0) {
      throw new TypeError("percentOfMatches takes one option, as in percentOfMatches(test, { yesOrNo: false }).");
    }
    this.#require("end", "percentOfMatches");
    const read = this.#reader(test, "percentOfMatches");
    const { plan } = folded(this.feed, "mean", (item, at) => 100 * shareIn(read(item, at)));
    return new Measure({ ...plan, unit: "%", isYesOrNo });
  }

  distance(between: (from: unknown, to: unknown) => unknown): Measure {
    const { when, scope } = this.feed.source;
    if (when !== "tick" || scope !== "player" || typeof between !== "function") {
      throw new TypeError("distance takes a function, as in m.player.ticks.distance((from, to) => …).");
    }
    return this.#through((run, sink) => (item, owner, key) => {
      const { before } = run.at;
      if (before !== undefined && !run.teleported) sink(between(before, item), owner, key);
    }).sum((length: unknown) => length);
  }

  secondsUntil(end: ItemStream, pairedBy?: unknown): Measure {
    this.#require("event", "secondsUntil");
    if (!(end instanceof ItemStream) || end.feed.source.scope !== this.feed.source.scope || end.feed.isKeyed) {
      throw new TypeError("secondsUntil joins two series of m.player, or two of m.team. Only the first may have by().");
    }
    end.#require("event", "secondsUntil");
    const startId = this.#reader(pairedBy ?? one, "secondsUntil");
    const endId = end.#reader(pairedBy ?? one, "secondsUntil");
    const connect = (run: MetricsRun, sink: Sink): void => {
      const starts = new Memory<{ tick: number; key: string | null }>();
      // The end listens first, so that an event which is both gives the time from each to the next.
      end.feed.connect(run, (item, owner) => {
        const start = starts.take(owner, plain(endId(item, run.at)));
        if (start !== undefined) sink(run.tick - start.tick, owner, start.key);
      });
      this.feed.connect(run, (item, owner, key) => {
        starts.add(owner, plain(startId(item, run.at)), { tick: run.tick, key });
      });
    };
    return folded({ ...this.feed, connect }, "mean", (ticks) => ticks, 1).unit("s");
  }

  #require(when: keyof typeof SERIES_NAMES, caller: string): void {
    if (this.feed.source.when === when) return;
    throw new TypeError(`${caller} works on ${SERIES_NAMES[when]}, of m.player or m.team.`);
  }

  #fold(fold: Fold, value: unknown, perSeconds?: number): Measure {
    return folded(this.feed, fold, this.#reader(value, fold), perSeconds);
  }

  #through(stage: (run: MetricsRun, sink: Sink) => Sink): ItemStream {
    const { feed } = this;
    return new ItemStream({ ...feed, connect: (run, sink) => feed.connect(run, stage(run, sink)) }, this.#fields);
  }

  #reader(given: unknown, caller: string): ItemReader {
    if (typeof given === "function") return given as ItemReader;
    if (typeof given !== "string") throw new TypeError(`${caller} takes a field's name or a function.`);
    const names = this.#fields?.map(({ name }) => name);
    if (names?.includes(given) === false) {
      const { event, scope } = this.feed.source;
      const subject = event === undefined ? (scope === "team" ? "The state" : "A player") : `The event "${event}"`;
      throw new TypeError(`${subject} has no field "${given}".${didYouMean(given, names)}`);
    }
    return (item) => (item as Record<string, unknown>)[given];
  }
}

/** With `perSeconds`, the values are ticks, and are read in spans of that length. */
function folded(feed: Feed, fold: Fold, read: ItemReader, perSeconds?: number): Measure {
  const { source, isKeyed } = feed;
  const isTotal = fold === "sum";
  const isAtEnd = source.when === "end";
  const open = (run: MetricsRun): Tally => {
    const tally = new Tally(fold, perSeconds === undefined ? 1 : perSeconds * run.tickRate);
    const { at } = run;
    if (isAtEnd) run.emptiedAtEnd.push(tally);
    feed.connect(run, (item, owner, key) => tally.add(owner, key, read(item, at)));
    return tally;
  };
  const absentKey = isTotal ? "zero" : "none";
  return new Measure({ scope: source.scope, unit: null, isTotal, isKeyed, isAtEnd, absentKey, isYesOrNo: false, open });
}

/** The feed of all that comes from a source. */
export function feedOf(source: Feed["source"]): Feed {
  return { source, isKeyed: false, connect: (run, sink) => run.listen(source, sink) };
}

const clocks: Partial<Record<Scope, { ticks: Measure; minutes: Measure }>> = {};

/** How long an owner has played. Every rate and share uses these, so that a match counts its ticks only twice. */
export function clockOf(scope: Scope): { ticks: Measure; minutes: Measure } {
  const feed = feedOf({ when: "tick", scope });
  clocks[scope] ??= { ticks: folded(feed, "sum", one), minutes: folded(feed, "sum", one, 60) };
  return clocks[scope];
}

function shareIn(value: unknown): number {
  if (typeof value === "boolean" || (typeof value === "number" && value >= 0 && value <= 1)) return Number(value);
  throw new TypeError(`it found ${String(value)} where true, false or a number from 0 to 1 must be.`);
}

function plain(value: unknown): unknown {
  if (typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)) return value;
  throw new TypeError(`it found ${String(value)} where a string, a boolean or a finite number must be.`);
}
