import type { Model } from "../game/model.js";
import { type Field, MAX_SEATS, nodeOf, type Schema } from "../schema/t.js";
import { structFields, unwrapped } from "../schema/walk.js";
import { didYouMean } from "../text/nearest.js";
import { divide, type Feed, type Measure, totalIn } from "./measure.js";
import { TEAM } from "./run.js";
import { clockOf, feedOf, ItemStream } from "./series.js";
import type { Scope } from "./types.js";

/** Says whose an event is: a seat, a list of seats or null. `emitter` is a seat, or `TEAM`. */
export type Owner = (data: unknown, at: unknown, emitter: number) => unknown;

/** What a builder knows of a game. Fields are undefined where there is no schema to check their names against. */
export interface Subject {
  readonly playerFields?: readonly Field[];
  readonly stateFields?: readonly Field[];
  /** Throws if there can be no such event. */
  fieldsOfEvent(event: string): readonly Field[] | undefined;
  /** `given` is not a function. */
  ownerOf(event: string, given: unknown): Owner;
}

interface Side {
  readonly ticks: ItemStream;
  readonly end: ItemStream;
}

/** Builds the object that users see as a `MetricsBuilder`. */
export function builderFor(model: Model): object {
  const fieldsOfEvent = (event: string): readonly Field[] => {
    if (!model.events.byName.has(event)) throw new TypeError(`A metric's event ${model.events.unknown(event)}`);
    const node = unwrapped(nodeOf(model.game.events?.[event] as Schema));
    if (node.kind !== "union") return structFields(node);
    const [first = [], ...others] = node.variants.map((variant) => variant.node.fields);
    const isIn = ({ name, node: own }: Field, fields: readonly Field[]): boolean =>
      fields.some((field) => field.name === name && unwrapped(field.node).kind === unwrapped(own).kind);
    return first.filter((field) => others.every((fields) => isIn(field, fields)));
  };
  return builderOf({
    playerFields: structFields(nodeOf(model.playerSchema)),
    stateFields: structFields(nodeOf(model.stateSchema)),
    fieldsOfEvent,
    ownerOf: (event, given) => ownerOf(event, fieldsOfEvent(event), given),
  });
}

/** Builds the series and the ways to divide them, for any kind of game. */
export function builderOf(subject: Subject): Readonly<Record<Scope, Side> & Record<string, unknown>> {
  const events = (scope: Scope, event: string, given: unknown): ItemStream => {
    const fields = subject.fieldsOfEvent(event);
    const source = { when: "event", scope, event } as const;
    if (scope === "team" && given !== undefined) {
      throw new TypeError(`m.team.on("${event}") takes no owner. Use m.player.on for that.`);
    }
    const feed = feedOf(source);
    const connect: Feed["connect"] =
      scope === "team"
        ? (run, sink) => feed.connect(run, (data) => sink(data, TEAM, null))
        : owned(feed, typeof given === "function" ? (data, at) => given(data, at) : subject.ownerOf(event, given));
    return new ItemStream({ ...feed, connect }, fields);
  };
  const side = (scope: Scope, fields: readonly Field[] | undefined): Side & { on: unknown } => ({
    on: (event: string, owner?: unknown) => events(scope, event, owner),
    ticks: new ItemStream(feedOf({ when: "tick", scope }), fields),
    end: new ItemStream(feedOf({ when: "end", scope }), fields),
  });
  return {
    player: side("player", subject.playerFields),
    team: side("team", subject.stateFields),
    ratio: (part: unknown, whole: unknown) => divide("ratio", part, whole, {}),
    percent: (part: unknown, whole: unknown) => divide("percent", part, whole, { factor: 100, unit: "%" }),
    perMinute(total: unknown): Measure {
      const { scope, unit } = totalIn(total, "perMinute");
      return divide("perMinute", total, clockOf(scope).minutes, { unit: `${unit ?? ""}/min`, isClock: true });
    },
  };
}

function owned(feed: Feed, owner: Owner): Feed["connect"] {
  return (run, sink) =>
    feed.connect(run, (data, emitter) => {
      const found = owner(data, run.at, emitter);
      if (found === null) return;
      for (const seat of Array.isArray(found) ? found : [found]) {
        if (!Number.isInteger(seat) || seat < 0 || seat >= MAX_SEATS) {
          throw new TypeError(`its owner is ${String(seat)}, not a seat, a list of seats or null.`);
        }
        sink(data, seat, null);
      }
    });
}

function ownerOf(event: string, fields: readonly Field[], given: unknown): Owner {
  const seats = fields.filter(({ node }) => unwrapped(node).kind === "seat").map(({ name }) => name);
  const calls = seats.map((name) => `m.player.on("${event}", "${name}")`);
  const choices = calls.length === 0 ? "Give a function that returns a seat." : `Write ${calls.join(" or ")}.`;
  if (given === undefined) {
    return (_data, _at, emitter) => {
      if (emitter !== TEAM) return emitter;
      throw new TypeError(`no player's rule emitted "${event}", so m.player.on needs an owner. ${choices}`);
    };
  }
  if (typeof given === "string" && seats.includes(given)) return (data) => (data as Record<string, unknown>)[given];
  const hint = didYouMean(String(given), seats) || ` ${choices}`;
  throw new TypeError(`The event "${event}" has no t.seat() field "${String(given)}" to be its owner.${hint}`);
}
