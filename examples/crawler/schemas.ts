import { type DeepReadonly, type InputOf, type PlayerOf, type StateOf, type StepContext, t } from "tickproof";
import { allFlags, GRAIN, HEIGHT, WIDTH } from "./grid.js";
import {
  ARMS,
  DAMAGE_SOURCES,
  DIFFICULTIES,
  ENEMY_KINDS,
  GUNS,
  HEALING_SOURCES,
  HERO,
  LOOT,
  MAX,
  POUCH,
  USE,
  WEAPONS,
} from "./tuning.js";

/** `beat` wraps round after this many moves. */
export const BEATS = 64;
/** An aim is one of 2 to this power of directions. */
export const AIM_BITS = 10;
/** How many dungeons there are. */
export const SEEDS = 2 ** 24;

const name = t.string(16);
const at = { x: t.fixed(0, WIDTH, GRAIN), y: t.fixed(0, HEIGHT, GRAIN) };
const velocity = { vx: t.fixed(-0.25, 0.25, GRAIN), vy: t.fixed(-0.25, 0.25, GRAIN) };
const aim = t.angle(AIM_BITS);
const ticks = t.int(0, 2 ** 31 - 1);
const depth = t.int(1, MAX.depth);
const hp = t.int(0, HERO.hp);
const amount = t.int(0, 9999);
const weapon = t.enum(WEAPONS);
const loot = t.enum(LOOT);
const source = t.enum(DAMAGE_SOURCES);
const breed = { kind: t.enum(ENEMY_KINDS), elite: t.bool() };
const census = t.int(0, MAX.sleepers);
const flags = (count: number) => t.int(0, allFlags(count));

const enemy = t.struct({
  ...breed,
  warden: t.bool(),
  ...at,
  ...velocity,
  hp: amount,
  maxHp: amount,
  /** Whom it hunts: a living player, if there is one. */
  target: t.optional(t.seat()),
  phase: t.enum(["hunt", "windup", "recover"]),
  /** Ticks until it strikes or next thinks. */
  waitTicks: t.int(0, 127),
  /** The world's `ticks` when it woke. */
  wokeAt: ticks,
});

