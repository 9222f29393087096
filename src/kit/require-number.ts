/** Throws, naming the option, unless `value` is a finite number above zero. */
export function requirePositive(name: string, value: number): number {
  if (Number.isFinite(value) && value > 0) return value;
  throw new RangeError(`${name} must be a finite number above 0; got ${value}.`);
}

/** Throws, naming the option, unless `value` is a whole number of at least `min`. */
export function requireInteger(name: string, value: number, min: number): number {
  if (Number.isSafeInteger(value) && value >= min) return value;
  throw new RangeError(`${name} must be a whole number of at least ${min}; got ${value}.`);
}

/** Throws, naming the option, unless `value` is a number of at least zero. Infinity stands for "without end". */
export function requireDuration(name: string, value: number): number {
  if (typeof value === "number" && value >= 0) return value;
  throw new RangeError(`${name} must be 0 or more milliseconds; got ${value}.`);
}

/** Throws unless a time on a clock is a number. Either infinity is one. */
export function requireTime(timeMs: number): void {
  if (typeof timeMs !== "number" || Number.isNaN(timeMs))
    throw new RangeError(`timeMs must be a number; got ${timeMs}.`);
}
