// The production room and its guests, on virtual time and over simulated wifi. Only the clock and the sockets stand in.
import { EventEmitter } from "node:events";
import { ClientDriver } from "../../dist/client/driver.js";
import { modelOf } from "../../dist/game/model.js";
import { createRandom, SimulatedLink, VirtualClock } from "../../dist/index.js";
import { BotPlayer } from "../../dist/netcode/bot-player.js";
import { followAny } from "../../dist/netcode/follow-any.js";
import { Guest } from "../../dist/server/admission/guest.js";
import { updateGauges } from "../../dist/server/gauges.js";
import { newContext } from "../../dist/server/rooms/context.js";
import { Rooms } from "../../dist/server/rooms/rooms.js";
import { AddressBuckets } from "../../dist/server/token-bucket.js";
import { ADMISSION_VERSION } from "../../dist/transport/admission.js";
import { NETWORKS } from "../../dist/transport/simulated/network.js";

/** What a guest needs of a WebSocket, on one end of a simulated link. */
class Socket extends EventEmitter {
  OPEN = 1;
  CLOSED = 3;
  readyState = this.OPEN;
  bufferedAmount = 0;

  constructor(link, outbox) {
    super();
    this.link = link;
    this.outbox = outbox;
  }

  send(data) {
    if (typeof data !== "string") this.outbox.push([this.link, data]);
  }

  ping() {}

  close() {
    this.readyState = this.CLOSED;
    this.link.close();
    this.emit("close");
  }
}

export class VirtualRoom {
  clock = new VirtualClock();
  /** Real time spent in the server's ticks and packets, without that of the clients and the links. */
  serverMs = 0;
  sentBytes = 0;
  /** Told of each packet that reaches the server, with the number of its link, from 0. */
  onPacket = null;
  #random = createRandom(1);
  #outbox = [];
  #links = 0;

  /** `config` is a project's, or just `{ game }`. */
  constructor(config, settings, { startWith } = {}) {
    const clock = { now: () => this.clock.now(), timer: (callback) => this.clock.timer(() => this.#timed(callback)) };
    this.config = config;
    this.context = newContext({ game: config.game, metrics: config.metrics, onError: fail }, { clock });
    this.rooms = new Rooms(this.context);
    const match = { moveSeed: 1, stepSeed: 2, settings: this.context.model.resolveSettings(settings) };
    this.room = this.rooms.create({ settings: [settings], tags: {}, isListed: false }, { match, startWith });
  }

  /** Adds a client that is played by the project's bot, and returns its driver. It may run another copy of the project. */
  join(config = this.config) {
    const model = modelOf(config.game);
    const bot = new BotPlayer(config, model, 0, Math.floor(this.#random() * 2 ** 31));
    const client = new ClientDriver({
      model,
      clock: this.clock,
      random: this.#random,
      follow: followAny,
      join: bot.join(),
      dial: (opened) => opened(this.#dial()),
      input: () => bot.input(client.end),
      listener: { event: (event) => bot.hear(event), refused: ({ message }) => fail(new Error(message)) },
      onError: fail,
    });
    return client;
  }

  /** The clock's heap still points at timers that are done, and through them at clients. This writes over those. */
  forgetTimers() {
    const timers = Array.from({ length: 1024 }, () => this.clock.timer(fail));
    for (const timer of timers) timer.at(Number.MAX_SAFE_INTEGER);
    for (const timer of timers) timer.cancel();
  }

  /** The server's Prometheus text. */
  scrape() {
    updateGauges(this.context.metrics, [this.room], this.room.guests);
    return this.context.metrics.registry.metrics();
  }

  /** Lets a guest in over the server's end of a link. */
  accept(link) {
    const { context, rooms } = this;
    const number = this.#links++;
    const socket = new Socket(link, this.#outbox);
    new Guest({ context, rooms, recordings: new AddressBuckets(1), datagrams() {} }, socket, {
      address: "127.0.0.1",
    });
    const enter = { type: "enter", door: ADMISSION_VERSION, room: this.room.code };
    socket.emit("message", Buffer.from(JSON.stringify(enter)), false);
    link.onClose = () => socket.close();
    link.onPacket = (packet) => {
      const data = Buffer.from(packet);
      this.onPacket?.(number, data);
      this.#timed(() => socket.emit("message", data, true));
    };
  }

  #dial() {
    const { client, server } = new SimulatedLink({ clock: this.clock, network: NETWORKS.wifi, seed: this.#links + 1 });
    this.accept(server);
    return client;
  }

  #timed(action) {
    const startMs = performance.now();
    action();
    this.serverMs += performance.now() - startMs;
    for (const [link, packet] of this.#outbox.splice(0)) {
      this.sentBytes += packet.length;
      link.send(packet);
    }
  }
}

function fail(error) {
  throw error;
}
