import type { Comparator } from "../../machine/sort-watch.js";

/** In a sorted list, each item is compared with this many that follow it, and then with ones ever further away. */
const NEIGHBOURS = 8;
/** A pair that looks wrong is asked about this many more times, to see whether the answer is left to chance. */
const REPEATS = 12;

/** What can be wrong with a comparator, as the end of a sentence. */
export const FLAWS = {
  boolean: "returns a boolean",
  unsteady: "gives different answers for the same pair",
  noNegative: "returns 0 where it should be negative",
  noPositive: "returns 0 where it should be positive",
  nan: "returns NaN for some pairs",
  intransitive: "is not transitive",
  tie: "gives the same sign for a pair both ways round",
} as const;

export type Flaw = keyof typeof FLAWS;

/**
 * Looks for a contradiction in what a comparator says of the items that it has sorted. A `tie` is returned only if the
 * order is sound apart from pairs that should have given 0. NaN counts as 0, as it does in every engine.
 */
export function flawOf(sorted: readonly unknown[], compare: Comparator): Flaw | undefined {
  let [sawBoolean, sawNaN, sawTie] = [false, false, false];
  const sign = (a: unknown, b: unknown): number => {
    const answer = compare(a, b);
    sawBoolean ||= typeof answer === "boolean";
    sawNaN ||= Number.isNaN(Number(answer));
    return Math.sign(Number(answer)) || 0;
  };
  const wavers = (a: unknown, b: unknown, first: number): boolean =>
    Array.from({ length: REPEATS }).some(() => sign(a, b) !== first);

  /** Items that the comparator calls equal to their neighbour share a rank. */
  const ranks = [0];
  for (let gap = 1; gap < sorted.length; gap += gap < NEIGHBOURS ? 1 : gap) {
    for (let index = 0; index + gap < sorted.length; index++) {
      const [a, b] = [sorted[index], sorted[index + gap]];
      const [forth, back] = [sign(a, b), sign(b, a)];
      if (sawBoolean) return "boolean";
      const rank = ranks[index] as number;
      if (gap === 1) ranks.push(forth === back ? rank : rank + 1);
      const fits = ranks[index + gap] === rank ? forth === back : forth < 0 && back > 0;
      const isFirstTie: boolean = !sawTie && forth === back && forth !== 0 && !Object.is(a, b);
      if ((!fits || isFirstTie || (gap === 1 && index === 0)) && wavers(a, b, forth)) return "unsteady";
      sawTie ||= isFirstTie;
      if (fits) continue;
      if (sawNaN) return "nan";
      return forth + back === 1 ? "noNegative" : forth + back === -1 ? "noPositive" : "intransitive";
    }
  }
  return sawTie ? "tie" : undefined;
}

/** A stable merge sort that passes the earlier item first, as Firefox does. V8 passes the later one first. */
export function mergeSorted(items: readonly unknown[], compare: Comparator): readonly unknown[] {
  if (items.length < 2) return items;
  const left = mergeSorted(items.slice(0, items.length >> 1), compare);
  const right = mergeSorted(items.slice(items.length >> 1), compare);
  let [l, r] = [0, 0];
  return items.map(() =>
    l === left.length || (r < right.length && Number(compare(left[l], right[r])) > 0) ? right[r++] : left[l++],
  );
}
