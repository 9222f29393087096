// The values that `fs` takes and returns.
import { constants } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Inode, Kind } from "./disk.js";
import { USER_ID } from "./process.js";
import { codedError } from "./system.js";

export type PathLike = string | Uint8Array | URL;

/** The options of every function of `fs`. Each reads its own. */
export interface Options {
  readonly encoding?: BufferEncoding | "buffer" | null;
  readonly flag?: string | number;
  readonly mode?: number | string;
  readonly bigint?: boolean;
  readonly throwIfNoEntry?: boolean;
  readonly withFileTypes?: boolean;
  readonly recursive?: boolean;
  readonly force?: boolean;
  readonly errorOnExist?: boolean;
  readonly dereference?: boolean;
  readonly filter?: (from: string, to: string) => unknown;
}

/** Options, or only an encoding. */
export type GivenOptions = Options | BufferEncoding | null | undefined;

export function optionsOf(given: GivenOptions): Options {
  return typeof given === "string" ? { encoding: given } : (given ?? {});
}

export function textOf(path: PathLike): string {
  if (typeof path === "string") return path;
  if (path instanceof Uint8Array) return Buffer.from(path).toString();
  if (path?.href !== undefined) return fileURLToPath(path.href);
  throw codedError(
    "ERR_INVALID_ARG_TYPE",
    'The "path" argument must be of type string or an instance of Buffer or URL.',
  );
}

export function bytesOf(data: unknown, encoding?: Options["encoding"]): Buffer {
  if (typeof data === "string") return Buffer.from(data, (encoding ?? "utf8") as BufferEncoding);
  if (ArrayBuffer.isView(data)) return Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  throw codedError(
    "ERR_INVALID_ARG_TYPE",
    'The "data" argument must be of type string or an instance of Buffer, TypedArray, or DataView.',
  );
}

export function nameAs(name: string, given: GivenOptions): string | Buffer {
  return optionsOf(given).encoding === "buffer" ? Buffer.from(name) : name;
}

export function modeOf(mode: number | string): number {
  return (typeof mode === "string" ? Number.parseInt(mode, 8) : mode) & 0o7777;
}

export function flagsOf(flags: string | number): number {
  if (typeof flags === "number") return flags;
  if (!/^[sx]?[rwa][sx]?\+?$/.test(flags))
    throw codedError("ERR_INVALID_ARG_VALUE", `The argument 'flags' is invalid. Received '${flags}'`);
  const { O_RDWR, O_RDONLY, O_WRONLY, O_CREAT, O_TRUNC, O_APPEND, O_EXCL } = constants;
  const access = flags.includes("+") ? O_RDWR : flags.includes("r") ? O_RDONLY : O_WRONLY;
  const letters: Record<string, number> = { w: O_CREAT | O_TRUNC, a: O_CREAT | O_APPEND, x: O_EXCL };
  return [...flags].reduce((all, letter) => all | (letters[letter] ?? 0), access);
}

const TYPE_BITS = {
  file: constants.S_IFREG,
  folder: constants.S_IFDIR,
  link: constants.S_IFLNK,
  device: constants.S_IFCHR,
};

class OfKind {
  readonly #kind: Kind;

  constructor(kind: Kind) {
    this.#kind = kind;
  }

  isFile(): boolean {
    return this.#kind === "file";
  }

  isDirectory(): boolean {
    return this.#kind === "folder";
  }

  isSymbolicLink(): boolean {
    return this.#kind === "link";
  }

  isCharacterDevice(): boolean {
    return this.#kind === "device";
  }

  isBlockDevice(): boolean {
    return false;
  }

  isFIFO(): boolean {
    return false;
  }

  isSocket(): boolean {
    return false;
  }
}

export class Dirent extends OfKind {
  name: string | Buffer;
  parentPath: string;
  path: string;

  constructor(name: string | Buffer, kind: Kind, parentPath: string) {
    super(kind);
    this.name = name;
    this.parentPath = parentPath;
    this.path = parentPath;
  }
}

export class Stats extends OfKind {
  [figure: string]: unknown;

  constructor({ kind, mode, nlink, ino, size, atimeMs, mtimeMs, birthtimeMs }: Inode, options?: Options) {
    super(kind);
    const cast = options?.bigint ? (value: number) => BigInt(Math.floor(value)) : Number;
    const fixed = { dev: 1, uid: USER_ID, gid: USER_ID, rdev: 0, blksize: 4096 };
    const figures = { ...fixed, mode: mode | TYPE_BITS[kind], nlink, ino, size, blocks: Math.ceil(size / 512) };
    for (const [name, value] of Object.entries(figures)) this[name] = cast(value);
    for (const [name, ms] of Object.entries({
      atime: atimeMs,
      mtime: mtimeMs,
      ctime: mtimeMs,
      birthtime: birthtimeMs,
    })) {
      this[name] = new Date(ms);
      this[`${name}Ms`] = cast(ms);
      if (options?.bigint) this[`${name}Ns`] = BigInt(Math.floor(ms)) * 1_000_000n;
    }
  }
}
