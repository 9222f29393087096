import { type Model, modelOf } from "../game/model.js";
import type { GameSchemas } from "../game/types.js";
import type { Clock } from "../kit/clock.js";
import type { ClientEnd } from "../netcode/client-end.js";
import { CorrectionGauge } from "../netcode/correction-gauge.js";
import type { ClientListener } from "../netcode/session/follower.js";
import type { Correction } from "../netcode/session/prediction.js";
import { commandMessage, type SharedCause } from "../netcode/wire/messages.js";
import { TIMEOUT_MS } from "../netcode/wire/protocol.js";
import type { CallObserver } from "../simulate/call.js";
import { type Detour, Relay } from "../transport/relay.js";
import { ClientDriver } from "./driver.js";
import { InputSampler } from "./input/input-sampler.js";
import { RefusedError, type RoomLink } from "./sockets/open-link.js";
import { isFinal } from "./sockets/refused-error.js";
import type { Client, ClientCorrection, ClientStats, ClientStatus, ConnectOptions } from "./types.js";
import { both, type ModeSupport, type Presentation } from "./view/presentation.js";
import { Presenter } from "./view/presenter.js";
import type { View } from "./view.js";

/** How long to wait for the answer to the hello once the server has accepted the link. */
const WELCOME_MS = 3 * TIMEOUT_MS;

/** A client has waited as long as it will for the server. */
export class GaveUpError extends Error {}

/** What a client needs from its machine. `connect` gives it a browser's; the lab and the tests give their own. */
export interface Surroundings {
  readonly clock: Clock;
  readonly random: () => number;
  /** Opens a link: to the room that the options ask for at first, and to `room` after that. */
  readonly dial: (room: string | undefined, done: (result: RoomLink | Error) => void, end: ClientEnd) => void;
  /** Called once: when the server has welcomed the client, or with the reason why it will not. */
  readonly settled: (error?: Error) => void;
  /** Supplies inputs in place of the options' `controls`. Each must fit the schema. */
  readonly input?: (end: ClientEnd) => unknown;
  /** A second listener to the client's end. */
  readonly listener?: ClientListener;
  readonly observer?: CallObserver;
  /** What `loadSupport` gives for the game. */
  readonly mode?: ModeSupport;
  /** Between peers with no server: the secret that stands in for the seat's token, and what to do on closing. */
  readonly token?: string;
  readonly closed?: () => void;
  readonly isHost?: () => boolean;
  readonly detour?: () => Detour | null;
}

/** An observer of the client, such as the overlay. */
export interface Onlooker {
  corrected?(correction: ClientCorrection<GameSchemas>): void;
  explained?(cause: SharedCause): void;
  statusChanged?(status: ClientStatus): void;
}

/** The client that `connect` returns. What is not in `Client` is for this package's overlay, lab and tests. */
export class GameClient implements Client<GameSchemas> {
  status: ClientStatus = "waiting";
  room = "";
  outcome: Client<GameSchemas>["outcome"];
  readonly model: Model;
  readonly driver: ClientDriver;
  readonly presenter: Presentation;
  readonly sampler: InputSampler;
  readonly onlookers = new Set<Onlooker>();
  /** The newest link, which may have closed since. */
  link: RoomLink | null = null;

  readonly #options: ConnectOptions<GameSchemas>;
  readonly #surroundings: Surroundings;
  readonly #gauge: CorrectionGauge;
  readonly #bytes = { up: 0, down: 0 };
  readonly #corrections = { smoothed: 0, snapped: 0, abnormal: 0 };
  /** Its connected time in the running match, and the part of that for which it was limited. */
  readonly #playedMs = { all: 0, limited: 0 };
  #measuredAtMs: number | undefined;
  #relay: Relay | null = null;
  #detour: () => Detour | null;
  #skewMs: number | null = null;
  #welcomed = false;
  #isReporting = false;
  /** When to stop dialling. */
  #giveUpAtMs: number;

