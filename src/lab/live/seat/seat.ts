import type { Mode } from "../../../game/types.js";
import type { CallObserver } from "../../../simulate/call.js";
import type { Network } from "../../../transport/simulated/network.js";
import type { FaultLog } from "../../faults/fault-log.js";
import type { ClientWatch, LineBooks } from "../../judge/client-watch.js";
import type { Incident } from "../../plan/conditions.js";

/** How one seat is to be played. Plain data, so that it can cross to a page. */
export interface SeatPlan {
  readonly url: string;
  readonly transport: "websocket" | "datagrams";
  readonly mode: Mode;
  readonly seat: number;
  /** The match's seed. */
  readonly seed: number;
  readonly network: Network;
  readonly clockRate: number;
  /** Default: one that the seed draws. */
  readonly profile?: string | undefined;
}

/** Where a new client is to go. With a `token`, it is that member of a room of peers on a signalling server. */
export interface Invitation {
  readonly room: string;
  readonly token?: string;
}

/** What a client gives as `auth`, so that the server knows whose connection it is, and which of them. */
export interface Ticket {
  readonly seat: number;
  readonly line: number;
}

/** What a seat's client counted. */
export interface SeatBooks {
  /** For each of its connections, in order. */
  readonly lines: readonly Omit<LineBooks, "inputs">[];
  readonly droppedTicks: number;
}

/** A bot and its client, wherever they run. */
export interface LiveSeat {
  /** Connects as a new player. */
  join(invitation: Invitation): void;
  befall(incident: Incident): void;
  /** Makes its network perfect. */
  heal(): void;
  /** Stops it for good. Nothing is reported once this has resolved. */
  finish(): Promise<SeatBooks>;
}

/** Why a client has stopped. A thrown error goes to `SeatOwner.threw` instead, because it is not plain data. */
export type Departure =
  | { readonly why: "left" }
  | { readonly why: "refused"; readonly reason: string; readonly message: string }
  /** It never had a link, which is no fault of the game's. */
  | { readonly why: "unreachable"; readonly message: string };

/** Whom a seat reports to. */
export interface SeatOwner {
  readonly listener: ClientWatch["listener"];
  readonly observer: CallObserver;
  readonly faults: Pick<FaultLog, "add">;
  departed(departure: Departure): void;
  /** The project's code threw, and the client has stopped. */
  threw(error: unknown, who: "join" | "the bot"): void;
  /** One of WebRTC's own measures of the round trip. */
  transportMeasured(roundTripMs: number): void;
}
