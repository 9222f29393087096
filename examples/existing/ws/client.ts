import { probe } from "tickproof/probe";
import { WebSocket } from "ws";
import { type Input, type Runner, type Snapshot, step } from "./rules.js";

const RETRY_MS = 500;
/** With this many inputs unanswered, the client waits for the server. */
const MAX_PENDING = 120;

/** A connection to the game, which predicts its own runner. */
export class Client {
  /** Both are undefined until the server has spoken. */
  runner: Runner | undefined;
  snapshot: Snapshot | undefined;
  #socket: WebSocket;
  #pending: Input[] = [];
  #seq = 0;

  constructor(url: string) {
    this.#socket = this.#connect(url);
  }

  /** Call it once a tick, with the keys that are held. */
  play(dx: number, dy: number): void {
    if (this.runner === undefined || this.#pending.length >= MAX_PENDING) return;
    const input = probe.input({ seq: ++this.#seq, dx, dy });
    this.#socket.send(JSON.stringify(input));
    this.#pending.push(input);
    this.runner = step(this.runner, input);
  }

  #connect(url: string): WebSocket {
    const socket = new WebSocket(url);
    socket.on("message", (data) => this.#reconcile(JSON.parse(String(data))));
    socket.on("error", (error) => console.log(error.message));
    socket.on("close", () => {
      this.runner = this.snapshot = undefined;
      this.#pending = [];
      setTimeout(() => {
        this.#socket = this.#connect(url);
      }, RETRY_MS);
    });
    return socket;
  }

  /** Goes back to the server's runner, and plays the inputs that the server has yet to see. */
  #reconcile(snapshot: Snapshot): void {
    this.snapshot = snapshot;
    this.#pending = this.#pending.filter(({ seq }) => seq > snapshot.ack);
    this.runner = snapshot.you;
    for (const input of this.#pending) this.runner = step(this.runner, input);
  }
}
