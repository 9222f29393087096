import type {
  CommandOf,
  CommandSchemas,
  EventOf,
  GameSchemas,
  InputOf,
  JoinOf,
  OutcomeOf,
  PlayerOf,
  Sender,
  SettingsOf,
  StateOf,
} from "../game/types.js";
import type { DeepReadonly } from "../schema/t.js";
import type { View } from "./view.js";

/** The keyboard and the pointer, as they were since the last input. Keys go by `KeyboardEvent.code`; buttons are "Mouse0" and on. */
export interface Keys {
  /** Whether any of these is down, or was since the last input. */
  held(...codes: string[]): boolean;
  /** Whether any of these went down since the last input. Each press is true for exactly one input. */
  pressed(...codes: string[]): boolean;
  /** −1, 0 or 1. */
  axis(negative: string | readonly string[], positive: string | readonly string[]): number;
  /** Over `element`, from 0 to 1 in each direction, with y downwards. */
  readonly pointer: { readonly x: number; readonly y: number };
}

/** Makes one input from the keys. What it leaves out is false, the first member, or the value nearest zero. */
export type Controls<G extends GameSchemas> = (keys: Keys, self: DeepReadonly<PlayerOf<G>>) => Partial<InputOf<G>>;

/** Where a client stands. After "closed" nothing more happens. After "ended" a rematch may follow. */
export type ClientStatus = "waiting" | "playing" | "reconnecting" | "ended" | "closed";

/** The moment at which a client learnt that a prediction was wrong. The players are valid only during the call. */
export interface ClientCorrection<G extends GameSchemas> {
  /** The player as it was being shown, and as it is after the replay. */
  readonly seen: DeepReadonly<PlayerOf<G>>;
  readonly settled: DeepReadonly<PlayerOf<G>>;
  /** The same for the world, if a rollback changed it. The player may then be unchanged. */
  readonly world?:
    | { readonly seen: DeepReadonly<StateOf<G>["world"]>; readonly settled: DeepReadonly<StateOf<G>["world"]> }
    | undefined;
  /** Of the snapshot that brought it. */
  readonly tick: number;
  readonly size: number;
  /** Whether that size is unusual for this connection. */
  readonly abnormal: boolean;
  /** Whether the view jumped, and did not ease. */
  readonly snapped: boolean;
}

/** A player or a spectator, as every client in the room sees them. */
export interface ClientPerson<G extends GameSchemas> {
  /** The same for as long as this person is in the room. */
  readonly id: number;
  /** Null for a spectator. */
  readonly seat: number | null;
  readonly bot: boolean;
  readonly connected: boolean;
  readonly ready: boolean;
  /** What the server settled on, with defaults for hidden fields. Others' are shared only with `lobby` or `joinAs`. */
  readonly join: DeepReadonly<JoinOf<G>>;
}

/** What a page's menus show of a client. It never changes: a change makes a new one. */
export interface ClientSnapshot<G extends GameSchemas>
  extends Pick<Client<G>, "status" | "room" | "seat" | "id" | "match" | "people" | "outcome"> {
  /** Why the client closed, unless it left. */
  readonly error: Error | undefined;
}

/** An `AbortSignal`, in a project that has the DOM's types or Node's. */
type Signal = typeof globalThis extends { AbortSignal: { prototype: infer Type } } ? Type : unknown;

/** How to join a game. */
export interface ConnectOptions<G extends GameSchemas> {
  readonly game: G;
  /** The server, or with `peerToPeer` the signalling server. Default: the one that served the page. */
  readonly url?: string;
  /** For a `lockstep` or `rollback` game: play browser to browser, with one player as the host. */
  readonly peerToPeer?: boolean;
  /** With `peerToPeer` and `create`: shows the room in the public lobby. Default: false, so it takes the code. */
  readonly listed?: boolean;
  /** With `peerToPeer`: whenever this peer is the host, it tells every peer the causes of its corrections. */
  readonly shareCauses?: boolean;
  /** A room's code. Without it or `create`, any free seat. */
  readonly room?: string;
  /** Makes a new room, with `settings` and with `room` as its code, if the server lets clients choose those. */
  readonly create?: boolean;
  /** Quick match uses only a room with these tags, such as a mode or a region. A new room gets them. */
  readonly tags?: Readonly<Record<string, string>>;
  /** Aborting it gives up the seat, at any moment. A `connect` that is still pending rejects with the signal's reason. */
  readonly signal?: Signal;
  /** How many seconds of confirmed ticks to keep for `viewAt`, up to 60. Default: none. */
  readonly keepSec?: number;
  readonly settings?: Partial<SettingsOf<NoInfer<G>>>;
  readonly join?: Partial<JoinOf<NoInfer<G>>>;
  readonly spectator?: boolean;
  /** For the server's `authenticate` hook. It must survive JSON. A function, sync or async, is called for each connection. */
  readonly auth?: unknown;
  /** An earlier client's `token`, to take its seat in `room`. A reloaded page does this by itself. */
  readonly token?: string;
  /** Whether a reloaded page returns to its seat, by way of `sessionStorage`. Default: true. */
  readonly remember?: boolean;
  /** Default: "auto", which plays over datagrams where it can and over WebSocket where it cannot. */
  readonly transport?: "auto" | "websocket" | "datagrams";
  /** Asked for an input once a tick. */
  readonly controls?: Controls<NoInfer<G>>;
  /** The element over which the pointer is measured, usually the canvas. Default: the window. */
  readonly element?: { getBoundingClientRect(): { left: number; top: number; width: number; height: number } };
  readonly smoothing?: {
    /** How long half of a correction takes to ease away. Default: 60. With 0, every one snaps. */
    readonly halfLifeMs?: number;
    /** A correction of a larger size snaps. Default: 15% of the player's widest fixed-point range. */
    readonly snapAbove?: number;
  };
  /** Each confirmed event, once and in order, also while the tab is hidden. */
  readonly onEvent?: (event: EventOf<NoInfer<G>>) => void;
  readonly onCorrection?: (correction: ClientCorrection<NoInfer<G>>) => void;
  /** Between peers: this one's confirmed state was wrong, and has been repaired. Save `recording` as a .tpr file. */
  readonly onDesync?: (desync: {
    readonly tick: number;
    readonly field: string | null;
    readonly explanation: string;
    readonly recording: Uint8Array;
  }) => void;
  /** A command came too late for the match, or was unconfirmed when the client closed. Default: a warning in the console. */
  readonly onUndelivered?: (command: CommandOf<NoInfer<G>>) => void;
  /** Each line of chat in the room, this client's own too. Show `text` as text, never as HTML. */
  readonly onChat?: (line: { readonly from: ClientPerson<NoInfer<G>>; readonly text: string }) => void;
  /** The server turned down a `chat` or a `choose`. Default: a warning in the console. */
  readonly onDeclined?: (declined: {
    readonly request: string;
    readonly reason: string;
    readonly message: string;
  }) => void;
  /** `error` says why a client closed, unless it left. */
  readonly onStatus?: (status: ClientStatus, error: Error | undefined) => void;
  /** For Node, which before version 22 has no WebSocket, and never a peer connection. */
  readonly WebSocket?: unknown;
  readonly RTCPeerConnection?: unknown;
}

