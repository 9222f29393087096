const SIZES: Readonly<Record<string, number>> = { width: 960, height: 540, clientWidth: 960, clientHeight: 540 };

/** Stands in for a canvas, its context and whatever they return: it takes every call and draws nothing. */
export function blankCanvas(): unknown {
  const anything: unknown = new Proxy(() => anything, {
    get: (_target, key) => {
      if (key === Symbol.toPrimitive) return () => 0;
      // An endless iterator or a promise that never settles would hang whoever took it for one.
      if (typeof key === "symbol" || key === "then") return undefined;
      return Object.hasOwn(SIZES, key) ? SIZES[key] : anything;
    },
    set: () => true,
  });
  return anything;
}
