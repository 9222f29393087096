import { modelOf } from "../game/model.js";
import type { GameSchemas } from "../game/types.js";
import { loadKinds } from "../schema/kinds-support.js";
import { checkConnectOptions } from "./connect-options.js";
import type { GameClient, Surroundings } from "./game-client.js";
import { loadGeneratorFor, loadSupport } from "./load-support.js";
import type { Joining } from "./remembered-seat.js";
import { launch, random, takeSeat } from "./take-seat.js";
import type { Client, ConnectOptions } from "./types.js";

export { takeSeat };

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
  if (options.peerToPeer) (await loadPeerToPeer()).checkPeerOptions(options);
  const { url = "" } = options;
  const place = options.peerToPeer ? `peers of ${url}` : url;
  return await takeSeat(options, place, (chosen) => start(chosen, replaced, bindAddress));
}

const loadPeerToPeer = () => import("./on-demand/peer-to-peer.js");

/** Downloads what the schemas of the games defined so far need, if anything. Until then their operations are missing. */
export const loadSchemaCode = (): Promise<void> => loadKinds(() => import("./on-demand/kinds.js"));

/** Loads the code that a client needs, makes one, and resolves once it is welcomed. */
export async function start(
  options: Joining,
  replaced: Partial<Surroundings>,
  bindAddress?: string,
): Promise<GameClient> {
  const model = modelOf(options.game);
  const [mode] = await Promise.all([
    // `meetPeers` imports the peer modes' code itself, which saves the page a round of downloads.
    options.peerToPeer ? undefined : loadSupport(model),
    loadGeneratorFor(model, options.peerToPeer),
    loadSchemaCode(),
  ]);
  const keeper = options.keepSec ? await import("./on-demand/kept-ticks.js") : undefined;
  options.signal?.throwIfAborted();
  const peers = options.peerToPeer ? await (await loadPeerToPeer()).meetPeers(options, random, bindAddress) : undefined;
  return await launch(options, { KeptTicks: keeper?.KeptTicks, mode, ...peers, ...replaced });
}
