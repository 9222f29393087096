// Puts a Node process together from its globals and its built-in modules.
import { isBuiltin } from "node:module";
import { defineCommonGlobals } from "../globals/common.js";
import { GlobalObject, sharedGlobals } from "../program/global-object.js";
import type { PlatformSetup, Started } from "../program/platform.js";
import { createSocketModules, type SocketModules } from "../sockets/modules.js";
import { createWebSocket } from "../sockets/web-socket.js";
import { dataChannelModule } from "../webrtc/node-datachannel.js";
import { createBuiltin } from "./builtins.js";
import { createEnv, fillProcess, handleCrash, Process } from "./process.js";
import type { System } from "./system.js";
import { Timers } from "./timers.js";

/** Globals of some Node versions and flags that would reach the real computer. The others are replaced or harmless. */
const HIDDEN = [
  "navigator",
  "Navigator",
  "localStorage",
  "sessionStorage",
  "EventSource",
  "gc",
  "require",
  "module",
  "exports",
];

let shared: object | undefined;

class NodeSystem implements System {
  readonly setup: PlatformSetup;
  readonly machine: System["machine"];
  readonly global: GlobalObject;
  readonly env: System["env"];
  readonly timers: Timers;
  readonly process = new Process();
  cwd: string;
  readonly #modules = new Map<string, unknown>();
  #socketModules: SocketModules | undefined;

  /** `use` names its streams of chance. */
  constructor(setup: PlatformSetup, use?: string) {
    this.setup = setup;
    this.machine = setup.adapter.machine;
    this.env = createEnv(setup.env);
    this.cwd = setup.cwd;
    this.timers = new Timers(this.machine);
    fillProcess(this);
    shared ??= sharedGlobals(HIDDEN);
    this.global = new GlobalObject(shared);
    defineCommonGlobals(this.global, this.machine, use);
    this.global.define({
      ...this.timers.functions,
      global: this.global.value,
      process: this.process,
      fetch: (...args: Parameters<typeof fetch>) => this.#sockets.fetch(...args),
      WebSocket: createWebSocket(setup.adapter),
    });
  }

  get #sockets(): SocketModules {
    this.#socketModules ??= createSocketModules(this.setup.adapter);
    return this.#socketModules;
  }

  readonly builtin = (specifier: string): unknown => {
    const isNodes = isBuiltin(specifier);
    const name = isNodes ? specifier.replace(/^node:/, "") : specifier;
    const key = isNodes ? `node:${name}` : name;
    if (!this.#modules.has(key)) {
      const made = isNodes
        ? (this.#sockets.builtin(name) ?? createBuiltin(this, name))
        : dataChannelModule(this.setup.adapter, name);
      this.#modules.set(key, made);
    }
    return this.#modules.get(key);
  };
}

/** Starts a program on the adapter's machine, as that machine's first event. */
export function startNode(setup: PlatformSetup): Started {
  const system = new NodeSystem(setup);
  const { machine } = system;
  machine.onCrash = (thrown, how) => handleCrash(system, thrown, how);
  machine.schedule(() => void setup.program.run(system).catch((thrown) => machine.crash(thrown, "uncaught")));
  return { quit: () => machine.halt() };
}

/** One machine's stand-ins for Node's modules, for a page whose bundler would have supplied them. */
export function builtinsForPage(setup: PlatformSetup): (name: string) => unknown {
  let system: NodeSystem | undefined;
  return (name) => {
    if (system === undefined) {
      system = new NodeSystem(setup, "modules");
      Object.assign(system.process, { browser: true, title: "browser", version: "", versions: {}, argv: [] });
    }
    return system.builtin(name);
  };
}
