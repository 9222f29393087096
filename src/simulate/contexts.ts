import { deepFreeze } from "../game/derived.js";
import { type Creation, type Entity, holds, insertEntity, makeEntity, pathTo } from "../game/entities.js";
import type { Model } from "../game/model.js";
import type { Player, State } from "../game/state.js";
import { lockCollections } from "../game/vet.js";
import { randomAt } from "../math/random-at.js";
import type { Ops, ValueFault } from "../schema/compile.js";
import { isStructLike } from "../schema/struct.js";
import { MAX_SEATS } from "../schema/t.js";
import type { Call, RuleFault } from "./call.js";
import type { AnyCommand, GameEvent, MatchSetup, Teleport, Tick } from "./tick.js";

/**
 * A call is named by a slot (the kind of call, plus the seat) and a number (the input's for a move, else the tick's).
 * Its random numbers and the ids of its entities follow from that name, so neither needs a counter in the state.
 */
export const CallKind = { move: 0, fill: MAX_SEATS, spawn: 2 * MAX_SEATS, leave: 3 * MAX_SEATS, step: 4 * MAX_SEATS };
export const CALL_SLOTS = 2048;
/** One call of `move`, `spawn` or `leave` may create this many entities. `step` has the upper half of the slots. */
export const MAX_CREATIONS = 2048;
const MAX_EVENTS_PER_TICK = 4096;

const UNREACHABLE_LIST =
  "ctx.create in move takes a list of player or of state.world, and not one of state.players or inside a list or a Map. " +
  "Emit an event, and create the entity in step.";

/** The prototype of every `ctx` but `step`'s, so that reading `ctx.tick` throws. `"tick" in ctx` stays false. */
const NOT_STEP: object = new Proxy(
  {},
  {
    get(plain, key) {
      if (!["tick", "events", "commands", "seenBy", "end"].includes(key as string)) return Reflect.get(plain, key);
      throw new TypeError(`Only step has ctx.${key as string}. Do this there, or use a field of the player.`);
    },
  },
);

/** In V8, `__proto__` in a literal gives each object a shape of its own, which slows every rule that reads it. */
const notStep = <T extends object>(fields: T): T => Object.assign(Object.create(NOT_STEP), fields);

/** The `ctx` objects of one machine, and what the running call has done through them. */
export class Contexts {
  /** For `setup`, `move` and `leave`. */
  readonly plain;
  readonly spawn;
  readonly step;
  /** For the rules of `projectiles`. */
  readonly flight;
  /** Where events go. Null while replaying, when nobody wants them. */
  events: GameEvent[] | null = null;
  teleports: Teleport[] | null = null;
  /** Where `move`'s entities wait for `step`. */
  creations: Creation[] | null = null;
  /** The tick that `ctx.end` ends. */
  ending: Tick | null = null;
  /** Answers `ctx.seenBy`. */
  rewind: ((who: unknown) => State) | null = null;
  /** Whether its moves are guesses about another player, which create nothing. */
  isGuess = false;
  running = false;

  readonly #model: Model;
  readonly #match: MatchSetup;
  readonly #call: Call;
  readonly #fault: (fault: RuleFault) => void;
  #slot = 0;
  #number = 0;
  #draws = 0;
  #created = 0;

  constructor(model: Model, match: MatchSetup, call: Call, fault: (fault: RuleFault) => void) {
    this.#model = model;
    this.#match = match;
    this.#call = call;
    this.#fault = fault;
    const dt = 1 / model.game.tickRate;
    const settings = model.settings.clone(match.settings);
    lockCollections(settings);
    deepFreeze(settings);
    const random = (): number => this.#random();
    const emit = (name: string, data?: unknown): void => this.#emit(name, data);
    const create = (list: Entity[], fields: object): number => this.#create(list, fields);
    const teleport = (subject: unknown): void => this.#teleport(subject);
    const end = (outcome?: unknown): void => this.#end(outcome);
    const seenBy = (who: unknown): State | undefined => {
      this.#mustBeRunning("seenBy");
      return this.rewind?.(who);
    };
    // Written out, since a spread would give each machine's a shape of its own, and slow every rule that reads it.
    this.plain = Object.freeze(notStep({ dt, settings, random, emit, create, teleport }));
    this.flight = Object.freeze({ dt, settings });
    const join: unknown = undefined;
    this.spawn = Object.seal(notStep({ dt, settings, random, emit, create, teleport, join }));
    const [events, commands]: [GameEvent[], AnyCommand[]] = [[], []];
    this.step = Object.seal({ dt, settings, random, emit, create, teleport, tick: 0, events, commands, end, seenBy });
  }

