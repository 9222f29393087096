// Node's `dgram`, over the simulated network's datagrams.
import { EventEmitter } from "node:events";
import type { AddressInfo } from "node:net";
import type { Adapter } from "../network/network.js";
import { nodeClass, takeCallback } from "./classes.js";
import { addressOf } from "./dns.js";
import { checkedPort, codedError, hostNotFound, systemError, unsupported } from "./errors.js";
import { addressInfo } from "./socket.js";

const MAX_DATAGRAM_BYTES = 65_507;
/** The size of a socket's buffers on Linux. It is only reported. */
const BUFFER_BYTES = 212_992;
const STATE = Symbol("state");

interface Options {
  readonly type?: string;
  readonly signal?: AbortSignal;
}

interface State {
  readonly adapter: Adapter;
  local?: AddressInfo;
  remote?: AddressInfo;
  isClosed: boolean;
  receiveBufferBytes: number;
  sendBufferBytes: number;
}

function bytesOf(data: unknown): Buffer {
  if (typeof data === "string") return Buffer.from(data);
  if (ArrayBuffer.isView(data)) return Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  const message = 'The "buffer" argument must be of type string or an instance of Buffer, TypedArray, or DataView.';
  throw codedError("ERR_INVALID_ARG_TYPE", message, TypeError);
}

function running(socket: DatagramSocket): State {
  if (socket[STATE].isClosed) throw codedError("ERR_SOCKET_DGRAM_NOT_RUNNING", "Not running");
  return socket[STATE];
}

function receive(socket: DatagramSocket, bytes: Buffer, from: string, port: number): void {
  const { adapter, remote } = socket[STATE];
  if (remote === undefined) {
    const [address, family] = socket.type === "udp6" ? [`::ffff:${from}`, "IPv6"] : [from, "IPv4"];
    socket.emit("message", bytes, { address, family, port, size: bytes.length });
    return;
  }
  const { network } = adapter;
  const isPeer = network.resolve(remote.address)?.address === from;
  if (isPeer && port === (network.directory.ports[remote.port] ?? remote.port))
    socket.emit("message", bytes, { ...remote, size: bytes.length });
}

/** The methods of every machine's `dgram.Socket`. */
class DatagramSocket extends EventEmitter {
  declare [STATE]: State;
  declare type: string;

  bind(...args: unknown[]): this {
    const state = running(this);
    const { adapter } = state;
    if (state.local !== undefined) throw codedError("ERR_SOCKET_ALREADY_BOUND", "Socket is already bound");
    const callback = takeCallback(args);
    const [first, second] = args;
    const options = typeof first === "object" && first !== null ? first : { port: first, address: second };
    const { port: wanted, address: host } = options as { port?: unknown; address?: string };
    const port = checkedPort(wanted || 0) || adapter.freePort();
    const anywhere = this.type === "udp6" ? "::" : "0.0.0.0";
    const address = host ? (addressOf(adapter, host) ?? adapter.address) : anywhere;
    if (adapter.udpPorts.has(port)) {
      adapter.machine.schedule(() => this.emit("error", systemError("bind", "EADDRINUSE", { address, port })));
      return this;
    }
    if (callback !== undefined) this.once("listening", callback);
    state.local = addressInfo(address, port);
    adapter.udpPorts.set(port, (bytes, from, fromPort) => receive(this, bytes, from, fromPort));
    process.nextTick(() => state.isClosed || this.emit("listening"));
    return this;
  }

  connect(port: unknown, ...args: unknown[]): void {
    const state = running(this);
    const { adapter } = state;
    const remotePort = checkedPort(port, 1);
    if (state.remote !== undefined) throw codedError("ERR_SOCKET_DGRAM_IS_CONNECTED", "Already connected");
    const callback = takeCallback(args);
    const host = (args[0] as string | undefined) || "localhost";
    const address = addressOf(adapter, host);
    if (state.local === undefined) this.bind();
    if (address === undefined) {
      adapter.machine.block({ kind: "host", host, port: remotePort }, `Cannot reach ${host}:${remotePort}.`);
      const error = hostNotFound(host);
      adapter.machine.schedule(() => (callback === undefined ? this.emit("error", error) : callback(error)));
      return;
    }
    state.remote = addressInfo(address, remotePort);
    if (callback !== undefined) this.once("connect", callback);
    adapter.machine.schedule(() => state.isClosed || this.emit("connect"));
  }

  disconnect(): void {
    this.remoteAddress();
    this[STATE].remote = undefined;
  }

