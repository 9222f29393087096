// Tools for carrying a number as a pair of doubles, high + low, which holds about twice the digits of one.

/** 2^27 + 1: multiplying by it splits a double into two halves whose products are exact. */
const SPLITTER = 134217729;

const bits = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** What rounding took from `sum`, which is `a + b`. */
export function sumError(a: number, b: number, sum: number): number {
  const fromB = sum - a;
  return a - (sum - fromB) + (b - fromB);
}

/** What rounding took from `product`, which is `a * b`. Neither factor may exceed 2^995. */
export function productError(a: number, b: number, product: number): number {
  const wideA = a * SPLITTER;
  const wideB = b * SPLITTER;
  const headA = wideA - (wideA - a);
  const headB = wideB - (wideB - b);
  return headA * headB - product + headA * (b - headB) + (a - headA) * headB + (a - headA) * (b - headB);
}

/** What `quotient`, which is `top / bottom`, lacks of the quotient of the two pairs. */
export function quotientError(
  top: number,
  topLow: number,
  bottom: number,
  bottomLow: number,
  quotient: number,
): number {
  const back = quotient * bottom;
  return (top - back - productError(quotient, bottom, back) + topLow - quotient * bottomLow) / bottom;
}

/** What `root`, which is the square root of `high` and not 0, lacks of the root of the pair. */
export function rootError(high: number, low: number, root: number): number {
  const back = root * root;
  return (high - back - productError(root, root, back) + low) / (2 * root);
}

/** The whole part of log2(x), for a positive x that is not subnormal. */
export function exponentOf(x: number): number {
  bits.setFloat64(0, x);
  return (bits.getInt32(0) >> 20) - 1023;
}

/** 2^exponent, for an integer from -1022 to 1023. */
export function powerOfTwo(exponent: number): number {
  bits.setInt32(0, (exponent + 1023) << 20);
  bits.setInt32(4, 0);
  return bits.getFloat64(0);
}
