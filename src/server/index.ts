import type { Game, GameSchemas } from "../game/types.js";
import { startHost } from "./host.js";
import type { Server, ServerOptions } from "./types.js";

export type { Room, Server, ServerOptions } from "./types.js";

/** Serves rooms of a game over WebSocket and WebRTC. Rejects if an option is wrong or the port cannot be had. */
export async function createServer<
  G extends GameSchemas,
  Identity = undefined,
  const Profile extends string = "default",
>(options: ServerOptions<G, Identity, Profile>): Promise<Server<G, Identity>> {
  return (await startHost(options as unknown as ServerOptions<Game>)) as unknown as Server<G, Identity>;
}