  /** Names the call that is about to run. */
  open(slot: number, number: number): void {
    this.#slot = slot;
    this.#number = number;
    this.#draws = 0;
    this.#created = 0;
    this.running = true;
  }

  #mustBeRunning(name: string): void {
    if (!this.running) throw new TypeError(`ctx.${name} works only while its rule runs. Do not keep ctx for later.`);
  }

  #random(): number {
    this.#mustBeRunning("random");
    const seed = this.#slot < CallKind.spawn ? this.#match.moveSeed : this.#match.stepSeed;
    return randomAt(seed, this.#slot, this.#number, this.#draws++);
  }

  #emit(name: string, data: unknown): void {
    this.#mustBeRunning("emit");
    if (this.events === null) return;
    const type = this.#model.events.byName.get(name);
    if (type === undefined) {
      const message = `the event ${this.#model.events.unknown(name)}`;
      this.#fault({ kind: "not-in-schema", code: "unknown-event", path: `events.${String(name)}`, message });
      return;
    }
    if (this.events.length >= MAX_EVENTS_PER_TICK) {
      throw new RangeError(`More than ${MAX_EVENTS_PER_TICK} events in one tick. Emit one event with a list instead.`);
    }
    const { seat, tick } = this.#call;
    this.events.push({ name, data: this.#checked(type.ops, data, `events.${name}`), seat, tick });
  }

  #teleport(subject: unknown): void {
    this.#mustBeRunning("teleport");
    const { seat, id } = (subject ?? {}) as { seat?: unknown; id?: unknown };
    const { target, rule } = this.#call;
    // An entity may have a field named seat, and a player one named id.
    const isPlayer =
      rule === "move" ? subject === target : (target as State | null)?.players.includes(subject as Player);
    const [by, key] = isPlayer || id === undefined ? (["seat", seat] as const) : (["id", id] as const);
    if (!Number.isSafeInteger(key) || (key as number) < 0)
      throw new TypeError("ctx.teleport takes a player or an entity.");
    const { teleports } = this;
    if (teleports === null) return;
    if (teleports.length >= MAX_EVENTS_PER_TICK)
      throw new RangeError(`More than ${MAX_EVENTS_PER_TICK} teleports in one tick.`);
    teleports.push({ by, key: key as number });
  }

  #end(outcome: unknown): void {
    this.#mustBeRunning("end");
    if (this.ending === null || this.ending.ended) return;
    this.ending.ended = true;
    this.ending.outcome = this.#checked(this.#model.outcome, outcome, "outcome");
  }

  #checked(ops: Ops<unknown>, raw: unknown, root: string): unknown {
    const faults: ValueFault[] = [];
    const value = settleMessage(ops, raw, faults);
    for (const fault of faults) this.#fault({ ...fault, path: joinPath(root, fault.path) });
    return value;
  }

  #create(list: Entity[], fields: object): number {
    this.#mustBeRunning("create");
    if (!Array.isArray(list)) throw new TypeError("ctx.create takes a t.entities list, then the new entity's fields.");
    const limit = this.#slot === CallKind.step ? (CALL_SLOTS - CallKind.step) * MAX_CREATIONS : MAX_CREATIONS;
    if (this.#created >= limit) throw new RangeError(`One call may create at most ${limit} entities.`);
    const id = (this.#number * CALL_SLOTS + this.#slot) * MAX_CREATIONS + this.#created++;
    if (this.isGuess) return id;
    const entity = makeEntity(this.#model.entityShapes, fields, id);
    const { view, seat } = this.#call;
    const path = view === null ? undefined : pathTo(view.world, list);
    if (path !== undefined) this.creations?.push({ seat: seat ?? 0, path, entity });
    else if (view === null || !holds(view, (object) => object === list)) insertEntity(list, entity);
    else throw new TypeError(UNREACHABLE_LIST);
    return id;
  }
}

/** Checks the data of an event, a command or an outcome. Leaving it out stands for an empty struct. */
export function settleMessage(ops: Ops<unknown>, raw: unknown, faults: ValueFault[]): unknown {
  const blank = ops.create();
  const isStruct = isStructLike(blank);
  return ops.settle(blank, raw === undefined && isStruct ? {} : raw, faults);
}

/** A path below `root`. */
export function joinPath(root: string, path: string): string {
  return root === "" || path === "" || path.startsWith("[") ? root + path : `${root}.${path}`;
}
