import type { IncomingMessage, ServerResponse } from "node:http";
import type { Clock } from "../../kit/clock.js";
import { DEFAULT_PATH, type IceServer, normalRoomCode } from "../../transport/admission.js";
import { HOLD_MS, SIGNAL_PATH, SIGNAL_VERSION, type SignalRefusal } from "../../transport/signalling.js";
import { AddressSet, addressKey, clientAddress, isOriginAllowed } from "../addresses.js";
import { iceServersFor, identify } from "../admission/hooks.js";
import { after } from "../clock.js";
import { SIGNAL_LIMITS, withDefaults } from "../limits.js";
import type { SignalServerOptions } from "../types.js";
import type { Requester } from "./held-requests.js";
import { REFUSED, Refused } from "./refusals.js";
import { type EntryRequest, isRoute } from "./requests.js";
import { type Admit, Switchboard } from "./switchboard.js";

/** How long a body may take to arrive. */
const BODY_MS = 10_000;
const PREFLIGHT = {
  "access-control-allow-methods": "POST",
  "access-control-allow-headers": "content-type",
  "access-control-max-age": "7200",
};

/** Signalling's share of an HTTP server's requests. */
export class SignalRoutes {
  readonly switchboard: Switchboard;
  readonly #options: SignalServerOptions;
  readonly #report: (error: unknown) => void;
  readonly #clock: Clock;
  readonly #prefix: string;
  readonly #origins: readonly string[];
  readonly #proxies: AddressSet;
  readonly #bodyBytes: number;
  #closed = false;

  constructor(options: SignalServerOptions, clock: Clock, report: (error: unknown) => void) {
    const limits = withDefaults(SIGNAL_LIMITS, options.limits);
    this.switchboard = new Switchboard(clock, limits, options.allowCreate ?? true);
    this.#options = options;
    this.#report = report;
    this.#clock = clock;
    this.#prefix = `${options.path ?? DEFAULT_PATH}${SIGNAL_PATH}`;
    this.#origins = options.origins ?? [];
    this.#proxies = new AddressSet(options.trustedProxies ?? []);
    this.#bodyBytes = limits.bodyBytes;
  }

  /** Returns whether the request is one of signalling's. */
  take(path: string, request: IncomingMessage, response: ServerResponse): boolean {
    if (!path.startsWith(this.#prefix)) return false;
    const versioned = `${this.#prefix}${SIGNAL_VERSION}/`;
    const route = path.startsWith(versioned) ? path.slice(versioned.length) : "";
    const caller = callerOf(request, response);
    // Before anything is counted, so that another site's page cannot use up its visitor's rate limit.
    if (!isOriginAllowed(request, this.#origins, this.#proxies)) caller.reply(REFUSED.origin);
    else if (!isRoute(route)) caller.reply(REFUSED.protocol);
    else if (request.method === "OPTIONS") response.writeHead(204, PREFLIGHT).end();
    else if (request.method !== "POST") caller.reply(REFUSED.method);
    else {
      const address = clientAddress(request, this.#proxies);
      const admit: Admit = (entry, done) =>
        void this.#admit(entry, request, address).then((verdict) => done(this.#closed ? REFUSED.draining : verdict));
      this.#read(request, caller, (body) => this.switchboard.handle(route, body, addressKey(address), caller, admit));
    }
    return true;
  }

  close(): void {
    this.#closed = true;
    this.switchboard.close();
  }

  /** Runs before any room is made or looked up, so a stranger learns nothing and a failure leaves nothing behind. */
  async #admit(
    entry: EntryRequest,
    request: IncomingMessage,
    address: string,
  ): Promise<Refused | readonly IceServer[]> {
    const { authenticate, iceServers } = this.#options;
    const room = "room" in entry ? normalRoomCode(entry.room) : undefined;
    // The host's browser gives out the seats, so this server could not hold a peer to its word that it only watches.
    const arrival = { auth: entry.auth, request, address, room, create: entry.route === "create", spectator: false };
    try {
      const identity = authenticate && (await identify(() => authenticate(arrival), this.#clock));
      if (authenticate !== undefined && !identity) return REFUSED.auth;
      return entry.route === "lobby" ? [] : await iceServersFor(iceServers, { address, identity }, this.#clock);
    } catch (error) {
      this.#report(error);
      return REFUSED.unavailable;
    }
  }

  #read(request: IncomingMessage, caller: Requester, use: (body: string) => void): void {
    const chunks: Buffer[] = [];
    let bytes = 0;
    const finish = (refusal?: Refused): void => {
      deadline.cancel();
      request.off("data", add).off("end", end);
      if (refusal === undefined) use(Buffer.concat(chunks).toString());
      else caller.reply(refusal);
    };
    const add = (chunk: Buffer): void => {
      bytes += chunk.length;
      if (bytes > this.#bodyBytes) finish(REFUSED.large);
      else chunks.push(chunk);
    };
    const end = (): void => finish(this.#closed ? REFUSED.draining : undefined);
    const deadline = after(this.#clock, BODY_MS, () => finish(REFUSED.slow));
    request.on("data", add).on("end", end);
    request.on("close", () => deadline.cancel());
  }
}

function callerOf(request: IncomingMessage, response: ServerResponse): Requester {
  // A page from an origin that is not allowed only ever gets the refusal, and must be able to read it.
  response.setHeader("access-control-allow-origin", request.headers.origin ?? "*");
  response.setHeader("access-control-expose-headers", "retry-after");
  response.setHeader("vary", "origin");
  response.setHeader("cache-control", "no-store");
  // The server's own timeout for idle sockets may be shorter than a poll.
  if (request.socket.timeout) request.socket.setTimeout(Math.max(request.socket.timeout, 2 * HOLD_MS));
  const caller: Requester = {
    onHangUp: null,
    reply(body) {
      caller.onHangUp = null;
      response.setHeader("content-type", "application/json");
      // The rest of a body that was turned down is not worth reading.
      if (!request.readableEnded) response.setHeader("connection", "close");
      if (body instanceof Refused) refuse(response, body);
      else response.end(JSON.stringify(body));
    },
  };
  response.on("close", () => caller.onHangUp?.());
  return caller;
}

function refuse(response: ServerResponse, { status, reason, message, retryAfterSec }: Refused): void {
  const retry = retryAfterSec !== undefined;
  if (retry) response.setHeader("retry-after", retryAfterSec);
  if (status === REFUSED.method.status) response.setHeader("allow", "POST, OPTIONS");
  response.writeHead(status).end(JSON.stringify({ reason, message, retry } satisfies SignalRefusal));
}
