// Node's `crypto`, with seeded chance and no thread pool.
import crypto from "node:crypto";
import { types } from "node:util";
import { keyFunctions } from "./keys.js";
import { codedError, type Exports, eitherWay, guardedCopy, type System, withCallback } from "./system.js";

/** The exports that draw no chance and start no background work. */
const PURE = new RegExp(
  "^(create(Cipher|Decipher|Hash|Hmac|PrivateKey|PublicKey|SecretKey|Verify)(iv)?|get(Cipher|Curves|Hashes|Fips).*|" +
    "(checkPrime|hkdf|pbkdf2|scrypt|argon2)Sync|(private|public)Decrypt|privateEncrypt|diffieHellman|timingSafeEqual|hash|" +
    "Certificate|(Cipher|Decipher)(iv)?|Hash|Hmac|KeyObject|Verify|X509Certificate|secureHeapUsed)$",
);
const MAX_RANDOM_BYTES = 2 ** 31 - 1;

function requireSize(name: string, value: unknown, max: number): asserts value is number {
  if (typeof value !== "number")
    throw codedError("ERR_INVALID_ARG_TYPE", `The "${name}" argument must be of type number.`);
  if (value >= 0 && value <= max) return;
  throw codedError("ERR_OUT_OF_RANGE", `The value of "${name}" is out of range. Received ${value}`, RangeError);
}

export function cryptoModule(system: System): Exports {
  const { machine, global } = system;
  const random = machine.random("node:crypto");
  const fill = <Bytes extends Uint8Array>(bytes: Bytes): Bytes => {
    for (let index = 0; index < bytes.length; index++) bytes[index] = random() * 256;
    return bytes;
  };
  const bytes = (size: unknown): Buffer => {
    requireSize("size", size, MAX_RANDOM_BYTES);
    return fill(Buffer.alloc(size));
  };
  const randomFillSync = (target: ArrayBuffer | Uint8Array, offset = 0, size?: number): unknown => {
    if (!ArrayBuffer.isView(target) && !types.isAnyArrayBuffer(target))
      throw codedError("ERR_INVALID_ARG_TYPE", 'The "buf" argument must be an ArrayBuffer or an ArrayBufferView.');
    const view = ArrayBuffer.isView(target) ? target : new Uint8Array(target);
    const unit = view.BYTES_PER_ELEMENT ?? 1;
    requireSize("offset", offset, view.byteLength / unit);
    const room = view.byteLength / unit - offset;
    requireSize("size", size ?? room, room);
    fill(new Uint8Array(view.buffer, view.byteOffset + offset * unit, (size ?? room) * unit));
    return target;
  };
  const integer = (first: number, second?: number): number => {
    const [min, max] = second === undefined ? [0, first] : [first, second];
    // The real function checks the arguments.
    crypto.randomInt(min, max);
    return min + Math.floor((random() + Math.floor(random() * 2 ** 21) / 2 ** 53) * (max - min));
  };
  const randomUUID = (): string => {
    const id = bytes(16);
    id[6] = (id.readUInt8(6) & 0x0f) | 0x40;
    id[8] = (id.readUInt8(8) & 0x3f) | 0x80;
    return id.toString("hex").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  };
  const randomBytes = eitherWay(system, bytes);
  const web = () => global.value.crypto as Crypto;
  return guardedCopy(
    machine,
    "crypto",
    crypto,
    {
      ...keyFunctions(system, bytes),
      randomBytes,
      pseudoRandomBytes: randomBytes,
      prng: randomBytes,
      rng: randomBytes,
      randomFillSync,
      randomFill: withCallback(system, randomFillSync),
      randomInt: eitherWay(system, integer),
      randomUUID,
      getRandomValues: (array: Uint8Array<ArrayBuffer>) => web().getRandomValues(array),
      get webcrypto() {
        return web();
      },
      get subtle() {
        return web().subtle;
      },
      pbkdf2: withCallback(system, crypto.pbkdf2Sync),
      scrypt: withCallback(system, crypto.scryptSync),
      hkdf: withCallback(system, crypto.hkdfSync),
      checkPrime: withCallback(system, crypto.checkPrimeSync),
      verify: eitherWay(system, crypto.verify),
    },
    PURE,
  );
}
