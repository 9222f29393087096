import type { Ops } from "./ops.js";

/**
 * The operations on one node of a schema, from which its parent builds its own. They are those of `Ops`, except that
 * hashes are signed, distances are squared, fault paths are unfinished, and `precision` is 0 where nothing has a step.
 */
export interface Part<T = unknown> extends Omit<Ops<T>, "signature" | "flat" | "hasPress" | "distance"> {
  distanceSquared(a: T, b: T): number;
  /** A quick test that `settle` would change nothing and find no fault. Only some structs have one. */
  isSettled?(into: T, raw: unknown): boolean;
}

// A parent recognises these five by identity, and inlines them or leaves the call out.

/** Leaves a value as it is. */
export const keep = <T>(value: T): T => value;
/** Copies a scalar. */
export const take = <T>(_into: T, value: T): T => value;
/** Compares scalars. */
export const same = (a: unknown, b: unknown): boolean => a === b;
/** Compares where there is nothing to compare. */
export const always = (): boolean => true;
/** Measures where there is nothing to measure. */
export const zero = (): number => 0;

/** Interpolates what cannot blend. */
export const hold = <T>(_into: T, a: T, b: T, alpha: number): T => (alpha >= 1 ? b : a);

/** A part for immutable values, given what differs from kind to kind. */
export function scalarPart<T>(
  initial: T,
  own: Pick<Part<T>, "maxBits" | "hash" | "settle" | "encode" | "decode"> & Partial<Part<T>>,
): Part<T> {
  return {
    precision: 0,
    create: () => initial,
    clone: keep,
    copy: take,
    copyVisible: take,
    equal: same,
    equalPredicted: same,
    equalUnpredicted: always,
    clearPresses: keep,
    carryPresses: keep,
    lerp: hold,
    distanceSquared: zero,
    ...own,
  };
}

/** Swaps in the cheaper equivalent of each operation that none of a container's children makes special. */
export function simplified<T>(part: Part<T>, children: readonly Part[]): Part<T> {
  const all = (test: (child: Part) => boolean): boolean => children.every(test);
  const pressless = all((child) => child.clearPresses === keep);
  return {
    ...part,
    copyVisible: all((child) => child.copyVisible === child.copy) ? part.copy : part.copyVisible,
    equalPredicted: all((child) => child.equalPredicted === child.equal) ? part.equal : part.equalPredicted,
    equalUnpredicted: all((child) => child.equalUnpredicted === always) ? always : part.equalUnpredicted,
    clearPresses: pressless ? keep : part.clearPresses,
    carryPresses: pressless ? keep : part.carryPresses,
    distanceSquared: all((child) => child.distanceSquared === zero) ? zero : part.distanceSquared,
  };
}
