import type { Model } from "../../game/model.js";
import type { Player } from "../../game/state.js";
import type { ValueFault } from "../../schema/compile.js";
import type { Keys } from "../types.js";
import { PageKeys } from "./keys.js";

/** `press` called faster than the tick rate keeps this many for the following inputs. */
const MAX_WAITING_PRESSES = 8;

/** Makes each tick's input from the game's controls, the keys and the presses that are waiting. */
export class InputSampler {
  readonly keys = new PageKeys();
  readonly #model: Model;
  readonly #controls: ((keys: Keys, self: Player) => unknown) | undefined;
  readonly #faults: ValueFault[] = [];
  #presses: object[] = [];
  #input: unknown;
  #self: Player;

  constructor(model: Model, controls: ((keys: Keys, self: Player) => unknown) | undefined) {
    this.#model = model;
    this.#controls = controls;
    this.#input = model.input.create();
    this.#self = model.player.create();
  }

  /** Sets fields in the next input that does not have them set by a press already. */
  press(fields: object): void {
    this.#settle(fields);
    const free = this.#presses.find((waiting) => Object.keys(fields).every((key) => !(key in waiting)));
    if (free !== undefined) Object.assign(free, fields);
    else if (this.#presses.length < MAX_WAITING_PRESSES) this.#presses.push({ ...fields });
  }

  /** Forgets the presses made while no input was being taken. */
  clear(): void {
    this.#presses = [];
    this.keys.latch.clearPresses();
  }

  /** One input, valid until the next call. */
  sample(self: Player): unknown {
    this.#self = this.#model.player.copy(this.#self, self);
    const given = this.#controls?.(this.keys, this.#self) as object | undefined;
    this.keys.latch.next();
    return this.#settle({ ...given, ...this.#presses.shift() });
  }

  /** Rounds an input. A value just out of range is clamped, but an unknown field is a mistake in the game's code. */
  #settle(fields: object): unknown {
    const ops = this.#model.input;
    const raw = ops.create() as Record<string, unknown>;
    for (const [key, value] of Object.entries(fields)) if (value !== undefined) raw[key] = value;
    this.#input = ops.settle(this.#input, raw, this.#faults);
    const stray = this.#faults.splice(0).find(({ kind }) => kind === "not-in-schema");
    if (stray !== undefined) throw new TypeError(`input.${stray.path}: ${stray.message}`);
    return this.#input;
  }
}
