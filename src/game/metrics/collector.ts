import { describeThrown } from "../call.js";
import type { Model } from "../model.js";
import { type Player, playerAt, type State, type Tick } from "../tick.js";
import { type Metrics, plansOf } from "./define.js";
import { type Listener, type Meter, Run, type Sample, TEAM } from "./run.js";
import type { Scope } from "./types.js";

export type { Sample };

/** One match's samples, under "category.name" and "category.name[key]". */
export interface MatchMetrics {
  team: Record<string, Sample>;
  /** For every seat that ever played. */
  players: Record<number, Record<string, Sample>>;
  /** The metrics that anything fed. */
  fed: string[];
}

/** Feeds a game's metrics with one match. What a metric throws comes out as an error that names it. */
export class MetricsCollector {
  readonly #model: Model;
  readonly #run: Run;
  readonly #meters: { readonly name: string; readonly scope: Scope; readonly meter: Meter }[] = [];
  #previous: State;
  #hasBegun = false;

  constructor(model: Model, metrics: Metrics) {
    this.#model = model;
    this.#run = new Run(model.state.create(), model.game.tickRate);
    this.#previous = model.state.create();
    for (const [name, { scope, open }] of plansOf(metrics)) {
      this.#run.metric = name;
      this.#meters.push({ name, scope, meter: this.#run.meter(open) });
    }
  }

  /** Takes each confirmed tick, in order, from tick 0. Metrics see copies, so that they cannot change the match. */
  watch(tick: Tick): void {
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
    // Tick 0 is `setup`, which takes no time.
    if (tick.number > 0) this.#feedTick(tick);
    for (const { name, data, seat } of tick.events) {
      const listeners = run.events.get(name);
      if (listeners !== undefined) this.#feed(listeners, model.events.of(name).ops.clone(data), seat ?? TEAM);
    }
  }

  /** The match so far, as if it stopped now. It may be asked at any time, and changes nothing. */
  result(): MatchMetrics {
    const run = this.#run;
    const { state } = run.at;
    for (const kept of run.emptiedAtEnd) kept.clear();
    if (this.#hasBegun) {
      this.#feed(run.ends.team, state, TEAM);
      for (const player of state.players) this.#feed(run.ends.player, player, player.seat);
    }
    return {
      team: this.#read("team", TEAM),
      players: Object.fromEntries([...run.seats].map((seat) => [seat, this.#read("player", seat)])),
      fed: this.#meters.filter(({ meter }) => meter.isFed()).map(({ name }) => name),
    };
  }

  #feedTick(tick: Tick): void {
    const run = this.#run;
    const { at } = run;
    const { players } = at.state;
    this.#feed(run.ticks.team, at.state, TEAM);
    for (let index = 0; index < players.length; index++) {
      const player = players[index] as Player;
      const { seat } = player;
      at.before = playerAt(this.#previous, seat);
      // A seat can change hands within one tick.
      for (const join of tick.joins) if (join.seat === seat) at.before = undefined;
      if (at.before === undefined) run.seats.add(seat);
      run.teleported = false;
      for (const { by, key } of tick.teleports) if (by === "seat" && key === seat) run.teleported = true;
      this.#feed(run.ticks.player, player, seat);
    }
  }

  #feed(listeners: readonly Listener[], item: unknown, owner: number): void {
    let index = 0;
    try {
      for (; index < listeners.length; index++) (listeners[index] as Listener).sink(item, owner, null);
    } catch (cause) {
      throw this.#failure((listeners[index] as Listener).metric, cause);
    }
  }

  #read(wanted: Scope, owner: number): Record<string, Sample> {
    const samples: Record<string, Sample> = {};
    for (const { name, scope, meter } of this.#meters) {
      if (scope !== wanted) continue;
      for (const [key, [sum, weight]] of meter.read(owner)) {
        if (!Number.isFinite(sum + weight)) throw this.#failure(name, new RangeError("its sum is not finite."));
        samples[key === null ? name : `${name}[${key}]`] = [sum, weight];
      }
    }
    return samples;
  }

  #failure(metric: string, cause: unknown): Error {
    const why = cause instanceof Error ? cause.message : describeThrown(cause);
    return new Error(`The metric ${metric} failed at tick ${this.#run.tick}: ${why}`, { cause });
  }
}
