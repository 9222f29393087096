import { defineConfig } from "tickproof/lab";
import { bot, PROFILES } from "./bot.js";
import { game } from "./game.js";
import { invariants } from "./invariants.js";

export default defineConfig({
  game,
  bot,
  profiles: PROFILES,
  join: ({ seat, profile }) => ({ name: `${profile} ${seat + 1}` }),
  mustHappen: ["hit", "parry", "massive"],
  invariants,
});
