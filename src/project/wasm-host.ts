// What a bundle that uses WebAssembly calls in Node. A project is instantiated many times in a match, and each instance
// gets its own memory, but a module is decoded and compiled once in each thread.
import fs from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { types } from "node:util";
import { compileOnce, MAX_KEPT_MODULES } from "../node/wasm-modules.js";

type Imports = WebAssembly.Imports | undefined;

type Require = (name: string) => unknown;

/** The part of a bundle's host that `supply` uses. */
interface Host {
  meta(file: string): { filename: string };
  require: Require;
  fetch?: typeof fetch;
}

/** By their base64 text. `decoders` holds the source of each function that has been seen to give just these bytes. */
const decoded = new Map<string, { readonly bytes: Buffer; readonly decoders: Map<string, () => unknown> }>();

function decode(text: string): NonNullable<ReturnType<typeof decoded.get>> {
  if (decoded.size >= MAX_KEPT_MODULES && !decoded.has(text)) decoded.clear();
  const entry = decoded.get(text) ?? {
    bytes: Buffer.from(text.slice(text.indexOf(",") + 1), "base64"),
    decoders: new Map(),
  };
  decoded.set(text, entry);
  return entry;
}

function bytesOf(source: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  return types.isArrayBuffer(source) ? new Uint8Array(source) : undefined;
}

function compile(source: BufferSource): WebAssembly.Module {
  const bytes = bytesOf(source);
  // The engine has the right error for anything that is not bytes.
  return bytes === undefined ? new WebAssembly.Module(source) : compileOnce(bytes);
}

async function instantiate(source: BufferSource | WebAssembly.Module, imports: Imports): Promise<unknown> {
  if (source instanceof WebAssembly.Module) return new WebAssembly.Instance(source, imports);
  const module = compile(source);
  return { module, instance: new WebAssembly.Instance(module, imports) };
}

async function bodyOf(source: Response | Promise<Response>): Promise<ArrayBuffer> {
  const response = await source;
  if (!response.ok) throw new TypeError(`WebAssembly: the response has the status ${response.status}.`);
  return response.arrayBuffer();
}

/** A `require` whose file system gives what `read` has, and is the real one for everything else. */
function requireWith(require: Require, read: (file: unknown) => Buffer | undefined): Require {
  const promises = {
    readFile: async (...args: Parameters<typeof fs.promises.readFile>) =>
      (args[1] ? undefined : read(args[0])) ?? fs.promises.readFile(...args),
  };
  const changes: Record<string, object> = {
    fs: {
      readFileSync: (...args: Parameters<typeof fs.readFileSync>) =>
        (args[1] ? undefined : read(args[0])) ?? fs.readFileSync(...args),
      promises: { ...fs.promises, ...promises },
    },
    "fs/promises": promises,
    module: { createRequire: (from: string | URL) => requireWith(createRequire(from), read) },
  };
  return Object.assign((name: string) => {
    const real = require(name);
    const own = Object.entries(changes).find(([each]) => each === name.replace(/^node:/, ""))?.[1];
    return own === undefined ? real : Object.create(real as object, Object.getOwnPropertyDescriptors(own));
  }, require);
}

export const wasmHost = {
  WebAssembly: Object.assign(Object.create(WebAssembly) as object, {
    Module: new Proxy(WebAssembly.Module, { construct: (_target, [source]) => compile(source) }),
    compile: async (source: BufferSource) => compile(source),
    instantiate,
    compileStreaming: async (source: Response) => compile(await bodyOf(source)),
    instantiateStreaming: async (source: Response, imports: Imports) => instantiate(await bodyOf(source), imports),
  }),

  /** An instance of a `.wasm` file that the project imports. */
  instantiate(_name: string, dataUrl: string, imports: Imports): WebAssembly.Instance {
    return new WebAssembly.Instance(compileOnce(decode(dataUrl).bytes), imports);
  },

  /** Lets an instance read and fetch the `.wasm` files that its bundle holds, since a queue's worker has no other copy. */
  supply(host: Host, files: Readonly<Record<string, string>>): void {
    const byPath = new Map(Object.entries(files).map(([name, url]) => [host.meta(name).filename, url]));
    const read = (file: unknown): Buffer<ArrayBuffer> | undefined => {
      const name = String(file);
      const isData = name.startsWith("data:application/wasm;base64,");
      const url = isData ? name : byPath.get(/^file:\/\/\/.*\.wasm/.test(name) ? fileURLToPath(name) : resolve(name));
      return url === undefined ? undefined : Buffer.from(decode(url).bytes);
    };
    // Node's own `fetch` refuses a file, and is slow to read a long `data:` URL.
    host.fetch = async (input, init) => {
      const bytes = read(input);
      return bytes ? new Response(bytes, { headers: { "Content-Type": "application/wasm" } }) : fetch(input, init);
    };
    if (byPath.size > 0) host.require = requireWith(host.require, read);
  },

  /** Calls a package's own base64 decoder. Once that has given the plain bytes of `text`, a copy of them stands in. */
  decodeOnce(text: string, decoder: (text: string) => unknown): unknown {
    const { bytes, decoders } = decode(text);
    const copy = decoders.get(String(decoder));
    if (copy !== undefined) return copy();
    const result = decoder(text);
    const given = bytesOf(result);
    if (given === undefined || given.buffer.byteLength !== bytes.length || !bytes.equals(given)) return result;
    const { constructor: type } = result as object;
    if (type === Uint8Array) decoders.set(String(decoder), () => new Uint8Array(bytes));
    if (type === ArrayBuffer) decoders.set(String(decoder), () => new Uint8Array(bytes).buffer);
    return result;
  },
};
