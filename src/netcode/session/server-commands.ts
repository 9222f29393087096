import type { Model } from "../../game/model.js";
import type { AnyCommand, Tick } from "../../simulate/tick.js";
import { checkedCommand } from "../wire/messages.js";
import { MAX_MESSAGE_BYTES } from "../wire/reliable.js";

/** A tick takes at most this many, and at most `MAX_MESSAGE_BYTES` of them, so that its bundle stays small. */
const MAX_PER_TICK = 64;
const MAX_WAITING = 4096;
const MAX_WAITING_BYTES = 1024 * 1024;

/** The server's own commands to `step`, in order, until a tick takes them. */
export class ServerCommands {
  readonly #model: Model;
  readonly #waiting: { readonly command: AnyCommand; readonly bytes: number }[] = [];
  #bytes = 0;

  constructor(model: Model) {
    this.#model = model;
  }

  /** Queues a copy of a command. Throws if the game does not declare it, if it does not fit, or if too many wait. */
  add(name: string, raw: unknown): void {
    const { commands, serverCommands } = this.#model;
    if (!serverCommands.byName.has(name) && (commands.byName.has(name) || serverCommands.all.length === 0))
      throw new TypeError(
        `The server cannot send "${String(name)}". Declare its commands in the game's serverCommands.`,
      );
    const { data, message } = checkedCommand(serverCommands, name, raw);
    if (this.#waiting.length >= MAX_WAITING || this.#bytes + message.length > MAX_WAITING_BYTES)
      throw new RangeError(`At most ${MAX_WAITING} server commands, or a megabyte, may wait for a tick. Send fewer.`);
    this.#waiting.push({ command: { name, data, seat: null }, bytes: message.length });
    this.#bytes += message.length;
  }

  /** Moves the oldest into a tick. Those that do not fit wait for the next. */
  contribute(tick: Tick): void {
    for (let count = 0, room = MAX_MESSAGE_BYTES; count < MAX_PER_TICK; count++) {
      const next = this.#waiting[0];
      if (next === undefined || next.bytes > room) return;
      this.#waiting.shift();
      room -= next.bytes;
      this.#bytes -= next.bytes;
      tick.commands.push(next.command);
    }
  }
}
