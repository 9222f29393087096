import { modelOf } from "../../../game/model.js";
import type { GameSchemas } from "../../../game/types.js";
import type { Surroundings } from "../../game-client.js";
import type { ConnectOptions } from "../../types.js";
import { PeerDialer } from "../dialer.js";
import { PEER_SUPPORT } from "../support.js";
import { workerClock } from "../worker-clock.js";
import { enterRoom } from "./enter-room.js";

/** Enters a room on a signalling server, and returns what a client needs to play there with no other server. */
export async function meetPeers(
  options: ConnectOptions<GameSchemas>,
  random: () => number,
  bindAddress: string | undefined,
): Promise<Pick<Surroundings, "mode" | "dial" | "token" | "closed" | "isHost">> {
  const { url = "", shareCauses = false } = options;
  const model = modelOf(options.game);
  // Both throw if they do not fit, which must not leave a room behind.
  const settings = model.resolveSettings(options.settings);
  model.resolveJoin(options.join);
  const rendezvous = await enterRoom({ ...options, model, url, bindAddress });
  const dialer = new PeerDialer({ model, rendezvous, hostClock: workerClock, random, settings, shareCauses });
  return {
    mode: PEER_SUPPORT,
    dial: (_room, done, end) => dialer.dial(end, done),
    token: rendezvous.token,
    closed: () => dialer.close(),
    isHost: () => dialer.host !== undefined,
  };
}
