import { defineMetrics } from "tickproof";
import { defineConfig } from "tickproof/lab";
import { bot, profiles } from "./bot.js";
import { controls } from "./controls.js";
import { game } from "./game.js";
import { renderer } from "./renderer.js";

export default defineConfig({
  game,
  bot,
  profiles,
  controls,
  controlLabels: { dx: ["left", "right"], dy: ["up", "down"] },
  renderer,

  // For `tickproof check`: a run in which these never happen proves nothing, and this must hold on every tick.
  mustHappen: ["picked", "stunned"],
  invariants: {
    "a coin goes only to someone who picks it up": ({ world }, { previous, events }) =>
      world.coins.length >= previous.world.coins.length || events.some(({ name }) => name === "picked"),
  },

  // For `tickproof balance`.
  metrics: defineMetrics(game, (m) => ({
    play: {
      coinsPerMin: m.perMinute(m.player.on("picked", "by").count()),
      stunsPerMin: m.perMinute(m.player.on("stunned", "by").count()),
    },
  })),
});
