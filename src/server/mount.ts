import { type IncomingMessage, type Server, ServerResponse, STATUS_CODES } from "node:http";
import { type AddressInfo, isIPv6, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import type { Clock } from "../kit/clock.js";
import { after, chooseClock } from "./clock.js";
import { SetupError } from "./options.js";

/** What to take out of an HTTP server's traffic. Each returns whether it took it. */
export interface Claims {
  request(path: string, request: IncomingMessage, response: ServerResponse): boolean;
  upgrade(path: string, request: IncomingMessage, socket: Duplex, head: Buffer): boolean;
}

/** Where a server listens, unless it is told otherwise. */
export const DEFAULT_PORT = 8080;
/** The addresses that stand for all of a machine's. */
export const ANY_ADDRESS = ["0.0.0.0", "::"];

/** How long a client whose upgrade is refused has to finish sending and read the answer. */
const LINGER_MS = 1000;

const standIns = new WeakSet<object>();

/**
 * Lets `claims` see requests and upgrades first, and returns the way to undo that. It wraps `emit`, because every
 * listener hears every event: the host's would answer ours with a 404, and another WebSocket server would abort them.
 */
export function mount(server: Server, claims: Claims, clock?: Clock): () => void {
  const inner = server.emit;
  let mounted = true;

  function emit(this: Server, event: string, ...values: unknown[]): boolean {
    if (mounted && (event === "request" || event === "upgrade")) {
      const path = (values[0] as IncomingMessage).url?.split("?")[0] ?? "";
      if (Reflect.apply(claims[event], claims, [path, ...values])) return true;
    }
    return Reflect.apply(inner, this, [event, ...values]);
  }

  /** Node emits upgrades only if there is a listener. Without one it serves them as requests, so this does too. */
  function standIn(request: IncomingMessage, socket: Duplex): void {
    const listeners = server.listeners("upgrade");
    if (listeners[0] !== standIn || !listeners.every((listener) => standIns.has(listener))) return;
    // Node has stopped parsing, so a handler would take the body for empty.
    if (Number(request.headers["content-length"]) > 0 || request.headers["transfer-encoding"]) {
      refuseUpgrade(request, socket, 400, "Send this request without an Upgrade header.\n", clock);
      return;
    }
    const response = new ServerResponse(request);
    socket.on("error", () => socket.destroy());
    response.shouldKeepAlive = false;
    response.assignSocket(socket as Socket);
    response.on("finish", () => socket.end(() => socket.destroy()));
    server.emit("request", request, response);
  }

  standIns.add(standIn);
  server.emit = emit as Server["emit"];
  server.on("upgrade", standIn);
  return () => {
    mounted = false;
    server.off("upgrade", standIn);
    if (server.emit === emit) server.emit = inner;
  };
}

/** Answers an upgrade with an error, and closes. From Node 26 on, the stream of one that has a body is not a socket. */
export function refuseUpgrade(
  request: IncomingMessage,
  stream: Duplex,
  status: number,
  text: string,
  clock?: Clock,
): void {
  const force = after(chooseClock(clock), LINGER_MS, () => stream.destroy());
  stream.on("error", () => stream.destroy()).on("close", () => force.cancel());
  // Closing with bytes unread resets the connection, and the client may lose the answer.
  request.on("error", () => stream.destroy()).resume();
  stream.resume();
  const headers = `Connection: close\r\nContent-Type: text/plain\r\nContent-Length: ${Buffer.byteLength(text)}`;
  stream.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${text}`);
}

/** Starts listening, or throws a `SetupError` that says what to change. */
export function listen(server: Server, port: number, host: string): Promise<void> {
  const notHere = `"${host}" is not an address of this machine. Use 127.0.0.1, or 0.0.0.0 for all of them.`;
  const causes: Record<string, string> = {
    EADDRINUSE: `Port ${port} on ${host} is in use. Stop the program that has it, or choose another port.`,
    EACCES: `This user may not listen on port ${port}. Choose one from 1024 up.`,
    EADDRNOTAVAIL: notHere,
    ENOTFOUND: notHere,
  };
  return new Promise((resolve, reject) => {
    const fail = ({ code = "", message }: NodeJS.ErrnoException): void =>
      reject(new SetupError(causes[code] ?? `Cannot listen on ${host}, port ${port}: ${message}`));
    server.once("error", fail).listen(port, host, () => {
      server.off("error", fail);
      resolve();
    });
  });
}

/** The address and port on which a server listens, if it does. */
export function boundTo(server: Server): AddressInfo | undefined {
  const bound = server.address();
  return typeof bound === "object" && bound !== null ? bound : undefined;
}

/** The address and port on which a server listens. Throws if it does not listen. */
export function requireBound(server: Server): AddressInfo {
  const bound = boundTo(server);
  if (bound === undefined) throw new Error("The HTTP server is not listening on a port, so it has no address.");
  return bound;
}

/** Where clients on this machine reach one of a server's paths. */
export function localUrl(server: Server, path: string): string {
  const { address, port } = requireBound(server);
  const host = ANY_ADDRESS.includes(address) ? "127.0.0.1" : isIPv6(address) ? `[${address}]` : address;
  return `${"setSecureContext" in server ? "https" : "http"}://${host}:${port}${path}`;
}
