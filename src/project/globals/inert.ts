// An instance that is told of variables or a system that are not the real ones may act on them, as in
// `if (process.env.CLEAN) rmSync(folder)`. These globals keep such an instance from changing anything outside itself.
import fs from "node:fs";
import { createRequire } from "node:module";
import { Socket } from "node:net";
import { devNull } from "node:os";
import { Writable } from "node:stream";
import { overlay } from "./builtins.js";
import type { MachineGlobals } from "./globals.js";

const WRITES = /^(append|[fl]?ch(mod|own)|copy|cp|link|[fl]?utimes|mk|rename|rm|symlink|f?truncate|unlink|writeFile)/;

/** By built-in module, what starts a program or uses the network. */
const REFUSED: Readonly<Record<string, readonly string[]>> = {
  child_process: ["exec", "execFile", "execFileSync", "execSync", "fork", "spawn", "spawnSync"],
  cluster: ["fork"],
  dgram: ["createSocket"],
  http: ["createServer", "get", "request"],
  http2: ["connect", "createSecureServer", "createServer"],
  https: ["createServer", "get", "request"],
  net: ["connect", "createConnection", "createServer"],
  tls: ["connect", "createServer"],
  worker_threads: ["Worker"],
};

const require = createRequire(import.meta.url);

function refuse(): never {
  throw new Error("This instance cannot reach outside itself.");
}

class InertSocket extends Socket {
  override connect = refuse;
}

/** Files can be read. A write is dropped, so that a module which keeps a log still loads. */
function readOnly(real: object, dropped: () => unknown): object {
  const own = Object.entries(real).flatMap(([name, value]) => {
    if (WRITES.test(name)) return [[name, dropped]];
    if (!/^open(Sync)?$/.test(name)) return [];
    const open = (path: string, flags: unknown = "r", ...rest: unknown[]): unknown => {
      const isRead = flags === "r" || typeof flags === "function";
      return isRead ? value(path, flags, ...rest) : value(devNull, "w", ...rest);
    };
    return [[name, open]];
  });
  return overlay(real, Object.fromEntries(own));
}

function inertBuiltin(name: string): object | undefined {
  if (name === "fs/promises") return readOnly(fs.promises, async () => {});
  if (name === "fs")
    return overlay(
      readOnly(fs, () => {}),
      {
        promises: inertBuiltin("fs/promises"),
        createWriteStream: () => new Writable({ write: (_chunk, _encoding, done) => done() }),
      },
    );
  if (!Object.hasOwn(REFUSED, name)) return undefined;
  const refused = Object.fromEntries((REFUSED[name] ?? []).map((key) => [key, refuse]));
  return overlay(require(`node:${name}`), name === "net" ? { ...refused, Socket: InertSocket } : refused);
}

/** Takes writing, the network and other programs away from a machine. It guards against accidents, not attacks. */
export function inert(globals: MachineGlobals): MachineGlobals {
  Object.assign(globals.globalThis, { fetch: async () => refuse(), WebSocket: refuse });
  return { ...globals, builtin: inertBuiltin };
}
