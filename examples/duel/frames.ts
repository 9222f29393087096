/** What a fighter can be doing. Standing, running and jumping are all `free`. */
export const ACTIONS = ["free", "guard", "slash", "heavy", "massive", "hurt", "staggered", "dead"] as const;

/** One of `ACTIONS`. */
export type Action = (typeof ACTIONS)[number];

/** The frame data of an attack. `actionTicks` is 0 on the tick of the press. */
export interface Attack {
  readonly startupTicks: number;
  /** At least 2: a player who is catching up moves twice between two calls of `step`, and must not skip the blow. */
  readonly activeTicks: number;
  readonly recoveryTicks: number;
  readonly damage: number;
  /** From the attacker's middle to the tip of the blade. */
  readonly reach: number;
  /** The attacker's speed as the blade comes out. */
  readonly lunge: number;
  /** The victim's speed away from the blow, and upwards. */
  readonly knockBack: number;
  readonly knockUp: number;
  /** Only a parry stops such an attack. */
  readonly breaksGuard: boolean;
}

/** A guard beats the quick slash, the slow heavy beats a guard, and a parry beats anything and earns a massive. */
export const ATTACKS: Readonly<Record<"slash" | "heavy" | "massive", Attack>> = {
  slash: {
    startupTicks: 10,
    activeTicks: 4,
    recoveryTicks: 14,
    damage: 12,
    reach: 60,
    lunge: 2,
    knockBack: 4,
    knockUp: 3,
    breaksGuard: false,
  },
  heavy: {
    startupTicks: 36,
    activeTicks: 5,
    recoveryTicks: 18,
    damage: 28,
    reach: 84,
    lunge: 5,
    knockBack: 6,
    knockUp: 6,
    breaksGuard: true,
  },
  massive: {
    startupTicks: 10,
    activeTicks: 6,
    recoveryTicks: 20,
    damage: 40,
    reach: 100,
    lunge: 6,
    knockBack: 8,
    knockUp: 9,
    breaksGuard: true,
  },
};

/** A guard parries at first, and stays up for `minTicks` so that tapping it is not one endless parry. */
export const GUARD = { parryTicks: 10, minTicks: 24, pushBack: 4 } as const;

/** How long a fighter is helpless. A stagger leaves time to hear of the parry over a slow link and punish it. */
export const STUN_TICKS = { hurt: 18, staggered: 50, dead: 90 } as const;

/** A hit protects for longer than it stuns, so a crowd cannot hold anyone down. Attacking gives the protection up. */
export const INVULNERABLE_TICKS = { afterHit: 30, afterSpawn: 60 } as const;

/** A fighter's health on spawning. */
export const MAX_HP = 100;

/** The frame data of an action, if it is an attack. */
export function attackOf(action: Action): Attack | undefined {
  if (action === "slash") return ATTACKS.slash;
  if (action === "heavy") return ATTACKS.heavy;
  return action === "massive" ? ATTACKS.massive : undefined;
}

/** Whether an action takes away all control. */
export function isStun(action: Action): action is keyof typeof STUN_TICKS {
  return action === "hurt" || action === "staggered" || action === "dead";
}

/** Whether the blade is out this many ticks into an attack. */
export function isActive(attack: Attack, actionTicks: number): boolean {
  return actionTicks >= attack.startupTicks && actionTicks < attack.startupTicks + attack.activeTicks;
}

/** How long an action binds a fighter: 0 for those that an attack may cut short. */
export function durationTicks(action: Action): number {
  const attack = attackOf(action);
  if (attack !== undefined) return attack.startupTicks + attack.activeTicks + attack.recoveryTicks;
  return isStun(action) ? STUN_TICKS[action] : 0;
}
