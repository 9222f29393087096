import { isGame, modelOf } from "../game/model.js";
import type { GameSchemas } from "../game/types.js";
import { loadKinds } from "../schema/kinds-support.js";
import { normalRoomCode } from "../transport/admission.js";
import { systemClock } from "../transport/system-clock.js";
import { checkConnectOptions } from "./connect-options.js";
import { GameClient, type Surroundings } from "./game-client.js";
import { loadSupport } from "./load-support.js";
import { type Joining, RememberedSeat } from "./remembered-seat.js";
import { serverDialler } from "./sockets/dial-server.js";
import { isFinal } from "./sockets/refused-error.js";
import type { Client, ConnectOptions } from "./types.js";

type Options = ConnectOptions<GameSchemas>;

/**
 * Joins a room, and resolves once the server has given this client its seat. It rejects if the server cannot be
 * reached, or refuses: then the error is a `RefusedError`. After that the client reconnects by itself.
 */
export async function connect<G extends GameSchemas>(options: ConnectOptions<G>): Promise<Client<G>> {
  return (await connectClient(options as unknown as Options)) as unknown as Client<G>;
}

/**
 * `connect`, for this package's own use: with the client's insides in reach, and any of its surroundings replaced.
 * `bindAddress` is the one address on which a peer in Node listens.
 */
export async function connectClient(
  options: Options,
  replaced: Partial<Surroundings> = {},
  bindAddress?: string,
): Promise<GameClient> {
  checkConnectOptions(options);
  const { url = "" } = options;
  const place = options.peerToPeer ? `peers of ${url}` : url;
  return await takeSeat(options, place, (chosen) => start(chosen, replaced, bindAddress));
}

/**
 * Starts a client with `begin`, in the seat that this tab remembers for `place` if there is one, and ties it to the
 * page.
 */
export async function takeSeat(
  options: Options,
  place: string,
  begin: (options: Joining) => Promise<GameClient>,
): Promise<GameClient> {
  const { game, room, token, spectator, remember = true } = options;
  const page = typeof document === "undefined" ? undefined : window;
  const memory =
    page && remember && !spectator && isGame(game) ? new RememberedSeat(game.name, place, options.tags) : undefined;
  const seat = token === undefined ? await memory?.read() : undefined;
  let client: GameClient | undefined;
  if (seat !== undefined && normalRoomCode(room ?? seat.room) === normalRoomCode(seat.room)) {
    // A page that is reloaded after the end gets a new match, unless it names its room or a rematch has begun there.
    const endedMatch = room === undefined || options.create ? seat.endedMatch : undefined;
    client = await begin({ ...options, ...seat, endedMatch, create: false }).catch((error) => {
      // The remembered seat or room is gone, so the client joins as a newcomer.
      if (isFinal(error)) return undefined;
      throw error;
    });
  }
  client ??= await begin(options);
  options.signal?.throwIfAborted();
  if (page !== undefined && !client.done.aborted) attach(client, page, options, memory);
  return client;
}

/** A client's id stands for it until it has a token, so it must not be guessable. */
function random(): number {
  return (crypto.getRandomValues(new Uint32Array(1))[0] as number) / 2 ** 32;
}

/** Downloads what the schemas of the games defined so far need, if anything. Until then their operations are missing. */
export const loadSchemaCode = (): Promise<void> => loadKinds(() => import("./kinds-support.js"));

/** Makes a client, and resolves once it is welcomed. */
export async function start(
  options: Joining,
  replaced: Partial<Surroundings>,
  bindAddress?: string,
): Promise<GameClient> {
  await loadSchemaCode();
  // `meetPeers` imports the peer modes' code itself, which saves the page a round of downloads.
  const mode = options.peerToPeer ? undefined : await loadSupport(modelOf(options.game));
  const keeper = options.keepSec ? await import("./view/kept-ticks.js") : undefined;
  options.signal?.throwIfAborted();
  const peers = options.peerToPeer
    ? await (await import("./peers/signalling/peer-to-peer.js")).meetPeers(options, random, bindAddress)
    : undefined;
  return new Promise((resolve, reject) => {
    const client: GameClient = new GameClient(options, {
      clock: systemClock,
      random,
      dial: serverDialler(options),
      KeptTicks: keeper?.KeptTicks,
      mode,
      ...peers,
      ...replaced,
      settled: (error) => (error === undefined ? resolve(client) : reject(options.signal?.reason ?? error)),
    });
    if (options.signal?.aborted) client.leave();
    else options.signal?.addEventListener("abort", () => client.leave(), { signal: client.done });
  });
}

/** Ties a client to its page until it is done. */
function attach(client: GameClient, page: Window, { element }: Options, memory: RememberedSeat | undefined): void {
  const signal = client.done;
  const follow = (): void => client.rest(page.document.hidden);
  client.sampler.keys.listen(page, element, signal);
  page.document.addEventListener("visibilitychange", follow, { signal });
  follow();
  if (memory !== undefined) client.subscribe(memory.keep(client, signal));
}
