// Node's `net` and `tls`. A server is Node's own, with a simulated port in place of its handle.
import realNet, { type AddressInfo } from "node:net";
import realTls from "node:tls";
import type { Connection } from "../network/connection.js";
import type { Adapter } from "../network/network.js";
import { type NodeClass, nodeClass, takeCallback } from "./classes.js";
import { addressOf } from "./dns.js";
import { checkedPort, codedError, systemError, unsupported } from "./errors.js";
import { addressInfo, adopt, type Endpoint, endpointOf, initializeSocket, Socket } from "./socket.js";

/** Node's server, with the fields from which its `close`, `address` and `getConnections` work. */
export interface Server extends realNet.Server {
  _handle: object | null;
  _connections: number;
  _emitCloseIfDrained(): void;
  allowHalfOpen: boolean;
  pauseOnConnect: boolean;
  highWaterMark: number;
}

export interface NetModule {
  readonly Socket: NodeClass<Socket>;
  readonly Server: NodeClass<Server>;
  connect(...args: unknown[]): Socket;
}

/** The sockets that each server has open. */
const OPEN_SOCKETS = new WeakMap<Server, Set<Socket>>();

export function socketsOf(server: Server): Set<Socket> {
  const sockets = OPEN_SOCKETS.get(server) ?? new Set();
  OPEN_SOCKETS.set(server, sockets);
  return sockets;
}

function ignore(): void {}

function accept(server: Server, socket: Socket, connection: Connection, family: string): void {
  const sockets = socketsOf(server).add(socket);
  server._connections++;
  adopt(socket, connection, family, () => {
    sockets.delete(socket);
    server._connections--;
    server._emitCloseIfDrained();
  });
  socket.server = server;
  if (server._connections > server.maxConnections) {
    const { localAddress, localPort, localFamily, remoteAddress, remotePort, remoteFamily } = socket;
    socket.destroy();
    server.emit("drop", { localAddress, localPort, localFamily, remoteAddress, remotePort, remoteFamily });
    return;
  }
  if (server.pauseOnConnect) socket.pause();
  server.emit("connection", socket);
}

function listen(server: Server, adapter: Adapter, net: NetModule, args: unknown[]): void {
  const { machine, tcpPorts } = adapter;
  if (server.listening)
    throw codedError("ERR_SERVER_ALREADY_LISTEN", "Listen method has been called more than once without closing.");
  const callback = takeCallback(args);
  const options = endpointOf(args);
  if (options.port === undefined && (options.path || options.fd !== undefined || "_handle" in options))
    throw unsupported(machine, "net.Server.listen on a Unix socket or a handle");
  const port = checkedPort(options.port ?? 0) || adapter.freePort();
  const place = addressInfo(options.host ? (addressOf(adapter, options.host) ?? adapter.address) : "::", port);
  if (callback !== undefined) server.once("listening", callback);
  if (tcpPorts.has(port)) {
    const error = systemError("listen", "EADDRINUSE", { address: place.address, port });
    process.nextTick(() => server.emit("error", error));
    return;
  }
  const handle = {
    close: () => tcpPorts.delete(port),
    getsockname(out: AddressInfo): number {
      Object.assign(out, place);
      return 0;
    },
    ref: ignore,
    unref: ignore,
  };
  server._handle = handle;
  tcpPorts.set(port, (connection) => {
    const opened = (): void => {
      const { allowHalfOpen, highWaterMark } = server;
      if (server._handle !== handle) connection.reset();
      else accept(server, new net.Socket({ allowHalfOpen, highWaterMark }), connection, place.family);
    };
    connection.listener = { opened, data: ignore, ended: () => connection.close(), drained: ignore, failed: ignore };
  });
  options.signal?.addEventListener("abort", () => server.close(), { once: true });
  const announce = (): unknown => server._handle === handle && server.emit("listening");
  // Node looks a host up first, and the program goes on meanwhile.
  if (options.host) machine.schedule(announce);
  else process.nextTick(announce);
}

function dial(Class: NodeClass<Socket>, args: unknown[]): Socket {
  const options = endpointOf(args);
  const socket = new Class(options);
  if (options.timeout) socket.setTimeout(options.timeout);
  return socket.connect(...args);
}

