/** The functions of Node's built-ins that the project has called on this page. */
export const calledBuiltins = new Set<string>();

const MAX_NOTED = 8;

/**
 * Stands in for a module of Node's, and for all that comes out of it: it takes every call, and does nothing,
 * unless a function of that name in `working` gives a result.
 */
export function standIn(
  name: string,
  working: Readonly<Record<string, (...args: unknown[]) => unknown>> = {},
  isResult = false,
): unknown {
  const call = (args: unknown[]): object => {
    const result = isResult ? undefined : working[name]?.(...args);
    if (result !== undefined) return result as object;
    if (!isResult && calledBuiltins.size < MAX_NOTED) calledBuiltins.add(name);
    return standIn(name, working, true) as object;
  };
  const self: object = new Proxy(class {}.bind(undefined), {
    get(_target, key) {
      if (key === Symbol.toPrimitive) return () => "";
      if (typeof key === "symbol" || key === "then" || key === "__esModule") return undefined;
      return standIn(`${name}.${key}`, working, isResult);
    },
    // esbuild's import helper copies a module's own properties, and finds the rest on its prototype.
    getPrototypeOf: () => new Proxy({}, { get: (_target, key) => Reflect.get(self, key) }),
    ownKeys: () => [],
    apply: (_target, _this, args) => call(args),
    construct: (_target, args) => call(args),
  });
  return self;
}