  constructor(options: ConnectOptions<GameSchemas>, surroundings: Surroundings) {
    const { clock, random, observer, mode } = surroundings;
    const model = modelOf(options.game);
    this.model = model;
    this.#options = options;
    this.#surroundings = surroundings;
    this.#detour = surroundings.detour ?? (() => null);
    this.#gauge = new CorrectionGauge(model);
    this.#giveUpAtMs = clock.now() + WELCOME_MS;
    const { smoothing = {}, onDesync } = options;
    const setup = {
      model,
      nowMs: () => clock.now(),
      end: () => this.driver.end,
      gauge: this.#gauge,
      smoothing,
      onDesync,
      observer,
    };
    this.presenter = mode?.present(setup) ?? new Presenter(setup);
    this.sampler = new InputSampler(model, options.controls);
    this.driver = new ClientDriver({
      model,
      clock,
      random,
      observer,
      token: options.token,
      spectator: options.spectator,
      join: model.resolveJoin(options.join),
      dial: (opened) => this.#dial(opened),
      input: () => this.#input(),
      listener: both(both(this.presenter.listener, this.#listener()), surroundings.listener),
      follow: mode?.follow,
      onDisconnect: () => this.#disconnected(),
      onError: (error) => this.#close(error instanceof Error ? error : new Error(String(error)), true),
    });
  }

  get seat(): number | null {
    return this.driver.end.welcome?.seat ?? null;
  }

  get token(): string {
    return this.#surroundings.token ?? this.driver.end.welcome?.token ?? "";
  }

  get isHost(): boolean {
    return this.status !== "closed" && this.#surroundings.isHost?.() === true;
  }

  get download(): Client<GameSchemas>["download"] {
    const { end, link } = this.driver;
    return link && end.download && { receivedBytes: end.download.receivedBytes, totalBytes: end.download.totalBytes };
  }

  view(): View<GameSchemas> | undefined {
    this.driver.wake();
    return this.presenter.view(this.driver, this.outcome, this.#surroundings.clock.now()) as
      | View<GameSchemas>
      | undefined;
  }

  press(input: object): void {
    this.sampler.press(input);
  }

  readonly send = (name: string, data?: unknown): boolean => {
    const { end } = this.driver;
    const isOpen = this.status !== "ended" && this.status !== "closed";
    if (isOpen) end.command(name, data);
    else end.reportUndelivered([commandMessage(this.model, name, data)]);
    return isOpen;
  };

  stats(): ClientStats {
    const { end, link } = this.driver;
    const { prediction, roundTrip, follower } = end;
    const { all, limited } = this.#playedMs;
    return {
      transport: link === null ? null : (this.link?.transport ?? null),
      rttMs: roundTrip.smoothedMs,
      jitterMs: roundTrip.jitterMs,
      tickSkewMs: this.seat === null ? null : this.#skewMs,
      queueDepth: end.self === undefined ? null : end.queueDepth,
      pendingInputs: end.follower.pendingInputs,
      interpolationDelayMs: this.presenter.delayMs,
      inputDelayMs: follower.delayTicks * this.model.tickMs,
      ...follower.counts,
      repairs: { ...this.presenter.repairs },
      isLimited: link !== null && end.isLimited,
      limitedPct: all > 0 ? 100 * (limited / all) : null,
      missedEvents: end.missedEvents,
      snapshots: { ...end.snapshots },
      bytes: { ...this.#bytes },
      corrections: { ...this.#corrections },
      spreadReplays: prediction?.spreadReplays ?? follower.rollbackBudget?.overloads ?? 0,
    };
  }

  leave(): void {
    this.driver.stop(true);
    this.#close(undefined);
  }

  /** Stops or resumes playing, as when the tab is hidden or shown. */
  rest(resting: boolean): void {
    this.sampler.keys.latch.reset();
    this.sampler.clear();
    this.driver.rest(resting);
  }

  /** Sends this link's packets, and those of later ones, through what `detour` makes. */
  divert(detour: () => Detour | null): void {
    this.#detour = detour;
    this.#relay?.divert(detour());
  }

  #input(): unknown {
    const { end } = this.driver;
    this.presenter.inputTaken();
    // A bot goes by the newest snapshot, whatever its page draws.
    if (this.#surroundings.input !== undefined) end.drawn = undefined;
    return this.#surroundings.input?.(end) ?? this.sampler.sample(end.self as NonNullable<ClientEnd["self"]>);
  }

  #dial(opened: (link: Relay | null) => void): void {
    const { clock, dial } = this.#surroundings;
    if (clock.now() > this.#giveUpAtMs) {
      const why = this.#welcomed ? "did not come back in time" : "took the connection and never answered";
      this.#close(new GaveUpError(`The server ${why}. Check the network, and join again.`));
      return;
    }
    dial(
      this.room || undefined,
      (result) => {
        if (result instanceof Error) {
          if (isFinal(result) || !this.#welcomed) this.#close(result);
          opened(null);
          return;
        }
        this.link = result;
        this.room = result.room;
        this.#relay = new Relay(result, this.#bytes);
        this.#relay.divert(this.#detour());
        opened(this.#relay);
      },
      this.driver.end,
    );
  }

  #listener(): ClientListener {
    return {
      welcomed: () => {
        this.#giveUpAtMs = Number.POSITIVE_INFINITY;
        if (this.driver.end.phase === "waiting") this.#setStatus("waiting");
        if (!this.#welcomed) this.#surroundings.settled();
        this.#welcomed = true;
      },
      refused: ({ reason, message }) => this.status === "ended" || this.#close(new RefusedError(reason, message)),
      event: (event) => this.#options.onEvent?.(event as never),
      corrected: (correction) => this.#corrected(correction),
      undelivered: (name, data) => this.#undelivered(name, data),
      explained: (cause) => {
        for (const onlooker of this.onlookers) onlooker.explained?.(cause);
      },
      measured: (_roundTripMs, skewMs) => {
        const nowMs = this.#surroundings.clock.now();
        const elapsedMs = nowMs - (this.#measuredAtMs ?? nowMs);
        this.#measuredAtMs = nowMs;
        this.#playedMs.all += elapsedMs;
        if (this.driver.end.isLimited) this.#playedMs.limited += elapsedMs;
        this.#skewMs = skewMs;
      },
      digested: () => {
        if (this.driver.end.phase === "playing") this.#setStatus("playing");
      },
      ended: (outcome) => {
        this.outcome = outcome as Client<GameSchemas>["outcome"];
        this.#setStatus("ended");
      },
    };
  }

  #corrected(told: Correction): void {
    const { seen, settled, world, misprediction } = told;
    const snapped = this.presenter.wasSnapped(told);
    const { size, abnormal } = this.#gauge.measure(told);
    this.#corrections[snapped ? "snapped" : "smoothed"]++;
    if (abnormal) this.#corrections.abnormal++;
    const correction = {
      seen,
      settled,
      world,
      tick: misprediction.toTick,
      size,
      abnormal,
      snapped,
    } as ClientCorrection<GameSchemas>;
    for (const onlooker of this.onlookers) onlooker.corrected?.(correction);
    this.#options.onCorrection?.(correction);
  }

  #undelivered(name: string, data: unknown): void {
    // A handler that sends the command again would otherwise be called without end.
    if (this.#isReporting) return;
    const { onUndelivered } = this.#options;
    const isBot = this.#surroundings.input !== undefined;
    this.#isReporting = true;
    try {
      if (onUndelivered !== undefined) onUndelivered({ name, data, seat: this.seat } as never);
      else if (!isBot)
        console.warn(
          `tickproof: the command "${name}" was given up unconfirmed. Handle this with connect's onUndelivered.`,
        );
    } finally {
      this.#isReporting = false;
    }
  }

  #disconnected(): void {
    this.#measuredAtMs = undefined;
    if (this.status === "ended") {
      this.driver.stop();
      this.#surroundings.closed?.();
    }
    if (this.status === "ended" || !this.#welcomed) return;
    const patienceMs = this.model.netcode.graceMs + WELCOME_MS;
    this.#giveUpAtMs = Math.min(this.#giveUpAtMs, this.#surroundings.clock.now() + patienceMs);
    this.#setStatus("reconnecting");
  }

  /** `isOwn` is for an error in this program, which must not pass in silence if nobody listens. */
  #close(error: Error | undefined, isOwn = false): void {
    if (this.status === "closed") return;
    this.driver.stop();
    this.#surroundings.closed?.();
    this.#setStatus("closed", error);
    this.driver.end.abandonCommands();
    if (!this.#welcomed) this.#surroundings.settled(error ?? new Error("The client left before it had joined."));
    else if (isOwn && this.#options.onStatus === undefined) throw error;
  }

  #setStatus(status: ClientStatus, error?: Error): void {
    if (status === this.status || this.status === "closed") return;
    this.status = status;
    if (status === "playing") this.sampler.clear();
    for (const onlooker of this.onlookers) onlooker.statusChanged?.(status);
    if (this.#welcomed) this.#options.onStatus?.(status, error);
  }
}
