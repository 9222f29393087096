import type { Server as HttpServer, IncomingMessage } from "node:http";
import type { Server as HttpsServer } from "node:https";
import type { ExplainedCorrection } from "../explain/explanation.js";
import type { Bot, BotSetup } from "../game/bot.js";
import type {
  EventOf,
  Game,
  GameSchemas,
  JoinOf,
  OutcomeOf,
  Sender,
  ServerCommandSchemas,
  SettingsOf,
} from "../game/types.js";
import type { Metrics } from "../metrics/define.js";
import type { Desync } from "../netcode/wire/desync.js";
import type { IceServer, Tags } from "../transport/admission.js";
import type { Limits, SignalLimits } from "./limits.js";

/** A client that asks to come in. */
export interface Arrival {
  /** What it passed to `connect` as `auth`. It can be any JSON. */
  readonly auth: unknown;
  readonly request: IncomingMessage;
  readonly address: string;
  /** The code that it gave, if any. There may be no such room. */
  readonly room: string | undefined;
  readonly create: boolean;
  readonly spectator: boolean;
  /** The tags that it asked for. They are the client's own words. */
  readonly tags?: Tags | undefined;
}

/** A player, a spectator or a bot in a room, as it was when it was read. */
export interface RoomPerson<Identity = unknown, Join = unknown> {
  /** Never used twice in a room. It outlasts a reconnect and a rematch. */
  readonly id: number;
  /** Null for a spectator. */
  readonly seat: number | null;
  readonly bot: boolean;
  /** False while its place is held for someone who may return. */
  readonly connected: boolean;
  /** What `authenticate` returned. */
  readonly identity: Identity | undefined;
  /** What `spawn` reads as `ctx.join`. */
  readonly join: Join;
  readonly ready: boolean;
}

/** Why someone is no longer in a room. docs/rooms.md explains each. */
export type LeaveReason = "left" | "timeout" | "kicked" | "abuse" | "closed";

/** Someone who has played in a match. */
export interface RoomParticipant<Identity = unknown, Join = unknown> extends RoomPerson<Identity, Join> {
  readonly seat: number;
  /** Why it left before the end, or null. */
  readonly left: LeaveReason | null;
}

/** Who has a seat. */
export interface RoomPlayer<Identity = unknown, Join = unknown> extends RoomPerson<Identity, Join> {
  readonly seat: number;
  /** Whether the server is holding packets back, because this player's link carries less than the game sends. */
  readonly limited: boolean;
  /** The share of the player's connected time in the running match for which it did, from 0 to 100. Null for a bot. */
  readonly limitedPct: number | null;
}

/** The game's metrics, under "category.name" and "category.name[key]". Null is no data. */
export interface RoomMetrics {
  readonly team: Record<string, number | null>;
  /** By seat, for every seat that has played. */
  readonly players: Record<number, Record<string, number | null>>;
}

/** People who play one match after another. docs/rooms.md has the details. */
export type Room<Identity = unknown, G extends GameSchemas = GameSchemas> = Game extends G
  ? RoomOf<Identity, unknown, object, (name: never, data: never) => void>
  : RoomOf<Identity, JoinOf<G>, Partial<SettingsOf<G>>, Sender<ServerCommandSchemas<G>>>;

/** A room, by the types that it takes from its game. */
export interface RoomOf<Identity, Join, Settings, Send> {
  readonly code: string;
  readonly tags: Tags;
  /** Which of the room's matches this is, from 1. */
  readonly match: number;
  /** Whether newcomers are refused. */
  readonly locked: boolean;
  readonly phase: "waiting" | "playing" | "ended" | "closed";
  /** Players by seat, then spectators. */
  readonly people: readonly RoomPerson<Identity, Join>[];
  readonly players: readonly RoomPlayer<Identity, Join>[];
  readonly spectators: number;
  /** Everyone who has played in this match, also those who left. Within `onEnd`, in the match that ended. */
  readonly participants: readonly RoomParticipant<Identity, Join>[];
  /** Frees a seat or a spectator's place at once. Its client is told `reason`. Throws if nobody is there. */
  kick(whom: number | { readonly id: number }, reason?: string): void;
  /** Refuses newcomers until `unlock`. Those who have a place may return to it. */
  lock(): void;
  unlock(): void;
  /** Puts one of the game's `serverCommands` into the next tick's `ctx.commands`. Throws if it does not fit. */
  readonly send: Send;
  /**
   * Has the same people play a new match, with `settings` over the last one's. Throws unless the match is over. Returns
   * false, and does nothing, if the room has closed or the server is draining.
   */
  rematch(options?: { readonly settings?: Settings | undefined }): boolean;
  /** The last `limits.recordingSec` of the match, for `tickproof replay`. It still works once the room is closed. */
  recording(): Uint8Array;
  /** The option `metrics` over the match so far, also once the room is closed. Empty without it, or if one threw. */
  metrics(): RoomMetrics;
  /** Sends everyone away, and forgets the room. */
  close(): void;
}

