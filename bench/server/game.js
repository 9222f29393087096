import { defineGame, t } from "../../dist/index.js";
import { entity, position } from "../entity-schema.js";
import { ENTITIES, newEntity, PATCH_RATE, SEATS, steer, TICK_RATE, walk } from "./world.js";

/** The world as a tickproof game. */
export function worldGame({ seats = SEATS, entities = ENTITIES, ...more } = {}) {
  return defineGame({
    name: "circles",
    tickRate: TICK_RATE,
    seats: { min: 1, max: seats },
    netcode: { snapshotRate: PATCH_RATE },
    input: t.struct({ dx: t.int(-1, 1), dy: t.int(-1, 1) }),
    player: t.struct({ x: position, y: position, moves: t.int(0, 2 ** 16 - 1) }),
    world: t.struct({ entities: t.entities(entity, entities) }),
    setup(ctx) {
      const world = { entities: [] };
      for (let index = 0; index < entities; index++) ctx.create(world.entities, { ...newEntity(index), action: "run" });
      return world;
    },
    spawn: () => ({ x: 0, y: 0, moves: 0 }),
    move: walk,
    step({ world }) {
      for (let index = 0; index < world.entities.length; index++) steer(world.entities[index], index);
    },
    ...more,
  });
}
