// The `process` of a simulated machine. Of the real one it shows only which Node this is.
import { EventEmitter } from "node:events";
import { constants } from "node:os";
import { resolve } from "node:path";
import { Readable, Writable } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import { errorWithStack } from "../core/blocked.js";
import { Halt, type Machine } from "../core/machine.js";
import type { Crash } from "../core/world.js";
import {
  type Callback,
  codedError,
  defineLazily,
  type Exports,
  refusal,
  requireFunction,
  type System,
} from "./system.js";

const PID = 4242;
export const USER_ID = 1000;
const MIB = 2 ** 20;
export const MEMORY = { rss: 96 * MIB, heapTotal: 64 * MIB, heapUsed: 32 * MIB, external: 2 * MIB, arrayBuffers: MIB };
export const TOTAL_MEMORY = 8192 * MIB;
const REFUSED = ["dlopen", "execve", "_linkedBinding"];
/** The signals that do not end a process without a listener. */
const HARMLESS_SIGNALS = ["SIGCHLD", "SIGCONT", "SIGPIPE", "SIGURG", "SIGUSR1", "SIGWINCH"];

/** Packages tell Node from a browser by this tag. */
export class Process extends EventEmitter {
  [name: string]: unknown;

  get [Symbol.toStringTag](): string {
    return "process";
  }
}

/** An environment that holds only text, as the real one does. */
export function createEnv(given: Readonly<Record<string, string>>): Record<string, string | undefined> {
  return new Proxy({ ...given }, { set: (target, name, value) => Reflect.set(target, name, String(value)) });
}

function runTick(machine: Machine, callback: Callback, args: unknown[]): void {
  if (machine.isHalted) return;
  try {
    callback(...args);
  } catch (thrown) {
    machine.crash(thrown, "uncaught");
  }
}

function outputStream(machine: Machine, fd: number): Writable {
  const decoder = new StringDecoder();
  const write = (chunk: Buffer, _encoding: string, done: () => void): void => {
    if (!machine.isHalted && chunk.length > 0) machine.print(decoder.write(chunk));
    done();
  };
  return Object.assign(new Writable({ write }), { fd, _isStdio: true });
}

function idleInput(): Readable {
  const input = new Readable({ read() {} });
  return Object.assign(input, { fd: 0, ref: () => input, unref: () => input });
}

function clocksOf(machine: Machine): Exports {
  const bigint = (): bigint => BigInt(Math.floor(machine.uptimeMs() * 1e6));
  const hrtime = (since?: [number, number]): [number, number] => {
    const ms = machine.uptimeMs();
    const seconds = Math.floor(ms / 1000) - (since?.[0] ?? 0);
    const nanoseconds = Math.floor((ms % 1000) * 1e6) - (since?.[1] ?? 0);
    return nanoseconds < 0 ? [seconds - 1, nanoseconds + 1e9] : [seconds, nanoseconds];
  };
  return { hrtime: Object.assign(hrtime, { bigint }), uptime: () => machine.uptimeMs() / 1000 };
}

/** The ways in which a process ends itself. */
function endingsOf({ machine, process: own }: System): Exports {
  const end = (call: string): void => {
    machine.crash(errorWithStack(call), "exit");
    machine.halt();
  };
  const endNow = (call: string): never => {
    end(call);
    throw new Halt();
  };
  return {
    exit(code?: number | string): never {
      own.exitCode = code ?? own.exitCode;
      emitExit(own, Number(own.exitCode ?? 0));
      return endNow(`process.exit(${own.exitCode ?? 0})`);
    },
    reallyExit: (code = 0) => endNow(`process.exit(${code})`),
    abort: () => endNow("process.abort()"),
    kill(pid: number, signal: string | number = "SIGTERM"): true {
      if (Number(pid) !== PID) throw Object.assign(new Error("kill ESRCH"), { code: "ESRCH", syscall: "kill" });
      if (signal === 0) return true;
      const [name, number] = Object.entries(constants.signals).find((entry) => entry.includes(signal)) ?? [];
      if (name === undefined) throw codedError("ERR_UNKNOWN_SIGNAL", `Unknown signal: ${signal}`);
      if (name !== "SIGKILL" && own.listenerCount(name) > 0) machine.schedule(() => own.emit(name, name, number));
      else if (!HARMLESS_SIGNALS.includes(name)) endNow(`process.kill(process.pid, "${name}")`);
      return true;
    },
  };
}

