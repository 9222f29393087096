import type { Model } from "../game/model.js";
import type { Clock, Timer } from "../kit/clock.js";
import { FixedTimestep } from "../kit/fixed-timestep.js";
import { ClientEnd } from "../netcode/client-end.js";
import type { ClientListener, FollowerFactory } from "../netcode/session/follower.js";
import { SESSION_BITS, TIMEOUT_MS } from "../netcode/wire/protocol.js";
import type { CallObserver } from "../simulate/call.js";
import type { Link } from "../transport/link.js";

/** How often a client with no input to send repeats its hello, or its acknowledgements. */
const IDLE_SEND_MS = 100;
const FIRST_REDIAL_MS = 100;
const MAX_REDIAL_MS = 3000;
/** The share of a tick that replaying may take. The rest is for the new input and for drawing. */
const REPLAY_SHARE = 0.5;
/** How fast the measured cost of a move follows a change. One slow call, such as a collection, barely moves it. */
const COST_RATE = 1 / 32;

/** What a `ClientDriver` needs from its machine. */
export interface ClientDriverOptions {
  readonly model: Model;
  readonly clock: Clock;
  /** Opens a link to the server, now or later, and hands it over. Null is a failure, which is tried again. */
  readonly dial: (opened: (link: Link | null) => void) => void;
  /** Asked once a tick. The input must fit its schema. */
  readonly input: () => unknown;
  /** Draws the client's id and its sessions. */
  readonly random: () => number;
  readonly join: unknown;
  readonly token?: string;
  readonly spectator?: boolean;
  readonly listener: ClientListener;
  readonly observer?: CallObserver;
  /** Needed in the peer modes, and for selective snapshots. */
  readonly follow?: FollowerFactory;
  /** The link is gone, and the driver is dialling again. */
  readonly onDisconnect?: () => void;
  /** A rule or a callback threw, and the driver has stopped. */
  readonly onError: (error: unknown) => void;
}

/** Runs a client's end on a clock and a link: it ticks at the steered rate, and reconnects when the link dies. */
export class ClientDriver {
  /** A new one for each match. */
  end: ClientEnd;
  readonly timestep: FixedTimestep;
  /** What one call of `move` costs on this machine. */
  moveCostMs = 0;
  /** While true it sends no input, so the server fills in, and only keeps its connection alive. For a hidden tab. */
  #resting = false;
  readonly #options: ClientDriverOptions;
  readonly #timer: Timer;
  readonly #clientId: number;
  #link: Link | null = null;
  #session: number;
  #dialAtMs = Number.NEGATIVE_INFINITY;
  #redialMs = FIRST_REDIAL_MS;
  #sentAtMs = 0;
  #stopped = false;
  #busy = false;

  constructor(options: ClientDriverOptions) {
    const { model, clock, random, listener, token = "" } = options;
    this.#options = options;
    this.#clientId = Math.floor(random() * 2 ** 26) * 2 ** 26 + Math.floor(random() * 2 ** 26);
    this.#session = Math.floor(random() * 2 ** SESSION_BITS);
    this.end = this.#newEnd(listener, token);
    this.timestep = new FixedTimestep({ tickRate: model.game.tickRate });
    this.#timer = clock.timer(() => this.wake());
    this.#timer.at(clock.now());
  }

  /** The link in use, if there is one. */
  get link(): Link | null {
    return this.#link;
  }

