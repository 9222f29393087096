// One machine's disk: a tree in memory that is filled from the real disk as it is read. Nothing is ever written back.
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { constants } from "node:os";
import { join, parse, sep } from "node:path";
import type { Machine } from "../core/machine.js";
import { unsupported } from "./system.js";

/** How much a machine can hold in the files that it has changed. */
const MAX_WRITTEN_MIB = 256;
/** What a new file or folder counts for, apart from its content. */
const ENTRY_BYTES = 512;
const MAX_LINKS = 40;
/** The times of every real file, 2024-01-01 UTC. The true ones differ between checkouts, and reach HTTP headers. */
const REAL_FILE_TIME_MS = 1_704_067_200_000;
/** These tell of the real computer's state. */
const HIDDEN_FOLDERS = ["/proc", "/sys"];
const EMPTY = Buffer.alloc(0);

const PROBLEMS = {
  EBADF: "bad file descriptor",
  EEXIST: "file already exists",
  EINVAL: "invalid argument",
  EISDIR: "illegal operation on a directory",
  ELOOP: "too many symbolic links encountered",
  ENOENT: "no such file or directory",
  ENOTDIR: "not a directory",
  ENOTEMPTY: "directory not empty",
  EPERM: "operation not permitted",
};

/** A system call, as its errors name it. */
export interface Call {
  readonly syscall: string;
  readonly path?: string;
  readonly dest?: string;
}

export function diskError(code: keyof typeof PROBLEMS, call: Call): Error {
  const paths = [call.path, call.dest].filter((path) => path !== undefined).map((path) => ` '${path}'`);
  const error = new Error(`${code}: ${PROBLEMS[code]}, ${call.syscall}${paths.join(" ->")}`);
  return Object.assign(error, { errno: -constants.errno[code], code }, call);
}

export type Kind = "file" | "folder" | "link" | "device";

export interface Inode {
  readonly kind: Kind;
  readonly ino: number;
  /** Where its content or its entries come from, unless the machine made it. */
  readonly realPath: string | undefined;
  /** A folder's entries that have been looked up or changed. Undefined is one that is not there. */
  readonly entries: Map<string, Inode | undefined>;
  readonly birthtimeMs: number;
  /** Where a link leads. */
  target: string;
  /** A file's bytes, with room to grow. Undefined until a real file is read. */
  bytes: Buffer | undefined;
  size: number;
  /** How much of its size counts towards the limit. */
  charged: number;
  nlink: number;
  mode: number;
  atimeMs: number;
  mtimeMs: number;
}

/** Where a path leads. */
export interface Place {
  readonly folder: Inode;
  readonly name: string;
  readonly inode: Inode | undefined;
  /** The path without links. */
  readonly path: string;
}

export class Disk {
  readonly #machine: Machine;
  readonly #roots = new Map<string, Inode>();
  #lastIno = 0;
  #writtenBytes = 0;

  constructor(machine: Machine) {
    this.#machine = machine;
  }

  /** Follows an absolute, normal path. Only its last part may be missing. */
  locate(path: string, call: Call, followsLast = true, links = 0): Place {
    const { root } = parse(path);
    const top = this.#roots.get(root) ?? this.#inode("folder", 0o755, root);
    this.#roots.set(root, top);
    let place: Place = { folder: top, name: "", inode: top, path: root };
    const names = path.slice(root.length).split(sep).filter(Boolean);
    for (const [index, name] of names.entries()) {
      const folder = place.inode;
      if (folder?.kind !== "folder") throw diskError(folder ? "ENOTDIR" : "ENOENT", call);
      const inode = this.#entry(folder, name);
      if (inode?.kind === "link" && (followsLast || index < names.length - 1)) {
        if (links === MAX_LINKS) throw diskError("ELOOP", call);
        const from = parse(inode.target).root === "" ? place.path : "";
        return this.locate(join(from, inode.target, ...names.slice(index + 1)), call, followsLast, links + 1);
      }
      place = { folder, name, inode, path: join(place.path, name) };
    }
    return place;
  }

