import { defineGame } from "tickproof";
import { freshWorld, startOf } from "./descent.js";
import { levelAt } from "./level.js";
import { move } from "./move.js";
import { SEEDS, schemas } from "./schemas.js";
import { step } from "./step.js";
import { HERO, POUCH } from "./tuning.js";

/** A top-down dungeon for a party. Kill each level's warden and take the stairs, until the last or until all are down. */
export const game = defineGame({
  name: "crawler",
  tickRate: 60,
  seats: { min: 1, max: 4 },
  netcode: { mode: "lockstep" },
  ...schemas,
  defaultSettings: { difficulty: "normal", levels: 3, enemyDamagePct: 100 },

  setup: (ctx) => freshWorld(Math.floor(ctx.random() * SEEDS), 1, 0, ctx),

  // Once the party has left the first room, a newcomer appears beside a living friend.
  spawn(seat, { world, players }, ctx) {
    const hasLeft = (world.explored & (world.explored - 1)) !== 0;
    const friend = hasLeft ? players.find(({ hp }) => hp > 0) : undefined;
    const { x, y } = friend ?? startOf(levelAt(world.seed, world.depth), seat);
    ctx.emit("enter", { who: seat });
    return {
      name: ctx.join.name,
      x,
      y,
      aim: 0,
      walking: false,
      gun: "pistol" as const,
      bullets: POUCH.bullets.start,
      shells: POUCH.shells.start,
      cells: POUCH.cells.start,
      cooldownTicks: 0,
      useTicks: 0,
      beat: 0,
      hp: HERO.hp,
      hurtTicks: 0,
      kills: 0,
    };
  },

  move,
  step,

  // A player whose inputs are missing stands still, and faces the same way.
  idle: ({ aim }) => ({ dx: 0, dy: 0, aim, fire: false, stab: false, use: false, draw: null }),
});
