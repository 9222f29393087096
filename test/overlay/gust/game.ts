import { defineGame, t } from "tickproof";

/** A jump makes `step` blow the player along, which no client can predict. */
export const game = defineGame({
  name: "gust",
  tickRate: 30,
  seats: { min: 1, max: 1 },
  input: t.struct({ jump: t.press() }),
  player: t.struct({ jumps: t.int(0, 100), x: t.fixed(0, 500, 0.5), sign: t.string(20) }),
  world: t.struct({}),
  events: { gust: t.struct({}) },
  setup: () => ({}),
  spawn: () => ({ jumps: 0, x: 0, sign: "<img src=x>" }),
  move(player, input) {
    if (input.jump && player.jumps < 100) player.jumps++;
  },
  step({ players }, ctx) {
    for (const player of players.filter(({ x, jumps }) => x !== 5 * jumps)) {
      player.x = 5 * player.jumps;
      ctx.emit("gust");
    }
  },
});
