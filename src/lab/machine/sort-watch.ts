export type Comparator = (a: unknown, b: unknown) => unknown;
/** An array or a typed array. */
export type Sortable = { readonly length: number; [index: number]: unknown };
/** Stands between a rule and a sort of two or more items. `sort` is the engine's own, on the same list. */
export type Sorter = (list: Sortable, compare: Comparator, sort: (compare: Comparator) => Sortable) => Sortable;

type Sort = (this: Sortable, compare?: Comparator) => Sortable;

let sorter: Sorter | undefined;

const SORTS = [Array.prototype, Object.getPrototypeOf(Int8Array.prototype)].flatMap((holder: Record<string, Sort>) =>
  ["sort", "toSorted"].map((name) => {
    const real = holder[name] as Sort;
    const watched: Sort = function (compare) {
      if (sorter === undefined || typeof compare !== "function" || !(this?.length > 1)) return real.call(this, compare);
      return sorter(this, compare, (given) => real.call(this, given));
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
 * Passes every sort that has a comparator through `through`, until it is called with nothing. Arrays share one
 * prototype with all else in the thread, so the real methods are put back before any other task runs.
 */
export function watchSorts(through?: Sorter): void {
  sorter = through;
  if (isInstalled || through === undefined) return;
  install(true);
  queueMicrotask(() => install(false));
}
