import type { Ends, Events, Metric, MetricsBuilder, PlayerTicks, Ticks } from "./types.js";

/** The latest value of each field that `probe.sample` was given, or an event's data. Write your own types to say more. */
export type Values = Readonly<Record<string, number>>;

/** The types of what an existing game gives its probe. Where one is left out, its fields are taken for numbers. */
export interface ProbeTypes {
  readonly player?: object;
  readonly team?: object;
  readonly input?: unknown;
  readonly outcome?: unknown;
  /** Each event's data, by name. */
  readonly events?: object;
}

/** One of the types, or its default. */
export type ProbeType<T extends ProbeTypes, Name extends keyof ProbeTypes, Default = Values> = Name extends keyof T
  ? unknown extends T[Name]
    ? Default
    : undefined extends T[Name]
      ? Default
      : T[Name]
  : Default;

/** A seat's samples. */
export type SampledPlayer<T extends ProbeTypes> = ProbeType<T, "player"> & { readonly seat: number };

/** The server's samples that name no seat, and the seats that are playing. */
export type SampledState<T extends ProbeTypes> = ProbeType<T, "team"> & {
  readonly players: readonly SampledPlayer<T>[];
};

/** What the functions of an existing game's metrics see beside their subject. */
export interface SampledMoment<T extends ProbeTypes> {
  readonly state: SampledState<T>;
  /** How long the match has run. */
  readonly seconds: number;
  /** What `probe.end` was given. Undefined until it is called. */
  readonly outcome: ProbeType<T, "outcome"> | undefined;
}

type EventsOf<T extends ProbeTypes> = ProbeType<T, "events", Readonly<Record<string, Values>>>;

/** What the `metrics` function of an existing game's config is handed. */
export interface SampledMetricsBuilder<T extends ProbeTypes = ProbeTypes>
  extends Pick<MetricsBuilder<never>, "ratio" | "percent" | "perMinute"> {
  readonly player: {
    /** An event. Its owner is a field, or what a function returns. Default: the client that emitted it, or its `seat`. */
    on<Name extends keyof EventsOf<T> & string>(
      event: Name,
      owner?:
        | (keyof EventsOf<T>[Name] & string)
        | ((data: EventsOf<T>[Name], at: SampledMoment<T>) => number | null | readonly number[]),
    ): Events<"player", EventsOf<T>[Name], SampledMoment<T>>;
    /** Each seat's samples, 60 times a second. */
    readonly ticks: PlayerTicks<SampledPlayer<T>, SampledMoment<T> & { readonly before: SampledPlayer<T> | undefined }>;
    /** Each seat that is there when the match stops. */
    readonly end: Ends<"player", SampledPlayer<T>, SampledMoment<T>>;
  };
  readonly team: {
    on<Name extends keyof EventsOf<T> & string>(event: Name): Events<"team", EventsOf<T>[Name], SampledMoment<T>>;
    /** The server's samples, 60 times a second. */
    readonly ticks: Ticks<"team", SampledState<T>, SampledMoment<T>>;
    /** The server's samples, when the match stops. */
    readonly end: Ends<"team", SampledState<T>, SampledMoment<T>>;
  };
}

/** Declares what to measure in an existing game's matches, by category and name. */
export type SampledMetrics<T extends ProbeTypes = ProbeTypes> = (
  m: SampledMetricsBuilder<T>,
) => Readonly<Record<string, Readonly<Record<string, Metric>>>>;
