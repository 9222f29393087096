import { start, takeSeat } from "../../client/connect.js";
import { checkConnectOptions } from "../../client/connect-options.js";
import type { Client } from "../../client/types.js";
import { modelOf } from "../../game/model.js";
import type { GameSchemas } from "../../game/types.js";
import { systemClock } from "../../transport/system-clock.js";
import { dialler } from "./dial.js";
import { requireSdk } from "./refusals.js";
import type { ColyseusConnectOptions, Sdk, SdkRoom } from "./types.js";

export { listRooms } from "./list-rooms.js";
export type { ColyseusConnectOptions } from "./types.js";

/** tickproof's `connect`, through a `Client` of Colyseus's SDK, to a room that `gameRoom` made. */
export async function connect<G extends GameSchemas, Room extends SdkRoom>(
  sdk: Sdk<Room>,
  options: ColyseusConnectOptions<G, NoInfer<Room>>,
): Promise<Client<G>> {
  const given = options as unknown as ColyseusConnectOptions<GameSchemas>;
  requireSdk(sdk, "connect");
  checkConnectOptions(given, "name options reservation onRoom");
  if (given.reservation !== undefined && (given.create || given.room !== undefined))
    throw new TypeError("connect takes a reservation instead of room or create, not with them.");
  const { name = modelOf(given.game).game.name, reservation } = given;
  // A reservation names its room, so a seat that is remembered in another does not count.
  const place = `Colyseus ${name} ${(reservation as { roomId?: string } | undefined)?.roomId ?? ""}`;
  const client = await takeSeat(given, place, (chosen) =>
    start(chosen, { dial: dialler(sdk, { ...given, ...chosen, name }, systemClock) }),
  );
  return client as unknown as Client<G>;
}
