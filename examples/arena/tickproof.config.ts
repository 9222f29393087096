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
  join: ({ seat, profile }) => ({ name: `${profile} ${seat + 1}` }),
  mustHappen: ["shot", "blast", "hit", "kill", "respawn"],
  invariants,
  renderer,
  controls,
  controlLabels: { dx: "walk", dy: "walk", fire: "rifle", launch: "rocket" },

  metrics,
  detectors,
  matrix: { networks: ["broadband", "mobile"], players: [8], seconds: 60 },
});
