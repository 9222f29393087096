import type { GameSchemas, PlayerOf, StateOf } from "../../game/types.js";
import { UsageError } from "../../node/usage-error.js";
import { refuseUnknownKeys } from "../../node/values.js";
import type { BotView } from "../../project/config/config.js";
import type { PacketFilter } from "../../transport/simulated/simulated-link.js";
import type { SimulatedClient } from "../match/simulated-client.js";

import type { ScenarioSeat } from "./types.js";

type Fields = Record<string, unknown>;

/** Lets a test control one player's machine. */
export class ScriptedSeat implements ScenarioSeat<GameSchemas> {
  readonly #client: SimulatedClient;
  readonly #toDrop = { up: 0, down: 0 };
  #held: Fields = {};
  #pressed: Fields = {};
  #script: ((view: BotView<GameSchemas>) => unknown) | undefined;
  #filter: PacketFilter | null = null;

  constructor(client: SimulatedClient, bots: boolean) {
    this.#client = client;
    client.filter = (packet) => {
      if (this.#toDrop[packet.direction] === 0) return this.#filter?.(packet);
      this.#toDrop[packet.direction]--;
      return "drop";
    };
    client.bot.override = (view, bot) => {
      const base = bots && this.#script === undefined ? bot(view) : client.machine.model.input.create();
      const input = { ...(base as Fields), ...this.#held, ...(this.#script?.(view) as Fields), ...this.#pressed };
      this.#pressed = {};
      return input;
    };
  }

  get self(): PlayerOf<GameSchemas> | undefined {
    const self = this.#client.driver?.end.self;
    return self && this.#client.machine.model.player.clone(self);
  }

  get state(): StateOf<GameSchemas> | undefined {
    const state = this.#client.driver?.end.state;
    return state && this.#client.machine.model.state.clone(state);
  }

  hold(input: unknown): void {
    Object.assign(this.#held, this.#checked(input));
  }

  press(input: unknown): void {
    Object.assign(this.#pressed, this.#checked(input));
  }

  script(script: (view: BotView<GameSchemas>) => unknown): void {
    this.#script = script;
  }

  drop(direction: "up" | "down", count = 1): void {
    if (!Object.hasOwn(this.#toDrop, direction) || !Number.isInteger(count) || count < 0) {
      throw new UsageError(`drop takes "up" or "down" and a whole number of packets, not ${direction} and ${count}.`);
    }
    this.#toDrop[direction] += count;
  }

  filter(filter: PacketFilter | null): void {
    this.#filter = filter;
  }

  cut(direction: "up" | "down", durationMs: number): void {
    this.#client.network.cut(direction, durationMs);
  }

  pause(durationMs: number): void {
    this.#client.clock.pause(durationMs);
  }

  reconnect(): void {
    this.#client.driver?.reconnect();
  }

  leave(): void {
    this.#client.leave();
  }

  join(): void {
    if (this.#client.driver !== null)
      throw new UsageError(`Seat ${this.#client.seat} is in the match. Call leave first.`);
    this.#client.join();
  }

  #checked(input: unknown): Fields {
    const known = Object.keys(this.#client.machine.model.input.create() as Fields);
    refuseUnknownKeys(input as Fields, known, "The game's input has no field");
    return input as Fields;
  }
}
