// Node's `net.Socket`, as a Duplex over a simulated connection.
import { type AddressInfo, isIPv6 } from "node:net";
import { Duplex, type DuplexOptions } from "node:stream";
import type { MachineTimer } from "../core/machine.js";
import type { Connection, ConnectionFailure, ConnectionListener } from "../network/connection.js";
import type { Adapter } from "../network/network.js";
import { takeCallback } from "./classes.js";
import { addressOf } from "./dns.js";
import { checkedPort, codedError, hostNotFound, systemError, unsupported } from "./errors.js";

type Done = (error?: Error | null) => void;

/** The options of `connect` and `listen`. */
export interface Endpoint extends DuplexOptions {
  port?: unknown;
  host?: string;
  path?: string | null;
  timeout?: number;
  fd?: number;
  onread?: unknown;
}

/** Reads the overloads that `connect` and `listen` share: options, a path, or a port and a host. */
export function endpointOf([first, second]: unknown[]): Endpoint {
  if (typeof first === "object" && first !== null) return first;
  if (typeof first === "string" && !(Number(first) >= 0)) return { path: first };
  return typeof second === "string" ? { port: first, host: second } : { port: first };
}

export function addressInfo(address: string, port: number): AddressInfo {
  return { address, family: isIPv6(address) ? "IPv6" : "IPv4", port };
}

const LINK = Symbol("link");

/** What Node's HTTP code attaches to a socket, and frees when the socket closes. */
interface HttpParser {
  remove(): void;
  close(): void;
}

const unclosed = new WeakMap<Adapter, Set<Socket>>();

/** A machine's sockets that have not closed. When it halts they never do, and each HTTP parser would keep its world alive. */
function unclosedOf(adapter: Adapter): Set<Socket> {
  const known = unclosed.get(adapter);
  if (known !== undefined) return known;
  const sockets = new Set<Socket & { parser?: HttpParser | null }>();
  const freeParsers = (): void => {
    for (const { parser } of sockets) {
      parser?.remove();
      parser?.close();
    }
  };
  // The machine may halt inside a parser's own callback.
  adapter.machine.onHalt(() => process.nextTick(freeParsers));
  unclosed.set(adapter, sockets);
  return sockets;
}

/** A socket's own state, which passes the news of its connection on to it. */
class Link implements ConnectionListener {
  readonly socket: Socket;
  readonly adapter: Adapter;
  connection: Connection | undefined;
  local: AddressInfo | undefined;
  remote: AddressInfo | undefined;
  dialled = { host: "", port: 0 };
  bytesRead = 0;
  bytesSent = 0;
  /** Goes on with a write that waits for the connection to open, or for room in it. */
  waiting: Done | undefined;
  idleTimer: MachineTimer | undefined;
  closesWithReset = false;
  onDestroyed: (() => void) | undefined;

  constructor(socket: Socket, adapter: Adapter) {
    this.socket = socket;
    this.adapter = adapter;
    unclosedOf(adapter).add(socket);
  }

  opened(): void {
    const { socket, dialled } = this;
    const { localAddress, localPort } = this.connection as Connection;
    this.local = addressInfo(localAddress, localPort);
    this.remote = addressInfo(addressOf(this.adapter, dialled.host) ?? dialled.host, dialled.port);
    socket.connecting = false;
    this.drained();
    socket.emit("connect");
    socket.emit("ready");
  }

  data(bytes: Buffer): void {
    this.bytesRead += bytes.length;
    this.noteActivity();
    if (!this.socket.push(bytes)) this.connection?.pause();
  }

  ended(): void {
    this.socket.push(null);
    this.socket.read(0);
  }

  drained(error?: Error): void {
    const { waiting } = this;
    this.waiting = undefined;
    this.noteActivity();
    waiting?.(error);
  }

