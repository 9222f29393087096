import type { GameClient } from "../client/game-client.js";
import type { Clock } from "../kit/clock.js";
import { NETWORKS, type Network } from "../transport/simulated/network.js";
import { SimulatedLink } from "../transport/simulated/simulated-link.js";

/** How long the outage lasts: well past the 500 ms after which the server fills in, and short of a timeout. */
export const OUTAGE_MS = 2000;

/** What a slider sets. */
export type Knob = "rttMs" | "jitterMs" | "lossPct";

/** Worsens one client's network, on top of the real one. Until it is used, packets do not pass through it. */
export class Trouble {
  /** What is being added. */
  network: Network = NETWORKS.perfect;
  readonly #client: GameClient;
  readonly #clock: Clock;
  #seed: number;
  #link: SimulatedLink | null = null;
  #isDiverted = false;
  #isStream = false;
  #outageEndsAtMs = Number.NEGATIVE_INFINITY;

  constructor(client: GameClient, clock: Clock, seed: number) {
    this.#client = client;
    this.#clock = clock;
    this.#seed = seed;
  }

  get outageLeftMs(): number {
    return Math.max(0, this.#outageEndsAtMs - this.#clock.now());
  }

  /** Each thing that is being done to the network, in a few words. */
  get summary(): string[] {
    const { rttMs, jitterMs, lossPct, stallMs, downBytesPerSec } = this.network;
    return [
      this.outageLeftMs > 0 && "outage",
      rttMs && `+${rttMs} ms`,
      jitterMs && `±${jitterMs} ms`,
      lossPct && `${lossPct}% loss`,
      stallMs && "stalls",
      downBytesPerSec && `${downBytesPerSec / 1000} kB/s`,
    ].filter((part) => typeof part === "string");
  }

  choose(network: Network): void {
    this.network = network;
    this.#apply();
  }

  /** Sets one figure. Jitter cannot exceed the added round trip, so either drags the other along. */
  turn(knob: Knob, value: number): void {
    const turned: Network = { ...this.network, [knob]: value };
    const { rttMs, jitterMs = 0, lossPct = 0, ordered } = turned;
    // A preset's bursts, stalls and bandwidth have no slider, so they would linger unseen.
    this.choose({
      rttMs: knob === "jitterMs" ? Math.max(rttMs, jitterMs) : rttMs,
      jitterMs: knob === "rttMs" ? Math.min(rttMs, jitterMs) : jitterMs,
      lossPct,
      ordered: ordered === true && lossPct > 0,
    });
  }

  /** Lets nothing through, either way, for `OUTAGE_MS`. */
  cut(): void {
    this.#outageEndsAtMs = this.#clock.now() + OUTAGE_MS;
    this.#apply();
  }

  /** Closes the connection. The client dials again by itself. */
  drop(): void {
    this.#client.driver.reconnect();
  }

  /** Gives the client its real network back. */
  reset(): void {
    this.#outageEndsAtMs = Number.NEGATIVE_INFINITY;
    this.choose(NETWORKS.perfect);
  }

  /** Keeps up with the transport, which can change in the middle of a connection. */
  follow(): void {
    if (this.#isDiverted && this.#isStream !== this.isStream) this.#apply();
  }

  /** Whether loss shows as delay, as it does on a WebSocket, which never drops or reorders. */
  get isStream(): boolean {
    return this.network.ordered === true || this.#client.link?.transport === "websocket";
  }

  #apply(): void {
    const isOn = this.summary.length > 0;
    if (isOn && this.#link !== null && this.#isStream === this.isStream) {
      this.#link.setNetwork(this.#fitted());
      this.#cutFor(this.outageLeftMs);
    } else if (isOn || this.#isDiverted) {
      // This releases the packets that an outage was holding back.
      this.#cutFor(0);
      this.#link = null;
      this.#isDiverted = isOn;
      this.#client.divert(() => (isOn ? this.#open() : null));
    }
  }

  /** Called again for each new connection, which may be of the other transport. */
  #open(): SimulatedLink {
    this.#isStream = this.isStream;
    this.#link = new SimulatedLink({ clock: this.#clock, network: this.#fitted(), seed: this.#seed++ });
    this.#cutFor(this.outageLeftMs);
    return this.#link;
  }

  #fitted(): Network {
    return this.#isStream ? { ...this.network, ordered: true, reorder: false, duplicatePct: 0 } : this.network;
  }

  #cutFor(durationMs: number): void {
    this.#link?.cut("up", durationMs);
    this.#link?.cut("down", durationMs);
  }
}
