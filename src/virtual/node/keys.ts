// Keys and primes from seeded bytes. OpenSSL's own chance cannot be seeded, so a call that needs it is refused.
import crypto, { type KeyObject } from "node:crypto";
import { promisify } from "node:util";
import {
  type Callback,
  type Exports,
  eitherWay,
  type System,
  unsupported,
  withCallback,
  withPromise,
} from "./system.js";

type Draw = (size: number) => Buffer;

interface PairOptions {
  readonly namedCurve?: string;
  readonly modulusLength?: number;
  readonly publicExponent?: number;
  readonly publicKeyEncoding?: object;
  readonly privateKeyEncoding?: { readonly cipher?: string };
}

/** What comes before the secret in the PKCS #8 form of a key, and the secret's length. */
const SECRET_KEYS: Record<string, [prefix: string, size: number]> = {
  ed25519: ["302e020100300506032b657004220420", 32],
  x25519: ["302e020100300506032b656e04220420", 32],
  ed448: ["3047020100300506032b6571043b0439", 57],
  x448: ["3046020100300506032b656f043a0438", 56],
};
/** OpenSSL's names of the curves that a JSON Web Key can hold. */
const CURVES: Record<string, string> = {
  "P-256": "prime256v1",
  "P-384": "secp384r1",
  "P-521": "secp521r1",
  secp256k1: "secp256k1",
};
/** The kinds of key whose signatures need no chance. */
const STEADY_SIGNERS = ["rsa", "ed25519", "ed448"];

function toBytes(value: bigint): Buffer {
  const hex = value.toString(16);
  return Buffer.from(hex.length % 2 ? `0${hex}` : hex, "hex");
}

function inverse(value: bigint, modulus: bigint): bigint {
  let [a, b, x, y] = [value % modulus, modulus, 1n, 0n];
  while (b !== 0n) [a, b, x, y] = [b, a % b, y, x - (a / b) * y];
  return ((x % modulus) + modulus) % modulus;
}

/** A prime with its two highest bits set, and for which `exponent` has an inverse. */
function drawPrime(draw: Draw, bits: number, exponent: bigint): bigint {
  for (;;) {
    const drawn = BigInt.asUintN(bits, BigInt(`0x${draw(Math.ceil(bits / 8)).toString("hex")}`));
    const candidate = drawn | (3n << BigInt(bits - 2)) | 1n;
    if (candidate % exponent !== 1n && crypto.checkPrimeSync(candidate)) return candidate;
  }
}

function rsaKey(draw: Draw, bits: number, e: bigint): KeyObject {
  const [p, q] = [drawPrime(draw, Math.ceil(bits / 2), e), drawPrime(draw, Math.floor(bits / 2), e)];
  const d = inverse(e, (p - 1n) * (q - 1n));
  const numbers = Object.entries({ n: p * q, e, d, p, q, dp: d % (p - 1n), dq: d % (q - 1n), qi: inverse(q, p) });
  const parts = Object.fromEntries(numbers.map(([name, value]) => [name, toBytes(value).toString("base64url")]));
  return crypto.createPrivateKey({ format: "jwk", key: { kty: "RSA", ...parts } });
}

/** An ECDH whose `generateKeys` is seeded. */
function seededEcdh(draw: Draw, curve: string): crypto.ECDH {
  const ecdh = crypto.createECDH(curve);
  const size = (crypto.createECDH(curve).generateKeys().length - 1) / 2;
  const generateKeys = (encoding?: null, format?: crypto.ECDHKeyFormat) => {
    // Two bytes fewer keep the secret below the order of any curve.
    ecdh.setPrivateKey(draw(size - 2));
    return ecdh.getPublicKey(encoding, format);
  };
  return Object.assign(ecdh, { generateKeys });
}

function curveKey(draw: Draw, crv: string, curve: string): KeyObject {
  const ecdh = seededEcdh(draw, curve);
  const point = ecdh.generateKeys().subarray(1);
  const size = point.length / 2;
  const secret = Buffer.concat([Buffer.alloc(size), ecdh.getPrivateKey()]).subarray(-size);
  const [x, y, d] = [point.subarray(0, size), point.subarray(size), secret].map((part) => part.toString("base64url"));
  return crypto.createPrivateKey({ format: "jwk", key: { kty: "EC", crv, x, y, d } });
}

function drawPrivateKey(draw: Draw, type: string, options: PairOptions): KeyObject | undefined {
  const { modulusLength = 0, publicExponent = 65_537, namedCurve = "" } = options;
  if (type === "rsa" && modulusLength >= 512) return rsaKey(draw, modulusLength, BigInt(publicExponent));
  const curve = Object.entries(CURVES).find((names) => names.includes(namedCurve));
  if (type === "ec" && curve) return curveKey(draw, ...curve);
  const [prefix, size] = SECRET_KEYS[type] ?? [];
  if (prefix === undefined || size === undefined) return undefined;
  return crypto.createPrivateKey({
    format: "der",
    type: "pkcs8",
    key: Buffer.concat([Buffer.from(prefix, "hex"), draw(size)]),
  });
}

/** The functions of `crypto` that make keys or sign with them. */
export function keyFunctions(system: System, draw: Draw): Exports {
  const { machine } = system;
  const generateKeySync = (_type: string, { length }: { length: number }) => crypto.createSecretKey(draw(length >> 3));
  const generateKeyPairSync = (type: string, options: PairOptions = {}): Exports => {
    // An encrypted key has a random salt.
    const key = options.privateKeyEncoding?.cipher ? undefined : drawPrivateKey(draw, type, options);
    if (key === undefined) throw unsupported(machine, `crypto.generateKeyPair for this kind of ${type} key`);
    const encoded = (half: KeyObject, encoding?: object) => (encoding ? half.export(encoding as never) : half);
    return {
      publicKey: encoded(crypto.createPublicKey(key), options.publicKeyEncoding),
      privateKey: encoded(key, options.privateKeyEncoding),
    };
  };
  const generateKeyPair: Callback = (...args) => {
    const callback = args.pop() as Callback;
    const answer = (error: unknown, pair?: Exports) => callback(error, pair?.publicKey, pair?.privateKey);
    withCallback(system, generateKeyPairSync)(...args, answer);
  };
  Object.defineProperty(generateKeyPair, promisify.custom, { value: withPromise(system, generateKeyPairSync) });
  const steady = <Key>(given: Key): Key => {
    const { key = given, padding } = Object(given);
    const type = (key instanceof crypto.KeyObject ? key : crypto.createPrivateKey(given as string)).asymmetricKeyType;
    if (STEADY_SIGNERS.includes(String(type)) && padding !== crypto.constants.RSA_PKCS1_PSS_PADDING) return given;
    throw unsupported(machine, "crypto.sign with ECDSA, DSA or RSA-PSS");
  };
  const createSign = (algorithm: string, options?: object): crypto.Sign => {
    const signer = crypto.createSign(algorithm, options);
    const sign = signer.sign.bind(signer);
    return Object.assign(signer, { sign: (key: string, encoding: "hex") => sign(steady(key), encoding) });
  };
  return {
    generateKeySync,
    generateKey: withCallback(system, generateKeySync),
    generateKeyPairSync,
    generateKeyPair,
    createECDH: (curve: string) => seededEcdh(draw, curve),
    createSign,
    sign: eitherWay(system, (algorithm: string, data: Buffer, key: string) =>
      crypto.sign(algorithm, data, steady(key)),
    ),
  };
}
