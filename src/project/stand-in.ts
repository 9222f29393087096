/** The functions of Node's built-ins that the project has called on this page. */
export const calledBuiltins = new Set<string>();

const MAX_NOTED = 8;

/** Stands in for a module of Node's, and for all that comes out of it: it takes every call, and does nothing. */
export function standIn(name: string, isResult = false): unknown {
  const call = (): object => {
    if (!isResult && calledBuiltins.size < MAX_NOTED) calledBuiltins.add(name);
    return standIn(name, true) as object;
  };
  const self: object = new Proxy(class {}.bind(undefined), {
    get(_target, key) {
      if (key === Symbol.toPrimitive) return () => "";
      if (typeof key === "symbol" || key === "then" || key === "__esModule") return undefined;
      return standIn(`${name}.${key}`, isResult);
    },
    // esbuild's import helper copies a module's own properties, and finds the rest on its prototype.
    getPrototypeOf: () => new Proxy({}, { get: (_target, key) => Reflect.get(self, key) }),
    ownKeys: () => [],
    apply: call,
    construct: call,
  });
  return self;
}
