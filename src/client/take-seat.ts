import { isGame } from "../game/model.js";
import type { GameSchemas } from "../game/types.js";
import { normalRoomCode } from "../transport/admission.js";
import { systemClock } from "../transport/system-clock.js";
import { serverDialler } from "./dial-server.js";
import { GameClient, type Surroundings } from "./game-client.js";
import { type Joining, RememberedSeat } from "./remembered-seat.js";
import { isFinal } from "./sockets/refused-error.js";
import type { ConnectOptions } from "./types.js";

type Options = ConnectOptions<GameSchemas>;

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
export function random(): number {
  return (crypto.getRandomValues(new Uint32Array(1))[0] as number) / 2 ** 32;
}

/** Makes a client that follows the options' signal, and resolves once it is welcomed. */
export function launch(options: Joining, replaced: Partial<Surroundings>): Promise<GameClient> {
  return new Promise((resolve, reject) => {
    const client: GameClient = new GameClient(options, {
      clock: systemClock,
      random,
      dial: serverDialler(options),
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
