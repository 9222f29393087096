import { fingerprintOf } from "../../client/peers/signalling/api.js";
import { isReply } from "../../client/peers/signalling/replies.js";
import { RefusedError } from "../../client/sockets/refused-error.js";
import { isGame, modelOf } from "../../game/model.js";
import { requireKnownOptions } from "../../text/known-options.js";
import type { ListedRoom } from "../../transport/signalling.js";
import { LIST } from "../wire.js";
import { NO_HANDLER, refusalOf, requireSdk, withoutProxyCodes } from "./refusals.js";
import type { ColyseusListOptions, Sdk } from "./types.js";

/** Up to 100 public rooms of one name, from all processes: open ones first, and the fullest of those. */
export async function listRooms(sdk: Sdk, given: ColyseusListOptions): Promise<ListedRoom[]> {
  requireSdk(sdk, "listRooms");
  if (!isGame(given?.game)) throw new TypeError("listRooms needs { game }, as defineGame returns it.");
  requireKnownOptions("listRooms", given, ["game", "name", "tags", "options"]);
  const model = modelOf(given.game);
  const { name = model.game.name, tags, options } = given;
  const request = {
    headers: { "content-type": "application/json" },
    body: { ...options, tags, game: fingerprintOf(model) },
  };
  const reply = await withoutProxyCodes(sdk)
    .http.post(`/matchmake/${LIST}/${name}` as never, request as never)
    .catch((cause) => {
      if (cause?.code === NO_HANDLER) {
        const message = `The server lists no rooms named "${name}". Check the option name, and that gameRoom has the option matchMaker.`;
        throw new RefusedError("room", message);
      }
      throw (
        refusalOf(cause, name, false) ?? new Error("Cannot reach the Colyseus server. Is it running there?", { cause })
      );
    });
  const body = Object(Object(reply).data);
  if (isReply("lobby", body)) return body.rooms;
  if (typeof body.reason === "string" && typeof body.message === "string")
    throw new RefusedError(body.reason, body.message);
  throw new Error("The answer is no list of rooms. Check that the SDK's URL leads to the Colyseus server.");
}
