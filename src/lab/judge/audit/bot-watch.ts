import type { Player } from "../../../game/state.js";
import type { BotClient, BotPlayer } from "../../../netcode/bot-player.js";
import type { ClientEnd } from "../../../netcode/client-end.js";
import type { ClientListener } from "../../../netcode/session/follower.js";
import { changedField } from "../../../simulate/changed-field.js";
import type { FaultLog } from "../../faults/fault-log.js";
import type { Machine } from "../../machine/machine.js";
import type { Program } from "../../machine/program.js";
import { whereOn } from "../../results/whereabouts.js";

/** Asks a bot for its inputs, and checks that it only looks at what it is shown and answers within the schema. */
export class BotWatch {
  readonly #program: Pick<Program, "tracer">;
  readonly #machine: Pick<Machine, "name" | "role" | "model">;
  readonly #faults: Pick<FaultLog, "add">;
  #self: Player;

  constructor(
    program: Pick<Program, "tracer">,
    machine: Pick<Machine, "name" | "role" | "model">,
    faults: Pick<FaultLog, "add">,
  ) {
    this.#program = program;
    this.#machine = machine;
    this.#faults = faults;
    this.#self = machine.model.player.create();
  }

  /** `listener`, which also tells the bot of each event. */
  listening(bot: BotPlayer, listener: ClientListener): ClientListener {
    return {
      ...listener,
      event: (event, inputNumber) => {
        listener.event?.(event, inputNumber);
        bot.hear(event);
      },
    };
  }

  /** A write to the state spoils only the bot's own copy, so it is looked for only with `checksState`. */
  ask(bot: BotPlayer, end: ClientEnd, checksState = true): unknown {
    const { model } = this.#machine;
    const self = end.self as Player;
    // Between peers the bot's own player is part of the state, so the check of the state covers it.
    if (!model.hasPeers) this.#self = model.player.copy(this.#self, self);
    const input = bot.input(this.#program.tracer === undefined ? end : this.#traced(end, self));
    if (checksState) this.#checkState(end);
    const inSelf = model.hasPeers ? undefined : changedField(model.playerSchema, model.player, "", this.#self, self);
    if (inSelf !== undefined) this.#wrote(`players[${this.#self.seat}].${inSelf}`, end.tick);
    for (const { kind, code, path, message } of bot.faults) {
      const field = path === "" ? "input" : `input.${path}`;
      const fix = "Return every field of the input, each within its schema.";
      this.#faults.add({
        kind,
        code,
        severity: "warning",
        tick: end.tick,
        field,
        fix,
        message: `The bot left ${field} wrong. ${message}`,
      });
    }
    return input;
  }

  #checkState(end: ClientEnd): void {
    const { stateSchema, state } = this.#machine.model;
    const field = changedField(stateSchema, state, "", end.follower.original, end.state);
    if (field !== undefined) this.#wrote(field, end.tick);
  }

  #traced(end: ClientEnd, self: Player): BotClient {
    const watched = <T>(value: T, path: string): T =>
      this.#program.tracer?.watched(this.#machine.name, "bot", end.tick, value, path) ?? value;
    const command = end.command.bind(end);
    return { self: watched(self, `players[${self.seat}]`), state: watched(end.state, ""), tick: end.tick, command };
  }

  #wrote(field: string, tick: number): void {
    const where = whereOn(this.#machine, "bot");
    const fix = "Let the bot change only its own variables, and copy a list before sorting it.";
    this.#faults.add({
      kind: "illegal-write",
      about: "bot",
      tick,
      field,
      where,
      fix,
      message: `The bot changed ${field}.`,
    });
  }
}
