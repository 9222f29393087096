import type { Connection } from "../../netcode/session/connection.js";
import type { Tick } from "../../simulate/tick.js";
import type { ServerDriver } from "../../transport/server-driver.js";
import type { Invitation } from "./seat/seat.js";

/** How the judged room is to run, besides what its judge says. */
export interface RoomRules {
  readonly startWith: number;
  readonly onTick: (tick: Tick) => void;
}

/** Where one match's bots meet the authority that is judged. It has one room. */
export interface LiveHost {
  readonly url: string;
  /** How many WebRTC links a signalling server has brought about. */
  readonly signalledLinks: number;
  openRoom(rules: RoomRules): Promise<ServerDriver>;
  /** What a new client needs to be given this seat. It may reject with a `RefusedError`. */
  invite(seat: number): Promise<Invitation>;
  /** The authority's side of one of a seat's connections, which count from 0. */
  connectionOf(seat: number, line: number): Connection | null | undefined;
  close(): Promise<void>;
}