  failed(code: ConnectionFailure): void {
    const { socket } = this;
    const { host, port } = this.dialled;
    if (code === "ENOTFOUND") socket.destroy(hostNotFound(host));
    else if (!socket.connecting) socket.destroy(systemError("read", code));
    else socket.destroy(systemError("connect", code, { address: addressOf(this.adapter, host) ?? host, port }));
  }

  noteActivity(): void {
    const { idleTimer, socket } = this;
    if (idleTimer !== undefined && socket.timeout && !socket.destroyed) idleTimer.after(socket.timeout);
  }

  send(bytes: Buffer, done: Done): void {
    if (this.socket.connecting) this.waiting = (error) => (error ? done(error) : this.send(bytes, done));
    else if (this.connection === undefined) done(codedError("ERR_SOCKET_CLOSED", "Socket is closed"));
    else {
      this.bytesSent += bytes.length;
      this.noteActivity();
      if (this.connection.write(bytes)) done();
      else this.waiting = done;
    }
  }
}

/** The methods of every machine's `net.Socket`. `initializeSocket` is its constructor. */
export class Socket extends Duplex {
  declare [LINK]: Link;
  declare connecting: boolean;
  declare timeout: number | undefined;
  declare server: unknown;
  declare _undestroy: () => void;

  connect(...args: unknown[]): this {
    const link = this[LINK];
    const { machine } = link.adapter;
    const callback = takeCallback(args);
    const { path, port, host } = endpointOf(args);
    if (path) {
      const error = unsupported(machine, "net.connect to a Unix socket");
      this.connecting = true;
      machine.schedule(() => this.destroy(error));
      return this;
    }
    if (port === undefined)
      throw codedError("ERR_MISSING_ARGS", 'The "options" or "port" or "path" argument must be specified', TypeError);
    link.dialled = { host: host || "localhost", port: checkedPort(port) };
    if (link.connection !== undefined) return this.destroy(systemError("connect", "EALREADY"));
    if (this.destroyed) this._undestroy();
    if (callback !== undefined) this.once("connect", callback);
    this.connecting = true;
    link.connection = link.adapter.connect(link.dialled.host, link.dialled.port);
    link.connection.listener = link;
    link.noteActivity();
    return this;
  }

  override write(chunk: unknown, encoding?: BufferEncoding | Done, callback?: Done): boolean {
    if (!this.writableEnded || this.allowHalfOpen || !this.readableEnded)
      return super.write(chunk, encoding as BufferEncoding, callback);
    const error = codedError("EPIPE", "This socket has been ended by the other party");
    const done = typeof encoding === "function" ? encoding : callback;
    if (done !== undefined) process.nextTick(done, error);
    this.destroy(error);
    return false;
  }

  override _read(): void {
    this[LINK].connection?.resume();
  }

  override _write(bytes: Buffer, _encoding: string, done: Done): void {
    this[LINK].send(bytes, done);
  }

  override _writev(writes: { chunk: Buffer }[], done: Done): void {
    this[LINK].send(Buffer.concat(writes.map(({ chunk }) => chunk)), done);
  }

  override _final(done: Done): void {
    const link = this[LINK];
    if (this.connecting) link.waiting = (error) => (error ? done(error) : this._final(done));
    else {
      link.connection?.end();
      link.adapter.machine.schedule(done);
    }
  }

  override _destroy(error: Error | null, done: Done): void {
    const link = this[LINK];
    const { connection, onDestroyed } = link;
    const unsent = this.connecting
      ? () => codedError("ERR_SOCKET_CLOSED_BEFORE_CONNECTION", "Socket closed before the connection was established")
      : () => systemError("write", "ECANCELED");
    this.connecting = false;
    link.connection = link.onDestroyed = undefined;
    link.idleTimer?.cancel();
    if (link.closesWithReset) connection?.reset();
    else connection?.close();
    link.closesWithReset = false;
    link.adapter.machine.schedule(() => {
      if (link.waiting !== undefined && this.destroyed) link.drained(unsent());
      this.emit("close", Boolean(error));
      if (this.destroyed) unclosedOf(link.adapter).delete(this);
    });
    done(error);
    onDestroyed?.();
  }

