import { deriveSeed } from "../../math/random.js";
import { type Bottlenecks, createBottlenecks } from "../../transport/simulated/bottleneck.js";
import { NETWORKS, type Network } from "../../transport/simulated/network.js";
import {
  type FateListener,
  SimulatedLink,
  type SimulatedLinkOptions,
} from "../../transport/simulated/simulated-link.js";

/** The network that is imposed on one client, across all of its links. */
export class ClientNetwork {
  /** Its newest link. */
  link: SimulatedLink | undefined;
  /** The listener that each new link is given. */
  onFate: FateListener | null = null;
  #options: SimulatedLinkOptions;
  readonly #seat: number;
  /** They outlast a reconnect, as the queues of a real client's router do. */
  readonly #bottlenecks: Bottlenecks;
  /** When the outage in each direction ends, in true time. An outage outlasts a reconnect. */
  readonly #cutUntilMs = { up: 0, down: 0 };
  #links = 0;

  /** The options' seed is the match's. */
  constructor(seat: number, options: SimulatedLinkOptions & { network: Network }) {
    this.#seat = seat;
    this.#options = options;
    this.#bottlenecks = createBottlenecks(options.network, deriveSeed(options.seed, `bottleneck ${seat}`));
  }

  /** Whether either direction is in a dip of its bandwidth. */
  get isDipping(): boolean {
    const nowMs = this.#options.clock.now();
    return this.#bottlenecks.up.bandwidth.isDippingAt(nowMs) || this.#bottlenecks.down.bandwidth.isDippingAt(nowMs);
  }

  /** A new link, under the conditions of the moment. */
  dial(): SimulatedLink {
    const { clock, seed } = this.#options;
    const bottlenecks = this.#bottlenecks;
    bottlenecks.up.dropBacklog(clock.now());
    bottlenecks.down.dropBacklog(clock.now());
    const link = new SimulatedLink({
      ...this.#options,
      bottlenecks,
      seed: deriveSeed(seed, `link ${this.#seat} ${this.#links++}`),
    });
    for (const direction of ["up", "down"] as const) {
      const leftMs = this.#cutUntilMs[direction] - clock.now();
      if (leftMs > 0) link.cut(direction, leftMs);
    }
    link.onFate = this.onFate;
    this.link = link;
    return link;
  }

  /** Changes the conditions of its link, and of those to come. */
  set(network: Network): void {
    this.#options = { ...this.#options, network };
    this.link?.setNetwork(network);
  }

  /** Loses, or on a stream holds up, everything in one direction for a while. 0 ends that. */
  cut(direction: "up" | "down", durationMs: number): void {
    this.#cutUntilMs[direction] = this.#options.clock.now() + durationMs;
    this.link?.cut(direction, durationMs);
  }

  /** Makes its newest link perfect, and ends any outage there. Links to come are as before. */
  healLink(): void {
    this.link?.setNetwork(NETWORKS.perfect);
    this.link?.cut("up", 0);
    this.link?.cut("down", 0);
  }

  /** Makes it perfect, and ends any outage. */
  heal(): void {
    this.set(NETWORKS.perfect);
    this.cut("up", 0);
    this.cut("down", 0);
  }
}
