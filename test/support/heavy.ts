import { modelOf } from "../../src/game/model.js";
import { defineGame, type NetcodeOptions, t } from "../../src/index.js";
import { MAX_QUEUED_BYTES } from "../../src/netcode/wire/reliable.js";
import { eventMessage } from "../../src/netcode/wire/write-messages.js";
import { gameFiles } from "../audit/game.js";

const word = t.int(0, 65_535);
const noise = (length: number, salt: number) =>
  Array.from({ length }, (_, index) => Math.imul((index + 1) * (salt + 7), 0x9e3779b1) >>> 16);

/**
 * A game that weighs on a link. `busy` words of its world change in every tick, and `resting` words only at a `quake`
 * command.
 */
export function heavy({ busy = 0, resting = 0 }, netcode: NetcodeOptions = {}) {
  return defineGame({
    name: "heavy",
    tickRate: 30,
    seats: { min: 1, max: 4 },
    netcode,
    input: t.struct({ aim: word }),
    player: t.struct({ aim: word }),
    world: t.struct({ ticks: word, busy: t.list(word, busy + 1), resting: t.list(word, resting + 1) }),
    commands: { quake: t.struct({}) },
    events: { shouted: t.struct({ text: t.string(12_000) }) },
    setup: () => ({ ticks: 0, busy: [], resting: noise(resting, 0) }),
    spawn: () => ({ aim: 0 }),
    move(player, { aim }) {
      player.aim = aim;
    },
    step({ world }, ctx) {
      world.busy = noise(busy, ++world.ticks);
      if (ctx.commands.length > 0) world.resting = noise(resting, world.ticks);
    },
  });
}

/** The files of a project with such a world, and a network `narrow`. */
export function heavyFiles(resting: number, busy: number) {
  return gameFiles({
    top: "const noise = (length, ctx) => Array.from({ length }, () => Math.floor(ctx.random() * 1e6));",
    worldFields: `resting: t.list(count, ${resting + 1}), busy: t.list(count, ${busy})`,
    world: `resting: noise(${resting}, ctx), busy: []`,
    step: `world.busy = noise(${busy}, ctx);`,
    config: "renderer: () => () => {}, networks: { narrow: { rttMs: 60, downBytesPerSec: 4000 } },",
  });
}

/** Queues more events for each client than a server keeps. */
export function floodWithEvents(match, game): void {
  const message = eventMessage(
    modelOf(game),
    { name: "shouted", tick: 1, seat: null, data: { text: "a".repeat(12_000) } },
    0,
  );
  const count = Math.ceil((1.1 * MAX_QUEUED_BYTES) / message.length);
  for (let left = count; left > 0; left--) match.broadcast(message);
}