/** How to make a room. */
export interface RoomOptions<G extends GameSchemas = GameSchemas> {
  /** Default: a random one. */
  readonly code?: string | undefined;
  /** What quick match and `listRooms` find the room by. */
  readonly tags?: Tags | undefined;
  /** Over the server's `settings`. */
  readonly settings?: Partial<SettingsOf<G>> | undefined;
  /** Whether clients that ask for any free seat are sent here. Default: false, so it takes the code. */
  readonly listed?: boolean | undefined;
}

/** A client that has been let in, and is about to be told its ICE servers. */
export interface IceClient {
  readonly address: string;
  /** What `authenticate` returned. */
  readonly identity: unknown;
}

/** STUN and TURN servers, or a function that is called for each join, for credentials that expire. */
export type IceServers =
  readonly IceServer[] | ((client: IceClient) => readonly IceServer[] | Promise<readonly IceServer[]>);

/** Where the server's end of WebRTC listens. */
export interface DatagramOptions {
  /** Default: the address that the HTTP server is bound to. */
  readonly bindAddress?: string | undefined;
  /** The address to tell clients, on a machine whose public address is forwarded to a private one. */
  readonly publicAddress?: string | undefined;
  /** The first and last UDP port. Each connection takes one. Default: any. */
  readonly portRange?: readonly [number, number] | undefined;
  /** Default: none. Clients are told them, credentials included. */
  readonly iceServers?: IceServers | undefined;
}

/** What to serve, and how. docs/hosting.md has the details. */
export interface ServerOptions<
  G extends GameSchemas = GameSchemas,
  Identity = unknown,
  Profile extends string = string,
> {
  readonly game: G;
  /** A second instance of the game's modules, for replays, so that they cannot disturb a match. Default: `game`. */
  readonly replayGame?: NoInfer<G> | undefined;
  /** For every room, over the game's defaults. */
  readonly settings?: Partial<SettingsOf<NoInfer<G>>> | undefined;
  /** Default: 8080. With 0, any free one. */
  readonly port?: number | undefined;
  /** Default: "127.0.0.1", which only this machine can reach. */
  readonly host?: string | undefined;
  /** A server of yours to attach to, instead of `port` and `host`. */
  readonly server?: HttpServer | HttpsServer | undefined;
  /** Default: "/tickproof". */
  readonly path?: string | undefined;
  /** This process's own URL, which its clients dial when they reconnect. Default: the one that they first dialled. */
  readonly address?: string | undefined;
  /** Pages that may connect besides the server's own, such as "https://example.com", or "*" for any. */
  readonly origins?: readonly string[] | undefined;
  /** Addresses or ranges whose X-Forwarded-For and X-Forwarded-Host are believed. */
  readonly trustedProxies?: readonly string[] | undefined;
  /** Returns who a client is. A falsy result refuses it. A throw goes to `onError`, and the client may try again. */
  readonly authenticate?:
    | ((arrival: Arrival) => Identity | false | null | undefined | Promise<Identity | false | null | undefined>)
    | undefined;
  /** Tells identities apart. One key holds one seat in a room: a second client with it takes the seat over. */
  readonly identityKey?: ((identity: Identity) => string) | undefined;
  /**
   * Returns the join data of someone who comes in, or who changes a choice. A string refuses, and the client is told it.
   * A throw refuses too, and goes to `onError`. Default: what was asked for.
   */
  readonly joinAs?:
    | ((
        identity: Identity,
        asked: JoinOf<NoInfer<G>>,
        room: Room<Identity, NoInfer<G>>,
        role: { readonly spectator: boolean },
      ) => JoinOf<NoInfer<G>> | string | Promise<JoinOf<NoInfer<G>> | string>)
    | undefined;
  /** A match waits until every connected player is ready, and quick match uses only rooms that wait. Default: false. */
  readonly lobby?: boolean | undefined;
  /** Whether clients may make rooms. Default: true. */
  readonly allowCreate?: boolean | undefined;
  /** Whether a client that makes a room may choose its code. Default: false. */
  readonly allowCodes?: boolean | undefined;
  /** Whether a client may make a room with these tags. An object allows it, and is that room's settings. Default: any tags. */
  readonly allowTags?: ((tags: Tags) => boolean | Partial<SettingsOf<NoInfer<G>>> | null | undefined) | undefined;
  /** Which settings a client that makes a room may choose: all, or those named. Default: none. */
  readonly allowSettings?: boolean | readonly (keyof SettingsOf<NoInfer<G>> & string)[] | undefined;
  /** Up to `count` bots fill a room's empty seats, once a person is there. */
  readonly bots?:
    | {
        readonly count: number;
        /** Default: one derived from the input schema. */
        readonly bot?: Bot<NoInfer<G>, NoInfer<Profile>> | undefined;
        readonly profiles?: readonly Profile[] | undefined;
        readonly join?: ((setup: BotSetup<NoInfer<Profile>>) => JoinOf<NoInfer<G>>) | undefined;
      }
    | undefined;
  /** Default: on if node-datachannel is installed. Given as true or as options, it is an error if it is not. */
  readonly datagrams?: boolean | DatagramOptions | undefined;
  /** Also brings together peers who play without this server. Default: on for a `lockstep` or `rollback` game. */
  readonly signalling?: boolean | SignallingOptions | undefined;
  /** Tells clients the causes of their corrections, without what is hidden. If nothing is, hands them recordings too. */
  readonly shareCauses?: boolean | undefined;
  /** What `defineMetrics` returns, for `room.metrics()`. */
  readonly metrics?: Metrics<NoInfer<G>> | undefined;
  /** Whether `<path>/metrics` answers. Default: only to a direct request, on loopback, with no `trustedProxies`. */
  readonly metricsRoute?: boolean | undefined;
  /** A folder for the recordings of rooms that fail, or in which a peer desyncs. */
  readonly recordingsDir?: string | undefined;
  /** Records the state of every tick, for rules that a replay cannot repeat. Default: only keyframes and faults have it. */
  readonly fullRecordings?: boolean | undefined;
  readonly limits?: Partial<Limits> | undefined;
  /** A player or a spectator has come in. It is not called for a bot, a reconnect or a rematch. */
  readonly onJoin?:
    | ((room: Room<Identity, NoInfer<G>>, person: RoomPerson<Identity, JoinOf<NoInfer<G>>>) => unknown)
    | undefined;
  /** Someone for whom `onJoin` was due has lost its place. */
  readonly onLeave?:
    | ((
        room: Room<Identity, NoInfer<G>>,
        person: RoomPerson<Identity, JoinOf<NoInfer<G>>>,
        reason: LeaveReason,
      ) => unknown)
    | undefined;
  /** Each confirmed event, server-only ones too. Copy what you keep. */
  readonly onEvent?: ((room: Room<Identity, NoInfer<G>>, event: EventOf<NoInfer<G>>) => unknown) | undefined;
  /** A match is over. There is no outcome if it was stopped from outside its rules. */
  readonly onEnd?:
    | ((room: Room<Identity, NoInfer<G>>, outcome: OutcomeOf<NoInfer<G>> | undefined) => unknown)
    | undefined;
  /** A player's prediction was corrected, for this cause. */
  readonly onCorrection?: ((room: Room<Identity, NoInfer<G>>, correction: ExplainedCorrection) => unknown) | undefined;
  /**
   * In `lockstep` or `rollback`, a peer says that its state differed from the server's, and has been repaired. A room's
   * first is recorded. The words are the peer's own. Default: that first one is logged.
   */
  readonly onDesync?:
    | ((
        room: Room<Identity, NoInfer<G>>,
        desync: Desync & { seat: number | null; recordingFile: string | undefined },
      ) => unknown)
    | undefined;
  /** A rule or a bot threw, which closed `room`; or a metric or one of these hooks did, which did not. Default: it is logged. */
  readonly onError?:
    | ((error: unknown, context: { room?: Room<Identity, NoInfer<G>>; recordingFile?: string | undefined }) => unknown)
    | undefined;
}

