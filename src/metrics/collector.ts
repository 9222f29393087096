import type { Player, State } from "../game/state.js";
import { playerAt } from "../game/state.js";
import { describeThrown } from "../simulate/call.js";
import { type MetricPlans, plansOf } from "./define.js";
import { type Listener, MetricsRun, type Opened, type Sample, TEAM } from "./run.js";
import type { Scope } from "./types.js";
import type { WatchedModel, WatchedTick } from "./watched.js";

export type { Sample };

/** One match's samples, under "category.name" and "category.name[key]". */
export interface MatchMetrics {
  team: Record<string, Sample>;
  /** For every seat that ever played. */
  players: Record<number, Record<string, Sample>>;
  /** The metrics that anything fed. */
  fed: string[];
}

interface CollectorOptions {
  /** Takes a metric's first error, in place of its being thrown. That metric is left out from then on, and the others go on. */
  readonly onFailure?: (error: Error) => void;
  /** Whether a metric that writes to the copies, which the other metrics read too, is an error. It costs a comparison a tick. */
  readonly refusesWrites?: boolean;
  /** How a message names a tick. Default: by its number. */
  readonly nameTick?: (tick: number) => string;
}

const WROTE = "it changed the item or the state, which other metrics read too. Work on a copy, as toSorted() does.";

/** Feeds a game's metrics with one match. What a metric throws comes out as an error that names it. */
export class MetricsCollector {
  readonly #model: WatchedModel;
  readonly #run: MetricsRun;
  readonly #meters: (Opened & { readonly name: string; readonly scope: Scope })[] = [];
  readonly #options: CollectorOptions;
  readonly #failed = new Set<string>();
  #previous: State;
  #hasBegun = false;

  constructor(model: WatchedModel, metrics: MetricPlans, options: CollectorOptions = {}) {
    this.#options = options;
    this.#model = model;
    this.#run = new MetricsRun(model.state.create(), model.game.tickRate);
    this.#previous = model.state.create();
    for (const [name, { scope, open }] of plansOf(metrics)) {
      this.#run.metric = name;
      this.#meters.push({ name, scope, ...this.#run.open(open) });
    }
  }

  /** Takes each confirmed tick, in order, from tick 0. Metrics see copies, so that they cannot change the match. */
  watch(tick: WatchedTick): void {
    const model = this.#model;
    const run = this.#run;
    const { at } = run;
    const spare = this.#previous;
    this.#previous = at.state;
    at.state = model.state.copy(spare, tick.state);
    at.seconds = tick.number / run.tickRate;
    at.outcome = tick.ended ? model.outcome.clone(tick.outcome ?? model.outcome.create()) : undefined;
    run.tick = tick.number;
    this.#hasBegun = true;
    this.#feedAll(tick);
    if (!this.#options.refusesWrites || model.state.equal(at.state, tick.state)) return;
    // Feeding the tick again, with a comparison after each metric, finds the one that wrote.
    at.state = model.state.clone(tick.state);
    this.#feedAll(tick, () => model.state.equal(at.state, tick.state));
    throw new Error(`A metric failed at tick ${run.tick}: ${WROTE}`);
  }

  /** Whether any metric reads an event. */
  listensTo(event: string): boolean {
    return this.#run.events.has(event);
  }

  /** The match so far, as if it stopped now. It may be asked at any time, and changes nothing. */
  result(): MatchMetrics {
    const run = this.#run;
    const { state } = run.at;
    for (const kept of run.emptiedAtEnd) kept.clear();
    if (this.#hasBegun) {
      const original = this.#options.refusesWrites ? this.#model.state.clone(state) : undefined;
      const isIntact = original && (() => this.#model.state.equal(state, original));
      this.#feed(run.ends.team, state, TEAM, isIntact);
      for (const player of state.players) this.#feed(run.ends.player, player, player.seat, isIntact);
    }
    const hasNoneLeft = this.#meters.length > 0 && this.#meters.every((one) => !this.#works(one));
    const seats = hasNoneLeft ? [] : [...run.seats];
    return {
      team: this.#read("team", TEAM),
      players: Object.fromEntries(seats.map((seat) => [seat, this.#read("player", seat)])),
      fed: this.#meters.filter(({ meter }) => meter.isFed()).map(({ name }) => name),
    };
  }

  #feedAll(tick: WatchedTick, isIntact?: () => boolean): void {
    // Tick 0 is `setup`, which takes no time.
    if (tick.number > 0) this.#feedTick(tick, isIntact);
    for (const { name, data, seat } of tick.events) {
      const listeners = this.#run.events.get(name);
      if (listeners === undefined) continue;
      const { ops } = this.#model.events.of(name);
      const copy = ops.clone(data);
      const areIntact = this.#options.refusesWrites ? () => ops.equal(copy, data) && isIntact?.() !== false : undefined;
      this.#feed(listeners, copy, seat ?? TEAM, areIntact);
    }
  }

  #feedTick(tick: WatchedTick, isIntact?: () => boolean): void {
    const run = this.#run;
    const { at } = run;
    const { players } = at.state;
    this.#feed(run.ticks.team, at.state, TEAM, isIntact);
    for (let index = 0; index < players.length; index++) {
      const player = players[index] as Player;
      const { seat } = player;
      at.before = playerAt(this.#previous, seat);
      // A seat can change hands within one tick.
      for (const join of tick.joins) if (join.seat === seat) at.before = undefined;
      if (at.before === undefined) run.seats.add(seat);
      run.teleported = false;
      for (const { by, key } of tick.teleports) if (by === "seat" && key === seat) run.teleported = true;
      this.#feed(run.ticks.player, player, seat, isIntact);
    }
  }

  #feed(listeners: readonly Listener[], item: unknown, owner: number, isIntact?: () => boolean): void {
    for (let index = 0; index < listeners.length; index++) {
      const listener = listeners[index] as Listener;
      if (listener.hasFailed) continue;
      try {
        listener.sink(item, owner, null);
        if (isIntact?.() === false) throw new TypeError(WROTE);
      } catch (cause) {
        listener.hasFailed = true;
        this.#fail(listener.metric, cause);
      }
    }
  }

  /** Whether a metric is still valid. One that missed an item would be silently wrong, as would any derived from it. */
  #works({ name, listeners }: Opened & { readonly name: string }): boolean {
    return !this.#failed.has(name) && !listeners.some(({ hasFailed }) => hasFailed);
  }

  #read(wanted: Scope, owner: number): Record<string, Sample> {
    const samples: Record<string, Sample> = {};
    for (const one of this.#meters) {
      const { name, scope, meter } = one;
      if (scope !== wanted || !this.#works(one)) continue;
      const read = [...meter.read(owner)];
      if (read.every(([, [sum, weight]]) => Number.isFinite(sum + weight)))
        for (const [key, [sum, weight]] of read) samples[key === null ? name : `${name}[${key}]`] = [sum, weight];
      else this.#fail(name, new RangeError("its sum is not finite."));
    }
    return samples;
  }

  #fail(metric: string, cause: unknown): void {
    const why = cause instanceof Error ? cause.message : describeThrown(cause);
    const { onFailure, nameTick = (tick) => `tick ${tick}` } = this.#options;
    const error = new Error(`The metric ${metric} failed at ${nameTick(this.#run.tick)}: ${why}`, { cause });
    if (onFailure === undefined) throw error;
    if (this.#failed.has(metric)) return;
    this.#failed.add(metric);
    onFailure(error);
  }
}
