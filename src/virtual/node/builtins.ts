// The table of Node's built-in modules. Each can be imported, and one that is not listed here refuses every call.
import { EventEmitter } from "node:events";
import { builtinModules, createRequire } from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { osModule, perfHooksModule, v8Module } from "./computer.js";
import { cryptoModule } from "./crypto.js";
import { fsModule } from "./fs.js";
import { type Callback, copyOf, type Exports, guardedCopy, refusal, type System } from "./system.js";
import { vmModule } from "./vm.js";
import { zlibModule } from "./zlib.js";

const requireReal = createRequire(import.meta.url);

/** Loads a real module. One that is deprecated would otherwise warn on the real terminal. */
function loadReal<Module = Exports>(name: string): Module {
  const { noDeprecation } = process;
  // Reflect, since the property is read-only under --no-deprecation.
  Reflect.set(process, "noDeprecation", true);
  try {
    return requireReal(name);
  } finally {
    Reflect.set(process, "noDeprecation", noDeprecation);
  }
}

/** Modules that only compute. One that is a class or a function is shared, and any other is copied. */
const PURE =
  /^(assert|buffer|constants|events|path\/|punycode|querystring|stream|_stream_(?!wrap)|string_decoder|util\/|_http_(common|incoming|outgoing))/;

function pathModule(system: System): Exports {
  const resolve = (...parts: string[]): string => path.resolve(system.cwd, ...parts);
  const own = copyOf(path, {
    resolve,
    relative: (from: string, to: string) => path.relative(resolve(from), resolve(to)),
  });
  return Object.assign(own, { [path.sep === "/" ? "posix" : "win32"]: own });
}

function urlModule(system: System): Exports {
  const real = loadReal<typeof import("node:url")>("node:url");
  const absolute = (file: string): string => (path.isAbsolute(file) ? file : path.join(system.cwd, file));
  return copyOf(real, { pathToFileURL: (file: string) => real.pathToFileURL(absolute(file)) });
}

function utilModule(system: System): Exports {
  const real = loadReal<typeof import("node:util")>("node:util");
  const debuglog = (section: string): Callback => {
    const enabled = (system.env.NODE_DEBUG ?? "").toLowerCase().split(",").includes(section.toLowerCase());
    const log: Callback = (...args) => enabled && system.machine.print(`${section}: ${real.format(...args)}`);
    return Object.assign(log, { enabled });
  };
  return copyOf(real, {
    debuglog,
    debug: debuglog,
    // The real one would warn on the real terminal.
    deprecate: (callback: Callback) => callback,
    log: (...args: unknown[]) => system.machine.print(real.format(...args)),
    parseArgs: (config: object) => real.parseArgs({ args: (system.process.argv as string[]).slice(2), ...config }),
  });
}

function moduleModule(system: System): unknown {
  const { machine, setup } = system;
  const ownCreateRequire = (from: string | URL): unknown => {
    const { resolve } = createRequire(from);
    const file = String(from).startsWith("file:") ? fileURLToPath(from) : String(from);
    const require = (name: string): unknown => system.builtin(name) ?? setup.program.require(system, name, file);
    return Object.assign(require, { resolve, cache: {}, extensions: {} });
  };
  const Module = refusal(machine, "module.Module");
  const replaced = {
    Module,
    createRequire: ownCreateRequire,
    builtinModules: [...builtinModules],
    globalPaths: [],
    _cache: {},
    _pathCache: {},
    _extensions: {},
    syncBuiltinESMExports() {},
    enableCompileCache: () => ({ status: 3 }),
    findSourceMap() {},
  };
  const kept = /^(isBuiltin|SourceMap|_nodeModulePaths)$/;
  return Object.assign(Module, guardedCopy(machine, "module", { ...loadReal("node:module") }, replaced, kept));
}

function asyncHooksModule({ machine, timers }: System): Exports {
  const real = loadReal<typeof import("node:async_hooks")>("node:async_hooks");
  class AsyncLocalStorage extends real.AsyncLocalStorage<unknown> {
    constructor(...args: []) {
      super(...args);
      timers.keepsContext = true;
      // Node keeps every storage that is in use.
      machine.onHalt(() => this.disable());
    }
  }
  // A hook would hear of the lab's own work and of other machines'.
  const hook = { enable: refusal(machine, "async_hooks.createHook"), disable: () => hook };
  return copyOf(real, { AsyncLocalStorage, createHook: () => hook });
}

/** Channels are found by name in the whole thread, so each machine's have a prefix. */
let lastChannelPrefix = 0;

