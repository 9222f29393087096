import type { EventEmitter } from "node:events";
import { AddressSet, addressKey, clientAddress, isOriginAllowed, type RequestSource } from "../server/addresses.js";
import { AddressConnections } from "../server/admission/address-connections.js";
import { countDenial } from "../server/admission/guest.js";
import { identify } from "../server/admission/hooks.js";
import { DENIALS, type Denial } from "../server/refusals.js";
import type { ServerContext } from "../server/rooms/context.js";
import { AddressBuckets, type TokenBucket } from "../server/token-bucket.js";
import { makerOf, markMaker } from "./maker.js";
import { currentMatchmaking, type GuessCounter, type Matchmaking } from "./matchmaking.js";
import type { ColyseusClient } from "./types.js";
import { AUTH_FAILED, FINAL_REFUSALS, isHooksRefusal, LIST, TOO_MANY, UNAVAILABLE } from "./wire.js";

const BAD_REQUEST = 400;
const CODES: Record<string, number> = {
  ...FINAL_REFUSALS,
  auth: AUTH_FAILED,
  limit: TOO_MANY,
  unavailable: UNAVAILABLE,
};
const TOO_MANY_LISTS: Denial = {
  reason: "limit",
  message: "Your address has asked for the list of rooms too often. Try again later.",
  limit: "listsPerMin",
};

type Hook = (...values: unknown[]) => unknown;

/** A refusal as Colyseus takes it from a hook: it sends the client the code and the message. */
class MatchmakingRefusal extends Error {
  readonly code: number;

  constructor({ reason, message }: Denial) {
    super(message);
    this.code = CODES[reason] ?? BAD_REQUEST;
    // Colyseus logs the stack of each, and a refusal is no fault in the code.
    this.stack = message;
  }
}

/** Decides who comes in to one room class's rooms: the origin check, the limits for each address, and `onAuth`. */
export class ColyseusGuard implements GuessCounter {
  readonly recordings: AddressBuckets;
  /** Called before the matchmaker looks for a room, whether a client asked it to or the server's own code. */
  beforeMatchmaking: (() => void) | undefined;
  readonly #context: ServerContext;
  readonly #proxies: AddressSet;
  readonly #connections: AddressConnections;
  /** Counted apart from sockets, since a request takes a seat even if no socket follows. */
  readonly #requests: AddressBuckets;
  readonly #lists: AddressBuckets;
  readonly #creations: AddressBuckets;
  readonly #guesses: AddressBuckets;
  readonly #screened = new WeakSet<Matchmaking>();
  readonly #classes = new WeakSet<object>();
  readonly #addresses = new WeakMap<ColyseusClient, string>();

  constructor(context: ServerContext) {
    const { limits, options } = context;
    this.#context = context;
    this.#proxies = new AddressSet(options.trustedProxies ?? []);
    this.#connections = new AddressConnections(limits);
    this.#requests = new AddressBuckets(limits.connectsPerMin);
    this.#lists = new AddressBuckets(limits.listsPerMin);
    this.#creations = new AddressBuckets(limits.createsPerMin);
    this.#guesses = new AddressBuckets(limits.guessesPerMin);
    this.recordings = new AddressBuckets(limits.recordingsPerMin);
  }

