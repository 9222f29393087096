// Gives generated code a machine's global object, where the engine would give it the real one.
import { compileFunction } from "node:vm";
import { REAL_GLOBAL_NAMES } from "../program/global-object.js";

/** The file name of generated code in a stack trace. */
const GENERATED_FILE = "generated-function.js";
const MAX_CACHED = 2000;

const RealFunction = Function;
const REAL_NAMES: ReadonlySet<string | symbol> = new Set(REAL_GLOBAL_NAMES);
/** A name that is found through `with` is slow. These are rarely replaced, so they are read once, into variables. */
const STABLE_NAME = /^(?:[A-Z]\w*|undefined|is(?:NaN|Finite)|parse(?:Int|Float))$/;
const USE_STRICT = /^(?:\s|\/\/.*\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*["']use strict["']/;

interface Generated {
  /** The globals that it keeps in variables. */
  readonly bound: readonly string[];
  /** The names that it may assign without declaring them. */
  readonly assigned: ReadonlySet<string | symbol>;
  readonly open: (scope: object) => (...values: unknown[]) => object;
}

/** By source, so that machines and matches share the engine's optimized code. */
const cache = new Map<string, Generated>();

/** The `Function` constructor of one global object. */
export function createFunction(global: Record<string, unknown>): FunctionConstructor {
  function MachineFunction(...parts: unknown[]): object {
    const texts = parts.map(String);
    const body = texts.pop() ?? "";
    const { bound, assigned, open } = generate(texts.join(","), body);
    const has = (target: object, name: string | symbol): boolean =>
      name in target || REAL_NAMES.has(name) || assigned.has(name);
    const made = open(new Proxy(global, { has }))(globalThis, global, ...bound.map((name) => global[name]));
    const isSubclass = new.target !== undefined && new.target !== MachineFunction;
    return isSubclass ? Object.setPrototypeOf(made, new.target.prototype) : made;
  }
  MachineFunction.prototype = RealFunction.prototype;
  return Object.defineProperty(MachineFunction, "name", { value: "Function" }) as unknown as FunctionConstructor;
}

function generate(parameters: string, body: string): Generated {
  const source = `${parameters}\n) {\n${body}`;
  const cached = cache.get(source);
  if (cached !== undefined) return cached;
  // The real constructor throws the right SyntaxError, also for a body that closes its own brace.
  RealFunction(parameters, body);
  const words = new Set(source.match(/[A-Za-z_$][\w$]*/g));
  const isSloppy = !USE_STRICT.test(body);
  const assigned = new Set(isSloppy ? body.match(/(?<![\w$.])[A-Za-z_$][\w$]*(?=\s*=(?![=>]))/g) : []);
  const bound = [...words].filter((name) => REAL_NAMES.has(name) && STABLE_NAME.test(name) && !assigned.has(name));
  // A plain call gives sloppy code the real global object as `this`. A test inside is faster than a wrapper around it.
  const redirect =
    isSloppy && words.has("this") ? "if (this === __real) return anonymous.apply(__global, arguments);" : "";
  const code =
    `with (__scope) return (${["__real", "__global", ...bound]}) => ` +
    `function anonymous(${parameters}\n) {${redirect}\n${body}\n}`;
  const open = compileFunction(code, ["__scope"], { filename: GENERATED_FILE }) as Generated["open"];
  if (cache.size >= MAX_CACHED) cache.clear();
  const generated = { bound, assigned, open };
  cache.set(source, generated);
  return generated;
}
