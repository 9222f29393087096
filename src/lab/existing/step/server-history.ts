// What the server did to one seat's state: its calls of the step, and its writes between them.
import type { Site } from "../../../project/sites.js";
import type { Change } from "../../../schema/diff.js";
import type { Place } from "./instrument.js";
import { type Input, MEMORY_MS, type Turn } from "./ledger.js";
import type { Slots } from "./replayer.js";
import { changesBetween, fieldsOf, isSame, valueAt } from "./state-diff.js";

/** One call of the step. Its values are copies. */
export interface Call {
  readonly atMs: number;
  /** Undefined where the server made the input up. */
  readonly input: Input | undefined;
  readonly slots: Slots;
  readonly before: unknown;
  readonly after: unknown;
}

/** The events that the server emitted at one time. */
export interface Moment {
  readonly atMs: number;
  readonly events: string[];
}

/** A line of the server's that ran, and the object that it wrote to or stored. */
export interface Touch {
  readonly place: Place;
  readonly target: object;
  readonly moment: Moment;
}

export interface Write {
  readonly change: Change;
  readonly site: Site | undefined;
  readonly moment: Moment | undefined;
}

/** `index` counts a seat's entries, and `ack` is the input that the server had stepped last. */
export type Entry = { readonly index: number; readonly ack: number } & (
  | (Call & { readonly kind: "call"; readonly turn: Turn })
  | {
      readonly kind: "write" | "reset";
      /** The earliest time at which the state can have been `after`. */
      readonly atMs: number;
      readonly writes: readonly Write[];
      readonly after: unknown;
    }
);

/** The most lines that are remembered between two looks at a state. */
const MAX_TOUCHES = 256;

export class ServerHistory {
  /** The object that held the state after the last call. */
  live: unknown;
  /** The lines that wrote to it since it was last looked at. */
  readonly touches: Touch[] = [];
  /** Every field that the state has had. */
  readonly fields = new Set<string>();
  readonly #entries: Entry[] = [];
  /** For each input, the index of the first call that stepped it. */
  readonly #firstCalls = new Map<number, number>();
  #dropped = 0;
  #line: object | undefined;

  get last(): Entry | undefined {
    return this.#entries.at(-1);
  }

  get oldestIndex(): number {
    return this.#dropped;
  }

  at(index: number): Entry | undefined {
    return this.#entries[index - this.#dropped];
  }

  /** The index of the call that first stepped an input. */
  indexOf(number: number): number | undefined {
    return this.#firstCalls.get(number);
  }

  touch(touch: Touch): void {
    if (this.touches.push(touch) > MAX_TOUCHES) this.touches.shift();
  }

  /**
   * Notes how the state differs from the last that is known. `copy` is of `live`. `storedAt` gives the line that put an
   * object in its place, and `line` is the connection of the input that is about to be stepped.
   */
  look(live: unknown, copy: unknown, storedAt: (value: unknown) => Touch | undefined, line?: object): void {
    const { last } = this;
    const isNewPlayer = line !== undefined && line !== this.#line && live !== this.live;
    this.#line = line ?? this.#line;
    if (last === undefined || !isSame(last.after, copy)) {
      const changes = last === undefined ? [] : changesBetween(last.after, copy);
      const writes = changes.map((change) => {
        const touch = this.#touchOf(change, live, storedAt);
        return { change, site: touch?.place.site, moment: touch?.moment };
      });
      const kind = last === undefined || isNewPlayer ? "reset" : "write";
      this.#add({ kind, index: this.#nextIndex, ack: last?.ack ?? 0, atMs: last?.atMs ?? 0, writes, after: copy });
    }
    this.touches.length = 0;
  }

  addCall(call: Call, turn: Turn, live: unknown): void {
    const number = call.input?.number;
    const index = this.#nextIndex;
    if (number !== undefined && !this.#firstCalls.has(number)) this.#firstCalls.set(number, index);
    const ack = turn === "filled" ? (this.last?.ack ?? 0) : (number as number);
    const { atMs, input, slots, before, after } = call;
    this.#add({ kind: "call", index, ack, turn, atMs, input, slots, before, after });
    this.live = live;
  }

  get #nextIndex(): number {
    return this.#dropped + this.#entries.length;
  }

  #add(entry: Entry): void {
    const entries = this.#entries;
    entries.push(entry);
    for (const field of fieldsOf(entry.after)) this.fields.add(field);
    if ((entries[0] as Entry).atMs > entry.atMs - 1.5 * MEMORY_MS) return;
    const count = entries.findIndex(({ atMs }) => atMs > entry.atMs - MEMORY_MS);
    for (const old of entries.splice(0, count))
      if (old.kind === "call") this.#firstCalls.delete(old.input?.number ?? 0);
    this.#dropped += count;
  }

  /** The last line that wrote a changed place, or else the one that stored an object on the way to it. */
  #touchOf({ keys }: Change, live: unknown, storedAt: (value: unknown) => Touch | undefined): Touch | undefined {
    for (let depth = keys.length; depth >= 0; depth--) {
      const holder = valueAt(live, keys.slice(0, depth));
      const key = keys[depth];
      const touch = this.touches.findLast(
        ({ target, place: { field } }) =>
          target === holder && (field === undefined || key === undefined || field === key),
      );
      if (touch !== undefined) return touch;
    }
    return (live === this.live ? undefined : storedAt(live)) ?? this.touches.at(-1);
  }
}
