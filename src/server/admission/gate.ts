import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import type { Clock } from "../../kit/clock.js";
import type { ServerMessage } from "../../transport/admission.js";
import { AddressSet, addressKey, clientAddress, isOriginAllowed } from "../addresses.js";
import { DENIALS, type Denial } from "../refusals.js";
import { AddressConnections } from "./address-connections.js";
import { type Caller, countDenial, Guest, type Lobby } from "./guest.js";
import { hangUp } from "./guest-link.js";

/** A page learns why it was refused only from an open socket. Past this many of those, the rest get no reason. */
const MAX_BEING_REFUSED = 256;

/** Decides which upgrades become guests, and keeps count of them. */
export class Gate {
  readonly guests = new Set<Guest>();
  readonly #lobby: Lobby;
  readonly #sockets: WebSocketServer;
  readonly #proxies: AddressSet;
  readonly #connections: AddressConnections;

  constructor(lobby: Lobby) {
    const { limits, options } = lobby.context;
    this.#lobby = lobby;
    this.#sockets = new WebSocketServer({ noServer: true, maxPayload: limits.frameBytes, perMessageDeflate: false });
    this.#proxies = new AddressSet(options.trustedProxies ?? []);
    this.#connections = new AddressConnections(limits);
  }

  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    const address = clientAddress(request, this.#proxies);
    const key = addressKey(address);
    const { authenticate } = this.#lobby.context.options;
    const caller: Caller = {
      address,
      authenticate: authenticate && ((entrant) => authenticate({ ...entrant, request })),
    };
    const denial = this.#screen(request, key);
    if (denial !== undefined) countDenial(this.#lobby.context, denial);
    if (denial !== undefined && this.#sockets.clients.size - this.guests.size >= MAX_BEING_REFUSED) stream.destroy();
    else {
      this.#sockets.handleUpgrade(request, stream, head, (socket) => {
        if (denial === undefined) this.#admit(socket, new Guest(this.#lobby, socket, caller, stream), key);
        else refuse(socket, denial, this.#lobby.context.clock);
      });
    }
  }

  /** Sends every guest away, and resolves when their sockets have closed. */
  close(): Promise<void> {
    for (const guest of this.guests) guest.sendAway(DENIALS.draining);
    // An abuser's socket is no longer read, so its answer to the close would never be seen.
    for (const socket of this.#sockets.clients) if (socket.isPaused) socket.terminate();
    return new Promise((resolve) => this.#sockets.close(() => resolve()));
  }

  #screen(request: IncomingMessage, key: string): Denial | undefined {
    const { clock, limits, options } = this.#lobby.context;
    // The origin is checked first, so that another site's page cannot use up its visitor's rate limit.
    if (!isOriginAllowed(request, options.origins ?? [], this.#proxies, options.address)) return DENIALS.origin;
    const isFull = this.guests.size >= limits.connections;
    return this.#connections.attempt(key, clock.now()) ?? (isFull ? DENIALS.connections : undefined);
  }

  #admit(socket: WebSocket, guest: Guest, key: string): void {
    this.guests.add(guest);
    this.#connections.add(key, socket);
    socket.on("close", () => this.guests.delete(guest));
  }
}

function refuse(socket: WebSocket, { reason, message, retry }: Denial, clock: Clock): void {
  // Whatever else is wrong with a socket that is being refused changes nothing.
  socket.on("error", () => {});
  socket.send(JSON.stringify({ type: "refused", reason, message, retry: retry === true } satisfies ServerMessage));
  hangUp(socket, clock);
}
