import { defineConfig } from "tickproof/lab";
import { bot } from "./bot.js";
import { PROFILES } from "./bots/skills.js";
import { controls } from "./controls.js";
import { detectors } from "./detectors.js";
import { game } from "./game.js";
import { invariants } from "./invariants.js";
import { metrics } from "./metrics.js";
import { renderer } from "./renderer.js";
import { DIFFICULTIES } from "./tuning.js";

export default defineConfig({
  game,
  bot,
  profiles: PROFILES,
  join: ({ seat, profile }) => ({ name: `${profile} ${seat + 1}` }),
  mustHappen: ["kill", "enemyAttack", "damage", "lootCollected"],
  invariants,
  renderer,
  controls,
  controlLabels: { dx: "walk", dy: "walk", fire: "shoot", stab: "knife", use: "hold to use", draw: "choose a gun" },

  metrics,
  detectors,
  matrix: { settings: { difficulty: DIFFICULTIES }, players: [2, 3, 4], qualifying: 2 },
  // A party that dies on the first level says nothing of the game's economy or pacing.
  qualifies: ({ events }) => events.levelEnd > 0 || "cleared no level",
  guards: {
    "danger.damageTakenPerMin": { maxRisePct: 15, maxFallPct: 15 },
    "weapons.accuracyPct": { maxRisePct: 10, maxFallPct: 10 },
  },
  budgets: { metrics: { "anomalies.stallPerMin": { max: 0.2 }, "anomalies.heldKeyPerMin": { max: 0.2 } } },
});
