import { compileOnce } from "../../node/wasm-modules.js";
import type { Machine } from "../core/machine.js";
import { copyBytes } from "./streams.js";

/** A `WebAssembly` that compiles while the clock is frozen. */
export function createWebAssembly(machine: Machine): typeof WebAssembly {
  // A cached module takes the same events as a new one, so a match does not depend on those before it.
  const compile = async (source: BufferSource): Promise<WebAssembly.Module> => {
    const bytes = copyBytes(source);
    return machine.realWork(async () => compileOnce(bytes));
  };
  // A module's start function calls the program, so the instance is made in the machine's own event.
  const instantiate = async (source: BufferSource | WebAssembly.Module, imports?: WebAssembly.Imports) => {
    if (source instanceof WebAssembly.Module) return new WebAssembly.Instance(source, imports);
    const module = await compile(source);
    return { module, instance: new WebAssembly.Instance(module, imports) };
  };
  const bodyOf = async (source: Response | Promise<Response>): Promise<ArrayBuffer> => {
    const response = await source;
    if (!response.ok) throw new TypeError(`WebAssembly: the response has the status ${response.status}.`);
    return response.arrayBuffer();
  };
  return Object.assign(Object.create(WebAssembly), {
    compile,
    instantiate,
    compileStreaming: async (source: Response) => compile(await bodyOf(source)),
    instantiateStreaming: async (source: Response, imports?: WebAssembly.Imports) =>
      instantiate(await bodyOf(source), imports),
  });
}
