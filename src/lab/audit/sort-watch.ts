type Comparator = (a: unknown, b: unknown) => unknown;
type Sort = (this: unknown, compare?: Comparator) => unknown;

let report: ((problem: string) => void) | undefined;

function checked(compare: Comparator, tell: (problem: string) => void): Comparator {
  return (a, b) => {
    const order = compare(a, b);
    if (typeof order === "boolean") tell("returns a boolean");
    // `a > b ? 1 : 0` is the same mistake with numbers: it calls a pair equal one way round and not the other.
    else if (order === 0 && (compare(b, a) as number) > 0) tell("returns 0 where it should be negative");
    return order;
  };
}

const SORTS = [Array.prototype, Object.getPrototypeOf(Int8Array.prototype)].flatMap((holder: Record<string, Sort>) =>
  ["sort", "toSorted"].map((name) => {
    const real = holder[name] as Sort;
    const watched: Sort = function (compare) {
      return real.call(
        this,
        typeof compare === "function" && report !== undefined ? checked(compare, report) : compare,
      );
    };
    return { holder, name, real, watched };
  }),
);

/**
 * Checks the comparator of every sort until it is called with nothing. Arrays share one prototype in all of a thread's
 * instances, so the real methods are put back as soon as the rule returns.
 */
export function watchSorts(tell?: (problem: string) => void): void {
  report = tell;
  for (const { holder, name, real, watched } of SORTS) holder[name] = tell === undefined ? real : watched;
}
