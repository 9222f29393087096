// Colyseus is described by its shape, so that this package builds without it. test/colyseus checks that it fits.

import type { GameSchemas, SettingsOf } from "../game/types.js";
import type { Limits } from "../server/limits.js";
import type { DatagramOptions, Room, ServerOptions } from "../server/types.js";

/** A client, as Colyseus's server has it. */
export interface ColyseusClient {
  readonly sessionId: string;
  readonly readyState?: number;
  readonly auth?: unknown;
  /** The transport's own socket. */
  readonly ref: object;
  reconnectionToken: string;
  send(type: string, message: string): void;
  sendBytes(type: string, bytes: Uint8Array): void;
  leave(code?: number): void;
}

/** A seat that Colyseus holds. One that it would not hold is a plain promise, already rejected. */
interface Held {
  catch(handle: () => void): unknown;
  readonly reject?: CallableFunction;
}

/** What is used of Colyseus's `Room`. */
export interface ColyseusRoom {
  roomId: string;
  maxClients: number;
  readonly metadata: unknown;
  setMetadata(metadata: unknown): Promise<unknown>;
  onMessage(type: string, handle: (client: ColyseusClient, message: unknown) => void): unknown;
  onMessageBytes(type: string, handle: (client: ColyseusClient, message: unknown) => void): unknown;
  allowReconnection(client: ColyseusClient, seconds: "manual"): Held;
  checkReconnectionToken(token: string): unknown;
  setPrivate(isPrivate?: boolean, persist?: boolean): Promise<unknown>;
  disconnect(): Promise<unknown>;
  onCreate?(options: unknown): unknown;
  onJoin?(client: ColyseusClient, options?: unknown, auth?: unknown): unknown;
  onDrop?(client: ColyseusClient, code?: number): unknown;
  onReconnect?(client: ColyseusClient): unknown;
  onLeave?(client: ColyseusClient, code?: number): unknown;
  onDispose?(): unknown;
}

/** What Colyseus keeps for each name under which a room class is defined. */
export interface RoomHandler {
  readonly name: string;
  readonly klass: object;
  readonly options?: unknown;
  getFilterOptions(options: object): Record<string, unknown>;
}

/** A room as the matchmaker has it, in whichever process the room runs. */
interface RoomCache {
  readonly name: string;
  readonly clients: number;
  readonly maxClients: number;
  readonly locked?: boolean;
  readonly metadata?: unknown;
}

/** What is used of Colyseus's `matchMaker`. */
export interface MatchMaker {
  readonly controller: {
    invokeMethod(method: string, target: string, options?: unknown, auth?: unknown): Promise<unknown>;
  };
  readonly presence: {
    hincrbyex(key: string, field: string, amount: number, expireSec: number): Promise<number>;
    del(key: string): unknown;
  };
  getAllHandlers(): Readonly<Record<string, RoomHandler>>;
  getRoomById(id: string): Promise<RoomCache | undefined>;
  query(conditions: object): Promise<readonly RoomCache[]>;
}

/** The options of `createServer` that mean the same on Colyseus. */
export const ROOM_OPTIONS = [
  "game",
  "replayGame",
  "settings",
  "allowSettings",
  "allowTags",
  "allowCodes",
  "joinAs",
  "identityKey",
  "lobby",
  "trustedProxies",
  "bots",
  "shareCauses",
  "metrics",
  "recordingsDir",
  "fullRecordings",
  "onJoin",
  "onLeave",
  "onEvent",
  "onEnd",
  "onCorrection",
  "onDesync",
  "onError",
] as const;

/** The limits on a whole server. Colyseus's matchmaker decides how much each process carries. */
export const SERVER_LIMITS = ["connections", "rooms"] as const;

/** What a Colyseus room plays, and how. docs/colyseus.md has the details. */
export interface GameRoomOptions<
  G extends GameSchemas = GameSchemas,
  Identity = unknown,
  Profile extends string = string,
> extends Pick<ServerOptions<G, Identity, Profile>, (typeof ROOM_OPTIONS)[number]> {
  /** The `matchMaker` of "@colyseus/core". Tags, chosen codes and the list of rooms need it. */
  readonly matchMaker?: MatchMaker | undefined;
  /** Pages that may connect besides the server's own. Default: any. */
  readonly origins?: readonly string[] | undefined;
  /** Default: none, so packets go by Colyseus's socket. */
  readonly datagrams?: DatagramOptions | undefined;
  /** `spectatorsPerRoom` is 0 unless it is given. */
  readonly limits?: Partial<Omit<Limits, (typeof SERVER_LIMITS)[number]>> | undefined;
}

/** What a room has besides Colyseus's own. A subclass that overrides a hook must call `super`'s. */
export interface GameRoom<G extends GameSchemas, Identity> {
  /** The room, as `createServer`'s hooks get it. Its `code` is the room's id. */
  readonly match: Room<Identity, G>;
  /** `options` may be a client's. A subclass can pass `settings` of its own, which `allowSettings` does not limit. */
  onCreate(options: unknown, settings?: Partial<SettingsOf<G>>): Promise<void>;
  onJoin(client: ColyseusClient, options?: unknown, auth?: unknown): Promise<void>;
  onDrop(client: ColyseusClient, code?: number): Promise<void>;
  onReconnect(client: ColyseusClient): Promise<void>;
  onLeave(client: ColyseusClient, code?: number): Promise<void>;
  onDispose(): Promise<void>;
}

type AuthOf<T> = T extends { onAuth(...values: never[]): infer Result }
  ? unknown extends Awaited<Result>
    ? unknown
    : Exclude<Awaited<Result>, false | null | undefined>
  : unknown;

/** What a room class's `onAuth` returns: the static one, or else the instance's. */
export type IdentityOf<Base extends new () => object> =
  unknown extends AuthOf<Base> ? AuthOf<InstanceType<Base>> : AuthOf<Base>;

/** What `gameRoom` returns. */
export type GameRoomClass<Base extends new () => object, G extends GameSchemas> = Omit<Base, "prototype"> & {
  new (): GameRoom<G, IdentityOf<Base>> & InstanceType<Base>;
  /** The figures of this class's rooms in this process, in Prometheus's text format. */
  metrics(): Promise<string>;
};