/** How a client's connection is doing. The counts are totals. No data is null. */
export interface ClientStats {
  readonly transport: "websocket" | "datagrams" | null;
  readonly rttMs: number | null;
  readonly jitterMs: number | null;
  /** How far this client's ticks run ahead of (+) or behind (−) the schedule that the server steers it to. */
  readonly tickSkewMs: number | null;
  /** How many of its inputs were waiting on the server. */
  readonly queueDepth: number | null;
  /** How many of its inputs are unacknowledged. */
  readonly pendingInputs: number;
  /** How far behind the newest snapshot's arrival the others are drawn. */
  readonly interpolationDelayMs: number | null;
  /** Between peers: the time from an input to its showing, and how many of this seat's inputs the sequencer held. */
  readonly inputDelayMs: number;
  readonly heldInputs: number;
  /** How often ticks were run again, and how many in all. */
  readonly rollbacks: number;
  readonly rollbackTicks: number;
  /** Desyncs, by how their repair was drawn. */
  readonly repairs: { readonly smoothed: number; readonly snapped: number };
  /** Whether packets are being held back, because the link carries less than the game sends. */
  readonly isLimited: boolean;
  /** The share of its time in the running match for which that was so, from 0 to 100. */
  readonly limitedPct: number | null;
  /** Events and teleports that the server gave up on while this client was disconnected. A connected one misses none. */
  readonly missedEvents: number;
  readonly snapshots: { readonly sent: number; readonly received: number };
  readonly bytes: { readonly up: number; readonly down: number };
  readonly corrections: { readonly smoothed: number; readonly snapped: number; readonly abnormal: number };
  /**
   * Replays that were too slow for one frame, and were spread over several, or in `rollback` were kept short. Above 0, the
   * rules overload this machine.
   */
  readonly spreadReplays: number;
}

/** One player's or spectator's connection to a room. */
export interface Client<G extends GameSchemas> {
  readonly status: ClientStatus;
  readonly room: string;
  /** Null for a spectator. */
  readonly seat: number | null;
  /** The secret of this seat. */
  readonly token: string;
  /** Whether this peer orders everyone's inputs. Only with `peerToPeer`, where it can change during a match. */
  readonly isHost: boolean;
  readonly outcome: DeepReadonly<OutcomeOf<G>> | undefined;
  /** Counts the room's matches from 1. */
  readonly match: number;
  /** Players in seat order, then spectators. Empty with `peerToPeer`. */
  readonly people: readonly ClientPerson<G>[];
  /** This client's `id` among `people`. Null with `peerToPeer`. */
  readonly id: number | null;
  /** The progress of a large state that is on its way, for a loading bar. Null at all other times. */
  readonly download: { readonly receivedBytes: number; readonly totalBytes: number } | null;
  /** What to draw now. Call it at any rate, and from any number of places. Undefined until the first state has arrived. */
  view(): View<G> | undefined;
  /** The view of a recent confirmed tick, which may have a fraction, with no effects. Undefined if it is not kept. Needs `keepSec`. */
  viewAt(tick: number): View<G> | undefined;
  /** Says whether this player is ready for the next match. Default: true. */
  ready(isReady?: boolean): void;
  /** Asks to change these fields of the join data, such as a team, before a match. See `onDeclined`. */
  choose(join: Partial<JoinOf<G>>): void;
  /** Sends a line to everyone in the room. Returns false if the client is not connected. */
  chat(text: string): boolean;
  /** Calls `listener` whenever `snapshot()` has changed, and returns what ends that. Both fit `useSyncExternalStore`. */
  readonly subscribe: (listener: () => void) => () => void;
  readonly snapshot: () => ClientSnapshot<G>;
  /** Sets these fields in the next input only, as a button on the page would. */
  press(input: Partial<InputOf<G>>): void;
  /** Sends a command, which `step` reads once. Returns false if the match is over or the client has closed. See `onUndelivered`. */
  readonly send: Sender<CommandSchemas<G>, boolean>;
  stats(): ClientStats;
  /** Gives up the seat, and closes. */
  leave(): void;
}
