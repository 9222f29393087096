import type { Bot } from "tickproof/lab";
import { createErrands } from "./bots/errands.js";
import { createFight } from "./bots/fight.js";
import { createMind } from "./bots/mind.js";
import { type Profile, SKILLS } from "./bots/skills.js";
import { levelAt } from "./level.js";
import type { Crawler } from "./schemas.js";
import { USE } from "./tuning.js";

const DISARM_RANGE = USE.disarm.range - 0.4;
const GLANCE = { everyTicks: 20, radians: 0.3 };

/** Fights what it sees, and otherwise revives, loots, explores and makes for the stairs. */
export const bot: Bot<Crawler, Profile> = ({ profile, random }) => {
  const mind = createMind(SKILLS[profile], random);
  const { input, foresight } = mind;
  const fight = createFight(mind);
  const errands = createErrands(mind);
  let depth = 0;
  let glanceAt = 0;

  return ({ self, state, tick }) => {
    const level = levelAt(state.world.seed, state.world.depth);
    if (depth !== level.depth) {
      depth = level.depth;
      mind.enter(level);
      fight.reset();
      errands.reset();
    }
    foresight.look(level.tiles, self);
    input.dx = input.dy = 0;
    input.fire = input.use = false;
    input.draw = null;

    if (self.hp === 0 || fight.run(state, level, self, tick)) errands.interrupt();
    else {
      errands.run(state, level, self, tick);
      // It looks about as it walks, and each new aim lets it measure its delay again.
      if (tick >= glanceAt && (input.dx !== 0 || input.dy !== 0)) {
        glanceAt = tick + GLANCE.everyTicks;
        input.aim = Math.atan2(input.dy, input.dx) + (random() - 0.5) * GLANCE.radians;
      }
    }
    if (!fight.isEvading(tick) && mind.fearsMine(state, level, foresight.me, DISARM_RANGE)) {
      input.dx = input.dy = 0;
      input.use = true;
    }
    foresight.remember(input);
    return input;
  };
};
