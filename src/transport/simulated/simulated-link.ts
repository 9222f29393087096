// A seeded bad network between two ends in one process. It has no bandwidth and no congestion control, so it is the
// wrong choice for learning how much a real link can carry.

import type { Clock } from "../../kit/clock.js";
import type { MachineClock } from "../../kit/machine-clock.js";
import { requireDuration } from "../../kit/require-number.js";
import { deriveSeed } from "../../math/random.js";
import { requireKnownOptions } from "../../text/known-options.js";
import type { Link } from "../link.js";
import { PacketFaults, Stalls } from "./faults.js";
import { checkNetwork, type Network } from "./network.js";
import {
  type Direction,
  type FateListener,
  type LinkStats,
  type Medium,
  type PacketFilter,
  SimulatedEnd,
  SimulatedPath,
} from "./simulated-path.js";

export type { Direction, FateListener, LinkStats, PacketFilter };

/** Settings of a {@link SimulatedLink}. */
export interface SimulatedLinkOptions {
  /** The true time, in which delays are measured. */
  clock: Clock;
  network: Network;
  /** Decides every fault. */
  seed: number;
  /** @internal The client's machine. While it is paused, its packets wait in a bounded buffer. */
  clientClock?: MachineClock;
  /** @internal The server's machine, likewise. */
  serverClock?: MachineClock;
}

/** Two {@link Link} ends with a simulated network between them. Packets arrive from a timer, never inside `send`. */
export class SimulatedLink {
  readonly client: Link;
  readonly server: Link;
  readonly stats: { readonly up: Readonly<LinkStats>; readonly down: Readonly<LinkStats> };
  /** Scripts faults for single packets. On a stream, "drop" costs a retransmission and "duplicate" does nothing. */
  filter: PacketFilter | null = null;
  /** @internal Observes what becomes of each packet, in true time. */
  onFate: FateListener | null = null;

  readonly #medium: Medium;
  readonly #up: SimulatedPath;
  readonly #down: SimulatedPath;

  constructor(given: SimulatedLinkOptions) {
    const { clientClock, serverClock, ...options } = given;
    requireKnownOptions("SimulatedLink", options, ["clock", "network", "seed"]);
    const { clock, network, seed } = options;
    const isStream = checkNetwork("network", network).ordered === true;
    this.#medium = { clock, isStream, stalls: new Stalls(seed), hooks: this };
    const client = new SimulatedEnd(() => this.#up);
    const server = new SimulatedEnd(() => this.#down);
    const breakStream = (): void => {
      this.#up.sendClose();
      this.#down.sendClose();
    };
    const path = (direction: Direction, end: SimulatedEnd, machine: MachineClock | undefined): SimulatedPath => {
      const faults = new PacketFaults(deriveSeed(seed, direction));
      return new SimulatedPath(direction, this.#medium, faults, { end, machine }, breakStream);
    };
    this.#up = path("up", server, serverClock);
    this.#down = path("down", client, clientClock);
    this.client = client;
    this.server = server;
    this.stats = { up: this.#up.stats, down: this.#down.stats };
    this.setNetwork(network);
  }

  /**
   * Changes the conditions for packets sent from now on. Those in flight still arrive, and a cut goes on. A stream
   * stays a stream and a datagram link a datagram link, whatever `ordered` says, so any link can heal to `perfect`.
   */
  setNetwork(network: Network): void {
    const checked = checkNetwork("network", network);
    this.#medium.stalls.configure(checked, this.#medium.clock.now());
    this.#up.faults.configure(checked);
    this.#down.faults.configure(checked);
  }

  /** Cuts one direction: datagrams sent meanwhile are lost, and a stream stalls. A duration of 0 ends the cut. */
  cut(direction: Direction, durationMs: number): void {
    if (direction !== "up" && direction !== "down") {
      throw new RangeError(`direction must be "up" (client to server) or "down"; got ${direction}.`);
    }
    (direction === "up" ? this.#up : this.#down).cut(requireDuration("durationMs", durationMs));
  }
}
