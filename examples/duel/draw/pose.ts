import { clamp, MOTION } from "../arena.js";
import { type Attack, attackOf, STUN_TICKS } from "../frames.js";
import type { SeenFighter } from "../schemas.js";

/** A fighter who faces right. Angles are in radians, from straight ahead, and turn downwards. */
const READY = {
  /** How far the hips have sunk. */
  crouch: 2,
  lean: 0.08,
  arm: 0.75,
  blade: -0.85,
  frontX: 9,
  frontLift: 0,
  backX: -9,
  backLift: 0,
  /** How far the whole body has toppled backwards. */
  roll: 0,
};

/** The joints of a fighter. */
export type Pose = typeof READY;

const pose = (changes: Partial<Pose>): Pose => ({ ...READY, ...changes });

const RISING = pose({ crouch: 0, lean: 0.15, arm: 1.3, blade: 2.5, frontX: 8, frontLift: 13, backX: -6, backLift: 2 });
const FALLING = pose({ crouch: 0, lean: -0.1, arm: -0.3, blade: -1.2, frontX: 5, backX: -11, backLift: 9 });
const GUARDING = pose({ crouch: 6, lean: -0.08, arm: 0.45, blade: -1.68, frontX: 12, backX: -12 });
const RAISED = pose({ crouch: 3, lean: -0.15, arm: -1.1, blade: -2.1, frontX: 10, backX: -11 });
const COILED = pose({ crouch: 8, lean: -0.4, arm: -1.9, blade: -3.1, frontX: 15, backX: -13 });
const STRUCK = pose({ crouch: 8, lean: 0.5, arm: 0.45, blade: 0.45, frontX: 18, backX: -16 });
const REELING = pose({ crouch: 3, lean: -0.6, arm: -0.5, blade: -1.9, frontX: 13, frontLift: 7, backX: -5 });
const DAZED = pose({ crouch: 8, lean: 0.45, arm: 1.4, blade: 0.4, frontX: 7, backX: -8 });
const FALLEN = pose({ crouch: 0, lean: 0, arm: -1.2, blade: -1.5, frontX: 4, backX: 0, roll: Math.PI / 2 });

/** The radians of the run cycle in one pixel. Tied to the position, the feet do not slide. */
const STRIDE = 0.07;

/** The pose follows from the fighter's state alone, so a corrected or replayed fighter needs no animation undone. */
export function poseOf(fighter: SeenFighter, timeMs: number): Pose {
  const { action, actionTicks } = fighter;
  const attack = attackOf(action);
  if (attack !== undefined) return swinging(attack, actionTicks, action === "slash" ? RAISED : COILED);
  if (action === "guard") return mix(READY, GUARDING, (actionTicks + 1) / 2);
  if (action === "hurt") return mix(REELING, READY, (actionTicks / STUN_TICKS.hurt) * 2 - 1);
  if (action === "dead") return mix(REELING, FALLEN, actionTicks / 14);
  if (action === "staggered") {
    return mix(REELING, { ...DAZED, lean: DAZED.lean + 0.2 * Math.sin(actionTicks / 4) }, actionTicks / 12);
  }
  if (!fighter.grounded) return mix(RISING, FALLING, 0.5 - fighter.vy / MOTION.jumpSpeed);
  const breathing = { ...READY, crouch: READY.crouch + Math.sin(timeMs / 320 + fighter.seat) };
  return mix(breathing, running(fighter.x * fighter.facing * STRIDE), Math.abs(fighter.vx) / MOTION.runSpeed);
}

function running(phase: number): Pose {
  const [along, up] = [Math.sin(phase), Math.cos(phase)];
  return pose({
    crouch: 2 + 2 * Math.abs(along),
    lean: 0.38,
    arm: 0.95 + 0.25 * along,
    blade: -0.45,
    frontX: 15 * along,
    frontLift: 10 * Math.max(0, up),
    backX: -15 * along,
    backLift: 10 * Math.max(0, -up),
  });
}

function swinging({ startupTicks, activeTicks, recoveryTicks }: Attack, ticks: number, woundUp: Pose): Pose {
  if (ticks < startupTicks) return mix(READY, woundUp, (ticks + 1) / (startupTicks * 0.6));
  const out = ticks - startupTicks;
  // The blade can hit from its first tick out, so by then it is most of the way round.
  if (out < activeTicks) return mix(woundUp, STRUCK, 0.7 + (0.3 * (out + 1)) / activeTicks);
  return mix(STRUCK, READY, ((out - activeTicks) / recoveryTicks) * 2 - 1);
}

function mix(from: Pose, to: Pose, share: number): Pose {
  const mixed = { ...from };
  for (const joint of Object.keys(from) as (keyof Pose)[])
    mixed[joint] += (to[joint] - from[joint]) * clamp(share, 0, 1);
  return mixed;
}
