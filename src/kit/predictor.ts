// Client-side prediction: run inputs ahead of the authority, then rewind to its word and replay the rest. It keeps
// one state per pending input, so it is the wrong choice for a state that is costly to copy, and it knows one stream
// of inputs, so it is the wrong choice for rolling back guesses about other players.

import { requireKnownOptions } from "../text/known-options.js";
import { requireInteger } from "./require-number.js";

/** Settings of a {@link Predictor}. */
export interface PredictorOptions<State, Input> {
  /** The state before the first input. It is copied. */
  initial: State;
  /** Applies one input. It may change `state` and return it. What it returns belongs to the predictor. */
  advance(state: State, input: Input, number: number): State;
  /** Copies a state, reusing `into` when there is one. Default: `structuredClone`, which allocates. */
  copy?(into: State | undefined, from: State): State;
  /** Copies an input, reusing `into` when there is one. Default: `structuredClone`. */
  copyInput?(into: Input | undefined, from: Input): Input;
  /** The most inputs that may be pending. The default, 1024, is 17 seconds at 60 Hz. */
  limit?: number;
  /** The first input's number. Default 1, which leaves 0 to mean "nothing acknowledged". */
  firstNumber?: number;
}

/** The newest prediction on both sides of a reconciliation. Valid until the predictor's next call. */
export interface Reconciliation<State> {
  /** What the player was being shown. */
  readonly seen: State;
  /** What the player is shown from now on. */
  readonly settled: State;
}

function clone<Value>(_into: Value | undefined, from: Value): Value {
  return structuredClone(from);
}

/** Moves `count` slots to the front from `from`, and keeps the objects that were there for reuse. */
function moveDown<Value>(slots: Value[], from: number, count: number): void {
  for (let slot = 0; slot < count; slot++) {
    const freed = slots[slot] as Value;
    slots[slot] = slots[slot + from] as Value;
    slots[slot + from] = freed;
  }
}

/** Predicts a state from numbered inputs and reconciles it with an authority. It never compares states. */
export class Predictor<State, Input> {
  readonly #advance: (state: State, input: Input, number: number) => State;
  readonly #copy: (into: State | undefined, from: State) => State;
  readonly #copyInput: (into: Input | undefined, from: Input) => Input;
  readonly #limit: number;
  // Slot i holds the state after input `acknowledged + i`, and the input that follows it. Slots past `pending` are
  // free. Unlike a ring, this keeps to the same few slots after one long stall has made many.
  readonly #states: State[];
  readonly #inputs: Input[] = [];
  readonly #result: { seen: State; settled: State };
  #spare: State;
  #acknowledged: number;
  #pending = 0;

  constructor(options: PredictorOptions<State, Input>) {
    requireKnownOptions("Predictor", options, ["initial", "advance", "copy", "copyInput", "limit", "firstNumber"]);
    const { initial, advance, copy = clone, copyInput = clone, limit = 1024, firstNumber = 1 } = options;
    if (typeof advance !== "function") throw new TypeError("advance must be a function: (state, input) => state.");
    this.#advance = advance;
    this.#copy = copy;
    this.#copyInput = copyInput;
    this.#limit = requireInteger("limit", limit, 1);
    this.#acknowledged = requireInteger("firstNumber", firstNumber, 0) - 1;
    this.#states = [copy(undefined, initial)];
    this.#spare = copy(undefined, initial);
    this.#result = { seen: this.#spare, settled: this.#spare };
  }

  /** The newest prediction. Read it afresh after each call: its object is reused. */
  get state(): State {
    return this.#states[this.#pending] as State;
  }

  /** The number that the next input will get. */
  get nextNumber(): number {
    return this.#acknowledged + this.#pending + 1;
  }

  /** The number of the last input that the authority has dealt with. */
  get acknowledged(): number {
    return this.#acknowledged;
  }

  /** How many inputs await acknowledgement. */
  get pending(): number {
    return this.#pending;
  }

  /** True when `predict` would throw. */
  get isFull(): boolean {
    return this.#pending >= this.#limit;
  }

  /** Applies an input to the newest prediction, keeps a copy for replay and returns its number. */
  predict(input: Input): number {
    if (this.isFull) {
      throw new RangeError(
        `${this.#limit} inputs await acknowledgement. Check isFull before predict(), or raise limit.`,
      );
    }
    const slot = this.#pending;
    this.#inputs[slot] = this.#copyInput(this.#inputs[slot], input);
    this.#run(slot);
    this.#pending++;
    return this.#acknowledged + this.#pending;
  }

  /** The input with this number, while it is pending. */
  inputAt(number: number): Input | undefined {
    const slot = number - this.#acknowledged - 1;
    return slot >= 0 && slot < this.#pending ? this.#inputs[slot] : undefined;
  }

  /** The latest prediction for the state after this input. At `acknowledged` it is the authority's own state. */
  predictedAt(number: number): State | undefined {
    const slot = number - this.#acknowledged;
    return slot >= 0 && slot <= this.#pending ? this.#states[slot] : undefined;
  }

  /** Takes the authority's state after input `acknowledged` and replays the later ones. Older news is ignored. */
  reconcile(authoritative: State, acknowledged: number): Reconciliation<State> {
    const seen = this.state;
    const done = this.#newlyAcknowledged(acknowledged);
    if (done >= 0) {
      // Trading the newest slot for the spare keeps `seen` intact through the replay, without a copy.
      this.#states[this.#pending] = this.#spare;
      this.#spare = seen;
      this.#acknowledged = acknowledged;
      this.#pending -= done;
      this.#rebase(authoritative);
      moveDown(this.#inputs, done, this.#pending);
      for (let slot = 0; slot < this.#pending; slot++) this.#run(slot);
    }
    this.#result.seen = seen;
    this.#result.settled = this.state;
    return this.#result;
  }

  /** @internal In place of `reconcile`, where you know that the prediction was right and a replay would change nothing. */
  confirm(acknowledged: number): void {
    const done = this.#newlyAcknowledged(acknowledged);
    if (done <= 0) return;
    this.#acknowledged = acknowledged;
    this.#pending -= done;
    moveDown(this.#inputs, done, this.#pending);
    moveDown(this.#states, done, this.#pending + 1);
  }

  /** Drops every pending input and starts again from `state`, as after a reconnect. */
  reset(state: State, nextNumber: number): void {
    this.#acknowledged = requireInteger("nextNumber", nextNumber, 0) - 1;
    this.#pending = 0;
    this.#rebase(state);
  }

  #newlyAcknowledged(acknowledged: number): number {
    if (Number.isInteger(acknowledged) && acknowledged < this.nextNumber) return acknowledged - this.#acknowledged;
    throw new RangeError(
      `acknowledged must be a whole number below nextNumber (${this.nextNumber}); got ${acknowledged}. ` +
        "Use reset() to jump ahead.",
    );
  }

  #rebase(state: State): void {
    // A caller may hand back one of our own states, and a `copy` need not cope with copying onto itself.
    if (this.#states[0] !== state) this.#states[0] = this.#copy(this.#states[0], state);
  }

  #run(slot: number): void {
    const states = this.#states;
    const start = this.#copy(states[slot + 1], states[slot] as State);
    const next = this.#advance(start, this.#inputs[slot] as Input, this.#acknowledged + slot + 1);
    if (next === undefined) throw new TypeError("advance returned nothing. End it with `return state`.");
    states[slot + 1] = next;
  }
}