function diagnosticsModule({ machine }: System): Exports {
  const real = loadReal<Record<string, Callback>>("node:diagnostics_channel");
  const prefix = `machine ${++lastChannelPrefix} `;
  const ownName = (name: unknown): unknown => (typeof name === "string" ? prefix + name : name);
  const own = copyOf(real);
  for (const key of ["channel", "hasSubscribers", "subscribe", "unsubscribe", "tracingChannel"])
    own[key] = (name: unknown, listener?: Callback) => {
      if (key === "subscribe") machine.onHalt(() => real.unsubscribe?.(ownName(name), listener));
      return real[key]?.(ownName(name), listener);
    };
  return own;
}

function readlineModule(system: System, name: string): Exports {
  const real = loadReal<{ createInterface: Callback }>(`node:${name}`);
  // Node joins "\r" and "\n" by the real clock, and a terminal's escape codes wait on a real timer.
  const createInterface = (input: object, output?: object): unknown =>
    real.createInterface({ ...("on" in input ? { input, output } : input), terminal: false, crlfDelay: Infinity });
  const own = copyOf(real, { createInterface });
  return name === "readline" ? Object.assign(own, { promises: system.builtin("readline/promises") }) : own;
}

function clusterModule({ machine }: System): unknown {
  return Object.assign(new EventEmitter(), {
    isPrimary: true,
    isMaster: true,
    isWorker: false,
    workers: {},
    settings: {},
    SCHED_NONE: 1,
    SCHED_RR: 2,
    schedulingPolicy: 2,
    setupPrimary() {},
    setupMaster() {},
    disconnect: (done?: () => void) => done && machine.schedule(done),
    fork: refusal(machine, "cluster.fork"),
    Worker: refusal(machine, "cluster.Worker"),
  });
}

function workerThreadsModule({ machine, global }: System): Exports {
  const { MessageChannel, MessagePort, BroadcastChannel } = global.value;
  const data = new Map<unknown, unknown>();
  const replaced = {
    isMainThread: true,
    threadId: 0,
    parentPort: null,
    workerData: null,
    resourceLimits: {},
    MessageChannel,
    MessagePort,
    BroadcastChannel,
    getEnvironmentData: (key: unknown) => data.get(key),
    setEnvironmentData: (key: unknown, value: unknown) => void data.set(key, value),
  };
  return guardedCopy(machine, "worker_threads", loadReal("node:worker_threads"), replaced, /^(markAs|isMarkedAs)/);
}

/** Loading the real `domain` would change every emitter of the thread. */
function domainModule({ machine }: System): Exports {
  const create = refusal(machine, "domain.create");
  return { active: null, create, createDomain: create, Domain: create };
}

const guarded =
  (replaced: object, kept?: RegExp) =>
  ({ machine }: System, name: string): Exports =>
    guardedCopy(machine, name, loadReal(`node:${name}`), replaced, kept);

const MODULES: Readonly<Record<string, (system: System, name: string) => unknown>> = {
  async_hooks: asyncHooksModule,
  cluster: clusterModule,
  console: ({ global }) => global.value.console,
  crypto: cryptoModule,
  diagnostics_channel: diagnosticsModule,
  domain: domainModule,
  fs: fsModule,
  "fs/promises": (system) => (system.builtin("fs") as Exports).promises,
  http2: guarded({}, /Settings$|^Http2Server(Request|Response)$/),
  inspector: guarded({ url() {}, close() {} }),
  module: moduleModule,
  os: osModule,
  path: pathModule,
  [`path/${path.sep === "/" ? "posix" : "win32"}`]: (system) => system.builtin("path"),
  perf_hooks: perfHooksModule,
  process: (system) => system.process,
  readline: readlineModule,
  "readline/promises": readlineModule,
  // The real one loads `domain`.
  repl: ({ machine }) => ({ start: refusal(machine, "repl.start"), REPLServer: refusal(machine, "repl.REPLServer") }),
  sys: (system) => system.builtin("util"),
  timers: ({ timers }) => ({ ...timers.functions, promises: timers.promises }),
  "timers/promises": ({ timers }) => timers.promises,
  tty: guarded({ isatty: () => false }),
  url: urlModule,
  util: utilModule,
  v8: v8Module,
  vm: vmModule,
  // The real one warns when it is loaded.
  wasi: ({ machine }) => ({ WASI: refusal(machine, "wasi.WASI") }),
  worker_threads: workerThreadsModule,
  zlib: zlibModule,
};

/** Makes a system's stand-in for a built-in module, other than those for sockets. `name` has no "node:". */
export function createBuiltin(system: System, name: string): unknown {
  if (Object.hasOwn(MODULES, name)) return MODULES[name]?.(system, name);
  let real: object;
  try {
    real = loadReal(`node:${name}`);
  } catch {
    // Some modules, such as trace_events, cannot be loaded in a worker thread.
    return {};
  }
  if (PURE.test(name)) return typeof real === "function" ? real : copyOf(real);
  const copy = guardedCopy(system.machine, name, { ...real });
  return typeof real === "function" ? Object.assign(refusal(system.machine, name), copy) : copy;
}
