import { defineGame } from "tickproof";
import { ARENA } from "./arena.js";
import { INVULNERABLE_TICKS, MAX_HP } from "./frames.js";
import { move } from "./move.js";
import { schemas } from "./schemas.js";
import { step } from "./step.js";

const START = { fromMiddle: 100, spacing: 48 };

/** A side-view sword fight. A kill scores a point, and the first to lead at the score limit wins. */
export const game = defineGame({
  name: "duel",
  tickRate: 60,
  seats: { min: 2, max: 16 },
  ...schemas,
  defaultSettings: { scoreLimit: 20 },

  setup: () => ({ suddenDeath: false }),

  // Seats line up in mirrored pairs, facing the middle.
  spawn(seat, _state, ctx) {
    const facing = seat % 2 === 0 ? 1 : -1;
    ctx.emit("enter");
    return {
      name: ctx.join.name,
      x: ARENA.width / 2 - facing * (START.fromMiddle + START.spacing * Math.floor(seat / 2)),
      y: 0,
      vx: 0,
      vy: 0,
      facing,
      grounded: true,
      action: "free" as const,
      actionTicks: 0,
      connected: false,
      massiveReady: false,
      invulnerableTicks: INVULNERABLE_TICKS.afterSpawn,
      hp: MAX_HP,
      beat: 0,
      score: 0,
    };
  },

  move,
  step,
});
