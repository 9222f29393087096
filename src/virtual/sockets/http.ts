// Node's own HTTP server and client, over simulated sockets and on the machine's clock.
import realHttp from "node:http";
import { urlToHttpOptions } from "node:url";
import type { Machine } from "../core/machine.js";
import { type NodeClass, nodeClass, takeCallback } from "./classes.js";
import { type NetModule, type Server, secureServer, socketsOf } from "./net.js";
import type { Socket } from "./socket.js";

export interface HttpModule {
  readonly Agent: NodeClass<realHttp.Agent>;
  readonly Server: NodeClass<Server>;
  globalAgent: realHttp.Agent;
  request(...args: unknown[]): realHttp.ClientRequest;
}

interface ServerResponse extends realHttp.ServerResponse {
  _header: string;
  _storeHeader(...args: unknown[]): void;
}

/** What Node's HTTP server puts on a socket. An upgraded socket has no parser. */
interface HttpSocket extends Socket {
  parser?: unknown;
  _httpMessage?: realHttp.ServerResponse | null;
}

/** Node's own Date header has the real time, and is cached behind a real timer. */
function responseClass(machine: Machine): NodeClass<ServerResponse> {
  const real = realHttp.ServerResponse;
  const Class = nodeClass<ServerResponse>("ServerResponse", real, (self, ...args) => Reflect.apply(real, self, args));
  Class.prototype._storeHeader = function (this: ServerResponse, ...args) {
    const { sendDate } = this;
    this.sendDate = false;
    try {
      (real.prototype as ServerResponse)._storeHeader.apply(this, args);
    } finally {
      this.sendDate = sendDate;
    }
    if (!sendDate || /\r\ndate:/i.test(this._header)) return;
    const date = new Date(machine.wallMs()).toUTCString();
    this._header = this._header.replace(/\r\n(?=Connection: |\r\n)/, `\r\nDate: ${date}\r\n`);
  };
  return Class;
}

const CLOSERS = {
  closeAllConnections(this: Server): void {
    for (const socket of socketsOf(this) as Set<HttpSocket>) if (socket.parser) socket.destroy();
  },
  closeIdleConnections(this: Server): void {
    for (const socket of socketsOf(this) as Set<HttpSocket>)
      if (socket.parser && (socket._httpMessage?.writableEnded ?? socket.bytesWritten > 0)) socket.destroy();
  },
};

/** The parts of `http` or `https` that make requests. */
function clientOf(protocol: string, defaultPort: number, base: NodeClass<realHttp.Agent> | typeof realHttp.Agent) {
  const Agent = nodeClass<realHttp.Agent>("Agent", base, (agent, ...args) => {
    Reflect.apply(realHttp.Agent, agent, args);
    Object.assign(agent, { protocol, defaultPort });
  });
  const real = realHttp.ClientRequest;
  const ClientRequest = nodeClass<realHttp.ClientRequest>("ClientRequest", real, (self, ...args: unknown[]) => {
    const callback = takeCallback(args);
    const [first, second] = args as [string | URL | object, object?];
    const target = typeof first === "string" || first instanceof URL ? urlToHttpOptions(new URL(first)) : first;
    Reflect.apply(real, self, [{ _defaultAgent: client.globalAgent, ...target, ...second }, callback]);
  });
  const client = {
    Agent,
    ClientRequest,
    globalAgent: new Agent({ keepAlive: true, scheduling: "lifo", timeout: 5000 }),
    request: (...args: unknown[]) => new ClientRequest(...args),
    get: (...args: unknown[]) => new ClientRequest(...args).end(),
  };
  return client;
}

export function createHttp(machine: Machine, net: NetModule): HttpModule {
  const OwnResponse = responseClass(machine);
  const real = realHttp.IncomingMessage;
  const OwnMessage = nodeClass("IncomingMessage", real, (self, ...args) => Reflect.apply(real, self, args));
  // A client's response is made by Node, from its own class.
  Object.defineProperty(OwnMessage, Symbol.hasInstance, {
    value(this: unknown, value: unknown): boolean {
      return Function.prototype[Symbol.hasInstance].call(this === OwnMessage ? real : this, value);
    },
  });
  const OwnServer = nodeClass<Server>("Server", realHttp.Server, (server, ...args: unknown[]) => {
    const listener = takeCallback(args);
    const options = { IncomingMessage: OwnMessage, ServerResponse: OwnResponse, ...(args[0] as object) };
    Reflect.apply(realHttp.Server, server, [options, listener]);
    // Node's only listener would start a real interval, which looks for slow requests.
    server.removeAllListeners("listening");
  });
  Object.assign(OwnServer.prototype, CLOSERS, { listen: net.Server.prototype.listen });
  const client = clientOf("http:", 80, realHttp.Agent);
  Object.assign(client.Agent.prototype, { createConnection: net.connect });
  const { METHODS, STATUS_CODES, OutgoingMessage, maxHeaderSize, validateHeaderName, validateHeaderValue } = realHttp;
  return Object.assign(client, {
    OutgoingMessage,
    maxHeaderSize,
    validateHeaderName,
    validateHeaderValue,
    METHODS: [...METHODS],
    STATUS_CODES: { ...STATUS_CODES },
    IncomingMessage: OwnMessage,
    ServerResponse: OwnResponse,
    Server: OwnServer,
    createServer: (...args: unknown[]) => new OwnServer(...args),
    setMaxIdleHTTPParsers(): void {},
  });
}

export function createHttps(http: HttpModule, tls: Pick<NetModule, "connect">): HttpModule {
  const OwnServer = nodeClass<Server>("Server", http.Server, (server, ...args) => {
    Reflect.apply(http.Server, server, args);
    secureServer(server);
  });
  const client = clientOf("https:", 443, http.Agent);
  Object.assign(client.Agent.prototype, { createConnection: tls.connect });
  return Object.assign(client, { Server: OwnServer, createServer: (...args: unknown[]) => new OwnServer(...args) });
}