  send(data: unknown, ...args: unknown[]): void {
    const state = running(this);
    const { adapter, remote } = state;
    const callback = takeCallback(args);
    let bytes = Array.isArray(data) ? Buffer.concat(data.map(bytesOf)) : bytesOf(data);
    if (remote === undefined ? args.length > 2 : typeof args[1] === "number") {
      const [offset, length] = args.splice(0, 2).map((each) => Number(each) >>> 0) as [number, number];
      if (offset + length > bytes.length)
        throw codedError("ERR_BUFFER_OUT_OF_BOUNDS", '"length" is outside of buffer bounds', RangeError);
      bytes = bytes.subarray(offset, offset + length);
    }
    if (remote !== undefined && (args[0] || args[1]))
      throw codedError("ERR_SOCKET_DGRAM_IS_CONNECTED", "Already connected");
    const port = remote?.port ?? checkedPort(args[0], 1);
    const host = remote?.address ?? ((args[1] as string | undefined) || "127.0.0.1");
    if (state.local === undefined) this.bind();
    let error: Error | null = null;
    if (bytes.length > MAX_DATAGRAM_BYTES) error = systemError("send", "EMSGSIZE", { address: host, port });
    else if (!adapter.sendDatagram((state.local as AddressInfo).port, host, port, bytes)) {
      error = hostNotFound(host);
      if (callback === undefined) adapter.machine.schedule(() => this.emit("error", error));
    }
    const { length } = bytes;
    if (callback !== undefined) adapter.machine.schedule(() => (error ? callback(error) : callback(null, length)));
  }

  sendto(data: unknown, ...args: unknown[]): void {
    this.send(data, ...args);
  }

  close(callback?: unknown): this {
    const state = running(this);
    if (typeof callback === "function") this.once("close", callback as () => void);
    state.isClosed = true;
    if (state.local !== undefined) state.adapter.udpPorts.delete(state.local.port);
    process.nextTick(() => this.emit("close"));
    return this;
  }

  address(): AddressInfo {
    const { local } = running(this);
    if (local === undefined) throw systemError("getsockname", "EBADF");
    return { ...local };
  }

  remoteAddress(): AddressInfo {
    const { remote } = running(this);
    if (remote === undefined) throw codedError("ERR_SOCKET_DGRAM_NOT_CONNECTED", "Not connected");
    return { ...remote };
  }

  addMembership(): never {
    throw unsupported(this[STATE].adapter.machine, "dgram multicast");
  }

  getRecvBufferSize(): number {
    return this[STATE].receiveBufferBytes;
  }

  getSendBufferSize(): number {
    return this[STATE].sendBufferBytes;
  }

  setRecvBufferSize(bytes: number): void {
    this[STATE].receiveBufferBytes = bytes;
  }

  setSendBufferSize(bytes: number): void {
    this[STATE].sendBufferBytes = bytes;
  }

  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }
}

const { addMembership } = DatagramSocket.prototype;
Object.assign(DatagramSocket.prototype, {
  addSourceSpecificMembership: addMembership,
  dropMembership: addMembership,
  dropSourceSpecificMembership: addMembership,
  getSendQueueSize: () => 0,
  getSendQueueCount: () => 0,
});
// These options change nothing between two machines. Sending to a broadcast or multicast address is reported.
for (const option of ["Broadcast", "TTL", "MulticastTTL", "MulticastLoopback", "MulticastInterface"])
  Object.assign(DatagramSocket.prototype, { [`set${option}`]: (value: unknown) => value });

export function createDgram(adapter: Adapter): object {
  const Socket = nodeClass<DatagramSocket>("Socket", DatagramSocket, (socket, given: string | Options, listener) => {
    const { type, signal }: Options = typeof given === "string" ? { type: given } : { ...given };
    if (type !== "udp4" && type !== "udp6")
      throw codedError("ERR_SOCKET_BAD_TYPE", "Bad socket type specified. Valid types are: udp4, udp6", TypeError);
    Reflect.apply(EventEmitter, socket, []);
    const state: State = { adapter, isClosed: false, receiveBufferBytes: BUFFER_BYTES, sendBufferBytes: BUFFER_BYTES };
    Object.defineProperty(socket, STATE, { value: state });
    socket.type = type;
    if (typeof listener === "function") socket.on("message", listener);
    if (signal?.aborted) socket.close();
    signal?.addEventListener("abort", () => state.isClosed || socket.close(), { once: true });
  });
  return { Socket, createSocket: (...args: unknown[]) => new Socket(...args) };
}
