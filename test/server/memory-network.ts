import { createServer } from "node:http";
import { Duplex } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { VirtualClock } from "tickproof";
import { WebSocket } from "ws";

/** Bytes and promises move between two steps of the clock, so a step is also the network's delay. */
const STEP_MS = 4;
/** In real time, because a condition may wait for a file. It only ends a test that hangs. */
const GIVE_UP_MS = 30_000;

/** Two ends of a connection. As with TCP, an end that is destroyed still delivers what it had written. */
function socketPair() {
  const ends = [0, 1].map(
    (side) =>
      new Duplex({
        read() {},
        write(chunk, _encoding, done) {
          const copy = Buffer.from(chunk);
          process.nextTick(() => ends[1 - side].push(copy));
          done();
        },
        final(done) {
          process.nextTick(() => ends[1 - side].push(null));
          done();
        },
        destroy(error, done) {
          process.nextTick(() => ends[1 - side].push(null));
          done(error);
        },
      }),
  );
  return ends.map((end) => Object.assign(end, { remoteAddress: "127.0.0.1" }));
}

/** Real HTTP servers and WebSockets on a virtual clock, joined by streams in memory. Nothing opens a port. */
export class MemoryNetwork {
  readonly clock = new VirtualClock();
  readonly WebSocket;
  readonly #servers = new Map();

  constructor() {
    const createConnection = ({ host }) => {
      const [near, far] = socketPair();
      this.#servers.get(host).emit("connection", far);
      return near;
    };
    this.WebSocket = class extends WebSocket {
      constructor(url, options = {}) {
        super(url, { ...options, createConnection });
      }
    };
  }

  /** Adds an HTTP server, which this network's `WebSocket` reaches at `origin`. */
  addServer() {
    const [http, host] = [createServer(), `server-${this.#servers.size}.invalid`];
    this.#servers.set(host, http);
    return { http, origin: `http://${host}` };
  }

  /** Runs the clock to exactly this time, and delivers all that was sent by then. */
  async runUntil(timeMs) {
    await nextTurn();
    while (this.clock.now() < timeMs) {
      this.clock.runUntil(Math.min(timeMs, this.clock.now() + STEP_MS));
      await nextTurn();
    }
  }

  /** Runs the clock until `condition` is truthy, and returns it. */
  async until(condition) {
    for (const giveUpAtMs = performance.now() + GIVE_UP_MS; performance.now() < giveUpAtMs; ) {
      await nextTurn();
      const result = await condition();
      if (result) return result;
      this.clock.advance(STEP_MS);
    }
    throw new Error(`Still false after ${this.clock.now()} ms of virtual time: ${condition}`);
  }
}
