import type { IncomingMessage, ServerResponse } from "node:http";
import type { Clock } from "../../kit/clock.js";
import { DEFAULT_PATH, type IceServer, normalRoomCode } from "../../transport/admission.js";
import { SIGNAL_PATH, SIGNAL_VERSION } from "../../transport/signalling.js";
import { AddressSet, addressKey, clientAddress, isOriginAllowed } from "../addresses.js";
import { iceServersFor, identify } from "../admission/hooks.js";
import { SIGNAL_LIMITS, withDefaults } from "../limits.js";
import type { SignalServerOptions } from "../types.js";
import { callerOf, readPost } from "./posts.js";
import { REFUSED, type Refused } from "./refusals.js";
import { type EntryRequest, isRoute } from "./requests.js";
import { type Admit, Switchboard } from "./switchboard.js";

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
    else {
      const address = clientAddress(request, this.#proxies);
      const admit: Admit = (entry, done) =>
        void this.#admit(entry, request, address).then((verdict) => done(this.#closed ? REFUSED.draining : verdict));
      readPost(request, response, { caller, maxBytes: this.#bodyBytes, clock: this.#clock }, (body) => {
        if (this.#closed) caller.reply(REFUSED.draining);
        else this.switchboard.handle(route, body, addressKey(address), caller, admit);
      });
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
}
