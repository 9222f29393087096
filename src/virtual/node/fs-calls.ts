// The synchronous functions of `fs`, on a machine's own disk. `fs.ts` makes the other forms from them.
import { constants } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { type Call, Disk, diskError, type Inode, type Place } from "./disk.js";
import {
  bytesOf,
  Dirent,
  flagsOf,
  type GivenOptions,
  modeOf,
  nameAs,
  type Options,
  optionsOf,
  type PathLike,
  Stats,
  textOf,
} from "./fs-values.js";
import { codedError, type Exports, type System, unsupported } from "./system.js";

const { O_WRONLY, O_RDWR, O_CREAT, O_EXCL, O_TRUNC, O_APPEND, COPYFILE_EXCL } = constants;
const NAME_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
/** The devices that can be opened, and whether what is written to each is printed. Each reads as empty. */
const DEVICES = new Map([
  ["/dev/null", false],
  ["/dev/stdin", false],
  ["/dev/stdout", true],
  ["/dev/stderr", true],
]);

type Time = number | string | Date;
type Position = number | bigint | null | undefined;
interface Span {
  readonly offset?: number;
  readonly length?: number;
  readonly position?: Position;
}

interface Descriptor {
  readonly inode: Inode;
  readonly flags: number;
  readonly prints?: boolean;
  position: number;
}

/** The part of a buffer that a read or write names, in either of Node's ways, and the position in the file. */
function spanOf(
  buffer: unknown,
  offset?: number | Span | null,
  length?: number,
  position?: Position,
): [Buffer, Position] {
  const span = typeof offset === "object" && offset !== null ? offset : { offset, length, position };
  const rest = bytesOf(buffer).subarray(span.offset ?? 0);
  if ((span.length ?? 0) > rest.length)
    throw codedError("ERR_OUT_OF_RANGE", 'The value of "length" is out of range.', RangeError);
  return [rest.subarray(0, span.length ?? rest.length), span.position];
}

const isGiven = (position: Position): boolean => position !== null && position !== undefined && position >= 0;

function setTimes(inode: Inode, atime: Time, mtime: Time): void {
  const toMs = (time: Time): number => (typeof time === "object" ? time.getTime() : Number(time) * 1000);
  inode.atimeMs = toMs(atime);
  inode.mtimeMs = toMs(mtime);
}

/** Each public method is the function of `fs` that has its name and "Sync". */
export class FileCalls {
  readonly #system: System;
  readonly #disk: Disk;
  readonly #random: () => number;
  readonly #descriptors = new Map<number, Descriptor>();
  #lastDescriptor = -1;

  constructor(system: System) {
    this.#system = system;
    this.#disk = new Disk(system.machine);
    this.#random = system.machine.random("mkdtemp");
    for (const name of ["stdin", "stdout", "stderr"]) this.open(`/dev/${name}`, "r+");
  }

  open(path: PathLike, given?: string | number | null, mode?: number | string | null): number {
    const flags = flagsOf(given ?? "r");
    const prints = DEVICES.get(textOf(path));
    const inode = prints === undefined ? this.#openInode(path, flags, modeOf(mode ?? 0o666)) : this.#disk.device();
    this.#descriptors.set(++this.#lastDescriptor, { inode, flags, prints, position: 0 });
    return this.#lastDescriptor;
  }

  close(fd: number): void {
    this.#descriptor(fd, "close");
    this.#descriptors.delete(fd);
  }

  read(fd: number, buffer: unknown, offset?: number | Span, length?: number, position?: Position): number {
    const [into, at] = spanOf(buffer, offset, length, position);
    const open = this.#descriptor(fd, "read");
    const count = this.#readable(open)
      .subarray(isGiven(at) ? Number(at) : open.position)
      .copy(into);
    if (!isGiven(at)) open.position += count;
    return count;
  }

  write(
    fd: number,
    data: unknown,
    second?: number | Span,
    third?: number | BufferEncoding,
    position?: Position,
  ): number {
    const [bytes, at] =
      typeof data === "string"
        ? [bytesOf(data, third as BufferEncoding), second as Position]
        : spanOf(data, second, third as number, position);
    const open = this.#descriptor(fd, "write");
    if (!(open.flags & (O_WRONLY | O_RDWR))) throw diskError("EBADF", { syscall: "write" });
    if (open.prints) this.#system.machine.print(bytes.toString());
    if (open.inode.kind === "device") return bytes.length;
    const start = open.flags & O_APPEND ? open.inode.size : isGiven(at) ? Number(at) : open.position;
    this.#disk.write(open.inode, bytes, start);
    if (!isGiven(at)) open.position = start + bytes.length;
    return bytes.length;
  }

