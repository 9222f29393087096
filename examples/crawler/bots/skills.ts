/** The kinds of bot, weakest first. */
export const PROFILES = ["casual", "gamer", "pro"] as const;
export type Profile = (typeof PROFILES)[number];

/** What sets one kind of bot apart. */
export interface Skill {
  /** How long it takes to notice a foe, and between looks in a fight. */
  readonly reactionTicks: number;
  /** The most that its aim is off, in radians. */
  readonly aimError: number;
  /** Whether it suits the gun to the foe. Otherwise it fires the biggest that it has. */
  readonly thrifty: boolean;
  /** It fetches a medkit below this health. */
  readonly healBelowHp: number;
  /** It backs away from a melee enemy that is nearer than this. */
  readonly keepAway: number;
  /** Whether it walks round spikes. */
  readonly wary: boolean;
  /** The chances that it notices a bolt, a mine and a false wall. */
  readonly dodgeChance: number;
  readonly mineChance: number;
  readonly secretChance: number;
}

/** Each profile's skill. */
export const SKILLS: Readonly<Record<Profile, Skill>> = {
  casual: {
    reactionTicks: 18,
    aimError: 0.2,
    thrifty: false,
    healBelowHp: 95,
    keepAway: 1.6,
    wary: false,
    dodgeChance: 0.3,
    mineChance: 0.5,
    secretChance: 0.25,
  },
  gamer: {
    reactionTicks: 13,
    aimError: 0.13,
    thrifty: true,
    healBelowHp: 85,
    keepAway: 2,
    wary: true,
    dodgeChance: 0.5,
    mineChance: 0.8,
    secretChance: 0.55,
  },
  pro: {
    reactionTicks: 6,
    aimError: 0.05,
    thrifty: true,
    healBelowHp: 78,
    keepAway: 2.8,
    wary: true,
    dodgeChance: 0.9,
    mineChance: 0.97,
    secretChance: 0.9,
  },
};
