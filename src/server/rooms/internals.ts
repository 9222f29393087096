// What this package's own commands may do with a server, beyond what users can. Pass it to `startHost`.

import type { RequestListener } from "node:http";
import type { Explanation } from "../../explain/explanation.js";
import type { Clock } from "../../kit/clock.js";
import type { Misprediction } from "../../netcode/session/prediction.js";
import type { CallObserver } from "../../simulate/call.js";
import type { MatchSetup, Tick } from "../../simulate/tick.js";
import type { Link } from "../../transport/link.js";
import type { Entrant } from "../types.js";
import type { LiveRoom } from "./room.js";

/** How to run one room. What a listener throws ends the room. */
export interface RoomInternals {
  /** Default: random seeds, and the room's settings. */
  readonly match?: MatchSetup;
  readonly startWith?: number;
  /** Never shortens the journal, for a reader who may hear of a snapshot long after its client acknowledged it. */
  readonly keepsJournal?: boolean;
  readonly observer?: CallObserver;
  readonly onTick?: (tick: Tick, room: LiveRoom) => void;
  readonly onExplained?: (explanation: Explanation, claim: Misprediction, room: LiveRoom) => void;
}

/** How to run a server. */
export interface HostInternals {
  /** Times every room, rate and timeout but `limits.ruleMs`, which is real time. Default: the system's clock. */
  readonly clock?: Clock;
  /** For rooms that are not given their own, such as those that clients make. */
  readonly rooms?: RoomInternals;
  /** The seat that a newcomer gets if it is free. */
  readonly seatOf?: (arrival: Entrant, room: LiveRoom) => number | undefined;
  /** Stands between a client's sockets and its room. Called when the first packet arrives. */
  readonly wrapLink?: (link: Link, arrival: Entrant, room: LiveRoom) => Link;
  /** Answers the other requests to a server that listens itself. Default: 404. */
  readonly onRequest?: RequestListener;
  /** For `play`: causes and recordings are shared whole, even where the game hides something. */
  readonly sharesSecrets?: boolean;
  /** For measuring what explanations cost: clients report no mispredictions, and rooms keep no journal for them. */
  readonly neverExplains?: boolean;
  /** The hash of the game's code, which is written into recordings. */
  readonly codeHash?: string;
}
