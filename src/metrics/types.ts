import type { EventSchemas, GameSchemas, OutcomeOf, PlayerOf, StateOf } from "../game/types.js";
import type { DeepReadonly, Infer } from "../schema/t.js";

declare const SCOPE: unique symbol;
declare const TOTAL: unique symbol;

/** Whether a metric has a value for each seat, or one for all. */
export type Scope = "player" | "team";

/** What a metric's functions see beside their subject. It is reused, so keep nothing of it. */
export interface Moment<G extends GameSchemas> {
  /** As the tick left it. */
  readonly state: DeepReadonly<StateOf<G>>;
  /** How long the match has run. */
  readonly seconds: number;
  /** Undefined until the rules end the match. */
  readonly outcome: DeepReadonly<OutcomeOf<G>> | undefined;
}

type PlayerMoment<G extends GameSchemas> = Moment<G> & {
  /** This player a tick ago. Undefined on the tick of joining. */
  readonly before: DeepReadonly<PlayerOf<G>> | undefined;
};
type FieldOf<Item, Value> = { [Name in keyof Item & string]: Item[Name] extends Value ? Name : never }[keyof Item &
  string];
/** A field's name, or a function. */
type Read<Item, At, Value> = FieldOf<Item, Value> | ((item: Item, at: At) => Value);
type Key = string | number | boolean;
type DataOf<G, Name extends keyof EventSchemas<G>> = DeepReadonly<Infer<EventSchemas<G>[Name]>>;

/** One figure of a match. */
export interface Metric<S extends Scope = Scope> {
  readonly [SCOPE]: S;
  /** The same, with a unit for reports. */
  unit(unit: string): this;
}

/** A metric that adds up, and so can be divided by another. */
export interface Total<S extends Scope = Scope> extends Metric<S> {
  readonly [TOTAL]: true;
  /** The total as it stood at the latest of these events, which leaves out an unfinished level or round. */
  upTo(mark: { readonly [SCOPE]: "team"; count(): Total<"team"> }): Total<S>;
}

/** Things that happen in a match. Narrowing one makes another, and leaves the first as it was. */
export interface Series<S extends Scope, Item, At> {
  readonly [SCOPE]: S;
  where(test: Read<Item, At, boolean>): this;
  /** Also keeps a figure for each key. */
  by(key: Read<Item, At, Key>): this;
  /** Makes several items of each. */
  each<Part>(parts: (item: Item, at: At) => readonly Part[]): Series<S, Part, At>;
  count(): Total<S>;
  sum(value: Read<Item, At, number>): Total<S>;
  /** How many different values there were. */
  distinct(value: Read<Item, At, Key>): Total<S>;
  mean(value: Read<Item, At, number>): Metric<S>;
  min(value: Read<Item, At, number>): Metric<S>;
  max(value: Read<Item, At, number>): Metric<S>;
}

export interface Events<S extends Scope, Item, At> extends Series<S, Item, At> {
  /** The mean time to the same owner's next `end`, or to the next with the same value in the field `pairedBy`. */
  secondsUntil<Other>(end: Events<S, Other, At>, pairedBy?: FieldOf<Item, Key> & keyof Other): Metric<S>;
}

export interface Ticks<S extends Scope, Item, At> extends Series<S, Item, At> {
  seconds(): Total<S>;
  /** These ticks, out of all that the owner played. */
  percentOfTime(): Metric<S>;
}

export interface Ends<S extends Scope, Item, At> extends Series<S, Item, At> {
  /**
   * The share of matches of which something holds, such as a win. A number from 0 to 1 is a part of one, as in a draw.
   * It is a yes or no, with Wilson's interval, unless `yesOrNo` is false, as for the part of a map that was explored.
   */
  percentOfMatches(test: Read<Item, At, boolean | number>, options?: { readonly yesOrNo?: boolean }): Metric<S>;
}

export interface PlayerTicks<Player, At> extends Ticks<"player", Player, At> {
  /** Sums a measure from each tick to the next, but for joins and teleports. */
  distance(between: (from: Player, to: Player) => number): Total<"player">;
}

/** What `defineMetrics` hands its function. */
export interface MetricsBuilder<G extends GameSchemas> {
  readonly player: {
    /** An event. Its owner is a `t.seat()` field, or what a function returns. Default: the seat that emitted it. */
    on<Name extends keyof EventSchemas<G> & string>(
      event: Name,
      owner?:
        | FieldOf<DataOf<G, Name>, number | null>
        | ((data: DataOf<G, Name>, at: Moment<G>) => number | null | readonly number[]),
    ): Events<"player", DataOf<G, Name>, Moment<G>>;
    /** Each player, after each tick. */
    readonly ticks: PlayerTicks<DeepReadonly<PlayerOf<G>>, PlayerMoment<G>>;
    /** Each player who is there when the match stops. */
    readonly end: Ends<"player", DeepReadonly<PlayerOf<G>>, Moment<G>>;
  };
  readonly team: {
    on<Name extends keyof EventSchemas<G> & string>(event: Name): Events<"team", DataOf<G, Name>, Moment<G>>;
    /** The state, after each tick. */
    readonly ticks: Ticks<"team", DeepReadonly<StateOf<G>>, Moment<G>>;
    /** The state, when the match stops. */
    readonly end: Ends<"team", DeepReadonly<StateOf<G>>, Moment<G>>;
  };
  ratio<S extends Scope>(part: Total<S>, whole: Total<NoInfer<S>>): Metric<S>;
  percent<S extends Scope>(part: Total<S>, whole: Total<NoInfer<S>>): Metric<S>;
  /** For each minute that the owner played. */
  perMinute<S extends Scope>(total: Total<S>): Metric<S>;
}