export function createNet(adapter: Adapter): NetModule {
  const OwnSocket = nodeClass<Socket>("Socket", Socket, (socket, options?: Endpoint) =>
    initializeSocket(socket, adapter, options),
  );
  const OwnServer = nodeClass<Server>("Server", realNet.Server, (server, ...args) =>
    Reflect.apply(realNet.Server, server, args),
  );
  OwnServer.prototype.listen = function (this: Server, ...args: unknown[]) {
    listen(this, adapter, net, args);
    return this;
  };
  // An HTTP server must inherit from Node's, so it cannot also inherit from this class.
  Object.defineProperty(OwnServer, Symbol.hasInstance, {
    value(this: unknown, value: unknown): boolean {
      return Function.prototype[Symbol.hasInstance].call(this === OwnServer ? realNet.Server : this, value);
    },
  });
  const connect = (...args: unknown[]): Socket => dial(OwnSocket, args);
  const { isIP, isIPv4, isIPv6, BlockList, SocketAddress } = realNet;
  const { getDefaultAutoSelectFamily, getDefaultAutoSelectFamilyAttemptTimeout } = realNet;
  const net = {
    isIP,
    isIPv4,
    isIPv6,
    BlockList,
    SocketAddress,
    getDefaultAutoSelectFamily,
    getDefaultAutoSelectFamilyAttemptTimeout,
    setDefaultAutoSelectFamily: ignore,
    setDefaultAutoSelectFamilyAttemptTimeout: ignore,
    Socket: OwnSocket,
    Stream: OwnSocket,
    Server: OwnServer,
    connect,
    createConnection: connect,
    createServer: (...args: unknown[]) => new OwnServer(...args),
  };
  return net;
}

/** What a socket has once its TLS handshake is over. No handshake takes place, and no certificate is checked. */
const SECURED = {
  encrypted: true,
  authorized: true,
  authorizationError: null,
  alpnProtocol: false,
  getProtocol: () => "TLSv1.3",
  getCipher: () => ({ name: "TLS_AES_256_GCM_SHA384", standardName: "TLS_AES_256_GCM_SHA384", version: "TLSv1.3" }),
  getPeerCertificate: () => ({}),
  getCertificate: () => ({}),
  getSession: ignore,
  isSessionReused: () => false,
  setServername: ignore,
  disableRenegotiation: ignore,
};

/** Makes a server pass for one with TLS. */
export function secureServer(server: Server): void {
  Object.assign(server, { setSecureContext: ignore, addContext: ignore });
  server.prependListener("connection", (socket) => server.emit("secureConnection", Object.assign(socket, SECURED)));
}

export function createTls(adapter: Adapter, net: NetModule): Pick<NetModule, "connect"> {
  const TLSSocket = nodeClass<Socket>("TLSSocket", net.Socket, (socket, inner?: unknown) => {
    if (inner instanceof Socket) throw unsupported(adapter.machine, "new tls.TLSSocket around a socket");
    initializeSocket(socket, adapter, inner as Endpoint | undefined);
    socket.on("connect", () => process.nextTick(() => socket.emit("secureConnect")));
  });
  Object.assign(TLSSocket.prototype, SECURED);
  const OwnServer = nodeClass<Server>("Server", net.Server, (server, ...args: unknown[]) => {
    const listener = takeCallback(args);
    Reflect.apply(realNet.Server, server, args);
    secureServer(server);
    if (listener !== undefined) server.on("secureConnection", listener);
  });
  const tls = {
    ...Object.fromEntries(Object.entries(realTls).filter(([name]) => /^[A-Z_]+$/.test(name))),
    checkServerIdentity: ignore,
    getCiphers: realTls.getCiphers,
    rootCertificates: [],
    createSecureContext: () => ({ context: {} }),
    TLSSocket,
    Server: OwnServer,
    createServer: (...args: unknown[]) => new OwnServer(...args),
    connect(...args: unknown[]): Socket {
      const callback = takeCallback(args);
      const options: Endpoint & { socket?: Socket } = Object.assign(
        { ...endpointOf(args) },
        ...args.slice(1).filter((each) => typeof each === "object"),
      );
      const inner = options.socket;
      const socket = inner === undefined ? dial(TLSSocket, [options]) : Object.assign(inner, SECURED);
      const announce = (): void => adapter.machine.schedule(() => socket.emit("secureConnect"));
      if (inner?.connecting) inner.once("connect", announce);
      else if (inner !== undefined) announce();
      return callback === undefined ? socket : socket.once("secureConnect", callback);
    },
  };
  return tls;
}