/** Everything that is simulated or sent. */
export const schemas = {
  input: t.struct({
    dx: t.int(-1, 1),
    dy: t.int(-1, 1),
    aim,
    fire: t.bool(),
    /** Uses the knife, to save ammunition. */
    stab: t.bool(),
    use: t.bool(),
    draw: t.press(t.enum(GUNS)),
  }),

  player: t.struct({
    name: t.unpredicted(name),
    ...at,
    aim,
    /** Whether the last input asked to move. */
    walking: t.bool(),
    gun: t.enum(GUNS),
    bullets: t.int(0, POUCH.bullets.max),
    shells: t.int(0, POUCH.shells.max),
    cells: t.int(0, POUCH.cells.max),
    cooldownTicks: t.int(0, ARMS.rail.cooldownTicks),
    /** How long the use key has been held while standing still. */
    useTicks: t.int(0, USE.revive.ticks),
    /** Counts this player's moves, as a clock for looping animations. */
    beat: t.int(0, BEATS - 1),
    /** At 0 a player is down, until a friend revives them or takes the stairs. */
    hp: t.unpredicted(hp),
    /** Runs down after each wound. Spikes do no harm meanwhile. */
    hurtTicks: t.unpredicted(t.int(0, HERO.hurtTicks)),
    kills: t.unpredicted(amount),
  }),

  world: t.struct({
    seed: t.int(0, SEEDS - 1),
    depth,
    /** How long this level has been played. */
    ticks,
    gold: amount,
    exitOpen: t.bool(),
    // One flag for each of the level's sleepers, loot, mines, secrets and rooms.
    asleep: flags(MAX.sleepers),
    unopened: flags(MAX.loot),
    armed: flags(MAX.mines),
    found: flags(MAX.secrets),
    explored: flags(MAX.rooms),
    enemies: t.entities(enemy, MAX.enemies),
    bolts: t.entities(t.struct({ ...at, ...velocity, damage: amount }), MAX.bolts),
    drops: t.entities(t.struct({ kind: loot, ...at }), MAX.drops),
  }),

  settings: t.struct({
    difficulty: t.enum(DIFFICULTIES),
    /** How many levels it takes to win. */
    levels: depth,
    enemyDamagePct: t.int(0, 1000),
  }),
  join: t.struct({ name }),
  outcome: t.struct({ result: t.enum(["cleared", "wiped"]), depth, gold: amount }),

  events: {
    enter: t.struct({ who: t.seat() }),
    levelStart: t.struct({
      depth,
      enemies: t.struct({ ghoul: census, hound: census, warlock: census }),
      elites: census,
      secrets: t.int(0, MAX.secrets),
      floorTiles: amount,
      routeTiles: amount,
    }),
    levelEnd: t.struct({ by: t.seat(), depth, ticks, routeTiles: amount }),
    exitOpened: t.struct({}),

    aggro: t.struct({ ...breed, target: t.seat(), ...at }),
    /** `forced` is a stab for want of any ammunition. */
    shot: t.struct({ by: t.seat(), weapon, forced: t.bool(), ...at, aim }),
    /** At most one for each shot, at the nearest of the `enemies` that it hurt. */
    hit: t.struct({ by: t.seat(), weapon, enemies: t.int(1, MAX.enemies), damage: amount, ...at }),
    /** A mine's kill goes to whoever set it off. `drop` is null if it left nothing. */
    kill: t.struct({
      by: t.seat(),
      ...breed,
      weapon: t.enum([...WEAPONS, "mine"]),
      ticksSinceAggro: ticks,
      forced: t.bool(),
      drop: t.optional(loot),
      ...at,
    }),

    /** One for each swing and each bolt, whether it lands or not. */
    enemyAttack: t.struct({ ...breed, attack: t.enum(["melee", "bolt"]), target: t.seat(), ...at }),
    /** `amount` is what was really lost or gained, and `hp` what is left. */
    damage: t.struct({ victim: t.seat(), source, amount: hp, hp }),
    healing: t.struct({ who: t.seat(), source: t.enum(HEALING_SOURCES), amount: hp, hp }),
    death: t.struct({ victim: t.seat(), source }),

    lootRolled: t.struct({ kind: loot, from: t.enum(["room", "secret", "kill"]) }),
    lootCollected: t.struct({ by: t.seat(), kind: loot, ...at }),
    secretFound: t.struct({ by: t.seat(), ...at }),
    mineTriggered: t.struct({ by: t.seat(), ...at }),
    mineDisarmed: t.struct({ by: t.seat(), ...at }),
  },
};

/** What the library's types take, as in `View<Crawler>`. */
export type Crawler = typeof schemas;
/** One tick of a player's controls. */
export type Input = InputOf<Crawler>;
/** One player. */
export type Hero = PlayerOf<Crawler>;
/** The world and all players. */
export type State = StateOf<Crawler>;
/** An enemy that is awake. */
export type Enemy = State["world"]["enemies"][number];
/** What `step` and its parts are given. */
export type Step = StepContext<Crawler>;
/** A player that may only be looked at. */
export type SeenHero = DeepReadonly<Hero>;
/** A state that may only be looked at. */
export type SeenState = DeepReadonly<State>;

/** The player in a seat, if it is taken. */
export function heroAt<Player extends SeenHero>(players: readonly Player[], seat: number | null): Player | undefined {
  for (const hero of players) if (hero.seat === seat) return hero;
  return undefined;
}

/** Whether every gun is empty. */
export const isOutOfAmmo = (hero: SeenHero): boolean => hero.bullets + hero.shells + hero.cells === 0;
