import type { Game, GameSchemas } from "../game/types.js";
import { startHost } from "./host.js";
import { startSignalServer } from "./signalling/standalone.js";
import type { Server, ServerOptions, SignalServer, SignalServerOptions } from "./types.js";

export type { ExplainedCorrection } from "../explain/explanation.js";
export type { Tags } from "../transport/admission.js";
export type {
  Arrival,
  LeaveReason,
  Room,
  RoomParticipant,
  RoomPerson,
  RoomPlayer,
  Server,
  ServerOptions,
  SignalServer,
  SignalServerOptions,
} from "./types.js";

/** Serves rooms of a game over WebSocket and WebRTC. Rejects if an option is wrong or the port cannot be had. */
export async function createServer<
  G extends GameSchemas,
  Identity = undefined,
  const Profile extends string = "default",
>(options: ServerOptions<G, Identity, Profile>): Promise<Server<G, Identity>> {
  return (await startHost(options as unknown as ServerOptions<Game>)) as unknown as Server<G, Identity>;
}

/** Brings together the peers of any game, who then play browser to browser. Rejects as `createServer` does. */
export function createSignalServer(options: SignalServerOptions = {}): Promise<SignalServer> {
  return startSignalServer(options);
}
