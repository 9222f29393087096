import { BotPlayer } from "../../netcode/bot-player.js";
import { ClientEnd } from "../../netcode/client-end.js";
import { followAny } from "../../netcode/follow-any.js";
import type { ServerEnd } from "../../netcode/server-end.js";
import type { Connection } from "../../netcode/session/connection.js";
import { randomClientId, randomSeed } from "../secrets.js";
import type { ServerContext } from "./context.js";

/** A bot in a live room. It is a client like any other, so it sees no more than a person would. */
export class RoomBot {
  readonly connection: Connection;
  readonly #context: ServerContext;
  readonly #server: ServerEnd;
  readonly #player: BotPlayer;
  readonly #end: ClientEnd;
  /** What the last tick sent. It is read after that tick, since neither end can be entered while it is writing. */
  readonly #inbox: Uint8Array[] = [];
  #nowMs = 0;

  /** With a `token`, it takes the seat that a bot had in the last match. */
  constructor(context: ServerContext, server: ServerEnd, seat: number, token = "") {
    const { model, options } = context;
    this.#context = context;
    this.#server = server;
    this.#player = new BotPlayer({ ...options.bots, game: options.game }, model, seat, randomSeed());
    const hello = { clientId: randomClientId(), token, spectator: false, join: this.#player.join() };
    this.#end = new ClientEnd(model, hello, { event: (event) => this.#player.hear(event) }, undefined, followAny);
    this.connection = server.open(
      { send: (packet) => this.#inbox.push(packet.slice()), close() {}, backlogBytes: 0 },
      seat,
    );
  }

  /** Takes the seat. */
  sit(nowMs: number): void {
    const send = (packet: Uint8Array): void => void this.#server.receive(this.connection, packet, this.#nowMs);
    this.#nowMs = nowMs;
    this.#end.connect({ send, close() {}, backlogBytes: 0 }, 0, nowMs);
  }

  /** Frees what its copy of the game holds outside the JavaScript heap. */
  release(): void {
    this.#end.follower.release?.();
  }

  /** Reads what has come, and sends one input. Throws what the bot or a rule throws. */
  tick(nowMs: number): void {
    const end = this.#end;
    this.#nowMs = nowMs;
    for (const packet of this.#inbox.splice(0)) end.receive(packet, nowMs);
    if (end.wantsInput) {
      end.input(this.#player.input(end), nowMs);
      if (this.#player.faults.length > 0)
        this.#context.metrics.valueFaults.inc({ kind: "bot" }, this.#player.faults.length);
    } else {
      end.follower.pass();
      end.flush(nowMs);
    }
  }
}
