import { defineGame, type NetcodeOptions, t } from "../../src/index.js";

const position = t.fixed(0, 10_000, 0.01);

/**
 * Players run at 60 units a second. A swing hits 20 ticks later, unless another player is guarding.
 * `bug` is this machine's alone: it adds to seat 0's place on a tick.
 */
export function arena(netcode: NetcodeOptions, bug: (tick: number) => number = () => 0) {
  return defineGame({
    name: "arena",
    tickRate: 60,
    seats: { min: 1, max: 3 },
    netcode,
    input: t.struct({ run: t.bool(), guard: t.bool(), blink: t.press(), swing: t.press() }),
    player: t.struct({ x: position, guarding: t.bool(), windUp: t.int(0, 20) }),
    world: t.struct({ ticks: t.int(0, 2 ** 24) }),
    commands: { stop: t.struct({}) },
    events: { hit: t.struct({}) },
    outcome: t.int(0, 9),
    setup: () => ({ ticks: 0 }),
    spawn: () => ({ x: 0, guarding: false, windUp: 0 }),
    move(player, input, _state, ctx) {
      if (input.run) player.x += 1;
      player.guarding = input.guard;
      if (input.swing) player.windUp = 20;
      if (!input.blink) return;
      player.x += 20;
      ctx.teleport(player);
    },
    step({ players, world }, ctx) {
      world.ticks++;
      if (players[0] !== undefined) players[0].x += bug(world.ticks);
      for (const player of players)
        if (player.windUp > 0 && --player.windUp === 0 && !players.some(({ guarding }) => guarding)) ctx.emit("hit");
      if (ctx.commands.length > 0) ctx.end(7);
    },
  });
}
