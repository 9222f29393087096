import type { Link } from "../../transport/link.js";
import type { RoomLink } from "../sockets/open-link.js";

/** A host's side of a room: the links of its guests. */
export interface Hosting {
  /** `identity` is who the signalling server says that is. */
  onGuest: ((link: Link, identity: string) => void) | null;
  /** Called when the other peers have given this host up and chosen another. */
  onDeposed: (() => void) | null;
  /** What the lobby is to say of the room. */
  describe(room: { readonly players: number; readonly isOpen: boolean }): void;
  /** Gives up hosting, so that another peer can take over at once. */
  close(): void;
}

/** Where a peer finds itself: a guest with a link to the host, or the host. */
export type PeerRole =
  | { readonly link: RoomLink }
  /** `formerHost` is the identity of the last host, or "" in a new room. */
  | { readonly hosting: Hosting; readonly formerHost: string };

/** One peer's membership of a room on a signalling server. */
export interface Rendezvous {
  readonly room: string;
  /** Public, and the same for as long as the token is. */
  readonly identity: string;
  /** The secret with which this peer is that identity again, as after a reload. */
  readonly token: string;
  /**
   * Connects to the room's host. If there is none, or it has gone, a peer that `canHost` becomes it, unless another
   * was first. Fails with a `RefusedError` if there is no point in trying again.
   */
  find(canHost: boolean, done: (result: PeerRole | Error) => void): void;
  close(): void;
}
