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
  mustHappen: ["hit", "parry", "massive"],
  invariants,
  renderer,
  controls,
  controlLabels: {
    dx: ["left", "right"],
    down: "drop through",
    light: "slash",
    heavy: "heavy attack",
    guard: "guard or parry",
  },

  metrics,
  detectors,
  matrix: { networks: ["broadband", "mobile"], seconds: 120, qualifying: 20 },
  lineups: { "casual+pro": ["casual", "pro"] },
  budgets: { metrics: { "results.winPct": { profile: "pro", min: 50 } } },
});