  /** Runs the ticks that are due. The driver's timer calls it, and so may a frame that wants them first. */
  wake(): void {
    // A callback may ask for the view, which calls `wake` again.
    if (this.#stopped || this.#busy) return;
    this.#run(null);
    if (!this.#stopped) this.#timer.at(this.timestep.nextAtMs);
  }

  /** Stops or resumes sending inputs. Time spent resting is not caught up on. */
  rest(resting: boolean): void {
    if (this.#resting === resting) return;
    this.#resting = resting;
    this.timestep.reset();
    this.end.steering.reset();
    this.wake();
  }

  /** Stops for good. With `leave`, the seat is freed at once and not after the grace period. */
  stop(leave = false): void {
    this.#stopped = true;
    this.#timer.cancel();
    this.#hangUp(leave);
    this.end.follower.release?.();
  }

  /** Drops the link, and opens another. */
  reconnect(): void {
    if (this.#link === null) return;
    if (this.end.isWelcome) this.#redialMs = FIRST_REDIAL_MS;
    this.#hangUp(false);
    this.#scheduleDial();
    this.#options.onDisconnect?.();
  }

  /** Starts a new match in the same seat, on the link in use or else on the next one. */
  restart(listener: ClientListener): void {
    const old = this.end;
    this.end = this.#newEnd(listener, old.token);
    old.follower.release?.();
    if (this.#link !== null) this.#greet(this.#link);
  }

  #newEnd(listener: ClientListener, token: string): ClientEnd {
    const { model, join, spectator = false, observer, follow } = this.#options;
    const stopping: ClientListener = {
      ...listener,
      refused: (refusal) => {
        this.stop();
        listener.refused?.(refusal);
      },
    };
    return new ClientEnd(model, { clientId: this.#clientId, token, spectator, join }, stopping, observer, follow);
  }

  #greet(link: Link): void {
    this.#sentAtMs = this.#options.clock.now();
    this.end.connect(link, ++this.#session, this.#sentAtMs);
  }

  #tick(): void {
    const { clock, model } = this.#options;
    const { end, timestep } = this;
    const nowMs = clock.now();
    // A machine that wakes from a suspension finds old packets waiting, from a server that has long given up on it.
    if (this.#link !== null && nowMs - Math.min(end.heardAtMs, this.#sentAtMs) > TIMEOUT_MS) this.reconnect();
    if (this.#stopped) return;
    if (this.#link === null && nowMs >= this.#dialAtMs) this.#dial();

    timestep.rate = end.steering.rate;
    for (let due = timestep.due(nowMs); due > 0; due--) {
      if (end.wantsInput && !this.#resting) this.#sendInput();
      else end.follower.pass();
      // Catching up on ticks that each take long would only fall further behind.
      if (this.#stopped || clock.now() - nowMs > model.tickMs) break;
    }
    this.#keepAlive(nowMs);
  }

  #sendInput(): void {
    const { clock, input, model } = this.#options;
    const { end } = this;
    const next = input();
    if (!end.wantsInput) return;
    const { prediction } = end;
    const calls = prediction?.rules.calls ?? 0;
    this.#sentAtMs = clock.now();
    end.input(next, this.#sentAtMs);
    if (prediction === null) return;
    const costMs = Math.min(model.tickMs, (clock.now() - this.#sentAtMs) / (prediction.rules.calls - calls));
    this.moveCostMs += COST_RATE * (costMs - this.moveCostMs);
    prediction.replayBudget = Math.floor((model.tickMs * REPLAY_SHARE) / this.moveCostMs);
  }

  #keepAlive(nowMs: number): void {
    if (nowMs - this.#sentAtMs < IDLE_SEND_MS) return;
    this.#sentAtMs = nowMs;
    this.end.keepAlive(nowMs);
  }

  #dial(): void {
    this.#dialAtMs = Number.POSITIVE_INFINITY;
    this.#options.dial((link) => {
      if (this.#stopped) link?.close();
      else if (link === null) this.#scheduleDial();
      else {
        this.#link = link;
        link.onClose = () => this.reconnect();
        link.onPacket = (packet) => this.#run(packet);
        this.#greet(link);
      }
    });
  }

  #scheduleDial(): void {
    // Spread out, so that a restarted server does not get all its clients in one instant.
    this.#dialAtMs = this.#options.clock.now() + this.#redialMs * (0.5 + this.#options.random() / 2);
    this.#redialMs = Math.min(MAX_REDIAL_MS, this.#redialMs * 2);
  }

  #receive(packet: Uint8Array): void {
    const { clock } = this.#options;
    const { follower } = this.end;
    const nowMs = clock.now();
    this.end.receive(packet, nowMs);
    follower.rollbackBudget?.spent(clock.now() - nowMs, follower.counts.rollbackTicks);
    // A hidden tab's timers may fire once a minute, but its packets still arrive.
    if (this.#resting) this.#keepAlive(nowMs);
  }

  #hangUp(leave: boolean): void {
    if (this.#link === null) return;
    this.#link.onPacket = this.#link.onClose = null;
    this.#link = null;
    this.end.disconnect(leave);
  }

  /** Runs the ticks that are due, or handles a packet. What that throws stops the driver. */
  #run(packet: Uint8Array | null): void {
    this.#busy = true;
    try {
      if (packet === null) this.#tick();
      else this.#receive(packet);
    } catch (error) {
      this.stop();
      this.#options.onError(error);
    } finally {
      this.#busy = false;
    }
  }
}
