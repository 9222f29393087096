import { webcrypto } from "node:crypto";
import type { OnAmbient } from "./globals.js";

type Bytes = ArrayBuffer | ArrayBufferView;
type Callback<Value> = (error: null, value: Value) => void;

/** The global `crypto`. Its functions need no receiver. */
export interface MachineCrypto {
  readonly getRandomValues: <View extends ArrayBufferView>(view: View) => View;
  readonly randomUUID: () => string;
  readonly subtle: webcrypto.SubtleCrypto;
}

/** The random functions that only `node:crypto` has. */
export interface NodeRandom {
  readonly randomBytes: (size: number, callback?: Callback<Buffer>) => Buffer | undefined;
  readonly randomInt: (...range: (number | Callback<number>)[]) => number | undefined;
  readonly randomFillSync: <Target extends Bytes>(target: Target, offset?: number, size?: number) => Target;
}

/** Both faces of a machine's `crypto`, drawing from `random`. */
export function createCrypto(
  random: () => number,
  onAmbient: OnAmbient,
): { crypto: MachineCrypto; nodeRandom: NodeRandom } {
  function fill<Target extends Bytes>(name: string, target: Target, offset = 0, size?: number): Target {
    onAmbient("random", name);
    // Node counts `offset` and `size` in elements.
    const width = (target as { BYTES_PER_ELEMENT?: number }).BYTES_PER_ELEMENT ?? 1;
    const bytes = bytesOf(target).subarray(offset * width, size === undefined ? undefined : (offset + size) * width);
    for (let index = 0; index < bytes.length; index++) bytes[index] = random() * 256;
    return target;
  }

  function randomUUID(): string {
    const bytes = fill("crypto.randomUUID", Buffer.alloc(16));
    // The version and variant bits of a random UUID.
    bytes[6] = (bytes.readUInt8(6) & 0x0f) | 0x40;
    bytes[8] = (bytes.readUInt8(8) & 0x3f) | 0x80;
    return bytes.toString("hex").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  }

  const randomInt: NodeRandom["randomInt"] = (...range) => {
    onAmbient("random", "crypto.randomInt");
    const bounds = range.filter((value) => typeof value === "number");
    const [min = 0, max = 0] = bounds.length === 1 ? [0, ...bounds] : bounds;
    if (!Number.isSafeInteger(min) || !Number.isSafeInteger(max) || max <= min) {
      throw new RangeError(`crypto.randomInt takes whole numbers with min below max, not ${min} and ${max}.`);
    }
    const callback = range.find((value) => typeof value === "function");
    return deliver(min + Math.floor(random() * (max - min)), callback);
  };

  return {
    crypto: {
      getRandomValues: (view) => fill("crypto.getRandomValues", view),
      randomUUID,
      get subtle() {
        return webcrypto.subtle;
      },
    },
    nodeRandom: {
      randomBytes: (size, callback) => deliver(fill("crypto.randomBytes", Buffer.alloc(size)), callback),
      randomFillSync: (target, offset, size) => fill("crypto.randomFillSync", target, offset, size),
      randomInt,
    },
  };
}

function bytesOf(target: Bytes): Uint8Array {
  if (!ArrayBuffer.isView(target)) return new Uint8Array(target);
  return new Uint8Array(target.buffer, target.byteOffset, target.byteLength);
}

function deliver<Value>(value: Value, callback: Callback<Value> | undefined): Value | undefined {
  if (callback === undefined) return value;
  queueMicrotask(() => callback(null, value));
  return undefined;
}
