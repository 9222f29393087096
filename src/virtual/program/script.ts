import { Script } from "node:vm";
import { type GlobalObject, REAL_GLOBAL_NAMES } from "./global-object.js";

/** A bundled program. */
export interface ScriptSource {
  /** The file name of its frames in a stack trace. */
  readonly filename: string;
  /** The body of an async function. Its first line is never the user's. */
  readonly code: string;
  /** The variable through which the code reaches its host. */
  readonly hostName: string;
  /** Null for strict code. For sloppy code, the names that it may assign without declaring them. */
  readonly sloppyNames: readonly string[] | null;
  /** A comment for the end of the script, such as its source map. */
  readonly footer?: string;
}

type Instance = [run: () => Promise<void>, refresh: (name: string) => void];
type Compiled = (scope: object, global: object, host: object, require: unknown) => Instance;

/** `eval` cannot be a variable, and `require` is a parameter. */
const UNBOUND = ["eval", "require"];

/** A program that is compiled once, and runs on any number of machines with fresh modules and globals. */
export class ProgramScript {
  readonly #source: ScriptSource;
  readonly #sloppyNames: ReadonlySet<string | symbol>;
  #compiled: Compiled | undefined;

  constructor(source: ScriptSource) {
    this.#source = source;
    this.#sloppyNames = new Set(source.sloppyNames);
  }

  /** Runs the modules. Resolves when their top level has finished. */
  run(global: GlobalObject, host: object, require: unknown): Promise<void> {
    this.#compiled ??= this.#compile(global);
    const scope = new Proxy(global.value, { has: (target, name) => name in target || this.#sloppyNames.has(name) });
    const [run, refresh] = this.#compiled(scope, global.value, host, require);
    global.onWrite = refresh;
    return run();
  }

  /**
   * A `with` makes the machine's global object the outermost scope. A name that is found through it is slow, so each known
   * global that the code mentions is also a variable inside it, which follows every write to the global object.
   */
  #compile(global: GlobalObject): Compiled {
    const { filename, code, hostName, sloppyNames, footer = "" } = this.#source;
    const words = new Set(code.match(/[A-Za-z_$][\w$]*/g));
    const known = new Set([...REAL_GLOBAL_NAMES, ...Object.getOwnPropertyNames(global.value)]);
    // An accessor must be asked each time, and a handler such as `onmessage = …` must reach the global object.
    const isVariable = (name: string): boolean =>
      Object.getOwnPropertyDescriptor(global.value, name)?.get === undefined && !/^on[a-z]+$/.test(name);
    const names = [...known].filter((name) => words.has(name) && !UNBOUND.includes(name) && isVariable(name));
    const cases = names.map((name) => `case "${name}": ${name} = __global.${name}; break;`).join(" ");
    const head =
      `(function (__scope, ...__given) { const __pass = (run) => run(...__given); with (__scope) ` +
      `return __pass((__global, ${hostName}, require) => { ${names.map((name) => `let ${name} = __global.${name};`).join(" ")} ` +
      `const __refresh = (__name) => { switch (__name) { ${cases} } }; ` +
      `return [async function () { ${sloppyNames === null ? '"use strict";' : ""}`;
    // The head shares the first line, so that the source map fits the script.
    return new Script(`${head}${code}\n}, __refresh]; }); })${footer}`, { filename }).runInThisContext();
  }
}
