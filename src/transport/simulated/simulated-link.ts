// A seeded bad network between two ends in one process. Its streams have no congestion control of their own, so it is
// the wrong choice for learning how much real TCP carries under loss.

import type { Clock } from "../../kit/clock.js";
import type { MachineClock } from "../../kit/machine-clock.js";
import { requireDuration } from "../../kit/require-number.js";
import { deriveSeed } from "../../math/random.js";
import { requireKnownOptions } from "../../text/known-options.js";
import type { Link } from "../link.js";
import { type Bottlenecks, createBottlenecks, type Direction } from "./bottleneck.js";
import { PacketFaults, Stalls } from "./faults.js";
import { type Network, type NetworkName, resolveNetwork } from "./network.js";
import {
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
  /** The conditions, or the name of a built-in network. */
  network: Network | NetworkName;
  /** Decides every fault. */
  seed: number;
  /** @internal The client's machine. While it is paused, its packets wait in a bounded buffer. */
  clientClock?: MachineClock;
  /** @internal The server's machine, likewise. */
  serverClock?: MachineClock;
  /** @internal Those of the client's earlier links, with what still waits in them. */
  bottlenecks?: Bottlenecks;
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

  readonly #seed: number;
  readonly #medium: Medium;
  readonly #up: SimulatedPath;
  readonly #down: SimulatedPath;

  constructor(given: SimulatedLinkOptions) {
    const { clientClock, serverClock, bottlenecks: shared, ...options } = given;
    requireKnownOptions("SimulatedLink", options, ["clock", "network", "seed"]);
    const { clock, seed } = options;
    const network = resolveNetwork(options.network, seed);
    const isStream = network.ordered === true;
    const bottlenecks = shared ?? createBottlenecks(network, seed);
    this.#seed = seed;
    this.#medium = { clock, isStream, stalls: new Stalls(seed), hooks: this };
    const client = new SimulatedEnd(() => this.#up);
    const server = new SimulatedEnd(() => this.#down);
    const breakStream = (): void => {
      this.#up.sendClose();
      this.#down.sendClose();
    };
    const path = (direction: Direction, end: SimulatedEnd, machine: MachineClock | undefined): SimulatedPath => {
      const faults = new PacketFaults(deriveSeed(seed, direction));
      return new SimulatedPath(direction, this.#medium, faults, bottlenecks[direction], { end, machine }, breakStream);
    };
    this.#up = path("up", server, serverClock);
    this.#down = path("down", client, clientClock);
    this.client = client;
    this.server = server;
    this.stats = { up: this.#up.stats, down: this.#down.stats };
    this.#configure(network);
  }

  /**
   * Changes the conditions for packets sent from now on. Those in flight still arrive, those in a queue leave it at the
   * new rate, and a cut goes on. A stream stays a stream and a datagram link a datagram link, whatever `ordered` says,
   * so any link can heal to `perfect`.
   */
  setNetwork(network: Network | NetworkName): void {
    this.#configure(resolveNetwork(network, this.#seed));
  }

  /** Cuts one direction: datagrams sent meanwhile are lost, and a stream stalls. A duration of 0 ends the cut. */
  cut(direction: Direction, durationMs: number): void {
    if (direction !== "up" && direction !== "down") {
      throw new RangeError(`direction must be "up" (client to server) or "down"; got ${direction}.`);
    }
    (direction === "up" ? this.#up : this.#down).cut(requireDuration("durationMs", durationMs));
  }

  #configure(network: Network): void {
    this.#medium.stalls.configure(network, this.#medium.clock.now());
    this.#up.configure(network);
    this.#down.configure(network);
  }
}