function emitExit(own: System["process"], code: number): void {
  if (own._exiting) return;
  own._exiting = true;
  own.emit("exit", code);
}

/** Gives an error to the program's own listener, or else ends the process. */
export function handleCrash({ machine, process: own }: System, thrown: unknown, how: Crash): void {
  if (how === "exit") return;
  try {
    if (how === "rejection" && own.emit("unhandledRejection", thrown, Promise.resolve())) return;
    const origin = how === "rejection" ? "unhandledRejection" : "uncaughtException";
    own.emit("uncaughtExceptionMonitor", thrown, origin);
    if (own.emit("uncaughtException", thrown, origin)) return;
    emitExit(own, 1);
  } catch {
    // A listener that throws ends the process. The first error has been reported.
  }
  machine.halt();
}

/** Gives a system's `process` its properties. */
export function fillProcess(system: System): void {
  const { machine, setup, process: own } = system;
  const files = () => system.builtin("fs") as typeof import("node:fs");
  let umask = 0o022;
  Object.assign(own, clocksOf(machine), endingsOf(system), {
    title: "node",
    version: process.version,
    versions: { ...process.versions },
    release: { ...process.release },
    config: process.config,
    platform: process.platform,
    arch: process.arch,
    pid: PID,
    ppid: 1,
    env: system.env,
    argv: [process.execPath, setup.program.file],
    argv0: "node",
    execArgv: [],
    execPath: process.execPath,
    exitCode: undefined,
    debugPort: 9229,
    cwd: () => system.cwd,
    chdir(directory: string): void {
      const path = resolve(system.cwd, directory);
      files().opendirSync(path).closeSync();
      system.cwd = path;
    },
    umask(mask?: number): number {
      const before = umask;
      umask = mask ?? umask;
      return before;
    },
    nextTick(callback: unknown, ...args: unknown[]): void {
      requireFunction(callback);
      process.nextTick(runTick, machine, callback, args);
    },
    emitWarning(warning: string | Error, type?: string | { type?: string; code?: string }, code?: string): void {
      const details = typeof type === "object" ? type : { type, code };
      const name = typeof details.type === "string" ? details.type : "Warning";
      const error =
        typeof warning === "string" ? Object.assign(new Error(warning), { name, code: details.code }) : warning;
      machine.print(`${error.name}: ${error.message}`);
      process.nextTick(runTick, machine, () => own.emit("warning", error), []);
    },
    memoryUsage: Object.assign(() => ({ ...MEMORY }), { rss: () => MEMORY.rss }),
    availableMemory: () => TOTAL_MEMORY / 2,
    constrainedMemory: () => 0,
    cpuUsage: () => ({ user: 0, system: 0 }),
    resourceUsage: () => ({
      ...Object.fromEntries(Object.keys(process.resourceUsage()).map((name) => [name, 0])),
      maxRSS: MEMORY.rss / 1024,
    }),
    getuid: () => USER_ID,
    geteuid: () => USER_ID,
    getgid: () => USER_ID,
    getegid: () => USER_ID,
    getgroups: () => [USER_ID],
    getActiveResourcesInfo: () => [],
    _getActiveHandles: () => [],
    _getActiveRequests: () => [],
    hasUncaughtExceptionCaptureCallback: () => false,
    setSourceMapsEnabled() {},
    openStdin: () => own.stdin,
    getBuiltinModule: (name: string) => (name.startsWith("node-") ? undefined : system.builtin(name)),
    loadEnvFile(path = ".env"): void {
      const { parseEnv } = system.builtin("util") as typeof import("node:util");
      for (const [name, value] of Object.entries(parseEnv(files().readFileSync(path, "utf8"))))
        system.env[name] ??= value;
    },
    // Old packages read constants through this, and expect it to throw for what it does not have.
    binding(name: string): unknown {
      if (name === "constants") return { os: constants, fs: files().constants };
      if (name === "buffer") return { kStringMaxLength: (system.builtin("buffer") as Exports).kStringMaxLength };
      throw new Error(`No such module: ${name}`);
    },
  });
  for (const name of REFUSED) own[name] = refusal(machine, `process.${name}`);
  defineLazily(own, "features", () => ({ ...process.features }));
  defineLazily(own, "allowedNodeEnvironmentFlags", () => process.allowedNodeEnvironmentFlags);
  defineLazily(own, "stdin", idleInput);
  defineLazily(own, "stdout", () => outputStream(machine, 1));
  defineLazily(own, "stderr", () => outputStream(machine, 2));
}
