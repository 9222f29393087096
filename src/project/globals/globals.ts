import { randomBytes, randomFillSync, randomInt, randomUUID } from "node:crypto";
import { createRandom } from "../../math/random.js";
import { createDate, createPerformance, createProcess } from "./machine-clock.js";
import { createConsole } from "./machine-console.js";
import { createCrypto, type MachineCrypto, type NodeRandom } from "./machine-crypto.js";
import { createIntl } from "./machine-locale.js";
import { createMath } from "./machine-math.js";
import { createScope, withSystem } from "./machine-runtime.js";
import { withTimeZone } from "./machine-zone.js";
import { Surroundings } from "./surroundings.js";

/** What a call depends on besides its arguments: chance, the time, or how the engine rounds. */
export type AmbientKind = "random" | "clock" | "math";

/** Told of each ambient call before it is made. A number returned for kind "math" multiplies the result. */
export type OnAmbient = (kind: AmbientKind, name: string) => unknown;

/** What decides everything that one machine's globals return. */
export interface MachineOptions {
  readonly seed: number;
  /** The machine's virtual time. */
  readonly nowMs: () => number;
  readonly onAmbient: OnAmbient;
  /** Where its chance comes from. Default: the seed. */
  readonly random?: () => number;
  /** Its locale, time zone and runtime. Default: those that all simulated machines have. */
  readonly surroundings?: Surroundings;
}

/** One simulated machine's own globals. */
export interface MachineGlobals {
  readonly Math: Math;
  readonly Date: DateConstructor;
  readonly Intl: typeof Intl;
  readonly performance: Performance;
  readonly process: NodeJS.Process;
  readonly crypto: MachineCrypto;
  /** The random functions of `node:crypto`, which draw from the same stream as `crypto`. */
  readonly nodeRandom: NodeRandom;
  readonly console: Console;
  /** Its `node:timers`. Absent where timers are real. */
  readonly nodeTimers?: { readonly promises: object };
  /** Its own version of another built-in module, by the name without `node:`. */
  readonly builtin?: (name: string) => object | undefined;
  /** Keeps what is written to it, and reads everything else from the real global object. */
  readonly globalThis: Record<string, unknown>;
  /** Absent where the globals are Node's own. */
  readonly surroundings?: Surroundings;
}

/** 2025-01-01, UTC. */
const EPOCH_MS = 1_735_689_600_000;
/** How far apart two machines' wall clocks, and the times since their start, can be. */
const MAX_OFFSET_MS = 600_000;

let realGlobalView: object | undefined;

/** Makes the globals of one machine. */
export function createGlobals(options: MachineOptions): MachineGlobals {
  const { seed, nowMs, onAmbient, random = createRandom(seed), surroundings = new Surroundings() } = options;
  const wallOffsetMs = EPOCH_MS + Math.floor(random() * MAX_OFFSET_MS);
  const uptimeOffsetMs = random() * MAX_OFFSET_MS;
  const { crypto, nodeRandom } = createCrypto(random, onAmbient);
  const wallMs = (): number => Math.floor(wallOffsetMs + nowMs());
  const process = withSystem(
    createProcess(() => uptimeOffsetMs + nowMs(), onAmbient),
    surroundings,
  );
  const own = {
    Math: createMath(random, onAmbient),
    Date: withTimeZone(createDate(wallMs, onAmbient), surroundings),
    Intl: createIntl(surroundings, (name) => {
      onAmbient("clock", name);
      return wallMs();
    }),
    performance: createPerformance(() => uptimeOffsetMs + nowMs(), wallOffsetMs - uptimeOffsetMs, onAmbient),
    crypto,
    console: createConsole(),
  };
  realGlobalView ??= viewRealGlobal();
  const scope = createScope(realGlobalView, process, surroundings);
  // An assignment would fail where the real global is read-only, as `crypto` is in Deno.
  const shadowing = { ...own, globalThis: scope };
  Object.defineProperties(scope, Object.getOwnPropertyDescriptors(shadowing));
  return { ...own, process, nodeRandom, surroundings, globalThis: scope };
}

/** Node's accessors on the global object refuse another receiver, or would let a machine's write through to it. */
function viewRealGlobal(): object {
  const view: object = Object.create(globalThis);
  for (const name of Object.getOwnPropertyNames(globalThis)) {
    if (Object.getOwnPropertyDescriptor(globalThis, name)?.get === undefined) continue;
    Object.defineProperty(view, name, {
      get: () => Reflect.get(globalThis, name),
      set(this: object, value: unknown) {
        Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
      },
    });
  }
  return view;
}

/** Node's own globals, for an instance of a project that serves real players: its chance and its clock are real. */
export function realGlobals(): MachineGlobals {
  const nodeRandom = { randomBytes, randomFillSync, randomInt, randomUUID };
  // The lab's stand-ins have one signature where Node's functions have overloads.
  const chance = { crypto, nodeRandom } as Pick<MachineGlobals, "crypto" | "nodeRandom">;
  return { Math, Date, Intl, performance, process, console, globalThis, ...chance };
}