  /**
   * Screens a class's matchmaking requests, by wrapping its static `onAuth`. Outside a request the class shows the hook
   * that it had, because Colyseus skips the instance's `onAuth` in a class whose static one is not the default.
   */
  protectClass(Class: object, assigned?: Hook): void {
    if (this.#classes.has(Class) && assigned === undefined) return;
    this.#classes.add(Class);
    const own: Hook | undefined = assigned ?? Object.getOwnPropertyDescriptor(Class, "onAuth")?.value;
    const guard = this;
    Object.defineProperty(Class, "onAuth", {
      configurable: true,
      get(): Hook {
        guard.beforeMatchmaking?.();
        const hook: Hook = own ?? Reflect.get(Object.getPrototypeOf(Class), "onAuth");
        const matchmaking = currentMatchmaking();
        if (matchmaking === undefined) return hook;
        return (...values) => guard.#matchmake(matchmaking, values[1], () => hook.apply(this, values));
      },
      set(hook: Hook) {
        guard.protectClass(this, hook);
      },
    });
  }

  /** Has a room's own `onAuth`, if it has one, report its failures. Colyseus tells the default by its identity. */
  protectRoom(room: object): void {
    const hook: Hook = Reflect.get(room, "onAuth");
    let root = room;
    while ("onAuth" in Object.getPrototypeOf(root)) root = Object.getPrototypeOf(root);
    if (hook === Reflect.get(root, "onAuth")) return;
    Reflect.set(room, "onAuth", (...values: unknown[]) => this.#authenticate(() => hook.apply(room, values)));
  }

  /** Throws if the address that asked for a new room has made too many. The server's own rooms do not count. */
  create(options: unknown): void {
    const key = makerOf(options)?.addressKey;
    if (!key) return;
    if (!this.#creations.of(key).take(this.#context.clock.now())) this.refuse(DENIALS.createsPerMin);
  }

  /** Costs a client one guess, because the answer tells whether a room has the code. Throws if it has none left. */
  chooseCode(options: unknown): void {
    const key = makerOf(options)?.addressKey;
    if (!key) return;
    if (!this.#guesses.of(key).take(this.#context.clock.now())) this.refuse(DENIALS.guessesPerMin);
  }

  /** Counts a refusal, and throws it in the form that Colyseus passes on to the client. */
  refuse(denial: Denial): never {
    countDenial(this.#context, denial);
    throw new MatchmakingRefusal(denial);
  }

  /** Throws unless a new socket may come in. */
  connect(client: ColyseusClient, headers: Headers): void {
    // Colyseus's own `ip` believes any client's headers. Only the `ws` transport shows the socket beneath.
    const socket = client.ref as EventEmitter & { _socket?: RequestSource["socket"] };
    const request = { headers: Object.fromEntries(headers), socket: socket._socket ?? {} };
    this.#checkOrigin(request);
    const address = clientAddress(request, this.#proxies);
    if (address === "") return;
    this.#refuseIf(this.#connections.attempt(addressKey(address), this.#context.clock.now()));
    this.#connections.add(addressKey(address), socket);
    this.#addresses.set(client, address);
  }

  /** A client's address, or an empty string if the transport does not give it. */
  addressOf(client: ColyseusClient): string {
    return this.#addresses.get(client) ?? "";
  }

  mayGuess(request: RequestSource): boolean {
    return (this.#guessesOf(request)?.left(this.#context.clock.now()) ?? 1) >= 1;
  }

  guessedWrong(request: RequestSource): void {
    if (this.#isOriginAllowed(request)) this.#guessesOf(request)?.take(this.#context.clock.now());
  }

  #guessesOf(request: RequestSource): TokenBucket | undefined {
    const key = this.#keyOf(request);
    return key === "" ? undefined : this.#guesses.of(key);
  }

  async #matchmake(matchmaking: Matchmaking, options: unknown, onAuth: () => unknown): Promise<unknown> {
    const { request, method } = matchmaking;
    const key = this.#keyOf(request);
    if (typeof options !== "object" || options === null || Array.isArray(options)) this.refuse(DENIALS.malformed);
    // Colyseus calls the hook again if it loses a race for a seat.
    if (!this.#screened.has(matchmaking)) {
      this.#screened.add(matchmaking);
      // The origin is checked first, so that another site's page cannot use up its visitor's rate limit.
      this.#checkOrigin(request);
      const [buckets, denial] =
        method === LIST ? [this.#lists, TOO_MANY_LISTS] : [this.#requests, DENIALS.connectsPerMin];
      if (key !== "" && !buckets.of(key).take(this.#context.clock.now())) this.refuse(denial);
      if (method === "joinById" && !this.mayGuess(request)) this.refuse(DENIALS.guessesPerMin);
      if (method !== LIST) this.#refuseIf(this.#connections.checkOpen(key));
    }
    const identity = await this.#authenticate(onAuth);
    markMaker(options, key);
    return identity;
  }

  async #authenticate(onAuth: () => unknown): Promise<unknown> {
    try {
      return await identify(onAuth, this.#context.clock);
    } catch (error) {
      // Colyseus is no dependency of this package, so its error class can only be recognised by name.
      const { name, code } = Object(error);
      const isMeant = name === "ServerError" && (code === AUTH_FAILED || isHooksRefusal(code));
      if (isMeant || error instanceof MatchmakingRefusal) throw error;
      this.#context.reporter.report(error);
      return this.refuse(DENIALS.unavailable);
    }
  }

  #keyOf(request: RequestSource): string {
    return addressKey(clientAddress(request, this.#proxies));
  }

  /** A Colyseus server seldom serves the game's page, so any origin will do unless some are named. */
  #isOriginAllowed(request: RequestSource): boolean {
    return isOriginAllowed(request, this.#context.options.origins ?? ["*"], this.#proxies);
  }

  #checkOrigin(request: RequestSource): void {
    if (!this.#isOriginAllowed(request)) this.refuse(DENIALS.origin);
  }

  #refuseIf(denial: Denial | undefined): void {
    if (denial !== undefined) this.refuse(denial);
  }
}
