import type { Invariant } from "tickproof/lab";
import { fits } from "./grid.js";
import { levelAt } from "./level.js";
import { type Crawler, heroAt, type SeenState } from "./schemas.js";
import { AMMO, AMMO_OF, POUCH } from "./tuning.js";

function enemiesLeft({ world }: SeenState): number {
  let count = world.enemies.length;
  for (let flags = world.asleep; flags !== 0; flags &= flags - 1) count++;
  return count;
}

/** What must hold on every confirmed tick. */
export const invariants = {
  "nobody is in a wall": ({ world, players }) => {
    const { tiles } = levelAt(world.seed, world.depth);
    for (const { seat, x, y } of players) if (!fits(tiles, x, y)) return `seat ${seat} is at ${x}, ${y}`;
    for (const { kind, x, y } of world.enemies) if (!fits(tiles, x, y)) return `a ${kind} is at ${x}, ${y}`;
    return true;
  },

  "events account for health and ammunition": ({ players }, { previous, events }) => {
    for (const hero of players) {
      const { seat } = hero;
      const before = heroAt(previous.players, seat);
      // A newcomer has no past, even in a seat that someone left on this tick.
      if (before === undefined || events.some(({ name, data }) => name === "enter" && data.who === seat)) continue;
      let { hp } = before;
      for (const { name, data } of events) {
        if (name === "damage" && data.victim === seat) hp -= data.amount;
        if (name === "healing" && data.who === seat) hp += data.amount;
      }
      if (hero.hp !== hp) return `seat ${seat} has ${hero.hp} hp, not ${hp}`;
      for (const kind of AMMO) {
        let count = before[kind];
        for (const { name, data } of events) {
          if (name === "shot" && data.by === seat && data.weapon !== "knife" && AMMO_OF[data.weapon] === kind) count--;
          if (name === "lootCollected" && data.kind === kind)
            count = Math.min(POUCH[kind].max, count + POUCH[kind].box);
        }
        if (hero[kind] !== count) return `seat ${seat} has ${hero[kind]} ${kind}, not ${count}`;
      }
    }
    return true;
  },

  "an enemy is asleep, awake or killed": (state, { previous, events }) => {
    if (state.world.depth !== previous.world.depth) return true;
    let expected = enemiesLeft(previous);
    for (const { name } of events) if (name === "kill") expected--;
    return enemiesLeft(state) === expected || `${enemiesLeft(state)} are left, not ${expected}`;
  },

  "enemies hunt the living": ({ world, players }) => {
    for (const { kind, target } of world.enemies) {
      const fine = target === null ? players.every(({ hp }) => hp === 0) : heroAt(players, target)?.hp;
      if (!fine) return `a ${kind} hunts ${target === null ? "nobody" : `seat ${target}`}`;
    }
    return true;
  },

  "the exit is open once the warden is dead": ({ world }) => {
    const lives = (world.asleep & 1) === 1 || world.enemies.some(({ warden }) => warden);
    return world.exitOpen !== lives;
  },
} satisfies Record<string, Invariant<Crawler>>;