  /** A folder's entries, in the order of their names. */
  list(folder: Inode): [name: string, inode: Inode][] {
    const real = folder.realPath === undefined ? [] : readdirSync(folder.realPath);
    return [...new Set([...real, ...folder.entries.keys()])].sort().flatMap((name) => {
      const inode = this.#entry(folder, name);
      return inode ? [[name, inode] as [string, Inode]] : [];
    });
  }

  create(place: Place, kind: Kind, mode: number): Inode {
    const inode = this.#inode(kind, mode);
    this.#charge(inode, ENTRY_BYTES);
    this.put(place, inode);
    return inode;
  }

  /** A device that is in no folder and reads as empty. */
  device(): Inode {
    return this.#inode("device", 0o666);
  }

  /** Sets or clears an entry of a folder. */
  put({ folder, name }: Place, inode: Inode | undefined): void {
    if (inode === undefined && folder.realPath === undefined) folder.entries.delete(name);
    else folder.entries.set(name, inode);
    folder.mtimeMs = this.#machine.wallMs();
  }

  /** Removes an entry with all that is in it. */
  remove(place: Place): void {
    const release = (inode: Inode | undefined): void => {
      if (inode === undefined || --inode.nlink > 0) return;
      this.#charge(inode, 0);
      inode.entries.forEach(release);
    };
    release(place.inode);
    this.put(place, undefined);
  }

  /** A view of a file's bytes. */
  content(file: Inode): Buffer {
    if (file.bytes === undefined) {
      file.bytes = readFileSync(file.realPath as string);
      file.size = file.bytes.length;
    }
    return file.bytes.subarray(0, file.size);
  }

  resize(file: Inode, size: number): void {
    this.#charge(file, ENTRY_BYTES + size);
    const kept = size === 0 ? EMPTY : this.content(file).subarray(0, size);
    if (size < file.size || size > (file.bytes?.length ?? -1)) {
      file.bytes = Buffer.alloc(Math.max(size, size > kept.length ? 2 * kept.length : 0));
      file.bytes.set(kept);
    }
    file.size = size;
    file.mtimeMs = this.#machine.wallMs();
  }

  write(file: Inode, bytes: Uint8Array, position: number): void {
    this.resize(file, Math.max(file.size, position + bytes.length));
    this.content(file).set(bytes, position);
  }

  #charge(inode: Inode, bytes: number): void {
    const total = this.#writtenBytes + bytes - inode.charged;
    if (total > MAX_WRITTEN_MIB * 2 ** 20)
      throw unsupported(this.#machine, `fs.write with more than ${MAX_WRITTEN_MIB} MiB of changed files`);
    this.#writtenBytes = total;
    inode.charged = bytes;
  }

  #entry(folder: Inode, name: string): Inode | undefined {
    if (folder.realPath !== undefined && !folder.entries.has(name))
      folder.entries.set(name, this.#load(join(folder.realPath, name)));
    return folder.entries.get(name);
  }

  #load(realPath: string): Inode | undefined {
    const stats = HIDDEN_FOLDERS.includes(realPath) ? undefined : lstatSync(realPath, { throwIfNoEntry: false });
    if (stats === undefined) return undefined;
    const kind = stats.isFile() ? "file" : stats.isDirectory() ? "folder" : stats.isSymbolicLink() ? "link" : "device";
    const inode = this.#inode(kind, stats.mode & 0o777, realPath);
    if (kind === "link") inode.target = readlinkSync(realPath);
    if (kind !== "folder") inode.size = stats.size;
    return inode;
  }

  #inode(kind: Kind, mode: number, realPath?: string): Inode {
    const timeMs = realPath === undefined ? this.#machine.wallMs() : REAL_FILE_TIME_MS;
    return {
      kind,
      ino: ++this.#lastIno,
      realPath,
      entries: new Map(),
      birthtimeMs: timeMs,
      target: "",
      bytes: realPath === undefined ? EMPTY : undefined,
      size: 0,
      charged: 0,
      nlink: 1,
      mode,
      atimeMs: timeMs,
      mtimeMs: timeMs,
    };
  }
}
