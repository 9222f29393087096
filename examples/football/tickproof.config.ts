import { defineConfig } from "tickproof/lab";
import { bot, PROFILES } from "./bot.js";
import { controls } from "./controls.js";
import { detectors } from "./detectors.js";
import { game } from "./game.js";
import { invariants } from "./invariants.js";
import { metrics } from "./metrics.js";
import { renderer } from "./renderer.js";

export default defineConfig({
  game,
  bot,
  profiles: PROFILES,
  join: ({ seat, profile }) => ({ name: `${profile} ${seat + 1}`, team: null }),
  mustHappen: ["kickOff", "touch"],
  invariants,
  renderer,
  controls,
  controlLabels: { throttle: ["reverse", "accelerate"], steer: ["steer left", "steer right"] },

  metrics,
  detectors,
  matrix: { networks: ["broadband", "mobile"], players: [4], seconds: 60 },
  lineups: { "casual+pro": ["casual", "pro", "casual", "pro"] },
});
