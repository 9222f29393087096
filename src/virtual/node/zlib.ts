// Node's own compression, done in a machine's events and not on the thread pool.
import type { Transform } from "node:stream";
import zlib from "node:zlib";
import { copyOf, type Exports, type System, withCallback } from "./system.js";

/** The native half of a zlib stream. Node sets `cb` before each write. */
interface Handle {
  cb(): void;
  write(flush: number, input: Buffer): void;
  writeSync(flush: number, input: Buffer, from: number, length: number, output: Buffer, at: number, room: number): void;
}

interface Engine extends Transform {
  _handle: Handle | null;
  /** After a write: the room that is left in the output, and the bytes that are left of the input. */
  _writeState: [number, number];
  _chunkSize: number;
  _outBuffer: Buffer;
  bytesWritten: number;
}

type EngineClass = (this: unknown, options: unknown) => Engine | undefined;

/** Makes a real stream work in events, with one chunk of output in each. */
function adopt({ timers }: System, engine: Engine): Engine {
  const handle = engine._handle as Handle;
  const step = (flush: number, input: Buffer): void => {
    if (engine.destroyed || engine._handle === null) {
      handle.cb();
      return;
    }
    handle.writeSync(flush, input, 0, input.length, engine._outBuffer, 0, engine._chunkSize);
    if (engine.destroyed) return;
    const [room, left] = engine._writeState;
    engine.bytesWritten += input.length - left;
    if (room < engine._chunkSize) engine.push(Buffer.from(engine._outBuffer.subarray(0, engine._chunkSize - room)));
    if (room === 0) {
      handle.write(flush, input.subarray(input.length - left));
      return;
    }
    // Input that is left over follows the end of the compressed data.
    if (left > 0) engine.push(null);
    handle.cb();
  };
  handle.write = (flush, input) => timers.soon(() => step(flush, input));
  return engine;
}

export function zlibModule(system: System): Exports {
  const real = zlib as unknown as Exports;
  const replaced: Exports = {};
  for (const name of Object.keys(real)) {
    const sync = real[`${name}Sync`];
    if (sync !== undefined) replaced[name] = withCallback(system, sync as () => unknown);
    if (!(`create${name}` in real)) continue;
    const Real = real[name] as EngineClass;
    // Old packages inherit by calling the class on an object of their own.
    function Stream(this: unknown, options: unknown): Engine {
      return adopt(
        system,
        new.target ? Reflect.construct(Real, [options], new.target) : (Real.call(this, options) ?? this),
      );
    }
    Stream.prototype = Real.prototype;
    replaced[name] = Stream;
    replaced[`create${name}`] = (options: unknown) => adopt(system, Reflect.construct(Real, [options]));
  }
  return copyOf(real, replaced);
}