/** A running server. */
export interface Server<G extends GameSchemas = GameSchemas, Identity = unknown> {
  /** Where clients on this machine connect. An attached server must be listening on a port. */
  readonly url: string;
  readonly port: number;
  readonly rooms: readonly Room<Identity, G>[];
  room(code: string): Room<Identity, G> | undefined;
  /** Throws if the settings do not fit, the server has all its rooms, or it is draining. */
  createRoom(options?: RoomOptions<G>): Room<Identity, G>;
  /** In Prometheus's text format. */
  metrics(): Promise<string>;
  /** Takes no new rooms or players, lets matches run for up to `limits.drainMs`, and then closes. */
  drain(): Promise<void>;
  /** Closes every room and connection now. A server that it was attached to goes on. */
  close(): Promise<void>;
}

/** How peers are brought together. docs/modes.md has the details. */
export interface SignallingOptions {
  /** STUN and TURN servers. Default: none. Whoever makes or joins a room is told them, credentials included. */
  readonly iceServers?: IceServers | undefined;
  readonly limits?: Partial<SignalLimits> | undefined;
}

/** Where a signalling server listens, and for whom. */
export interface SignalServerOptions
  extends SignallingOptions,
    Pick<
      ServerOptions,
      "port" | "host" | "server" | "path" | "origins" | "trustedProxies" | "authenticate" | "allowCreate"
    > {
  /** `authenticate` or `iceServers` failed. Default: it is logged. */
  readonly onError?: ((error: unknown) => unknown) | undefined;
}

/** A running signalling server. */
export interface SignalServer {
  /** What clients on this machine pass as `url`. An attached server must be listening on a port. */
  readonly url: string;
  readonly port: number;
  /** Forgets every room. Matches go on, but take no newcomers and cannot change host. */
  close(): Promise<void>;
}

/** What a client asked for when it connected. */
export type Entrant = Omit<Arrival, "request">;
