import type { ReliableChannel } from "../wire/reliable.js";
import type { SeatRecord } from "./bundle-log.js";

/** The most bytes of commands that are kept, which equals what a reliable channel queues. */
const MAX_KEPT_BYTES = 1024 * 1024;

/** A peer's own commands, each kept until a confirmed tick has run it: a host may vanish with those that it has taken. */
export class KeptCommands {
  /** The commands, oldest first. The first `#sent` of them have gone to a host. */
  readonly #commands: Uint8Array[] = [];
  #bytes = 0;
  #sent = 0;
  /** The seat that the commands were sent from, and its record when last seen. */
  #sender: { readonly seat: number; record: SeatRecord } | undefined;
  #isHeld = true;
  readonly #onLost: (commands: Uint8Array[]) => void;

  /** `onLost` receives the commands that are given up when the seat is lost. */
  constructor(onLost: (commands: Uint8Array[]) => void) {
    this.#onLost = onLost;
  }

  /** Whether commands wait here, as they do until it is known which of the earlier ones have run. */
  get isHeld(): boolean {
    return this.#isHeld;
  }

  /** Returns whether the command may be sent now. */
  add(command: Uint8Array): boolean {
    if (this.#bytes + command.length > MAX_KEPT_BYTES)
      throw new RangeError("A megabyte of commands is waiting for the host. Send fewer.");
    this.#commands.push(command);
    this.#bytes += command.length;
    if (!this.#isHeld) this.#sent++;
    return !this.#isHeld;
  }

  hold(): void {
    this.#isHeld = true;
  }

  /** Sends all that have not run, in order. */
  release(channel: ReliableChannel, seat: number, record: SeatRecord): void {
    for (const command of this.#commands) channel.send(command);
    this.#sent = this.#commands.length;
    this.#sender = { seat, record };
    this.#isHeld = false;
  }

  /** Forgets those that have run. */
  settle(seats: ReadonlyMap<number, SeatRecord>): void {
    const sender = this.#sender;
    const record = sender && seats.get(sender.seat);
    if (sender === undefined || record === sender.record) return;
    const isSame = record !== undefined && record.joinTick === sender.record.joinTick;
    // A lost seat takes its count of commands with it. Losing a command is better than running it twice.
    const ran = isSame ? Math.max(0, Math.min(this.#sent, record.commands - sender.record.commands)) : this.#sent;
    const settled = this.#commands.splice(0, ran);
    for (const command of settled) this.#bytes -= command.length;
    this.#sent -= ran;
    if (isSame) sender.record = record;
    else {
      this.#sender = undefined;
      this.#onLost(settled);
    }
  }

  /** Gives up all that are kept, and returns them. */
  takeAll(): Uint8Array[] {
    this.#bytes = this.#sent = 0;
    return this.#commands.splice(0);
  }
}
