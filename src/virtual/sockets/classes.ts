/** A constructor as Node writes them, with any arguments. */
export type NodeClass<Instance> = (new (...args: unknown[]) => Instance) & { prototype: Instance };

/**
 * Makes one machine's class. Like Node's own, it can be called without `new`, and extended with `class` or with
 * `util.inherits`. It inherits the methods of `base`, and `initialize` takes the place of that constructor. What a
 * program adds to its prototype stays on that machine.
 */
export function nodeClass<Instance extends object>(
  name: string,
  base: { prototype: object },
  initialize: (instance: Instance, ...args: never[]) => void,
): NodeClass<Instance> {
  function Class(this: Instance | undefined, ...args: never[]): unknown {
    if (!(this instanceof Class)) return Reflect.construct(Class, args);
    initialize(this as Instance, ...args);
    return this;
  }
  Object.setPrototypeOf(Class.prototype, base.prototype);
  Object.setPrototypeOf(Class, base);
  return Object.defineProperty(Class, "name", { value: name }) as unknown as NodeClass<Instance>;
}

/** Takes the callback off the end of a list of arguments, if there is one. */
export function takeCallback(args: unknown[]): ((...results: unknown[]) => void) | undefined {
  while (args.length > 0 && args.at(-1) === undefined) args.pop();
  return typeof args.at(-1) === "function" ? (args.pop() as () => void) : undefined;
}
