import { Machine } from "../../virtual/core/machine.js";
import type { Adapter } from "../../virtual/network/network.js";
import type { Started } from "../../virtual/program/platform.js";
import { SeatHealth, type SeatHealthData } from "../results/seat-health.js";

/** The server or one client of a match. */
export class Participant {
  /** Null for the server, as is `profile`. */
  readonly seat: number | null;
  readonly profile: string | null;
  readonly health = new SeatHealth();
  /** Undefined until its program has been started. */
  started: Started | undefined;
  /** Whether the player has left for good. */
  hasLeft = false;
  /** One for each time that its page was loaded. */
  readonly #adapters: Adapter[] = [];
  #startedAtMs: number | undefined;
  #haltedAtMs: number | undefined;

  constructor(adapter: Adapter, seat: number | null, profile: string | null) {
    this.seat = seat;
    this.profile = profile;
    this.#take(adapter);
  }

  get adapter(): Adapter {
    return this.#adapters.at(-1) as Adapter;
  }

  get machine(): Machine {
    return this.adapter.machine;
  }

  /** Its name within a sentence. */
  get label(): string {
    return this.seat === null ? "the server" : this.machine.name;
  }

  start(started: Started): void {
    this.started = started;
    this.#startedAtMs ??= this.machine.world.nowMs;
  }

  /** Moves to a fresh machine, behind the same link. */
  renew(): void {
    const { network, machine, cutUntilMs } = this.adapter;
    machine.halt();
    this.#take(network.attach(new Machine(machine.world, machine.name, machine.clockRate, machine)));
    Object.assign(this.adapter.cutUntilMs, cutUntilMs);
  }

  /** Its figures for the time in which it ran. */
  healthData(): SeatHealthData {
    const endMs = this.#haltedAtMs ?? this.machine.world.nowMs;
    const { counts } = this.health;
    counts.seatedTicks = Math.round(endMs - (this.#startedAtMs ?? endMs));
    counts.bytesUp = this.#adapters.reduce((sum, { bytes }) => sum + bytes.up, 0);
    counts.bytesDown = this.#adapters.reduce((sum, { bytes }) => sum + bytes.down, 0);
    return this.health.toData();
  }

  #take(adapter: Adapter): void {
    this.#adapters.push(adapter);
    this.#haltedAtMs = undefined;
    if (this.seat !== null) adapter.onRoundTrip = (roundTripMs) => this.health.summaries.rttMs.add(roundTripMs);
    adapter.machine.onHalt(() => {
      this.#haltedAtMs = adapter.machine.world.nowMs;
    });
  }
}
