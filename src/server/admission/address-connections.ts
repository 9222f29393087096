import type { Limits } from "../limits.js";
import { DENIALS, type Denial } from "../refusals.js";
import { AddressBuckets } from "../token-bucket.js";

/** Keeps each address within `connectsPerMin` and `connectionsPerAddress`. */
export class AddressConnections {
  readonly #mostOpen: number;
  readonly #connects: AddressBuckets;
  readonly #open = new Map<string, number>();

  constructor(limits: Limits) {
    this.#mostOpen = limits.connectionsPerAddress;
    this.#connects = new AddressBuckets(limits.connectsPerMin);
  }

  /** Counts an attempt to connect, and returns the refusal if it is one too many. */
  attempt(key: string, nowMs: number): Denial | undefined {
    return this.#connects.of(key).take(nowMs) ? this.checkOpen(key) : DENIALS.connectsPerMin;
  }

  /** Returns the refusal if an address already has as many open connections as it may. */
  checkOpen(key: string): Denial | undefined {
    return (this.#open.get(key) ?? 0) >= this.#mostOpen ? DENIALS.connectionsPerAddress : undefined;
  }

  /** Counts a connection until its socket closes. */
  add(key: string, socket: { once(event: "close", listener: () => void): unknown }): void {
    const open = this.#open;
    open.set(key, (open.get(key) ?? 0) + 1);
    socket.once("close", () => {
      const left = (open.get(key) as number) - 1;
      if (left === 0) open.delete(key);
      else open.set(key, left);
    });
  }
}
