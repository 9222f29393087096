/** The global object of one program on one machine. What a program writes to it stays there. */
export class GlobalObject {
  /** What the program knows as `globalThis`. */
  readonly value: Record<string, unknown>;
  /** Set by the program that runs with it, which keeps many globals in variables. */
  onWrite: ((name: string) => void) | undefined;

  /** `shared` has the globals that need no stand-in: see `sharedGlobals`. */
  constructor(shared: object) {
    const written = (name: string | symbol, succeeded: boolean): boolean => {
      if (typeof name === "string") this.onWrite?.(name);
      return succeeded;
    };
    // An assignment reaches `defineProperty` too.
    this.value = new Proxy(Object.create(shared), {
      defineProperty: (target, name, descriptor) => written(name, Reflect.defineProperty(target, name, descriptor)),
      deleteProperty: (target, name) => written(name, Reflect.deleteProperty(target, name)),
    });
    this.define({ globalThis: this.value });
  }

  /** Adds globals. A getter stays a getter, so a costly one can be made on first use. */
  define(globals: object): void {
    Object.defineProperties(this.value, Object.getOwnPropertyDescriptors(globals));
  }
}

/** The names of the real global object, before any program has run. */
export const REAL_GLOBAL_NAMES: readonly string[] = Object.getOwnPropertyNames(globalThis);

/** The real globals that a platform's machines may share: all but those named. Make it once for each platform. */
export function sharedGlobals(hidden: readonly string[]): object {
  const shared = {};
  for (const name of REAL_GLOBAL_NAMES.filter((each) => !hidden.includes(each))) {
    const real = Object.getOwnPropertyDescriptor(globalThis, name) as PropertyDescriptor;
    // Node's accessors load a module on first use, refuse another receiver, and would let a write through.
    const lazy: PropertyDescriptor = {
      get: () => Reflect.get(globalThis, name),
      set(this: object, value: unknown) {
        Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
      },
    };
    Object.defineProperty(shared, name, real.get === undefined ? real : lazy);
  }
  return shared;
}
