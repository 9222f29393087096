// Follows the server's assignments, so that a change to a seat's state between two steps has its line and its events.
import type { Place } from "./instrument.js";
import type { Moment, ServerHistory, Touch } from "./server-history.js";

/** A state that replaces another has its line if the server stored no more objects than this before it stepped it. */
const MAX_STORED = 8192;

export class WriteWatch<Seat extends { readonly history: ServerHistory }> {
  readonly #nowMs: () => number;
  /** The objects that make up each seat's state, and the seat of each object. */
  readonly #parts = new Map<Seat, readonly object[]>();
  readonly #owners = new Map<unknown, Seat>();
  /** The line that last stored each object, in two generations. A WeakMap would slow the collector down. */
  #stored = new Map<unknown, Touch>();
  #storedEarlier = new Map<unknown, Touch>();
  #moment: Moment = { atMs: -1, events: [] };

  constructor(nowMs: () => number) {
    this.#nowMs = nowMs;
  }

  readonly storedAt = (value: unknown): Touch | undefined => this.#stored.get(value) ?? this.#storedEarlier.get(value);

  ownerOf(value: unknown): Seat | undefined {
    return this.#owners.get(value);
  }

  /** Notes which objects make up a seat's state. */
  own(seat: Seat, parts: readonly object[]): void {
    const known = this.#parts.get(seat) ?? [];
    if (parts.length === known.length && parts.every((part, index) => part === known[index])) return;
    for (const part of known) this.#owners.delete(part);
    for (const part of parts) this.#owners.set(part, seat);
    this.#parts.set(seat, parts);
  }

  writes(place: Place, target: object): void {
    this.#owners.get(target)?.history.touch({ place, target, moment: this.#now() });
  }

  stores(place: Place, target: object): void {
    // What the step has just returned is no replacement.
    if (this.#owners.has(target)) return;
    if (this.#stored.size === MAX_STORED) [this.#storedEarlier, this.#stored] = [this.#stored, new Map()];
    this.#stored.set(target, { place, target, moment: this.#now() });
  }

  emitted(name: string): void {
    this.#now().events.push(name);
  }

  #now(): Moment {
    const atMs = this.#nowMs();
    if (this.#moment.atMs !== atMs) this.#moment = { atMs, events: [] };
    return this.#moment;
  }
}
