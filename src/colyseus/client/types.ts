// The SDK is described by its shape, so that this package builds without it. test/colyseus checks that it fits.

import type { ConnectOptions } from "../../client/types.js";
import type { GameSchemas } from "../../game/types.js";
import type { Tags } from "../../transport/admission.js";

/** What is used of the SDK's `Room`. */
export interface SdkRoom {
  readonly reconnection: { enabled: boolean };
  readonly connection: { readonly isOpen: boolean; readonly transport: object };
  onMessage(type: string, handle: (message: string | Uint8Array) => void): unknown;
  onLeave(handle: () => void): unknown;
  send(type: string, message: string): void;
  sendBytes(type: string, bytes: Uint8Array): void;
  leave(consented: boolean): unknown;
}

/** What is used of the SDK's `Client`. */
export interface Sdk<Room extends SdkRoom = SdkRoom> {
  readonly http: { post(...values: never[]): Promise<unknown> };
  joinOrCreate(name: string, options: object): Promise<SdkRoom>;
  create(name: string, options: object): Promise<SdkRoom>;
  join(name: string, options: object): Promise<SdkRoom>;
  joinById(id: string, options: object): Promise<SdkRoom>;
  reconnect(token: string): Promise<SdkRoom>;
  consumeSeatReservation(reservation: never): Promise<Room>;
}

/** Which rooms `listRooms` asks for. */
export interface ColyseusListOptions extends Pick<ColyseusConnectOptions<GameSchemas>, "game" | "name" | "options"> {
  /** Lists only the rooms that have all of these. */
  readonly tags?: Tags | undefined;
}

/** How to join a game on Colyseus. `room` is a room's id. */
export interface ColyseusConnectOptions<G extends GameSchemas, Room extends SdkRoom = SdkRoom>
  extends Omit<ConnectOptions<G>, "url" | "peerToPeer" | "listed" | "shareCauses" | "auth" | "WebSocket"> {
  /** The name under which the server defined the room. Default: the game's. */
  readonly name?: string;
  /** For `onAuth`, `onJoin` and `filterBy`. */
  readonly options?: object;
  /** A seat that your own matchmaking reserved, instead of `room` or `create`. */
  readonly reservation?: object;
  /** Gets the SDK's room, for messages of your own. Each reconnection makes a new one. */
  readonly onRoom?: (room: Room) => void;
}
