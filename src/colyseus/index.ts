import { WebSocket } from "ws";
import type { Game, GameSchemas } from "../game/types.js";
import { checkOptions, SetupError } from "../server/options.js";
import { newContext } from "../server/rooms/context.js";
import type { ServerOptions } from "../server/types.js";
import { roomClass } from "./room-class.js";
import {
  type ColyseusRoom,
  type GameRoomClass,
  type GameRoomOptions,
  type IdentityOf,
  type MatchMaker,
  ROOM_OPTIONS,
  SERVER_LIMITS,
} from "./types.js";

export type { GameRoomOptions } from "./types.js";

/** Makes a Colyseus room class that plays a game, from Colyseus's `Room` or your subclass of it. Throws if an option is wrong. */
export function gameRoom<
  Base extends new () => ColyseusRoom,
  G extends GameSchemas,
  const Profile extends string = "default",
>(Room: Base, options: GameRoomOptions<G, IdentityOf<NoInfer<Base>>, Profile>): GameRoomClass<Base, G> {
  const { matchMaker, ...rest } = options ?? {};
  const given = rest as unknown as ServerOptions<Game>;
  check(Room, given);
  checkMatchMaker(matchMaker, given);
  // Colyseus reads `WebSocket.OPEN` on each reconnection, and Node 20 has no such global.
  (globalThis as { WebSocket?: unknown }).WebSocket ??= WebSocket;
  const limits = { ...given.limits, spectatorsPerRoom: given.limits?.spectatorsPerRoom ?? 0 };
  return roomClass(Room, newContext({ ...given, limits }, {}), matchMaker) as unknown as GameRoomClass<Base, G>;
}

function checkMatchMaker(matchMaker: MatchMaker | undefined, options: ServerOptions): void {
  if (matchMaker !== undefined && typeof matchMaker?.getAllHandlers !== "function")
    throw new SetupError('The option matchMaker must be what "@colyseus/core" 0.18 exports under that name.');
  const needy = (["allowTags", "allowCodes"] as const).find((name) => options[name]);
  if (matchMaker === undefined && needy !== undefined)
    throw new SetupError(`The option ${needy} needs the option matchMaker. Import that from "@colyseus/core".`);
}

function check(Room: new () => ColyseusRoom, options: ServerOptions): void {
  if (typeof Room?.prototype?.onMessageBytes !== "function") {
    throw new SetupError(
      'gameRoom needs the class Room of "@colyseus/core" 0.18, or a subclass, as its first argument.',
    );
  }
  if (options.address !== undefined) {
    throw new SetupError(
      "gameRoom has no option address. Give Colyseus's Server a publicAddress, which it tells each client that joins or reconnects.",
    );
  }
  checkOptions(options, "gameRoom");
  const known: readonly string[] = [...ROOM_OPTIONS, "origins", "datagrams", "limits"];
  const limit = SERVER_LIMITS.find((name) => options.limits?.[name] !== undefined);
  const foreign = limit ? `limits.${limit}` : Object.keys(options).find((name) => !known.includes(name));
  if (foreign !== undefined) {
    throw new SetupError(
      `gameRoom has no option ${foreign}: Colyseus decides where to listen, whom to accept and how much a process carries. Use its transport, matchmaker or onAuth.`,
    );
  }
  if (typeof options.datagrams === "boolean") {
    throw new SetupError("The option datagrams must be left out, or say where to listen, as { bindAddress } does.");
  }
}
