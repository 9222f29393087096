import { GRAIN } from "./grid.js";

/** The guns, in the order of their keys and of their ammunition in `AMMO`. */
export const GUNS = ["pistol", "shotgun", "rail"] as const;
export const WEAPONS = [...GUNS, "knife"] as const;
export const AMMO = ["bullets", "shells", "cells"] as const;
export const LOOT = [...AMMO, "medkit", "gold"] as const;
export const ENEMY_KINDS = ["ghoul", "hound", "warlock"] as const;
export const DIFFICULTIES = ["easy", "normal", "hard"] as const;
export const DAMAGE_SOURCES = ["melee", "bolt", "mine", "spikes"] as const;
export const HEALING_SOURCES = ["medkit", "revive", "stairs"] as const;

export type Gun = (typeof GUNS)[number];
export type Weapon = (typeof WEAPONS)[number];
export type LootKind = (typeof LOOT)[number];
export type EnemyKind = (typeof ENEMY_KINDS)[number];

/** How many of each thing a level or the state can hold. */
export const MAX = {
  sleepers: 30,
  loot: 24,
  mines: 8,
  secrets: 2,
  rooms: 9,
  enemies: 16,
  bolts: 18,
  drops: 8,
  depth: 9,
};

/** A player's health, and speed along an axis and on each axis of a diagonal. */
export const HERO = { hp: 100, speed: 10 * GRAIN, diagonalSpeed: 7 * GRAIN, hurtTicks: 30 } as const;

/**
 * Every weapon strikes at once, along a beam that is `width` to each side and gains `spread` for each tile. Its damage
 * falls by the share `falloff` over its range. One that `pierces` hurts all in the beam, and any other the nearest.
 */
export const ARMS = {
  pistol: { damage: 12, cooldownTicks: 15, range: 10, width: 0.4, spread: 0, falloff: 0, pierces: false },
  shotgun: { damage: 40, cooldownTicks: 42, range: 5, width: 0.4, spread: 0.22, falloff: 0.7, pierces: true },
  rail: { damage: 60, cooldownTicks: 55, range: 12, width: 0.4, spread: 0, falloff: 0, pierces: true },
  knife: { damage: 14, cooldownTicks: 22, range: 1.5, width: 0.4, spread: 0.5, falloff: 0, pierces: false },
} as const satisfies Record<Weapon, object>;

/** What each gun fires. */
export const AMMO_OF = { pistol: "bullets", shotgun: "shells", rail: "cells" } as const satisfies Record<Gun, LootKind>;

/** How much ammunition a player begins with, finds in a box, and can carry. */
export const POUCH = {
  bullets: { start: 40, box: 9, max: 120 },
  shells: { start: 4, box: 3, max: 24 },
  cells: { start: 2, box: 1, max: 12 },
} as const;

/** Health from each source. */
export const HEALING = { medkit: 25, revive: 30, stairs: 20 } as const;

/** An enemy winds up once its target is within `reach`, strikes, and stands still while it recovers. */
export const BESTIARY = {
  ghoul: { hp: 48, speed: 0.058, reach: 1, windupTicks: 14, recoverTicks: 30, damage: 13, ranged: false },
  hound: { hp: 24, speed: 0.1, reach: 0.8, windupTicks: 8, recoverTicks: 28, damage: 7, ranged: false },
  warlock: { hp: 34, speed: 0.04, reach: 7, windupTicks: 22, recoverTicks: 65, damage: 7, ranged: true },
} as const satisfies Record<EnemyKind, object>;

/** Factors on an elite. A ranged one also casts three bolts in a fan. */
export const ELITE = { hp: 2.5, damage: 1.4 } as const;

/** The share that enemies gain for each player after the first. */
export const PER_ALLY = { hp: 0.75, damage: 0.2 } as const;

/** Factors on enemies, the share of a level's sleepers that are there, and the chance that a kill drops loot. */
export const DIFFICULTY = {
  easy: { hp: 0.85, damage: 0.6, crowd: 0.75, dropChance: 0.6 },
  normal: { hp: 1, damage: 1, crowd: 0.9, dropChance: 0.5 },
  hard: { hp: 1.15, damage: 1.6, crowd: 1, dropChance: 0.45 },
} as const;

/** What is done by standing within `range` and holding the use key for `ticks`. */
export const USE = {
  disarm: { range: 1.8, ticks: 30 },
  revive: { range: 1.4, ticks: 100 },
  stairs: { range: 1.2, ticks: 50 },
} as const;

/** A mine goes off when a player comes within `trigger`, and hurts friend and foe within `blast`. */
export const MINE = { trigger: 0.7, blast: 2, damage: 22, enemyDamage: 60 } as const;

/** Spikes are up for the first part of each period. */
export const SPIKES = { periodTicks: 150, upTicks: 60, damage: 8 } as const;

/** Whether the spikes are up, so many ticks into a level. */
export const spikesAreUp = (ticks: number): boolean => ticks % SPIKES.periodTicks < SPIKES.upTicks;

/** How near a player must come to wake a sleeper that sees them, and to pick something up. */
export const WAKE_RANGE = 6.5;
export const PICKUP_RANGE = 0.7;
