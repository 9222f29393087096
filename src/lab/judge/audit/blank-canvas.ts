const SIZES: Readonly<Record<string, number>> = { width: 960, height: 540, clientWidth: 960, clientHeight: 540 };
/** A renderer may make up names without end. Past this many, each use of a new one goes through the proxy. */
const MAX_LEARNED_NAMES = 256;

/** Stands in for a canvas, its context and whatever they return: it takes every call, and keeps and draws nothing. */
export const BLANK_CANVAS: unknown = makeBlank();

function makeBlank(): unknown {
  const anything = (): unknown => anything;
  let learned = 0;
  const answer = (key: string | symbol): unknown => {
    if (key === Symbol.toPrimitive) return () => 0;
    // An endless iterator or a promise that never settles would hang whoever took it for one.
    if (typeof key === "symbol" || key === "then") return undefined;
    return Object.hasOwn(SIZES, key) ? SIZES[key] : anything;
  };
  // A frame makes thousands of calls, and a proxy is slow. So it is asked only once for each name.
  const learn = (key: string | symbol): unknown => {
    const value = answer(key);
    if (learned++ < MAX_LEARNED_NAMES) Object.defineProperty(anything, key, { get: () => value, set: () => undefined });
    return value;
  };
  for (const key of ["name", "length"]) learn(key);
  const set = (_target: object, key: string | symbol): boolean => {
    learn(key);
    return true;
  };
  return Object.setPrototypeOf(anything, new Proxy({}, { get: (_target, key) => learn(key), set }));
}
