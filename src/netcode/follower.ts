import type { CallObserver } from "../game/call.js";
import type { Model } from "../game/model.js";
import type { Player, State } from "../game/tick.js";
import type { BitReader, BitWriter } from "../schema/bits.js";
import type { ClientEnd, ClientListener } from "./client-end.js";
import type { Welcome } from "./handshake.js";
import type { RollbackBudget } from "./peer/rollback-budget.js";
import type { Correction, Prediction } from "./prediction.js";

/** What a mode does on a client: how it follows the authority. The handshake and the messages are the same in all. */
export interface Follower {
  /** What the client sees, in a copy of its own: a bot that wrote to it would spoil nothing else. */
  readonly state: State;
  /** What that is a copy of. */
  readonly original: State;
  /** The tick of `state`, or −1. */
  readonly tick: number;
  /** The newest tick that the authority has vouched for, or −1. */
  readonly confirmedTick: number;
  readonly self: Player | undefined;
  readonly wantsInput: boolean;
  /** How many inputs have been sent and have not yet come back. */
  readonly pendingInputs: number;
  /** The ticks from the newest input to its showing. */
  readonly delayTicks: number;
  /** Whether it has all that the authority has sent so far. */
  readonly isUpToDate: boolean;
  /** Between peers: this seat's inputs that the sequencer held, the rollbacks, and the ticks that those ran again. */
  readonly counts: { readonly heldInputs: number; readonly rollbacks: number; readonly rollbackTicks: number };
  /** Only in `server` mode. */
  readonly prediction: Prediction | null;
  /** Only between peers. */
  readonly rollbackBudget?: RollbackBudget;

  /** A new link. */
  connected(): void;
  /** `isNew` is whether the authority knows nothing of what this client has sent before. */
  welcomed(welcome: Welcome, isNew: boolean): void;
  /** Told of each command. Returns false if it will send that itself, later. */
  commanded(message: Uint8Array): boolean;
  /** Between peers: gives up the commands that no confirmed tick has run, and returns them. */
  abandonCommands?(): Uint8Array[];
  /** Takes one input. Throws a `RuleError`. */
  input(input: unknown): Correction | undefined;
  /** A tick of this machine's clock passed with no input. */
  pass(): void;
  /** Writes the newest tick that it has, and how long it has had it. */
  writeAcknowledgement(w: BitWriter, nowMs: number): void;
  writeInputs(w: BitWriter): void;
  /** Reads what follows the messages in a packet, and changes nothing that matters yet. Throws a `MalformedError`. */
  read(r: BitReader, acknowledged: number, nowMs: number): void;
  /** Handles a message of the mode's own. Returns false for a topic that it does not know. */
  handle(topic: number, r: BitReader): boolean;
  /** Takes what `read` has read, calling `readMessages` in its turn. Returns how many ticks on that brought it. */
  apply(readMessages: () => void, corrected: (correction: Correction) => void, nowMs: number): number;
}

/** Makes a mode's follower. */
export type FollowerFactory = (
  end: ClientEnd,
  model: Model,
  listener: ClientListener,
  observer: CallObserver | undefined,
) => Follower;
