// Takes whole quarter turns off an angle. The rest can be 2^-61 of a turn, so π is needed to far more than 53 bits.

import { HALF_PI_HEAD, HALF_PI_LOW, HALF_PI_MIDDLE, HALF_PI_TAIL, TWO_OVER_PI_DIGITS } from "./constants.js";
import { exponentOf, powerOfTwo, productError, sumError } from "./float.js";

/** Below this there are fewer than 2^20 quarter turns. */
const MAX_QUICK_ANGLE = 1.6e6;
/** The quick way is off by 2^-118 for each quarter turn, so a smaller rest than this would lose digits. */
const MIN_REST_PER_QUARTER = 1e-17;
const DIGIT_BITS = 24;
const BASE = 0x1000000;
/** The columns left out are worth less than 2^-140 of a quarter turn. */
const FRACTION_COLUMNS = 7;

/** The pair that `reduce` leaves, from about -π/4 to π/4. Read it before the next call. */
export const rest = /* @__PURE__ */ new Float64Array(2);

function leave(high: number, low: number): void {
  const sum = high + low;
  rest[0] = sum;
  rest[1] = sumError(high, low, sum);
}

function digitAt(index: number): number {
  return index < 0 ? 0 : (TWO_OVER_PI_DIGITS[index] as number);
}

/** Long multiplication by 2/π in base 2^24, skipping the high columns, which hold only whole turns. */
function reduceByDigits(angle: number): number {
  const place = Math.floor(exponentOf(angle) / DIGIT_BITS);
  const scaled = angle * powerOfTwo(-DIGIT_BITS * place);
  const first = Math.floor(scaled);
  const afterFirst = (scaled - first) * BASE;
  const second = Math.floor(afterFirst);
  const afterSecond = (afterFirst - second) * BASE;
  const third = Math.floor(afterSecond);
  const fourth = (afterSecond - third) * BASE;
  let carry = 0;
  let digit = 0;
  let high = 0;
  let low = 0;
  for (let column = FRACTION_COLUMNS; column >= 0; column--) {
    const fraction = digit + high;
    low = (low + sumError(digit, high, fraction)) / BASE;
    high = fraction / BASE;
    const at = column + place - 1;
    const sum =
      carry + first * digitAt(at) + second * digitAt(at - 1) + third * digitAt(at - 2) + fourth * digitAt(at - 3);
    // Carrying to the nearest gives signed digits, so the fraction is measured from the nearest quarter turn.
    carry = Math.floor(sum / BASE + 0.5);
    digit = sum - carry * BASE;
  }
  const radians = high * (Math.PI / 2);
  leave(radians, productError(high, Math.PI / 2, radians) + (high * HALF_PI_LOW + low * (Math.PI / 2)));
  return digit & 3;
}

/** The nearest count of quarter turns in a finite angle of 0 or more, modulo 4. What remains is left in `rest`. */
export function reduce(angle: number): number {
  if (angle >= MAX_QUICK_ANGLE) return reduceByDigits(angle);
  const quarters = Math.floor(angle * (2 / Math.PI) + 0.5);
  const head = angle - quarters * HALF_PI_HEAD;
  const middle = quarters * HALF_PI_MIDDLE;
  const high = head - middle;
  if (Math.abs(high) < quarters * MIN_REST_PER_QUARTER) return reduceByDigits(angle);
  leave(high, sumError(head, -middle, high) - quarters * HALF_PI_TAIL);
  return quarters & 3;
}
