import type { Connection } from "../../netcode/session/connection.js";
import type { Member } from "../../netcode/session/roster.js";
import type { ServerMessage } from "../../transport/admission.js";
import type { Denial } from "../refusals.js";
import type { Entrant } from "../types.js";

/** What a room needs of a client that has been let in. */
export interface RoomGuest {
  readonly arrival: Entrant | undefined;
  /** What `authenticate` returned. */
  readonly identity: unknown;
  /** Its link to the present match, from its first packet. */
  readonly connection: Connection | undefined;
  readonly link: { readonly transport: "websocket" | "datagrams"; say(message: ServerMessage): void };
  /** Hands the room the packets that were kept for its next tick. */
  readHeld(): void;
  seated(member: Member): void;
  /** The room has a new match, to which the client must say hello on the same link. */
  startOver(): void;
  sendAway(denial: Denial): void;
}
