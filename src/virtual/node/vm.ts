// Node's `vm`. Code that it runs has the machine's clock and chance, in a new context too.
import vm from "node:vm";
import { type Exports, guardedCopy, type System, unsupported } from "./system.js";

type Options = vm.RunningScriptOptions | string;

/** Replaces a context's own `Date` and `Math.random`, and leaves those that the program gave it. */
const FURNISH = `(Date, random) => {
  if (globalThis.Date.constructor === (() => {}).constructor)
    Object.defineProperty(globalThis, "Date", { value: Date, writable: true, configurable: true });
  if (Math.random.constructor === (() => {}).constructor) Math.random = random;
}`;

export function vmModule({ machine, global }: System): Exports {
  const createContext = (sandbox: object = {}, options?: vm.CreateContextOptions): vm.Context => {
    if (vm.isContext(sandbox)) return sandbox;
    const context = vm.createContext(sandbox, options);
    vm.runInContext(FURNISH, context)(global.value.Date, (global.value.Math as Math).random);
    return context;
  };
  const inScope = (code: string): unknown =>
    vm.compileFunction("with (this) return eval(arguments[0])").call(global.value, code);
  class Script extends vm.Script {
    readonly #code: string;

    constructor(code: string, options?: vm.ScriptOptions | string) {
      super(code, options);
      this.#code = code;
    }

    override runInThisContext(): unknown {
      return inScope(this.#code);
    }

    override runInNewContext(sandbox?: object, options?: vm.RunningScriptOptions): unknown {
      return this.runInContext(createContext(sandbox), options);
    }
  }
  const replaced = {
    Script,
    createScript: (code: string, options?: vm.ScriptOptions) => new Script(code, options),
    createContext,
    runInThisContext: inScope,
    runInNewContext: (code: string, sandbox?: object, options?: Options) =>
      vm.runInContext(code, createContext(sandbox), options),
    compileFunction(code: string, names: string[] = [], options: vm.CompileFunctionOptions = {}): unknown {
      const real = vm.compileFunction(code, names, options);
      if (options.parsingContext !== undefined) return real;
      if (options.contextExtensions?.length) throw unsupported(machine, "vm.compileFunction with contextExtensions");
      return inScope(`(${real})`);
    },
  };
  return guardedCopy(machine, "vm", vm, replaced, /^(isContext|runInContext)$/);
}
