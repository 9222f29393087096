import type { Model } from "../../game/model.js";
import type { Seen } from "../../game/seen.js";
import type { Player, State } from "../../game/state.js";
import type { RoundTripEstimator } from "../../kit/round-trip.js";
import type { BitReader, BitWriter } from "../../schema/bits.js";
import type { CallObserver } from "../../simulate/call.js";
import type { Journal } from "../../simulate/journal.js";
import type { GameEvent, Teleport, Tick } from "../../simulate/tick.js";
import type { Desync, DesyncEvidence } from "../wire/desync.js";
import type { Refusal, Welcome } from "../wire/handshake.js";
import type { SharedCause } from "../wire/messages.js";
import type { Phase } from "../wire/protocol.js";
import type { ReliableChannel } from "../wire/reliable.js";
import type { Correction, Prediction, PredictionListener } from "./prediction.js";
import type { Snapshot } from "./snapshot-history.js";

/** The part of a client's end that a follower uses. */
export interface FollowerEnd {
  readonly channel: ReliableChannel;
  readonly roundTrip: RoundTripEstimator;
  readonly phase: Phase;
  readonly welcome: Welcome | null;
  /** What the last frame showed of the other players. */
  readonly drawn: Seen | undefined;
  /** How many earlier inputs a packet may repeat. */
  readonly maxRepeats: number;
  /** How many inputs share a packet. */
  readonly gapTicks: number;
  reportUndelivered(commands: readonly Uint8Array[]): void;
}

/** What a mode does on a client: how it follows the authority. The handshake and the messages are the same in all. */
export interface Follower {
  /** What the client sees, in a copy of its own: a bot that wrote to it would spoil nothing else. */
  readonly state: State;
  /** The state that `state` is a copy of. */
  readonly original: State;
  /** The tick of `state`, or −1. */
  readonly tick: number;
  /** The newest tick that the authority has vouched for, or −1. */
  readonly confirmedTick: number;
  /** The authority's own tick, as of its last packet. */
  readonly heardTick: number;
  readonly self: Player | undefined;
  readonly wantsInput: boolean;
  /** How many inputs have been sent and have not yet come back. */
  readonly pendingInputs: number;
  /** The ticks between making an input and displaying its result. */
  readonly delayTicks: number;
  /** Whether it has all that the authority has sent so far. */
  readonly isUpToDate: boolean;
  /** Between peers: this seat's inputs that the sequencer held, the rollbacks, and the ticks that those ran again. */
  readonly counts: { readonly heldInputs: number; readonly rollbacks: number; readonly rollbackTicks: number };
  /** Only in `server` mode. */
  readonly prediction: Prediction | null;
  /** Only between peers. */
  readonly rollbackBudget?: { readonly overloads: number; spent(elapsedMs: number, rollbackTicks: number): void };

  /** Called when a new link opens. */
  connected(): void;
  /** `isNew` is whether the authority knows nothing of what this client has sent before. */
  welcomed(welcome: Welcome, isNew: boolean): void;
  /** Told of each command. Returns false if it will send that itself, later. */
  commanded(message: Uint8Array): boolean;
  /** Between peers: gives up the commands that no confirmed tick has run, and returns them. */
  abandonCommands?(): Uint8Array[];
  /** Between peers: frees the live objects of a `t.opaque`, when the client stops. */
  release?(): void;
  /** Takes one input. Throws a `RuleError`. */
  input(input: unknown): Correction | undefined;
  /** A tick of this machine's clock passed with no input. */
  pass(): void;
  /** Writes the newest tick that the client has, and how long ago it arrived. */
  writeAcknowledgement(w: BitWriter, nowMs: number): void;
  writeInputs(w: BitWriter): void;
  /** Reads what follows the messages in a packet, and changes nothing that matters yet. Throws a `MalformedError`. */
  read(r: BitReader, acknowledged: number, nowMs: number): void;
  /** Between peers: reads a whole state, after its header. Throws a `MalformedError`. */
  readState?(r: BitReader): void;
  /**
   * Applies what `read` has read, and calls `readMessages` at the right point. Returns how many ticks the client
   * advanced.
   */
  apply(readMessages: () => void, corrected: (correction: Correction) => void, nowMs: number): number;
}

/** Makes a mode's follower. */
export type FollowerFactory = (
  end: FollowerEnd,
  model: Model,
  listener: ClientListener,
  observer: CallObserver | undefined,
) => Follower;

/** The ticks that a peer has run, from `first` on. Those up to `confirmed` are no longer guesses. */
export interface PeerHistory {
  readonly first: number;
  readonly confirmed: number;
  readonly journal: Journal;
  at(tick: number): Tick;
}

/** What a client's end tells its owner. */
export interface ClientListener extends PredictionListener {
  /**
   * Set by an owner that neither draws nor records a peer's ticks, so that ticks before the displayed one are not kept.
   */
  readonly ignoresPast?: boolean;
  welcomed?(welcome: Welcome): void;
  refused?(refusal: Refusal): void;
  /** A newer state than any before. It is valid only during the call. */
  snapshot?(snapshot: Snapshot): void;
  /** A confirmed event, once and in order. `inputNumber` is that of the move that emitted it, or 0. Between peers it is the tick. */
  event?(event: GameEvent, inputNumber: number): void;
  teleported?(teleport: Teleport & { readonly tick: number }): void;
  explained?(cause: SharedCause): void;
  corrected?(correction: Correction): void;
  /** All that came with a snapshot has been handed over, and so has every event of the inputs up to `acknowledged`. */
  digested?(acknowledged: number): void;
  /** A peer has skipped ahead to a state of the sequencer's. The events up to that tick are not delivered. */
  rebased?(tick: number): void;
  /** What a peer shows has changed: by running `depthTicks` again, or with 0 by a fresh state. */
  rewound?(seen: State, settled: State, depthTicks: number): void;
  /** A peer's confirmed state is wrong, as of its newest confirmed tick. `desynced` follows with the repair. */
  diverged?(timeline: PeerHistory): void;
  /** Names this peer's JavaScript engine, for the report of a desync. */
  engine?(): string;
  /** The delta in `evidence` is the sequencer's state, against the peer's. */
  desynced?(desync: Desync, evidence: DesyncEvidence): void;
  /** A peer has sent one input more than it was given: over a gap in its ticks, or again to a new host. */
  padded?(): void;
  /** One measure of the link, with each snapshot of a running match. */
  measured?(roundTripMs: number | null, skewMs: number, inputDelayMs: number, isLimited: boolean): void;
  /** A command was given up without confirmation that `step` received it. */
  undelivered?(name: string, data: unknown): void;
  /** The match is over, and every event has been delivered. */
  ended?(outcome: unknown): void;
}
