import { createServer } from "node:http";
import type { Clock } from "../../kit/clock.js";
import { DEFAULT_PATH } from "../../transport/admission.js";
import { chooseClock } from "../clock.js";
import { DEFAULT_PORT, listen, localUrl, mount, requireBound } from "../mount.js";
import { checkSignalOptions } from "../options.js";
import type { SignalServer, SignalServerOptions } from "../types.js";
import { SignalRoutes } from "./routes.js";

/** Enough for a room: only its host keeps a socket open, and guests need one just while they connect. */
const SOCKETS_PER_ROOM = 8;
const LEAST_SOCKETS = 4096;
/** A socket that never sends its request would otherwise hold a place for good. */
const IDLE_SOCKET_MS = 15_000;

/** `createSignalServer`, on any clock. */
export async function startSignalServer(options: SignalServerOptions, givenClock?: Clock): Promise<SignalServer> {
  checkSignalOptions(options);
  const clock = chooseClock(givenClock);
  const { server: given, path: base = DEFAULT_PATH } = options;
  const http = given ?? createServer((_, response) => response.writeHead(404).end());
  if (given === undefined) {
    http.maxConnections = Math.max(LEAST_SOCKETS, SOCKETS_PER_ROOM * (options.limits?.rooms ?? 0));
    http.timeout = IDLE_SOCKET_MS;
    await listen(http, options.port ?? DEFAULT_PORT, options.host ?? "127.0.0.1");
    // An error here, such as running out of file descriptors, is temporary and must not end the process.
    http.on("error", (error) => console.error(error));
  }
  const { onError = console.error } = options;
  const report = (error: unknown): void => void Promise.resolve(error).then(onError).catch(console.error);
  const routes = new SignalRoutes(options, clock, report);
  const unmount = mount(
    http,
    {
      upgrade: () => false,
      request(path, request, response) {
        if (path !== `${base}/health`) return routes.take(path, request, response);
        response.writeHead(200, { "content-type": "application/json", "cache-control": "no-store" });
        response.end('{"status":"ok"}');
        return true;
      },
    },
    clock,
  );
  return {
    get url() {
      return localUrl(http, base);
    },
    get port() {
      return requireBound(http).port;
    },
    async close() {
      unmount();
      routes.close();
      if (given === undefined) await new Promise((resolve) => http.close(resolve).closeAllConnections());
    },
  };
}
