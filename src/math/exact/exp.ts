import { EXP_PAIRS, LN2_HEAD, LN2_TAIL } from "./constants.js";
import { powerOfTwo } from "./float.js";

/** Beyond this, either way, e^x is Infinity or 0 as a double. */
const MAX_EXPONENT = 746;

/** e^(high + low). `low` is ignored when `high` alone overflows or underflows. */
export function expOfPair(high: number, low: number): number {
  if (!(Math.abs(high) < MAX_EXPONENT)) return high > 0 ? Infinity : high < 0 ? 0 : Number.NaN;
  // e^x = 2^(steps / 32) × e^r, with r within ln 2 / 64.
  const steps = Math.floor(high * (32 / Math.LN2) + 0.5) | 0;
  const r = high - steps * (LN2_HEAD / 32) + (low - steps * (LN2_TAIL / 32));
  const growth = r + r * r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720 + r * (1 / 5040))))));
  const known = EXP_PAIRS[2 * (steps & 31)] as number;
  const unscaled = known + ((EXP_PAIRS[2 * (steps & 31) + 1] as number) + known * growth);
  const doublings = steps >> 5;
  if (doublings >= -1022 && doublings <= 1023) return unscaled * powerOfTwo(doublings);
  return unscaled * powerOfTwo(doublings >> 1) * powerOfTwo(doublings - (doublings >> 1));
}

/** `Math.exp`, with the same bits on every engine. Within 0.55 ulp, or 0.8 if the result is subnormal. */
export function exp(x: number): number {
  return expOfPair(+x, 0);
}
