import type { Creation } from "../game/entities.js";
import type { Model } from "../game/model.js";
import type { Player, State } from "../game/state.js";
import { clear } from "../game/state.js";
import { placeCreation } from "../game/world-entities.js";
import type { CallObserver } from "./call.js";
import type { Journal } from "./journal.js";
import { LentView } from "./lent-view.js";
import type { LiveObjects } from "./opaque/live-objects.js";
import { opaqueSupport } from "./opaque/support.js";
import { bringPlatformsForward } from "./platforms.js";
import { stateAsSeen } from "./rewind.js";
import { RuleRunner } from "./rule-runner.js";
import type { GameEvent, MatchSetup, Move, Tick } from "./tick.js";

const MAX_KEPT_SIGHTS = 8;

/** Runs whole ticks: joins and leaves, the moves, then `step`. No result depends on the ticks that it ran before. */
export class Simulator {
  readonly rules: RuleRunner;
  /** Set for a game with a `t.opaque`. Whoever makes a simulator must release it. */
  readonly opaque: LiveObjects | undefined;
  /** The state between the moves and `step`. It only points at values that the tick and the one before own. */
  readonly #moved: State = { world: undefined, players: [] };
  /** What the moves see of the tick before. `step` takes over its copy of the world. */
  readonly #view: LentView;
  readonly #observer: CallObserver | undefined;
  readonly #creations: Creation[] = [];
  /** The tick that is running, if any. */
  #tick: Tick | undefined;
  #previous: State | undefined;
  /** The states that `ctx.seenBy` has returned. The next tick reuses them. */
  readonly #sights: State[] = [];
  #sightCount = 0;

  /** `past` is the authority's journal, for a game that rewinds. */
  constructor(model: Model, match: MatchSetup, observer?: CallObserver, past?: Pick<Journal, "at">) {
    this.rules = new RuleRunner(model, match, observer);
    this.#view = new LentView(model, this.#moved);
    this.#observer = observer;
    this.rules.contexts.rewind = (who) => this.#seenBy(who, match, past);
    if (model.opaqueFields.length === 0) return;
    const newSimulator = (): Simulator => new Simulator(model, match, undefined, past);
    this.rules.opaque = this.opaque = new (opaqueSupport().LiveObjects)({ model, newSimulator });
  }

  /** Fills in tick 0, whose one call is `setup`. */
  setup(tick: Tick): void {
    this.#open(tick);
    tick.state = this.rules.setup(tick.state);
    this.opaque?.seal(undefined, tick);
  }

  /** Fills in what comes out of `tick`, from what went into it and the state before. Throws a `RuleError`. */
  advance(previous: State, tick: Tick): void {
    const { rules } = this;
    this.#open(tick);
    this.#tick = tick;
    this.#previous = previous;
    this.#sightCount = 0;
    this.opaque?.load(previous, tick.number);
    let state = previous;
    if (tick.leaves.length > 0 || tick.joins.length > 0) {
      for (const seat of tick.leaves) state = rules.leave(state, seat, tick.number);
      tick.leaveEventsTo = tick.events.length;
      for (const { seat, data } of tick.joins) state = rules.spawn(state, seat, data, tick.number);
      tick.rostered = state;
    }
    tick.moveEventsFrom = tick.events.length;
    const view = this.#view.open(previous);
    try {
      this.#runMoves(state, view.facade, tick);
    } finally {
      this.#observer?.moved?.(previous, view, tick.number);
    }
    const moved = this.#moved;
    moved.world = this.#creations.length > 0 ? this.#withCreations(state.world, tick) : state.world;
    tick.stepEventsFrom = tick.events.length;
    this.#copyStepInputs(tick);
    tick.state = rules.step(
      tick.state,
      moved,
      tick.number,
      moved.world === previous.world ? view.lentWorld : undefined,
    );
    this.opaque?.seal(previous, tick);
  }

  #open(tick: Tick): void {
    const { contexts } = this.rules;
    clear(tick.events);
    clear(tick.teleports);
    clear(this.#creations);
    tick.leaveEventsTo = tick.moveEventsFrom = tick.stepEventsFrom = 0;
    tick.rostered = tick.outcome = null;
    tick.ended = false;
    contexts.events = tick.events;
    contexts.teleports = tick.teleports;
    contexts.creations = this.#creations;
    contexts.ending = tick;
  }

  #runMoves(state: State, view: State, tick: Tick): void {
    const { rules } = this;
    const moved = this.#moved;
    if (moved.players.length !== state.players.length) moved.players = state.players.slice();
    let next = 0;
    for (let index = 0; index < state.players.length; index++) {
      let player = state.players[index] as Player;
      for (; next < tick.moveCount && (tick.moves[next] as Move).seat === player.seat; next++) {
        const move = tick.moves[next] as Move;
        move.eventsFrom = tick.events.length;
        move.after = player = rules.move(move.after, player, move.input, view, move.number, tick.number);
        move.eventsTo = tick.events.length;
      }
      moved.players[index] = player;
    }
    if (next !== tick.moveCount)
      throw new Error(`Tick ${tick.number} has a move out of seat order, or for an empty seat.`);
  }

  #withCreations(before: unknown, tick: Tick): unknown {
    const world = this.rules.model.world.clone(before);
    for (const creation of this.#creations) placeCreation(world, creation);
    return this.rules.settleCreations(world, (this.#creations[0] as Creation).seat, tick.number);
  }

  #seenBy(who: unknown, match: MatchSetup, past: Pick<Journal, "at"> | undefined): State {
    const { model, contexts } = this.rules;
    const tick = this.#tick as Tick;
    const seat = typeof who === "object" ? (who as { seat?: unknown } | null)?.seat : who;
    if (!Number.isInteger(seat)) throw new TypeError("ctx.seenBy takes a seat, a player or one of ctx.events.");
    const place = contexts.step.events.indexOf(who as GameEvent);
    let move: Move | undefined;
    for (let index = 0; index < tick.moveCount; index++) {
      const next = tick.moves[index] as Move;
      if (next.seat === seat && (place < 0 || next.eventsFrom <= tick.moveEventsFrom + place)) move = next;
    }
    const into = this.#sights[this.#sightCount] ?? model.state.create();
    const previous = this.#previous as State;
    const rewound = move?.seen && past && stateAsSeen(model, past, move.seen, into);
    if (rewound && !match.interpolatesPlatforms) bringPlatformsForward(model, rewound, previous, contexts.flight);
    const state = rewound || model.state.copy(into, previous);
    if (this.#sightCount < MAX_KEPT_SIGHTS) this.#sights[this.#sightCount++] = state;
    if (move === undefined) return state;
    state.players = [...state.players.filter((player) => player.seat !== seat), model.player.clone(move.after)];
    state.players.sort((a, b) => a.seat - b.seat);
    return state;
  }

  /** Hands `step` its own copies of the moves' events and of the commands, so that it cannot change the journal. */
  #copyStepInputs(tick: Tick): void {
    const { contexts, model } = this.rules;
    const { events, commands } = contexts.step;
    clear(events);
    clear(commands);
    for (let index = tick.moveEventsFrom; index < tick.stepEventsFrom; index++) {
      const { name, data, seat } = tick.events[index] as GameEvent;
      events.push({ name, data: model.events.of(name).ops.clone(data), seat, tick: tick.number });
    }
    if (tick.commands.length === 0) return;
    for (const command of tick.commands) {
      commands.push({ ...command, data: model.commandsOf(command.seat).of(command.name).ops.clone(command.data) });
    }
  }
}
