import type { Machine } from "../../virtual/core/machine.js";
import type { Adapter } from "../../virtual/network/network.js";
import type { Started } from "../../virtual/program/platform.js";
import { SeatHealth, type SeatHealthData } from "../results/seat-health.js";

/** The server or one client of a match. */
export class Participant {
  readonly adapter: Adapter;
  readonly machine: Machine;
  /** Null for the server, as is `profile`. */
  readonly seat: number | null;
  readonly profile: string | null;
  readonly health = new SeatHealth();
  /** Undefined until its program has been started. */
  started: Started | undefined;
  #startedAtMs: number | undefined;
  #haltedAtMs: number | undefined;

  constructor(adapter: Adapter, seat: number | null, profile: string | null) {
    this.adapter = adapter;
    this.machine = adapter.machine;
    this.seat = seat;
    this.profile = profile;
    if (seat !== null) adapter.onRoundTrip = (roundTripMs) => this.health.summaries.rttMs.add(roundTripMs);
    this.machine.onHalt(() => {
      this.#haltedAtMs = this.machine.world.nowMs;
    });
  }

  /** Its name within a sentence. */
  get label(): string {
    return this.seat === null ? "the server" : this.machine.name;
  }

  start(started: Started): void {
    this.started = started;
    this.#startedAtMs = this.machine.world.nowMs;
  }

  /** Its figures for the time in which it ran. */
  healthData(): SeatHealthData {
    const endMs = this.#haltedAtMs ?? this.machine.world.nowMs;
    const { counts } = this.health;
    counts.seatedTicks = Math.round(endMs - (this.#startedAtMs ?? endMs));
    counts.bytesUp = this.adapter.bytes.up;
    counts.bytesDown = this.adapter.bytes.down;
    return this.health.toData();
  }
}
