// What a bundle that uses WebAssembly calls on a page. There is no disk, so the bundle holds the `.wasm` files.
import { standIn } from "./stand-in.js";

/** `data:` URLs, by their paths from the project's folder. */
type Files = Readonly<Record<string, string>>;

/** The counterpart of `wasmHost`. A page makes few instances of a project, so it keeps nothing. */
export const pageWasmHost = {
  get WebAssembly(): typeof WebAssembly {
    return WebAssembly;
  },
  instantiate: (_name: string, dataUrl: string, imports?: WebAssembly.Imports): WebAssembly.Instance =>
    new WebAssembly.Instance(new WebAssembly.Module(bytesAt(dataUrl)), imports),
  decodeOnce: (text: string, decoder: (text: string) => unknown): unknown => decoder(text),
  /** For a report's page, which runs the lab's bundle and may fetch nothing. */
  supply(host: { require(name: string): unknown; fetch?: typeof fetch }, files: Files): void {
    const readers = wasmReaders(files);
    host.require = (name) => standIn(name, readers);
    host.fetch = async (input, init) => {
      const bytes = readers["node:fs.readFileSync"]?.(input) as BodyInit | undefined;
      return bytes ? new Response(bytes, { headers: { "Content-Type": "application/wasm" } }) : fetch(input, init);
    };
  },
};

function bytesAt(dataUrl: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(dataUrl.split(",")[1] ?? ""), (each) => each.charCodeAt(0));
}

/** The parts of Node's modules that such a package uses, by name. A function returns undefined for any other file. */
export function wasmReaders(files: Files): Readonly<Record<string, (...args: unknown[]) => unknown>> {
  const byPath = new Map(Object.entries(files).map(([name, url]) => [pathOf(`/${name}`), url]));
  const read = (file: unknown): Uint8Array<ArrayBuffer> | undefined => {
    const name = String(file);
    const url = name.startsWith("data:") ? name : byPath.get(pathOf(name.replace(/^file:/, "")));
    return url === undefined ? undefined : bytesAt(url);
  };
  const readLater = (file: unknown): Promise<Uint8Array> | undefined => {
    const bytes = read(file);
    return bytes && Promise.resolve(bytes);
  };
  const join = (...parts: unknown[]): string | undefined =>
    String(parts.at(-1)).endsWith(".wasm") ? parts.join("/") : undefined;
  return {
    "node:fs.readFileSync": read,
    "node:fs.promises.readFile": readLater,
    "node:fs/promises.readFile": readLater,
    "node:path.join": join,
    "node:path.resolve": join,
    "node:url.fileURLToPath": (url) => (/^data:|\.wasm$/.test(String(url)) ? String(url) : undefined),
    "node:util.TextDecoder": (...args) => Reflect.construct(TextDecoder, args),
    "node:util.TextEncoder": () => new TextEncoder(),
  };
}

/** A path without its "." and "..", and with no empty part. */
function pathOf(path: string): string {
  return new URL(`/${path}`.replace(/\/+/g, "/"), "file:///").pathname;
}
