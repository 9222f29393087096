// What happens when a program reaches the real global object, or a method of a class that all machines share.
import childProcess from "node:child_process";
import { webcrypto } from "node:crypto";
import dgram from "node:dgram";
import fs from "node:fs";
import Module from "node:module";
import net from "node:net";
import type { Machine } from "../core/machine.js";
import { mainGlobalOf } from "./common.js";
import type { Call, Interceptor, Rule } from "./interceptor.js";
import { streamOfBlob } from "./streams.js";

/** Real globals that the machine's own of the same name answers for. A member comes before the function that has it. */
const ROUTED = `setTimeout setInterval setImmediate Date.now Math.random performance.now process.hrtime.bigint
  process.hrtime process.uptime crypto.getRandomValues crypto.randomUUID AbortSignal.timeout MessageChannel
  BroadcastChannel fetch WebSocket WebAssembly.compile WebAssembly.instantiate console.log console.info console.debug
  console.warn console.error process.stdout.write process.stderr.write clearTimeout clearInterval clearImmediate`;
const SUBTLE = `encrypt decrypt sign verify digest generateKey deriveKey deriveBits importKey exportKey wrapKey
  unwrapKey`;
const FILE_WRITES = `appendFile chmod chown copyFile cp lchown link lutimes mkdir mkdtemp rename rm rmdir symlink
  truncate unlink utimes writeFile`;
const PROCESS_CALLS = "exit reallyExit abort kill chdir binding _linkedBinding dlopen getBuiltinModule execve";

const wordsOf = (text: string): string[] => text.split(/\s+/);
const follow = (root: unknown, path: readonly string[]): Record<string, unknown> | undefined =>
  path.reduce((owner, key) => (owner as Record<string, unknown> | undefined)?.[key], root) as never;

/** Reports that a machine reached something real, and returns the error to fail the call with. */
function reportEscape(machine: Machine, name: string): Error {
  return machine.block({ kind: "escape", name }, `A simulated machine cannot use ${name}.`);
}

/** Puts the guards in place. */
export function installBackstop(interceptor: Interceptor): void {
  for (const name of wordsOf(ROUTED)) route(interceptor, name);
  route(interceptor, "Date", (values) => values.length === 0);
  const subtle = Object.getPrototypeOf(webcrypto.subtle);
  for (const key of wordsOf(SUBTLE)) interceptor.method(subtle, key, { answer: answerFrom(["crypto", "subtle"], key) });
  refuseRealWorld(interceptor);
  adaptSharedClasses(interceptor);
}

function route(interceptor: Interceptor, name: string, when?: Rule["when"]): void {
  const path = name.split(".");
  const key = path.pop() as string;
  const owner = follow(globalThis, path);
  if (owner !== undefined) interceptor.method(owner, key, { answer: answerFrom(path, key), when });
}

function answerFrom(path: readonly string[], key: string): Rule["answer"] {
  return ({ machine, values, isNew }) => {
    const owner = follow(mainGlobalOf(machine), path);
    const own = owner?.[key];
    if (typeof own !== "function" || own === follow(globalThis, path)?.[key]) {
      throw reportEscape(machine, `the real ${[...path, key].join(".")}`);
    }
    return isNew ? Reflect.construct(own, values) : Reflect.apply(own, owner, values);
  };
}

function refuseRealWorld(interceptor: Interceptor): void {
  const refuse = (owner: object, ownerName: string, keys: string, when?: Rule["when"]): void => {
    for (const key of wordsOf(keys)) {
      const answer = ({ machine }: Call): never => {
        throw reportEscape(machine, `the real ${ownerName}.${key}`);
      };
      interceptor.method(owner, key, { answer, when, throughNode: true });
    }
  };
  refuse(process, "process", PROCESS_CALLS);
  // `process.mainModule` leads to Node's own loader.
  refuse(Module, "Module", "_load");
  refuse(net.Socket.prototype, "net.Socket", "connect");
  refuse(net.Server.prototype, "net.Server", "listen");
  refuse(dgram.Socket.prototype, "dgram.Socket", "bind connect send");
  refuse(childProcess, "child_process", "spawn spawnSync exec execSync execFile execFileSync fork");
  refuse(fs, "fs", `${FILE_WRITES} ${FILE_WRITES.replace(/\w+/g, "$&Sync")} createWriteStream`);
  refuse(fs.promises, "fs.promises", FILE_WRITES);
  refuse(fs, "fs", "open openSync", opensToWrite);
  refuse(fs.promises, "fs.promises", "open", opensToWrite);
}

function opensToWrite([, flags]: unknown[]): boolean {
  const { O_WRONLY, O_RDWR, O_CREAT, O_TRUNC } = fs.constants;
  if (typeof flags === "number") return (flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)) !== 0;
  return typeof flags === "string" && /[wa+]/.test(flags);
}

/** An event's time is the machine's at the first read, since Node keeps the real time of its making private. */
const eventTimes = new WeakMap<object, number>();

function adaptSharedClasses(interceptor: Interceptor): void {
  interceptor.getter(Event.prototype, "timeStamp", {
    answer({ machine, receiver }) {
      const event = receiver as Event;
      if (!eventTimes.has(event)) eventTimes.set(event, machine.uptimeMs());
      return eventTimes.get(event);
    },
  });
  const dateFormat = Intl.DateTimeFormat.prototype;
  interceptor.getter(dateFormat, "format", {
    answer({ machine, real, receiver }) {
      const format = real.call(receiver) as (date: unknown) => string;
      return (date: unknown = machine.wallMs()) => format(date);
    },
  });
  interceptor.method(dateFormat, "formatToParts", {
    when: ([date]) => date === undefined,
    answer: ({ machine, real, receiver }) => real.call(receiver, machine.wallMs()),
  });
  for (const key of ["arrayBuffer", "bytes", "text"]) {
    interceptor.method(Blob.prototype, key, {
      answer: ({ machine, real, receiver }) => machine.realWork(async () => real.call(receiver)),
    });
  }
  interceptor.method(Blob.prototype, "stream", {
    answer: ({ machine, receiver }) => streamOfBlob(machine, receiver as Blob),
  });
}
