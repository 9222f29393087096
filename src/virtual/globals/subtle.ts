import { createECDH, createPrivateKey, createPublicKey, type KeyObject, webcrypto } from "node:crypto";
import { isArrayBuffer } from "node:util/types";
import type { Machine } from "../core/machine.js";
import { copyBytes } from "./streams.js";

type Fill = (bytes: Buffer) => Buffer;

interface KeyAlgorithm {
  readonly name: string;
  readonly length?: number;
  readonly namedCurve?: string;
  readonly hash?: AlgorithmIdentifier;
}

const METHODS = "encrypt decrypt sign verify digest deriveKey deriveBits importKey exportKey wrapKey unwrapKey";
/** These draw from OpenSSL's own generator, which cannot be seeded. */
const RANDOMIZED = ["sign ECDSA", "sign RSA-PSS", "encrypt RSA-OAEP", "wrapKey RSA-OAEP"];
const CURVES: Readonly<Record<string, readonly [name: string, bytes: number]>> = {
  "P-256": ["prime256v1", 32],
  "P-384": ["secp384r1", 48],
  "P-521": ["secp521r1", 66],
};
/** What comes before the 32 bytes of a private key in PKCS #8. */
const PKCS8_HEADS: Readonly<Record<string, string>> = {
  ED25519: "302e020100300506032b657004220420",
  X25519: "302e020100300506032b656e04220420",
};

const nameOf = (algorithm: unknown): string => String((algorithm as Algorithm | null)?.name ?? algorithm).toUpperCase();

/** A `crypto.subtle` that works while the clock is frozen, and draws its keys from `fill`. */
export function createSubtle(machine: Machine, fill: Fill): SubtleCrypto {
  const real = webcrypto.subtle as SubtleCrypto;
  const refuse = (method: string, name: string): Promise<never> => {
    const call = `crypto.subtle.${method} with ${name}`;
    return Promise.reject(machine.block({ kind: "unsupported", name: call }, `${call} cannot be seeded.`));
  };
  const own: Record<string, unknown> = {};
  for (const method of METHODS.split(" ")) {
    own[method] = (...given: unknown[]): Promise<unknown> => {
      const name = nameOf(given[method === "wrapKey" ? 3 : 0]);
      if (RANDOMIZED.includes(`${method} ${name}`)) return refuse(method, name);
      const values = given.map(snapshot);
      return machine.realWork(() => Reflect.apply(Reflect.get(real, method), real, values));
    };
  }
  own.generateKey = (given: string | KeyAlgorithm, extractable: boolean, usages: KeyUsage[]): Promise<unknown> => {
    const algorithm = typeof given === "string" ? { name: given } : given;
    const name = nameOf(algorithm);
    if (name === "HMAC" || name.startsWith("AES-")) {
      const bits = algorithm.length ?? (["SHA-384", "SHA-512"].includes(nameOf(algorithm.hash)) ? 1024 : 512);
      const secret = copyBytes(fill(Buffer.alloc(Math.ceil(bits / 8))) as BufferSource);
      return machine.realWork(() => real.importKey("raw", secret, algorithm, extractable, usages));
    }
    const key = drawPrivateKey(algorithm, fill);
    if (key === undefined) return refuse("generateKey", name);
    const spki = copyBytes(createPublicKey(key).export({ type: "spki", format: "der" }) as BufferSource);
    const pkcs8 = copyBytes(key.export({ type: "pkcs8", format: "der" }) as BufferSource);
    const publicUsages = usages.filter((usage) => usage === "verify");
    const privateUsages = usages.filter((usage) => usage !== "verify");
    return machine.realWork(async () => ({
      publicKey: await real.importKey("spki", spki, algorithm, true, publicUsages),
      privateKey: await real.importKey("pkcs8", pkcs8, algorithm, extractable, privateUsages),
    }));
  };
  return own as unknown as SubtleCrypto;
}

/** The work starts in a later event, and a caller may reuse its buffers at once, such as an algorithm's `iv`. */
function snapshot(value: unknown): unknown {
  if (ArrayBuffer.isView(value) || isArrayBuffer(value)) return copyBytes(value as BufferSource);
  if (!(value instanceof Object) || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, snapshot(part)]));
}

function drawPrivateKey({ name, namedCurve = "" }: KeyAlgorithm, fill: Fill): KeyObject | undefined {
  const head = PKCS8_HEADS[name.toUpperCase()];
  if (head !== undefined) {
    const key = Buffer.concat([Buffer.from(head, "hex"), fill(Buffer.alloc(32))]);
    return createPrivateKey({ key, type: "pkcs8", format: "der" });
  }
  const curve = CURVES[namedCurve];
  if (curve === undefined) return undefined;
  const [curveName, size] = curve;
  // A leading zero keeps the number below the curve's order.
  const secret = fill(Buffer.alloc(size)).fill(0, 0, 1);
  const exchange = createECDH(curveName);
  exchange.setPrivateKey(secret);
  const point = exchange.getPublicKey();
  const [x, y] = [1, 1 + size].map((start) => point.toString("base64url", start, start + size));
  return createPrivateKey({
    key: { kty: "EC", crv: namedCurve, x, y, d: secret.toString("base64url") },
    format: "jwk",
  });
}
