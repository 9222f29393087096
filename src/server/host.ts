import { createServer, type Server as HttpServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { Game } from "../game/types.js";
import { requireKnownOptions } from "../text/known-options.js";
import { DEFAULT_PATH } from "../transport/admission.js";
import { LIST_PATH } from "../transport/signalling.js";
import { AddressSet, isDirectLoopback, isOriginAllowed, isOriginNamed, LOOPBACK } from "./addresses.js";
import { Gate } from "./admission/gate.js";
import { updateGauges } from "./gauges.js";
import { ANY_ADDRESS, boundTo, DEFAULT_PORT, listen, localUrl, mount, requireBound } from "./mount.js";
import { checkOptions, SetupError } from "./options.js";
import { DENIALS } from "./refusals.js";
import { chosenRoomCode } from "./room-code.js";
import { newContext, type ServerContext } from "./rooms/context.js";
import type { HostInternals, RoomInternals } from "./rooms/internals.js";
import { LiveRoom } from "./rooms/room.js";
import { Rooms } from "./rooms/rooms.js";
import { RoomList } from "./signalling/room-list.js";
import { SignalRoutes } from "./signalling/routes.js";
import { readTags, settingsForTags } from "./tags.js";
import { AddressBuckets } from "./token-bucket.js";
import type { DatagramOptions, RoomOptions, Server, ServerOptions } from "./types.js";
import { loadWebRtc } from "./webrtc/library.js";

/** Sockets beyond the guests', for pages, routes and refusals. */
const SPARE_SOCKETS = 1024;

/** `createServer`, for this package's own commands: it also takes internals, and its rooms are `LiveRoom`s. */
export async function startHost(options: ServerOptions<Game>, internals: HostInternals = {}): Promise<Host> {
  checkOptions(options);
  const library = options.datagrams ? await loadWebRtc() : undefined;
  if (typeof library === "string")
    throw new SetupError(`Datagrams were asked for, but ${library}. Install it, or do without.`);
  const http = options.server ?? createServer(internals.onRequest ?? ((_, response) => response.writeHead(404).end()));
  if (options.server === undefined) await listen(http, options.port ?? DEFAULT_PORT, options.host ?? "127.0.0.1");
  return new Host(options, internals, http);
}

/** A running server: its rooms, its gate and its routes on one HTTP server. */
export class Host implements Server<Game> {
  readonly #context: ServerContext;
  readonly #http: HttpServer;
  readonly #path: string;
  readonly #rooms: Rooms;
  readonly #gate: Gate;
  readonly #list: RoomList;
  readonly #signalling: SignalRoutes | undefined;
  readonly #unmount: () => void;
  #hasWarnedOfOrigin = false;
  #draining: Promise<void> | undefined;
  #closing: Promise<void> | undefined;

  constructor(options: ServerOptions<Game>, internals: HostInternals, http: HttpServer) {
    const context = newContext(options, internals);
    const { clock, limits, reporter } = context;
    this.#context = context;
    this.#http = http;
    this.#path = options.path ?? DEFAULT_PATH;
    this.#rooms = new Rooms(context);
    this.#list = new RoomList(context, this.#rooms);
    const recordings = new AddressBuckets(limits.recordingsPerMin);
    this.#gate = new Gate({ context, rooms: this.#rooms, recordings, datagrams: () => this.#datagrams() });
    const { signalling = context.model.hasPeers, path, origins, trustedProxies, authenticate, allowCreate } = options;
    const access = { path, origins, trustedProxies, authenticate, allowCreate };
    const signalOptions = { ...(typeof signalling === "object" && signalling), ...access };
    const report = (error: unknown): void => reporter.report(error);
    this.#signalling = signalling ? new SignalRoutes(signalOptions, clock, report) : undefined;
    this.#unmount = mount(
      http,
      {
        request: (path, request, response) => this.#route(path, request, response),
        upgrade: (path, request, socket, head) => {
          if (path !== this.#path) return false;
          this.#checkWayBack(request);
          this.#gate.upgrade(request, socket, head);
          return true;
        },
      },
      clock,
    );
    if (options.server !== undefined) return;
    http.maxConnections = limits.connections + SPARE_SOCKETS;
    // A socket that never sends its request would otherwise hold a place for good. An upgrade lifts this.
    http.timeout = limits.helloMs;
    http.on("error", (error) => reporter.report(error));
  }

  get port(): number {
    return requireBound(this.#http).port;
  }

  get url(): string {
    return localUrl(this.#http, this.#path);
  }

  /** Whether peers can meet here. */
  get signals(): boolean {
    return this.#signalling !== undefined;
  }

  get rooms(): LiveRoom[] {
    return this.#rooms.all;
  }

  room(code: string): LiveRoom | undefined {
    return this.#rooms.find(code);
  }

  createRoom(options: RoomOptions<Game> = {}, internals?: RoomInternals): LiveRoom {
    requireKnownOptions("createRoom", options, ["code", "tags", "settings", "listed"]);
    const code = options.code === undefined ? undefined : chosenRoomCode(options.code);
    const tags = readTags(options.tags);
    // `allowTags` limits only clients, but its settings hold for every room with those tags.
    const settings = [settingsForTags(this.#context, tags), options.settings];
    const room = this.#rooms.create({ code, tags, settings, isListed: options.listed === true }, internals);
    if (room instanceof LiveRoom) return room;
    if (room === DENIALS.taken) {
      const spelling = code === options.code ? "" : ", and case, spaces and hyphens are ignored";
      throw new Error(
        `Cannot make a room: the code ${code} is taken${spelling}. Choose another, or use server.room(code).`,
      );
    }
    throw new Error(
      `Cannot make a room: ${room.limit ? "the server has all that limits.rooms allows" : "the server is shutting down"}.`,
    );
  }

  metrics(): Promise<string> {
    updateGauges(this.#context.metrics, this.rooms, this.#gate.guests);
    return this.#context.metrics.registry.metrics();
  }

  drain(): Promise<void> {
    this.#signalling?.switchboard.drain();
    this.#draining ??= this.#rooms.drain(this.#context.clock.now() + this.#context.limits.drainMs);
    return this.#draining.then(() => this.close());
  }

  close(): Promise<void> {
    this.#closing ??= this.#close();
    // Each caller has its own wait for the hooks, since one that is a hook must not wait for itself.
    return Promise.all([this.#closing, this.#context.reporter.saved]).then(() => {});
  }

  async #close(): Promise<void> {
    this.#rooms.draining = true;
    this.#unmount();
    this.#signalling?.close();
    for (const room of this.rooms) room.close();
    await this.#gate.close();
    if (this.#context.options.server !== undefined) return;
    await new Promise((resolve) => this.#http.close(resolve).closeAllConnections());
  }

  #datagrams(): DatagramOptions | undefined {
    const { datagrams = true } = this.#context.options;
    if (datagrams === false) return undefined;
    const given = datagrams === true ? {} : datagrams;
    const own = boundTo(this.#http)?.address ?? "127.0.0.1";
    return { ...given, bindAddress: given.bindAddress ?? (ANY_ADDRESS.includes(own) ? undefined : own) };
  }

  #route(path: string, request: IncomingMessage, response: ServerResponse): boolean {
    const answer = (status: number, type: string, body: string): unknown =>
      response.writeHead(status, { "content-type": type, "cache-control": "no-store" }).end(body);
    if (path === `${this.#path}/health`) {
      const { draining } = this.#rooms;
      answer(draining ? 503 : 200, "application/json", JSON.stringify({ status: draining ? "draining" : "ok" }));
    } else if (path === `${this.#path}/metrics` && this.#showsMetrics(request)) {
      void this.metrics().then((text) => answer(200, this.#context.metrics.registry.contentType, text));
    } else if (path === this.#path + LIST_PATH) this.#list.answer(request, response);
    else return this.#signalling?.take(path, request, response) ?? false;
    return true;
  }

  /** Reports, once, a page that is let in under the public name and would be refused when it reconnects to `address`. */
  #checkWayBack(request: IncomingMessage): void {
    const { address, origins = [], trustedProxies = [] } = this.#context.options;
    const { origin } = request.headers;
    if (address === undefined || origin === undefined || this.#hasWarnedOfOrigin) return;
    if (isOriginNamed(origin, origins, address) || !isOriginAllowed(request, [], new AddressSet(trustedProxies)))
      return;
    this.#hasWarnedOfOrigin = true;
    const page = JSON.stringify(new URL(origin).origin);
    this.#context.reporter.report(
      new SetupError(
        `Pages from ${page} cannot reconnect to this server's address, ${new URL(address).origin}. If they are yours, add that origin to origins, or --origin.`,
      ),
    );
  }

  #showsMetrics(request: IncomingMessage): boolean {
    const { metricsRoute, server, trustedProxies = [] } = this.#context.options;
    const isLocal = server === undefined && LOOPBACK.has(boundTo(this.#http)?.address ?? "");
    // A proxy in front of a loopback server passes on requests from anywhere, and need not mark them.
    return metricsRoute ?? (isLocal && trustedProxies.length === 0 && isDirectLoopback(request));
  }
}
