import { type Entity, insertEntity } from "../../../game/entities.js";
import { entitiesIn } from "../../../game/entity-lists.js";
import type { ProjectileList } from "../../../game/projectiles.js";
import type { State } from "../../../game/state.js";
import { Smoother } from "../../../kit/smoother.js";
import { snapDistanceOf } from "../../../netcode/correction-gauge.js";
import type { ValueFault } from "../../../schema/compile.js";
import { schemaOf } from "../../../schema/t.js";
import { RuleError } from "../../../simulate/call.js";
import { creatorOf, inputNumberOf } from "../../../simulate/contexts.js";
import { flyOne } from "../../../simulate/flight.js";
import type { Teleport } from "../../../simulate/tick.js";
import { lerpOf, type PresentationSetup } from "../presentation.js";
import type { Ahead, Outset } from "./ahead.js";
import { Forecast } from "./forecast.js";

/** How far a projectile is predicted, on top of the time between snapshots. It covers a satellite link's round trip. */
const MAX_AHEAD_MS = 1000;
/** How long a prediction outlives its input's acknowledgement, while the budget may be holding the real one back. */
export const MAX_HELD_MS = 500;

class Flight extends Forecast<Entity> {
  isConfirmed = false;
  /** The tick of the first snapshot that might have had it, and did not. */
  missedAtTick: number | undefined;
}

/** The entities of one list that this seat's moves created, predicted or confirmed. */
export class OwnProjectiles implements Ahead {
  readonly #setup: PresentationSetup;
  readonly #list: ProjectileList;
  /** The predicted projectiles by id. There are never more than the list can hold. */
  #flights = new Map<number, Flight>();
  #outset!: Outset;

  constructor(setup: PresentationSetup, list: ProjectileList) {
    this.#setup = setup;
    this.#list = list;
  }

  restart(outset: Outset): void {
    const { model, nowMs, onJoin } = this.#setup;
    const { state, seat, pending, tick, isWhole = true } = outset;
    const { acknowledged } = outset.prediction;
    const list = this.#list;
    const old = this.#flights;
    this.#outset = outset;
    this.#flights = new Map();

    const words = entitiesIn(state.world, list)
      .filter(({ id }) => creatorOf(id) === seat)
      .map((entity) => ({ entity, ticks: pending, isConfirmed: true }));
    for (let ticks = pending; ticks > 0 && words.length < list.maxLength; ticks--) {
      for (const entity of this.#createdBy(acknowledged + 1 + pending - ticks))
        words.push({ entity, ticks, isConfirmed: false });
    }
    const ids = new Set(words.map(({ entity }) => entity.id));
    const orphans = [...old].filter(([id, { isConfirmed }]) => !isConfirmed && !ids.has(id));

    for (const { entity, ticks, isConfirmed } of words.slice(0, list.maxLength)) {
      const flight = old.get(entity.id) ?? takeNearest(orphans, entity.id) ?? this.#newFlight();
      const seen = flight.now;
      if (isWhole || !flight.isConfirmed || !flight.knows(entity)) flight.restart(entity, ticks, nowMs());
      if (isConfirmed && !flight.isConfirmed && seen && flight.now) onJoin?.(list, seen, flight.now);
      flight.isConfirmed = isConfirmed;
      this.#flights.set(entity.id, flight);
    }
    if (isWhole || this.#setup.end().phase !== "playing") return;
    for (const [id, flight] of orphans) {
      if (inputNumberOf(id) > acknowledged || this.#flights.size >= list.maxLength) continue;
      flight.missedAtTick ??= tick;
      if (tick - flight.missedAtTick < model.ticksIn(MAX_HELD_MS)) this.#flights.set(id, flight);
    }
  }

  advance(inputNumber: number): void {
    for (const flight of this.#flights.values()) flight.advance();
    for (const entity of this.#createdBy(inputNumber)) {
      if (this.#flights.size >= this.#list.maxLength) return;
      const flight = this.#newFlight();
      flight.restart(entity, 1, 0);
      this.#flights.set(entity.id, flight);
    }
  }

  teleported({ by, key }: Teleport): void {
    if (by === "id") this.#flights.get(key)?.jump();
  }

  draw(state: State, behind: number, nowMs: number): void {
    const entities = entitiesIn(state.world, this.#list);
    // The interpolated state has the same projectiles as they were a round trip ago, so those are removed.
    for (const entity of entities.splice(0)) if (creatorOf(entity.id) !== this.#outset.seat) entities.push(entity);
    for (const flight of this.#flights.values()) {
      const drawn = flight.draw(behind, nowMs);
      if (drawn !== undefined) insertEntity(entities, drawn);
    }
  }

  /** The entities that an input created, rounded as on the server. Reporting their faults is left to the server. */
  #createdBy(inputNumber: number): Entity[] {
    const { name, ops } = this.#list;
    return this.#outset.prediction
      .creationsOf(inputNumber)
      .filter(({ path }) => path.join(".") === name)
      .map(({ entity }) => ops.settle(ops.create(), entity, []));
  }

  #newFlight(): Flight {
    const { model, smoothing } = this.#setup;
    const { ops, item } = this.#list;
    const smoother = new Smoother({
      lerp: lerpOf(ops),
      distance: ops.distance,
      snapAbove: snapDistanceOf(schemaOf(item)),
      halfLifeMs: smoothing.halfLifeMs,
    });
    return new Flight(ops, smoother, model.ticksIn(MAX_AHEAD_MS + 1000 / model.netcode.snapshotRate), this.#fly);
  }

  readonly #fly = (before: Entity): Entity | undefined => {
    const { ops } = this.#list;
    const { lent, prediction, tick } = this.#outset;
    const raw = ops.clone(before);
    try {
      if (!flyOne(this.#list, raw, lent, prediction.rules.contexts.flight)) return undefined;
    } catch (thrown) {
      throw new RuleError({ rule: "step", tick }, thrown);
    }
    const faults: ValueFault[] = [];
    const after = ops.settle(ops.create(), raw, faults);
    // `step` is assumed to remove a projectile that leaves its schema's range.
    return faults.length === 0 ? after : undefined;
  };
}

/** A carried press or a replay can move a creation to another input. It is the same shot under another id. */
function takeNearest(orphans: [id: number, Flight][], id: number): Flight | undefined {
  orphans.sort(([a], [b]) => Math.abs(a - id) - Math.abs(b - id));
  return orphans.shift()?.[1];
}