  readv(fd: number, buffers: Uint8Array[], position?: Position): number {
    const at = (done: number): Position => (isGiven(position) ? Number(position) + done : null);
    return buffers.reduce((done, buffer) => done + this.read(fd, buffer, { position: at(done) }), 0);
  }

  writev(fd: number, buffers: Uint8Array[], position?: Position): number {
    return this.write(fd, Buffer.concat(buffers.map((buffer) => bytesOf(buffer))), { position });
  }

  readFile(file: PathLike | number, given?: GivenOptions): string | Buffer {
    const { flag = "r", encoding } = optionsOf(given);
    return this.#using(file, flag, undefined, (fd) => {
      const open = this.#descriptor(fd, "read");
      const rest = this.#readable(open).subarray(open.position);
      open.position += rest.length;
      // A copy outside Node's pool, since programs take `.buffer` for the whole file.
      return encoding && encoding !== "buffer" ? rest.toString(encoding) : Buffer.from(new Uint8Array(rest).buffer);
    });
  }

  writeFile(file: PathLike | number, data: unknown, given?: GivenOptions): void {
    const { flag = "w", encoding, mode } = optionsOf(given);
    const bytes = bytesOf(data, encoding);
    this.#using(file, flag, mode, (fd) => this.write(fd, bytes));
  }

  appendFile(file: PathLike | number, data: unknown, given?: GivenOptions): void {
    this.writeFile(file, data, { flag: "a", ...optionsOf(given) });
  }

  truncate(path: PathLike, size?: number): void {
    this.#using(path, "r+", undefined, (fd) => this.ftruncate(fd, size));
  }

  ftruncate(fd: number, size = 0): void {
    const { inode, flags } = this.#descriptor(fd, "ftruncate");
    if (!(flags & (O_WRONLY | O_RDWR))) throw diskError("EINVAL", { syscall: "ftruncate" });
    this.#disk.resize(inode, Math.max(0, size));
  }

  fsync(fd: number): void {
    this.#descriptor(fd, "fsync");
  }

  fdatasync(fd: number): void {
    this.#descriptor(fd, "fdatasync");
  }

  exists(path: PathLike): boolean {
    try {
      this.access(path);
      return true;
    } catch {
      return false;
    }
  }

  access(path: PathLike): void {
    this.#find(path, "access");
  }

  stat(path: PathLike, options?: Options): Stats | undefined {
    return this.#stat(path, "stat", options);
  }

  lstat(path: PathLike, options?: Options): Stats | undefined {
    return this.#stat(path, "lstat", options);
  }

  fstat(fd: number, options?: Options): Stats {
    return new Stats(this.#descriptor(fd, "fstat").inode, options);
  }

  realpath(path: PathLike, options?: GivenOptions): string | Buffer {
    return nameAs(this.#find(path, "realpath").path, options);
  }

  readlink(path: PathLike, options?: GivenOptions): string | Buffer {
    const { inode, call } = this.#find(path, "readlink", false);
    if (inode.kind !== "link") throw diskError("EINVAL", call);
    return nameAs(inode.target, options);
  }

  readdir(path: PathLike, given?: GivenOptions): (string | Buffer | Dirent)[] {
    const { recursive, withFileTypes } = optionsOf(given);
    const top = this.#find(path, "scandir");
    if (top.inode.kind !== "folder") throw diskError("ENOTDIR", top.call);
    const found = [];
    const folders: [string, Inode][] = [["", top.inode]];
    for (const [under, folder] of folders)
      for (const [name, inode] of this.#disk.list(folder)) {
        const parentPath = under === "" ? textOf(path) : join(textOf(path), under);
        found.push(
          withFileTypes ? new Dirent(nameAs(name, given), inode.kind, parentPath) : nameAs(join(under, name), given),
        );
        if (recursive && inode.kind === "folder") folders.push([join(under, name), inode]);
      }
    return found;
  }

  mkdir(path: PathLike, given?: Options | number | string): string | undefined {
    const { recursive, mode = 0o777 } = typeof given === "object" ? (given ?? {}) : { recursive: false, mode: given };
    const whole = resolve(this.#system.cwd, textOf(path));
    const lacksParent = recursive && dirname(whole) !== whole && !this.exists(dirname(whole));
    const first = lacksParent ? this.mkdir(dirname(whole), given) : undefined;
    const place = this.#locate(path, "mkdir", recursive === true);
    if (recursive && place.inode?.kind === "folder") return undefined;
    if (place.inode) throw diskError("EEXIST", place.call);
    this.#disk.create(place, "folder", this.#masked(modeOf(mode)));
    return recursive ? (first ?? whole) : undefined;
  }

  mkdtemp(prefix: PathLike, options?: GivenOptions): string | Buffer {
    const letter = () => NAME_LETTERS[Math.floor(this.#random() * NAME_LETTERS.length)];
    const path = textOf(prefix) + Array.from({ length: 6 }, letter).join("");
    this.mkdir(path, 0o700);
    return nameAs(path, options);
  }

  unlink(path: PathLike): void {
    const place = this.#find(path, "unlink", false);
    if (place.inode.kind === "folder") throw diskError("EISDIR", place.call);
    this.#disk.remove(place);
  }

  rmdir(path: PathLike, options?: Options): void {
    const place = this.#find(path, "rmdir", false);
    if (place.inode.kind !== "folder") throw diskError("ENOTDIR", place.call);
    if (!options?.recursive && this.#disk.list(place.inode).length > 0) throw diskError("ENOTEMPTY", place.call);
    this.#disk.remove(place);
  }

  rm(path: PathLike, options?: Options): void {
    const stats = this.lstat(path, { throwIfNoEntry: !options?.force });
    if (stats?.isDirectory() && !options?.recursive)
      throw codedError(
        "ERR_FS_EISDIR",
        `Path is a directory: rm returned EISDIR (is a directory) ${textOf(path)}`,
        Error,
      );
    if (stats) this.#disk.remove(this.#locate(path, "rm", false));
  }

  rename(from: PathLike, to: PathLike): void {
    const [source, target] = this.#pair("rename", from, to);
    const isFolder = source.inode.kind === "folder";
    if (source.inode === target.inode) return;
    if (target.path.startsWith(source.path + sep)) throw diskError("EINVAL", source.call);
    if (target.inode) {
      if (isFolder !== (target.inode.kind === "folder")) throw diskError(isFolder ? "ENOTDIR" : "EISDIR", source.call);
      if (isFolder && this.#disk.list(target.inode).length > 0) throw diskError("ENOTEMPTY", source.call);
      this.#disk.remove(target);
    }
    this.#disk.put(source, undefined);
    this.#disk.put(target, source.inode);
  }

  link(from: PathLike, to: PathLike): void {
    const [{ inode, call }, target] = this.#pair("link", from, to);
    if (target.inode) throw diskError("EEXIST", call);
    if (inode.kind === "folder") throw diskError("EPERM", call);
    inode.nlink++;
    this.#disk.put(target, inode);
  }

  symlink(target: PathLike, path: PathLike): void {
    const place = this.#locate(path, { syscall: "symlink", path: textOf(target), dest: textOf(path) }, false);
    if (place.inode) throw diskError("EEXIST", place.call);
    Object.assign(this.#disk.create(place, "link", 0o777), { target: textOf(target), size: textOf(target).length });
  }

  copyFile(from: PathLike, to: PathLike, mode = 0): void {
    const [source, target] = this.#pair("copyfile", from, to);
    if (target.inode && mode & COPYFILE_EXCL) throw diskError("EEXIST", source.call);
    this.writeFile(to, this.readFile(from), { mode: this.#find(from, source.call).inode.mode });
  }

  cp(from: PathLike, to: PathLike, options: Options = {}): void {
    const [source, target] = [textOf(from), textOf(to)];
    const isWanted = options.filter ? options.filter(source, target) : true;
    if (isWanted instanceof Promise) throw unsupported(this.#system.machine, "fs.cp with an asynchronous filter");
    if (!isWanted) return;
    const { inode, path } = this.#find(source, "lstat", options.dereference === true);
    if (inode.kind === "folder" && !options.recursive)
      throw codedError("ERR_FS_EISDIR", `Path is a directory: ${source} is a directory (not copied)`, Error);
    if ((resolve(this.#system.cwd, target) + sep).startsWith(resolve(this.#system.cwd, source) + sep))
      throw codedError("ERR_FS_CP_EINVAL", `Cannot copy ${source} into itself`, Error);
    this.mkdir(inode.kind === "folder" ? target : dirname(target), { recursive: true });
    if (inode.kind === "folder") {
      for (const [name] of this.#disk.list(inode)) this.cp(join(source, name), join(target, name), options);
    } else if (options.force === false && this.exists(target)) {
      if (options.errorOnExist) throw codedError("ERR_FS_CP_EEXIST", `${target} already exists`, Error);
    } else {
      this.rm(target, { force: true });
      if (inode.kind === "link") this.symlink(resolve(dirname(path), inode.target), target);
      else this.copyFile(source, target);
    }
  }

  utimes(path: PathLike, atime: Time, mtime: Time): void {
    setTimes(this.#find(path, "utime").inode, atime, mtime);
  }

  lutimes(path: PathLike, atime: Time, mtime: Time): void {
    setTimes(this.#find(path, "lutime", false).inode, atime, mtime);
  }

  futimes(fd: number, atime: Time, mtime: Time): void {
    setTimes(this.#descriptor(fd, "futime").inode, atime, mtime);
  }

  chmod(path: PathLike, mode: number | string): void {
    this.#find(path, "chmod").inode.mode = modeOf(mode);
  }

  fchmod(fd: number, mode: number | string): void {
    this.#descriptor(fd, "fchmod").inode.mode = modeOf(mode);
  }

  // The machine has one user, who owns every file.
  chown(path: PathLike): void {
    this.#find(path, "chown");
  }

  lchown(path: PathLike): void {
    this.#find(path, "lchown", false);
  }

  fchown(fd: number): void {
    this.#descriptor(fd, "fchown");
  }

  #openInode(path: PathLike, flags: number, mode: number): Inode {
    const place = this.#locate(path, "open");
    const { inode, call } = place;
    if (inode === undefined) {
      if (flags & O_CREAT) return this.#disk.create(place, "file", this.#masked(mode));
      throw diskError("ENOENT", call);
    }
    if (flags & O_CREAT && flags & O_EXCL) throw diskError("EEXIST", call);
    if (inode.kind === "folder" && flags & (O_WRONLY | O_RDWR)) throw diskError("EISDIR", call);
    if (inode.kind === "device") throw unsupported(this.#system.machine, `fs.open on the device ${place.path}`);
    if (flags & O_TRUNC) this.#disk.resize(inode, 0);
    return inode;
  }

  #masked(mode: number): number {
    return mode & ~(this.#system.process.umask as () => number)();
  }

  #using<Result>(
    file: PathLike | number,
    flag: string | number,
    mode: Options["mode"],
    use: (fd: number) => Result,
  ): Result {
    if (typeof file === "number") return use(file);
    const fd = this.open(file, flag, mode);
    try {
      return use(fd);
    } finally {
      this.close(fd);
    }
  }

  #descriptor(fd: number, syscall: string): Descriptor {
    const open = this.#descriptors.get(fd);
    if (open === undefined) throw diskError("EBADF", { syscall });
    return open;
  }

  #readable({ inode, flags }: Descriptor): Buffer {
    if (flags & O_WRONLY) throw diskError("EBADF", { syscall: "read" });
    if (inode.kind === "folder") throw diskError("EISDIR", { syscall: "read" });
    return this.#disk.content(inode);
  }

  #stat(path: PathLike, syscall: "stat" | "lstat", options?: Options): Stats | undefined {
    try {
      return new Stats(this.#find(path, syscall, syscall === "stat").inode, options);
    } catch (error) {
      if (options?.throwIfNoEntry === false && (error as Exports).code === "ENOENT") return undefined;
      throw error;
    }
  }

  #locate(path: PathLike, named: string | Call, followsLast = true): Place & { call: Call } {
    const text = textOf(path);
    const call = typeof named === "string" ? { syscall: named, path: text } : named;
    if (text === "") throw diskError("ENOENT", call);
    return { ...this.#disk.locate(resolve(this.#system.cwd, text), call, followsLast), call };
  }

  #find(path: PathLike, named: string | Call, followsLast = true): Place & { call: Call; inode: Inode } {
    const { inode, ...place } = this.#locate(path, named, followsLast);
    if (inode === undefined) throw diskError("ENOENT", place.call);
    return { ...place, inode };
  }

  #pair(syscall: string, from: PathLike, to: PathLike): [Place & { call: Call; inode: Inode }, Place] {
    const call = { syscall, path: textOf(from), dest: textOf(to) };
    return [this.#find(from, call, false), this.#locate(to, call, false)];
  }
}
