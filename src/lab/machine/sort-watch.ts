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

let isInstalled = false;

function install(watching: boolean): void {
  isInstalled = watching;
  for (const { holder, name, real, watched } of SORTS) holder[name] = watching ? watched : real;
}

/**
 * Checks the comparator of every sort until it is called with nothing. Arrays share one prototype with all else in
 * the thread, so the real methods are put back before any other task runs.
 */
export function watchSorts(tell?: (problem: string) => void): void {
  report = tell;
  if (isInstalled || tell === undefined) return;
  install(true);
  queueMicrotask(() => install(false));
}
