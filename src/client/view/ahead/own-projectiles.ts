import { type Entity, insertEntity } from "../../../game/entities.js";
import { MAX_PENDING_INPUTS } from "../../../game/modes.js";
import type { ProjectileList } from "../../../game/projectiles.js";
import type { State } from "../../../game/state.js";
import { entitiesIn } from "../../../game/world-entities.js";
import { Smoother } from "../../../kit/smoother.js";
import { snapDistanceOf } from "../../../netcode/correction-gauge.js";
import { schemaOf } from "../../../schema/t.js";
import { creatorOf, inputNumberOf } from "../../../simulate/entity-ids.js";
import { flyAhead } from "../../../simulate/flight.js";
import { carryAhead, isPlatform } from "../../../simulate/platforms.js";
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

/** The entities of one list that are drawn in this seat's time: its platforms, and what this seat's moves created. */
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
    const { state, pending, tick, isWhole = true } = outset;
    const { acknowledged, predictor, world } = outset.prediction;
    const list = this.#list;
    const old = this.#flights;
    this.#outset = outset;
    this.#flights = new Map();

    // A platform is drawn as the own player met it, which is from an older snapshot while a replay is being spread.
    const met = world !== undefined && pending > 0 ? entitiesIn(world.at(0).world, list) : [];
    const platforms = new Map(met.filter(({ id }) => isPlatform(list, id)).map((entity) => [entity.id, entity]));
    const words = entitiesIn(state.world, list)
      .filter(({ id }) => this.#isAhead(id))
      .map((entity) => ({
        entity: platforms.get(entity.id) ?? entity,
        ticks: platforms.has(entity.id) ? predictor.pending : pending,
        isConfirmed: true,
      }));
    for (let ticks = pending; ticks > 0 && words.length < list.maxLength; ticks--) {
      for (const entity of this.#createdBy(acknowledged + 1 + pending - ticks))
        words.push({ entity, ticks, isConfirmed: false });
    }
    const ids = new Set(words.map(({ entity }) => entity.id));
    const orphans = [...old].filter(([id, { isConfirmed }]) => !isConfirmed && !ids.has(id));

    for (const { entity, ticks, isConfirmed } of words.slice(0, list.maxLength)) {
      const isOwn = creatorOf(entity.id) === outset.seat && inputNumberOf(entity.id) > 0;
      const flight =
        old.get(entity.id) ?? (isOwn ? takeNearest(orphans, entity.id) : undefined) ?? this.#newFlight(entity.id);
      const seen = flight.now;
      const isNews = isWhole || platforms.has(entity.id) || !flight.knows(entity);
      if (isNews || !flight.isConfirmed) flight.restart(entity, ticks, nowMs());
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
      const flight = this.#newFlight(entity.id);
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
    for (const entity of entities.splice(0)) if (!this.#isAhead(entity.id)) entities.push(entity);
    for (const flight of this.#flights.values()) {
      const drawn = flight.draw(behind, nowMs);
      if (drawn !== undefined) insertEntity(entities, drawn);
    }
  }

  #isAhead(id: number): boolean {
    return creatorOf(id) === this.#outset.seat || isPlatform(this.#list, id);
  }

  /** The entities that an input created, rounded as on the server. Reporting their faults is left to the server. */
  #createdBy(inputNumber: number): Entity[] {
    const { name, ops } = this.#list;
    return (this.#outset.prediction.world?.creationsOf(inputNumber) ?? [])
      .filter(({ path }) => path.join(".") === name)
      .map(({ entity }) => ops.settle(ops.create(), entity, []));
  }

  #newFlight(id: number): Flight {
    const { model, smoothing } = this.#setup;
    const { ops, item } = this.#list;
    const snapAbove = snapDistanceOf(schemaOf(item));
    const smoother = new Smoother<Entity>({
      lerp: lerpOf(ops),
      // Under the own player it snaps when the player does, or the one would be eased away from the other.
      distance: (seen, settled) => this.#riderError(seen, settled) ?? ops.distance(seen, settled) / snapAbove,
      snapAbove: 1,
      halfLifeMs: smoothing.halfLifeMs,
    });
    // A platform goes as far as the player who may be on it.
    const maxTicks = isPlatform(this.#list, id)
      ? MAX_PENDING_INPUTS
      : model.ticksIn(MAX_AHEAD_MS + 1000 / model.netcode.snapshotRate);
    return new Flight(ops, smoother, maxTicks, this.#fly);
  }

  /** How far a platform's correction moves the own player, as a share of what snaps. Undefined if it is not aboard. */
  #riderError(seen: Entity, settled: Entity): number | undefined {
    if (this.#list.carry === undefined) return undefined;
    const { model, gauge, smoothing } = this.#setup;
    const { predictor, rules } = this.#outset.prediction;
    const self = predictor.state;
    const moved = model.player.clone(self);
    carryAhead(this.#list, moved, [settled], [seen], rules.contexts.flight, this.#outset.tick);
    if (model.player.equal(moved, self)) return undefined;
    if (smoothing.snapAbove !== undefined) return gauge.sizeOf(moved, self) / smoothing.snapAbove;
    return model.player.distance(moved, self) / gauge.snapDistance;
  }

  readonly #fly = (before: Entity): Entity | undefined => {
    const { lent, prediction, tick } = this.#outset;
    return flyAhead(this.#list, before, lent, prediction.rules.contexts.flight, tick);
  };
}

/** A carried press or a replay can move a creation to another input. It is the same shot under another id. */
function takeNearest(orphans: [id: number, Flight][], id: number): Flight | undefined {
  orphans.sort(([a], [b]) => Math.abs(a - id) - Math.abs(b - id));
  return orphans.shift()?.[1];
}
