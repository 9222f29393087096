import { defineConfig } from "tickproof/lab";
import { bot } from "./bot.js";
import { PROFILES } from "./bots/skills.js";
import { controls } from "./controls.js";
import { game } from "./game.js";
import { invariants } from "./invariants.js";
import { renderer } from "./renderer.js";

export default defineConfig({
  game,
  bot,
  profiles: PROFILES,
  join: ({ seat, profile }) => ({ name: `${profile} ${seat + 1}` }),
  mustHappen: ["kill", "enemyAttack", "damage", "lootCollected"],
  invariants,
  renderer,
  controls,
});
