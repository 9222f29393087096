import { createCrypto } from "../../project/globals/machine-crypto.js";
import { createSeededMath } from "../../project/globals/machine-math.js";
import type { Machine } from "../core/machine.js";
import type { GlobalObject } from "../program/global-object.js";
import { createAtomics } from "./atomics.js";
import { clockGlobals } from "./clocks.js";
import { createMachineConsole } from "./console.js";
import { createFunction } from "./function.js";
import { messagingGlobals } from "./messaging.js";
import { compressionGlobals } from "./streams.js";
import { createSubtle } from "./subtle.js";
import { createWebAssembly } from "./web-assembly.js";

/** Holds its target for good, since when the collector runs differs from run to run. */
class StrongRef<Target> {
  readonly #target: Target;

  constructor(target: Target) {
    // The real class rejects what cannot be held weakly.
    new WeakRef(target as object);
    this.#target = target;
  }

  deref(): Target {
    return this.#target;
  }
}

/** Never calls back, which the standard allows. */
class IdleRegistry extends FinalizationRegistry<unknown> {
  constructor() {
    super(() => {});
  }
}

interface Constructors {
  readonly Date: DateConstructor;
  readonly Function: FunctionConstructor;
}

/** For each machine, those of its first program, which is its page and not a Worker. */
const mainGlobals = new WeakMap<Machine, Constructors & { readonly global: Record<string, unknown> }>();

/** The global object of a machine's first program. */
export function mainGlobalOf(machine: Machine): Record<string, unknown> | undefined {
  return mainGlobals.get(machine)?.global;
}

/** The `Date` and `Function` with which a machine's first program began. */
export function constructorsOf(machine: Machine): Constructors | undefined {
  return mainGlobals.get(machine);
}

/**
 * Defines the globals that Node, a page and a Worker all have, apart from timers. `use` names its streams of chance.
 * The methods of classes that machines share, such as `Blob` and `Intl.DateTimeFormat`, are left to `isolate`.
 */
export function defineCommonGlobals(global: GlobalObject, machine: Machine, use = "main"): void {
  const { getRandomValues, randomUUID } = createCrypto(machine.random(`${use} crypto`), () => {}).crypto;
  let subtle: SubtleCrypto | undefined;
  global.define({
    Math: createSeededMath(machine.random(`${use} Math.random`)),
    crypto: {
      getRandomValues,
      randomUUID,
      get subtle() {
        subtle ??= createSubtle(machine, getRandomValues);
        return subtle;
      },
    },
    console: createMachineConsole(machine),
    Function: createFunction(global.value),
    WebAssembly: createWebAssembly(machine),
    Atomics: createAtomics(machine),
    WeakRef: StrongRef,
    FinalizationRegistry: IdleRegistry,
    ...clockGlobals(machine),
    ...messagingGlobals(machine),
    ...compressionGlobals(machine),
  });
  const own = global.value as unknown as Constructors;
  if (!mainGlobals.has(machine))
    mainGlobals.set(machine, { global: global.value, Date: own.Date, Function: own.Function });
}
