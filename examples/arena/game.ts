import { defineGame } from "tickproof";
import { visibility } from "./fog.js";
import { fly, isSpent, move } from "./move.js";
import { SEEDS, schemas } from "./schemas.js";
import { newLife } from "./spawn.js";
import { step } from "./step.js";
import { MAX_PLAYERS, TICK_RATE } from "./tuning.js";

/** A top-down shooter in fog, each against all. The first to reach the kill limit wins. */
export const game = defineGame({
  name: "arena",
  tickRate: TICK_RATE,
  seats: { min: 2, max: MAX_PLAYERS },
  netcode: { maxRewindMs: 400, maxBytesPerSec: 16_000, graceMs: 10_000 },
  ...schemas,
  visibility,
  defaultSettings: { killLimit: 25 },

  setup: (ctx) => ({ seed: Math.floor(ctx.random() * SEEDS), rockets: [], scores: [] }),

  spawn(seat, state, ctx) {
    ctx.create(state.world.scores, { who: seat, name: ctx.join.name, kills: 0, deaths: 0 });
    return newLife(state, ctx.random);
  },

  move,
  projectiles: { rockets: { fly, isSpent } },
  step,

  // The next player in this seat inherits nothing.
  leave({ seat }, { world }) {
    world.scores = world.scores.filter(({ who }) => who !== seat);
    world.rockets = world.rockets.filter(({ owner }) => owner !== seat);
  },

  // A player whose inputs are missing stands still, and faces the same way.
  idle: ({ aim }) => ({ dx: 0, dy: 0, aim, fire: false, launch: false }),
});
