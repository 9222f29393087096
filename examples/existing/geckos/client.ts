import geckos, { type ClientChannel } from "@geckos.io/client";
import { probe } from "tickproof/probe";
import { type Input, Kart, type Snapshot } from "./rules.js";

const INPUTS_PER_PACKET = 6;
const MAX_PENDING = 120;
/** A connection that has been silent for this long is replaced. */
const SILENCE_MS = 5000;

/** A connection to the race, which predicts its own kart. */
export class Client {
  /** Undefined until the server has spoken. */
  kart: Kart | undefined;
  readonly #port: number;
  #channel: ClientChannel | undefined;
  #pending: Input[] = [];
  #seq = 0;
  #newestTick = 0;
  #heardAtMs = 0;

  constructor(port: number) {
    this.#port = port;
    this.#connect();
    setInterval(() => {
      if (performance.now() - this.#heardAtMs > SILENCE_MS) this.#connect();
    }, 1000);
  }

  /** Call it once a tick, with the controls that are held. */
  play(steer: number, throttle: boolean): void {
    if (this.kart === undefined) return;
    const input = probe.input({ seq: ++this.#seq, steer, throttle });
    if (this.#pending.push(input) > MAX_PENDING) this.#pending.shift();
    this.#channel?.emit("inputs", this.#pending.slice(-INPUTS_PER_PACKET));
    this.kart.step(input);
  }

  #connect(): void {
    // geckos can close only a channel that has connected.
    if (this.kart !== undefined) this.#channel?.close();
    this.kart = undefined;
    this.#pending = [];
    this.#seq = 0;
    this.#heardAtMs = performance.now();
    const channel = geckos({ port: this.#port });
    this.#channel = channel;
    channel.onConnect((error) => {
      if (error) console.log(`Could not connect: ${error.message}`);
      else if (channel !== this.#channel) channel.close();
      else channel.on("state", (snapshot) => this.#reconcile(snapshot as Snapshot));
    });
  }

  /** Goes back to the server's kart, and plays the inputs that the server has yet to see. */
  #reconcile({ tick, drivers }: Snapshot): void {
    const me = drivers[String(this.#channel?.id)];
    if (me === undefined || (tick <= this.#newestTick && probe.settings.variant !== "any-snapshot")) return;
    this.#newestTick = tick;
    this.#heardAtMs = performance.now();
    this.#pending = this.#pending.filter(({ seq }) => seq > me.ack);
    this.kart = Object.assign(new Kart(), me.kart);
    for (const input of this.#pending) this.kart.step(input);
  }
}
