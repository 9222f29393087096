import { modelOf } from "../../game/model.js";
import type { GameSchemas } from "../../game/types.js";
import type { ConnectOptions } from "../types.js";

/** Throws a TypeError unless the options go with `peerToPeer`. */
export function checkPeerOptions({ game, listed, room, create, tags, transport }: ConnectOptions<GameSchemas>): void {
  if (!modelOf(game).hasPeers) {
    throw new TypeError(
      'A game in "server" mode needs a server. Leave out peerToPeer, or set its netcode.mode to "lockstep" or "rollback".',
    );
  }
  if (create && room !== undefined) throw new TypeError("Peers take either room or create, not both.");
  if (tags !== undefined) throw new TypeError("tags need a server. Leave out tags or peerToPeer.");
  if (listed !== undefined && !create) throw new TypeError("listed is for a new room. Pass create: true with it.");
  if (transport === "websocket") throw new TypeError('Peers play over datagrams. Leave out transport: "websocket".');
}
