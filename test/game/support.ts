import { defineGame, t } from "tickproof";

/** A small valid game, with `parts` in place of its own. */
export const gameWith = (parts: object = {}): any =>
  defineGame({
    name: "small",
    tickRate: 50,
    seats: { min: 1, max: 4 },
    input: t.struct({ dx: t.int(-1, 1), fire: t.press() }),
    player: t.struct({ x: t.fixed(-100, 100, 0.5) }),
    world: t.struct({ count: t.int(0, 100) }),
    setup: () => ({ count: 0 }),
    spawn: () => ({ x: 0 }),
    move(player, input) {
      player.x += input.dx;
    },
    ...parts,
  });
