import { defineGame, t } from "../../src/index.js";

/** A game on a tiny engine whose speeds are only in the opaque object. `ledger` counts what is done with the objects. */
export function engineGame(netcode = {}, { cells = 4 } = {}) {
  const ledger = { live: new Set<Engine>(), loads: 0, saves: 0, refusesLoad: false };
  class Engine {
    #cells: Int32Array;
    constructor(values = new Int32Array(cells)) {
      this.#cells = values;
      ledger.live.add(this);
    }
    get cells() {
      if (!ledger.live.has(this)) throw new Error("used after it was freed");
      return this.#cells;
    }
  }
  const engine = t.opaque({
    save(object: Engine) {
      ledger.saves++;
      return new Uint8Array(object.cells.buffer);
    },
    load(bytes) {
      if (ledger.refusesLoad) throw new Error("bad bytes");
      ledger.loads++;
      return new Engine(new Int32Array(bytes.buffer));
    },
    free(object) {
      if (!ledger.live.delete(object)) ledger.live.add(object);
    },
  });
  const game = defineGame({
    name: "engine",
    tickRate: 60,
    seats: { min: 1, max: 4 },
    netcode,
    input: t.struct({ run: t.bool() }),
    player: t.struct({ push: t.int(0, 1) }),
    world: t.struct({ x: t.int(0, 9999), physics: t.struct({ engine }) }),
    setup: () => ({ x: 0, physics: { engine: new Engine() } }),
    spawn(_seat, { world }) {
      world.physics.engine.cells[2]++;
      return { push: 0 };
    },
    leave(_player, { world }) {
      world.physics.engine.cells[2]--;
    },
    move(player, input) {
      player.push = Number(input.run);
    },
    step({ world, players }, ctx) {
      // A new round starts on a new engine.
      if (ctx.tick === 100) world.physics.engine = new Engine(world.physics.engine.cells.slice());
      const values = world.physics.engine.cells;
      for (const { push } of players) values[1] = (values[1] * 3 + push + values[2]) % 101;
      world.x = values[0] = (values[0] + values[1]) % 10_000;
    },
  });
  return { game, ledger };
}
