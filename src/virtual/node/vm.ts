// Node's `vm`. Code that it runs has the machine's clock and chance, in a new context too.
import vm from "node:vm";
import { type Exports, guardedCopy, type System } from "./system.js";

type Options = vm.RunningScriptOptions | string;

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
  const runInThisContext = (code: string): unknown =>
    vm.compileFunction("return eval(arguments[0])", [], { contextExtensions: [global.value] }).call(global.value, code);
  class Script extends vm.Script {
    readonly #code: string;

    constructor(code: string, options?: vm.ScriptOptions | string) {
      super(code, options);
      this.#code = code;
    }

    override runInThisContext(): unknown {
      return runInThisContext(this.#code);
    }

    override runInNewContext(sandbox?: object, options?: vm.RunningScriptOptions): unknown {
      return this.runInContext(createContext(sandbox), options);
    }
  }
  const replaced = {
    Script,
    createScript: (code: string, options?: vm.ScriptOptions) => new Script(code, options),
    createContext,
    runInThisContext,
    runInNewContext: (code: string, sandbox?: object, options?: Options) =>
      vm.runInContext(code, createContext(sandbox), options),
    compileFunction(code: string, names?: string[], options: vm.CompileFunctionOptions = {}): unknown {
      const outer = options.parsingContext === undefined ? [global.value] : [];
      return vm.compileFunction(code, names, {
        ...options,
        contextExtensions: [...outer, ...(options.contextExtensions ?? [])],
      });
    },
  };
  return guardedCopy(machine, "vm", vm, replaced, /^(isContext|runInContext)$/);
}