  resetAndDestroy(): this {
    if (this.connecting) return this.once("connect", () => this.resetAndDestroy());
    if (this[LINK].connection === undefined) return this.destroy(codedError("ERR_SOCKET_CLOSED", "Socket is closed"));
    this[LINK].closesWithReset = true;
    return this.destroy();
  }

  destroySoon(): void {
    if (this.writable) this.end();
    if (this.writableFinished) this.destroy();
    else this.once("finish", this.destroy);
  }

  setTimeout(delayMs: number, callback?: () => void): this {
    if (this.destroyed) return this;
    if (typeof delayMs !== "number")
      throw codedError("ERR_INVALID_ARG_TYPE", 'The "msecs" argument must be of type number.', TypeError);
    if (delayMs < 0 || !Number.isFinite(delayMs))
      throw codedError("ERR_OUT_OF_RANGE", 'The value of "msecs" is out of range.', RangeError);
    const link = this[LINK];
    this.timeout = delayMs;
    if (delayMs === 0) link.idleTimer?.cancel();
    else link.idleTimer ??= link.adapter.machine.timer(() => this.emit("timeout"));
    link.noteActivity();
    if (callback !== undefined) this[delayMs === 0 ? "off" : "once"]("timeout", callback);
    return this;
  }

  setNoDelay(): this {
    return this;
  }

  setKeepAlive(): this {
    return this;
  }

  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }

  address(): Partial<AddressInfo> {
    return { ...this[LINK].local };
  }

  get localAddress(): string | undefined {
    return this[LINK].local?.address;
  }

  get localPort(): number | undefined {
    return this[LINK].local?.port;
  }

  get localFamily(): string | undefined {
    return this[LINK].local?.family;
  }

  get remoteAddress(): string | undefined {
    return this[LINK].remote?.address;
  }

  get remotePort(): number | undefined {
    return this[LINK].remote?.port;
  }

  get remoteFamily(): string | undefined {
    return this[LINK].remote?.family;
  }

  get bytesRead(): number {
    return this[LINK].bytesRead;
  }

  get bytesWritten(): number {
    return this[LINK].bytesSent;
  }

  get bufferSize(): number {
    return this.writableLength;
  }

  get pending(): boolean {
    return this[LINK].connection === undefined || this.connecting;
  }

  get readyState(): string {
    if (this.connecting) return "opening";
    if (this.readable) return this.writable ? "open" : "readOnly";
    return this.writable ? "writeOnly" : "closed";
  }
}

export function initializeSocket(socket: Socket, adapter: Adapter, options?: Endpoint): void {
  for (const name of ["fd", "onread"] as const)
    if (options?.[name] !== undefined) throw unsupported(adapter.machine, `net.Socket's option ${name}`);
  // It is not enumerable, so that printing or copying a socket does not reach the whole simulation.
  Object.defineProperty(socket, LINK, { value: new Link(socket, adapter), configurable: true });
  socket.connecting = false;
  socket.timeout = undefined;
  socket.server = null;
  const allowHalfOpen = Boolean(options?.allowHalfOpen);
  Reflect.apply(Duplex, socket, [{ ...options, allowHalfOpen, emitClose: false, autoDestroy: true }]);
}

/** Gives a new socket a connection that a server has accepted. A server on an IPv6 address sees mapped addresses. */
export function adopt(socket: Socket, connection: Connection, family: string, onDestroyed: () => void): void {
  const link = socket[LINK];
  const prefix = family === "IPv6" ? "::ffff:" : "";
  link.connection = connection;
  link.local = addressInfo(prefix + connection.localAddress, connection.localPort);
  link.remote = addressInfo(prefix + connection.remoteAddress, connection.remotePort);
  link.onDestroyed = onDestroyed;
  connection.listener = link;
}
