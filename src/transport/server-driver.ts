import type { Clock, Timer } from "../kit/clock.js";
import { FixedTimestep } from "../kit/fixed-timestep.js";
import { ServerEnd } from "../netcode/server-end.js";
import type { MatchOptions } from "../netcode/server-match.js";
import type { Connection } from "../netcode/session/connection.js";
import type { DropReason } from "../netcode/wire/protocol.js";
import type { Link } from "./link.js";

/** One wake runs ticks for at most this long, so that a slow room cannot starve the sockets and the other rooms. */
const MAX_WAKE_MS = 50;

/** What a `ServerDriver` needs from its machine. */
export interface ServerDriverOptions extends MatchOptions {
  readonly clock: Clock;
  /** Ticks fall on whole multiples of their length, so that all the drivers of one clock are due together. */
  readonly inStep?: boolean;
  /** Called before the ticks of a wake-up, for handing over packets that were held. */
  readonly beforeTicks?: () => void;
  /** Called after each tick, also while the match waits or is over, with the time at which that tick began. */
  readonly afterTick?: (startedAtMs: number) => void;
  /** A rule or a callback threw, and the driver has stopped ticking. */
  readonly onError: (error: unknown) => void;
}

/** Runs a server's end on a clock and its links, at a tick rate that does not drift. */
export class ServerDriver {
  readonly end: ServerEnd;
  readonly #options: ServerDriverOptions;
  readonly #timestep: FixedTimestep;
  readonly #timer: Timer;
  #shedTicks = 0;
  #stopped = false;

  constructor(options: ServerDriverOptions) {
    this.#options = options;
    this.end = new ServerEnd(options);
    this.#timestep = new FixedTimestep({ tickRate: options.model.game.tickRate });
    this.#timer = options.clock.timer(() => this.#wake());
    const nowMs = options.clock.now();
    // The first call starts the schedule. Its own tick is in the past, and is not run.
    if (options.inStep) this.#timestep.due(nowMs - (nowMs % options.model.tickMs));
    this.#timer.at(nowMs);
  }

  /** Ticks that were never run, because the machine was frozen or the rules too slow. */
  get droppedTicks(): number {
    return this.#timestep.droppedTicks + this.#shedTicks;
  }

  /** Takes on a client's link. `onRead` hears of each packet: why it was dropped, if it was. */
  attach(
    link: Link & { readonly heldSinceMs?: number | undefined },
    wantedSeat?: number,
    onRead?: (dropped: DropReason | undefined) => void,
  ): Connection {
    const connection = this.end.open(link, wantedSeat);
    link.onClose = () => this.end.close(connection);
    link.onPacket = (packet) => {
      try {
        const dropped = this.end.receive(connection, packet, link.heldSinceMs ?? this.#options.clock.now());
        onRead?.(dropped);
      } catch (error) {
        this.#fail(error);
      }
    };
    return connection;
  }

  /** Stops ticking. Links stay as they are. */
  stop(): void {
    this.#stopped = true;
    this.end.match.simulator.opaque?.release();
    this.#timer.cancel();
  }

  #wake(): void {
    const { clock } = this.#options;
    try {
      this.#options.beforeTicks?.();
      const startMs = clock.now();
      let due = this.#timestep.due(startMs);
      for (let nowMs = startMs; due > 0 && !this.#stopped && nowMs - startMs < MAX_WAKE_MS; nowMs = clock.now()) {
        due--;
        this.end.tick(nowMs);
        this.#options.afterTick?.(nowMs);
      }
      this.#shedTicks += due;
    } catch (error) {
      this.#fail(error);
    }
    if (!this.#stopped) this.#timer.at(this.#timestep.nextAtMs);
  }

  #fail(error: unknown): void {
    if (this.#stopped) return;
    this.stop();
    this.#options.onError(error);
  }
}
