// The modules `fs` and `fs/promises`. A function that is not made here is refused, so none can change a real file.
import { EventEmitter } from "node:events";
import fs from "node:fs";
import { promisify } from "node:util";
import { FileCalls } from "./fs-calls.js";
import { bytesOf, Dirent, type GivenOptions, optionsOf, type PathLike, Stats, textOf } from "./fs-values.js";
import {
  type Callback,
  type Exports,
  guardedCopy,
  requireFunction,
  type System,
  withCallback,
  withPromise,
} from "./system.js";
import { abortError } from "./timers.js";

type Functions = Record<string, Callback>;

const CALL_NAMES = Object.getOwnPropertyNames(FileCalls.prototype).filter((name) => name !== "constructor");
const READ_BYTES = 16_384;
/** The calls that answer with a count and with their buffer, and the names of the two. */
const TRANSFERS: Record<string, [count: string, buffer: string]> = {
  read: ["bytesRead", "buffer"],
  readv: ["bytesRead", "buffers"],
  write: ["bytesWritten", "buffer"],
  writev: ["bytesWritten", "buffers"],
};
/** The methods of a FileHandle that are `fs` functions with an "f" before their names. */
const HANDLE_CALLS = ["chmod", "chown", "datasync", "stat", "sync", "truncate", "utimes"];

/** An asynchronous read may leave out its buffer, or give it among its options. */
function withBuffer(name: string, args: unknown[]): unknown[] {
  if (name !== "read" || ArrayBuffer.isView(args[1])) return args;
  return [args[0], (args[1] as Exports | undefined)?.buffer ?? Buffer.alloc(READ_BYTES), args[1]];
}

/** A watcher that never fires. */
function idleWatcher(): EventEmitter {
  const watcher = new EventEmitter();
  const close = (): void => process.nextTick(() => watcher.emit("close"));
  return Object.assign(watcher, { close, ref: () => watcher, unref: () => watcher });
}

function openFolder(system: System, calls: FileCalls, path: PathLike, options?: GivenOptions): object {
  const entries = calls.readdir(path, { ...optionsOf(options), withFileTypes: true });
  const readSync = () => entries.shift() ?? null;
  const closeSync = (): void => void entries.splice(0);
  const later = (work: () => unknown) => (callback?: Callback) =>
    callback ? withCallback(system, work)(callback) : withPromise(system, work)();
  return {
    path: textOf(path),
    readSync,
    closeSync,
    read: later(readSync),
    close: later(closeSync),
    async *[Symbol.asyncIterator]() {
      yield* entries.splice(0);
    },
  };
}

function callbacksOf(system: System, sync: Functions): Functions {
  const made: Functions = {};
  for (const [name, call] of Object.entries(sync)) made[name] = withCallback(system, call);
  for (const [name, [count, buffer]] of Object.entries(TRANSFERS)) {
    const call = sync[name] as Callback;
    const transfer: Callback = (...given) => {
      const callback = given.pop();
      requireFunction(callback);
      const args = withBuffer(name, given);
      withCallback(system, call)(...args, (error: unknown, done = 0) => callback(error, done, args[1]));
    };
    const promised: Callback = async (...given) => {
      const args = withBuffer(name, given);
      return { [count]: await withPromise(system, call)(...args), [buffer]: args[1] };
    };
    made[name] = Object.defineProperty(transfer, promisify.custom, { value: promised });
  }
  const exists = withPromise(system, sync.exists as Callback) as (path: unknown) => Promise<boolean>;
  const close = made.close as Callback;
  made.exists = (path, callback) =>
    withCallback(system, sync.exists as Callback)(path, (_: unknown, found: boolean) => (callback as Callback)(found));
  Object.defineProperty(made.exists, promisify.custom, { value: exists });
  made.close = (fd, callback = () => {}) => close(fd, callback);
  return made;
}

/** Node's own file streams, which take the functions to use as an option. */
function streamsOf(callbacks: Functions): Functions {
  const made: Functions = {};
  for (const name of ["ReadStream", "WriteStream"] as const) {
    const Real = fs[name] as unknown as Callback;
    // graceful-fs inherits by calling the class on an object of its own.
    function Stream(this: unknown, path: unknown, given: unknown): unknown {
      const options = { ...optionsOf(given as GivenOptions) } as Exports;
      const stream = this instanceof Stream ? this : Object.create(Stream.prototype);
      Real.call(stream, path, { ...options, fd: descriptorOf(options.fd), fs: options.fs ?? callbacks });
      return stream;
    }
    Stream.prototype = Object.create(Real.prototype);
    Object.assign(made, { [name]: Stream, [`File${name}`]: Stream });
    made[`create${name}`] = (path, options) => Stream.call(undefined, path, options);
  }
  return made;
}

