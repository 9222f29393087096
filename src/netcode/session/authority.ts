import type { InputLedger } from "../../kit/input-queue.js";
import type { BitReader, BitWriter } from "../../schema/bits.js";
import type { Journal } from "../../simulate/journal.js";
import type { Simulator } from "../../simulate/simulator.js";
import type { Tick } from "../../simulate/tick.js";
import type { DropReason, Phase } from "../wire/protocol.js";
import type { Connection } from "./connection.js";
import type { Member, Roster } from "./roster.js";

/** One connection's inputs, as a source of moves for its seat. It outlives the connection, to fill in. */
export interface SeatFeed {
  /** Of the inputs that the client has sent, `queue.acknowledged - firstNumber + 1` have a fate. */
  readonly firstNumber: number;
  readonly queue: {
    readonly ledger: InputLedger;
    readonly acknowledged: number;
    readonly depth: number;
    readonly skewTicks: number;
  };
  /** The newest input that the client need not send again. */
  readonly received: number;
  /** Adds this seat's moves to a tick, and the inputs that were dropped. */
  contribute(tick: Tick): void;
}

/** The part of a server's match that an authority uses. */
export interface AuthorityMatch {
  readonly journal: Journal;
  readonly roster: Roster;
  readonly simulator: Simulator;
  readonly phase: Phase;
  /** The newest finished tick. Undefined until the match starts. */
  readonly current: Tick | undefined;
  feedOf(seat: number): SeatFeed | undefined;
  /** Runs the next tick as an earlier host made it. */
  replay(fill: (tick: Tick, previous: Tick) => readonly string[]): void;
  broadcast(message: Uint8Array): void;
}

/** What a mode does on the side that orders the inputs. The handshake, the roster and the ticks are the same in all. */
export interface Authority {
  /** While true, no tick is made. */
  readonly isHolding: boolean;
  /** Whether it chooses when each client is due, and so is asked on every tick. */
  readonly isPaced: boolean;
  /** `model.state.hash` of the tick that was published last, if the mode took it. */
  readonly stateHash?: number | undefined;
  /** Makes the input feed for a new connection. `earlier` is the feed of the seat's previous connection. */
  feedFor(seat: number, earlier: SeatFeed | undefined): SeatFeed;
  /** Called before a tick runs, with its inputs in it. */
  prepare(tick: Tick): void;
  /** Called after a tick has run. */
  publish(tick: Tick): void;
  /** Called before each round of packets. */
  beginSending(connections: readonly Connection[], nowMs: number): void;
  /** How many bytes of messages a client's packet may have. With 0 it is sent none now. */
  roomFor(connection: Connection, nowMs: number): number;
  /** Writes what follows the messages in a packet to a client. Returns what the client will acknowledge that by. */
  write(w: BitWriter, connection: Connection): number;
  /** Whether a client has fallen so far behind that it could only skip ahead, and so miss events. */
  hasLeftBehind?(connection: Connection): boolean;
  /** Reads what follows the messages in a client's packet, and changes nothing yet. `baseTick` is what it acknowledges. */
  read(r: BitReader, connection: Connection, baseTick: number, isOvertaken: boolean): DropReason | undefined;
  /** Takes what `read` has just read. */
  accept(connection: Connection, baseTick: number, heldMs: number, nowMs: number, isOvertaken: boolean): void;
  /** Handles a message of the mode's own. Returns false for a topic that it does not know, or a message out of turn. */
  handle(topic: number, r: BitReader, member: Member): boolean;
}
