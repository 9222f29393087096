import type { Player, State } from "../game/state.js";

/** A value is `sum / weight`, and there is none at a weight of 0. Adding samples pools them. */
export type Sample = [sum: number, weight: number];

/** The owner of the team's metrics, in place of a seat. */
export const TEAM = -1;

/** Takes one item of a series. */
export type Sink = (item: unknown, owner: number, key: string | null) => void;

/** One metric in one match. */
export interface Meter {
  isFed(): boolean;
  /** An owner's samples by key. The total is always there, under null. */
  read(owner: number): Map<string | null, Sample>;
}

/** Where items come from. */
export interface Source {
  readonly when: "event" | "tick" | "end";
  readonly scope: "player" | "team";
  readonly event?: string;
}

/** A sink, with the metric to blame for what it throws. */
export interface Listener {
  readonly metric: string;
  readonly sink: Sink;
  hasFailed: boolean;
}

/** A meter, with every listener that its figures depend on. */
export interface Opened {
  readonly meter: Meter;
  readonly listeners: readonly Listener[];
}

/** What the meters of one match share. */
export class MetricsRun {
  /** What the project's functions see. */
  readonly at: { state: State; seconds: number; outcome: unknown; before: Player | undefined };
  readonly tickRate: number;
  /** Every seat that has played. */
  readonly seats = new Set<number>();
  tick = 0;
  /** Whether the player being measured teleported in this tick. */
  teleported = false;
  /** The metric being opened or fed. */
  metric = "";
  readonly events = new Map<string, Listener[]>();
  readonly ticks = { player: [] as Listener[], team: [] as Listener[] };
  readonly ends = { player: [] as Listener[], team: [] as Listener[] };
  /**
   * The tallies that the end of a match feeds. They are emptied each time, because a live match is asked for results
   * often.
   */
  readonly emptiedAtEnd: { clear(): void }[] = [];
  readonly #meters = new Map<unknown, Opened>();
  /** The listeners of the meter being opened. */
  #used: Listener[] = [];

  constructor(state: State, tickRate: number) {
    this.at = { state, seconds: 0, outcome: undefined, before: undefined };
    this.tickRate = tickRate;
  }

  listen({ when, scope, event = "" }: Source, sink: Sink): void {
    const listener = { metric: this.metric, sink, hasFailed: false };
    this.#used.push(listener);
    if (when === "event") this.events.set(event, [...(this.events.get(event) ?? []), listener]);
    else (when === "tick" ? this.ticks : this.ends)[scope].push(listener);
  }

  /** A total that several metrics use is fed once. */
  meter(open: (run: MetricsRun) => Meter): Meter {
    return this.open(open).meter;
  }

  /** Like `meter`, but also returns the meter's listeners. */
  open(open: (run: MetricsRun) => Meter): Opened {
    const outer = this.#used;
    this.#used = [];
    const opened = this.#meters.get(open) ?? { meter: open(this), listeners: this.#used };
    this.#meters.set(open, opened);
    outer.push(...opened.listeners);
    this.#used = outer;
    return opened;
  }
}