/** Turns a FileHandle into its descriptor, and leaves a path or a descriptor as it is. */
function descriptorOf(file: unknown): unknown {
  return (file as Exports | undefined)?.fd ?? file;
}

function fileHandle(system: System, fd: unknown, own: Functions, promises: Functions): object {
  const handle = Object.assign(new EventEmitter(), { fd } as Exports);
  const onDescriptor =
    (call: unknown): Callback =>
    (...args) =>
      (call as Callback)(handle.fd, ...args);
  for (const name of HANDLE_CALLS) handle[name] = onDescriptor(withPromise(system, own[`f${name}Sync`] as Callback));
  for (const name of Object.keys(TRANSFERS))
    handle[name] = onDescriptor(Reflect.get(own[name] as Callback, promisify.custom));
  for (const name of ["readFile", "writeFile", "appendFile"]) handle[name] = onDescriptor(promises[name]);
  const close = withPromise(system, () => {
    if (handle.fd === -1) return;
    own.closeSync?.(fd);
    handle.fd = -1;
    handle.emit("close");
  });
  // A stream that closes the descriptor closes the handle.
  const streamCalls = {
    ...own,
    close: (_fd: number, done: Callback) => (close() as Promise<void>).then(() => done(), done),
  };
  for (const name of ["createReadStream", "createWriteStream"])
    handle[name] = (options?: object) => own[name]?.(undefined, { ...options, fd, fs: streamCalls });
  const readLines = (options?: object): unknown =>
    (system.builtin("readline") as Functions).createInterface?.({
      input: (handle.createReadStream as Callback)(options),
    });
  return Object.assign(handle, { close, readLines, [Reflect.get(Symbol, "asyncDispose")]: close });
}

function promisesOf(system: System, own: Functions): Exports {
  const made: Functions = {};
  for (const name of [...CALL_NAMES, "opendir"].filter((each) => each in fs.promises))
    made[name] = withPromise(system, (file, ...rest) => own[`${name}Sync`]?.(descriptorOf(file), ...rest));
  for (const name of ["writeFile", "appendFile"]) {
    const write = made[name] as Callback;
    made[name] = async (file, data, options) => {
      const isWhole = typeof data !== "object" || ArrayBuffer.isView(data);
      if (isWhole || !(Symbol.iterator in Object(data) || Symbol.asyncIterator in Object(data)))
        return write(file, data, options);
      const chunks: Buffer[] = [];
      for await (const chunk of data as AsyncIterable<unknown>)
        chunks.push(bytesOf(chunk, optionsOf(options as GivenOptions).encoding));
      return write(file, Buffer.concat(chunks), options);
    };
  }
  made.open = withPromise(system, (...args) => fileHandle(system, own.openSync?.(...args), own, made));
  const watch = (_path: unknown, { signal }: { signal?: AbortSignal } = {}): AsyncIterable<never> => ({
    [Symbol.asyncIterator]: () => ({
      next: () =>
        new Promise((_resolve, reject) => {
          if (signal?.aborted) reject(abortError(signal));
          signal?.addEventListener("abort", () => reject(abortError(signal)));
        }),
    }),
  });
  return guardedCopy(system.machine, "fs.promises", fs.promises, { ...made, watch });
}

export function fsModule(system: System): Exports {
  const calls = new FileCalls(system);
  const sync: Functions = {
    opendir: (path, options) => openFolder(system, calls, path as PathLike, options as GivenOptions),
  };
  for (const name of CALL_NAMES) sync[name] = (Reflect.get(calls, name) as Callback).bind(calls);
  const callbacks = callbacksOf(system, sync);
  const own = { ...callbacks, ...streamsOf(callbacks) };
  for (const [name, call] of Object.entries(sync)) own[`${name}Sync`] = call;
  for (const realpath of [own.realpath, own.realpathSync]) Object.assign(realpath as Callback, { native: realpath });
  return guardedCopy(system.machine, "fs", fs, {
    ...own,
    Stats,
    Dirent,
    promises: promisesOf(system, own),
    openAsBlob: async (path: PathLike, options?: BlobPropertyBag) =>
      new Blob([calls.readFile(path) as BlobPart], options),
    watch: idleWatcher,
    watchFile: idleWatcher,
    unwatchFile() {},
  });
}
