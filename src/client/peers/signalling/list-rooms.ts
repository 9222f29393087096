import { isGame, modelOf } from "../../../game/model.js";
import type { GameSchemas } from "../../../game/types.js";
import { requireKnownOptions } from "../../../text/known-options.js";
import type { ListedRoom } from "../../../transport/signalling.js";
import { credentialsOf } from "../../sockets/open-link.js";
import { fingerprintOf, SignalApi } from "./api.js";

/** The listed rooms on a signalling server that play this very game: open ones first, and the fullest of those. */
export async function listRooms(options: {
  readonly game: GameSchemas;
  /** The signalling server. Default: the one that served the page. */
  readonly url?: string;
  /** For the server's `authenticate` hook, as in `connect`. */
  readonly auth?: unknown;
}): Promise<ListedRoom[]> {
  if (!isGame(options?.game)) throw new TypeError("listRooms needs { game }, as defineGame returns it.");
  requireKnownOptions("listRooms", options, ["game", "url", "auth"]);
  const game = fingerprintOf(modelOf(options.game));
  const auth = await credentialsOf(options);
  return (await new SignalApi(options.url ?? "").ask("lobby", { game, auth })).rooms;
}
