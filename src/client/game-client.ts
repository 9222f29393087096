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
import type { LobbyRequest } from "../transport/admission.js";
import { type Detour, Relay } from "../transport/relay.js";
import { ClientDriver } from "./driver.js";
import { InputSampler } from "./input/input-sampler.js";
import { Lobby } from "./lobby.js";
import type { Joining } from "./remembered-seat.js";
import { RefusedError, type RoomLink } from "./sockets/open-link.js";
import { isFinal } from "./sockets/refused-error.js";
import type { RoomNews } from "./sockets/socket-link.js";
import type { Client, ClientCorrection, ClientSnapshot, ClientStats, ClientStatus } from "./types.js";
import type { KeptTicks } from "./view/kept-ticks.js";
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
  /** Loaded for the option `keepSec`. */
  readonly KeptTicks?: typeof KeptTicks | undefined;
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
  seat: number | null = null;
  match = 1;
  outcome: Client<GameSchemas>["outcome"];
  readonly model: Model;
  readonly driver: ClientDriver;
  /** A new one for each match. */
  presenter!: Presentation;
  readonly sampler: InputSampler;
  readonly onlookers = new Set<Onlooker>();
  /** The newest link, which may have closed since. */
  link: RoomLink | null = null;

  readonly #options: Joining;
  readonly #lobby: Lobby;
  readonly #subscribers = new Set<() => void>();
  readonly #done = new AbortController();
  #snapshot: ClientSnapshot<GameSchemas> | undefined;
  /** The snapshot of which the subscribers were last told. */
  #published: ClientSnapshot<GameSchemas> | undefined;
  #error: Error | undefined;
  #kept: KeptTicks | undefined;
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
  /** Whether the server has welcomed it on the link in use. */
  #isSeated = false;
  #isReporting = false;
  /** When to stop dialling. */
  #giveUpAtMs: number;

  constructor(options: Joining, surroundings: Surroundings) {
    const { clock, random, observer, mode } = surroundings;
    const model = modelOf(options.game);
    this.model = model;
    this.#options = options;
    this.#surroundings = surroundings;
    this.#detour = surroundings.detour ?? (() => null);
    this.#gauge = new CorrectionGauge(model);
    this.#giveUpAtMs = clock.now() + WELCOME_MS;
    this.#lobby = new Lobby(model, options, (request) => this.#say(request));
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
      listener: this.#newMatch(),
      follow: mode?.follow,
      onDisconnect: () => this.#disconnected(),
      onError: (error) => this.#fail(error),
    });
  }

  /** Aborts once the client has closed, or its match is over and its room is gone. */
  get done(): AbortSignal {
    return this.#done.signal;
  }

  get address(): string | undefined {
    return this.link?.address;
  }

  get endedMatch(): number | undefined {
    return this.status === "ended" ? this.match : undefined;
  }

  get people(): Lobby["people"] {
    return this.#lobby.people;
  }

  get id(): Lobby["id"] {
    return this.#lobby.id;
  }

  get token(): string {
    return this.#surroundings.token ?? this.driver.end.token;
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

  viewAt(tick: number): View<GameSchemas> | undefined {
    if (this.#kept === undefined) throw new TypeError("viewAt needs connect's option keepSec, such as keepSec: 5.");
    return this.#kept.viewAt(tick, this.outcome, this.#surroundings.clock.now()) as View<GameSchemas> | undefined;
  }

  ready(isReady = true): void {
    this.#lobby.ready(isReady);
  }

  choose(join: object): void {
    this.#lobby.choose(join);
  }

  chat(text: string): boolean {
    return this.#lobby.chat(text);
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    const own = (): void => listener();
    this.#subscribers.add(own);
    return () => void this.#subscribers.delete(own);
  };

  readonly snapshot = (): ClientSnapshot<GameSchemas> => {
    const { status, room, seat, id, match, people, outcome } = this;
    const next = { status, room, seat, id, match, people, outcome, error: this.#error };
    if (Object.entries(next).some(([key, value]) => value !== this.#snapshot?.[key as keyof typeof next]))
      this.#snapshot = Object.freeze(next);
    return this.#snapshot as ClientSnapshot<GameSchemas>;
  };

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

  /** Makes what a client has anew for each match, and returns the listener for that match's end. */
  #newMatch(): ClientListener {
    const { clock, observer, mode, listener, KeptTicks } = this.#surroundings;
    const { smoothing = {}, onDesync, keepSec } = this.#options;
    const { model } = this;
    const end = (): ClientEnd => this.driver.end;
    const setup = { model, nowMs: () => clock.now(), end, gauge: this.#gauge, smoothing, onDesync, observer };
    const showsGhost = this.presenter?.showsGhost ?? false;
    this.presenter = Object.assign(mode?.present(setup) ?? new Presenter(setup), { showsGhost });
    this.#kept = keepSec && KeptTicks ? new KeptTicks(model, keepSec, end) : undefined;
    return [this.#kept?.listener, this.#listener(), listener].reduce<ClientListener>(both, this.presenter.listener);
  }

  /** Follows the room into a later match. */
  #enter(match: number): void {
    if (!(match > this.match) || this.done.aborted) return;
    const { end } = this.driver;
    this.match = match;
    this.outcome = this.#measuredAtMs = undefined;
    this.driver.restart(this.#newMatch());
    this.#setStatus("waiting");
    end.abandonCommands();
  }

  #hear(news: RoomNews): void {
    if (news.type === "rematch") this.#enter(news.match);
    else this.#lobby.hear(news);
    this.#publish();
  }

  #say(request: LobbyRequest): boolean {
    // The server has no seat for a link until its hello. A rematch's hello is on a link that has had one.
    if (!this.#isSeated) return false;
    this.link?.say?.(request);
    return true;
  }

  #publish(): void {
    if (this.snapshot() === this.#published) return;
    this.#published = this.#snapshot;
    for (const subscriber of [...this.#subscribers]) subscriber();
  }

  /** Runs what may call the page's callbacks from outside the driver. If one throws, the client closes. */
  #guard(run: () => void): void {
    try {
      run();
    } catch (error) {
      this.#fail(error);
    }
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
      this.#lose(new GaveUpError(`The server ${why}. Check the network, and join again.`));
      return;
    }
    dial(
      this.room || undefined,
      (result) => {
        if (result instanceof Error) {
          if (isFinal(result) || !this.#welcomed) this.#lose(result);
          opened(null);
          return;
        }
        const { match = 1 } = result;
        if (this.#welcomed) this.#guard(() => this.#enter(match));
        else if (match === this.#options.endedMatch) this.#close(new RefusedError("ended", "The match is over."));
        else this.match = match;
        this.link = result;
        this.room = result.room;
        this.#relay = new Relay(result, this.#bytes);
        this.#relay.divert(this.#detour());
        opened(this.#relay);
        result.listen?.((news) => this.done.aborted || this.#guard(() => this.#hear(news)));
      },
      this.driver.end,
    );
  }

  #listener(): ClientListener {
    return {
      welcomed: ({ seat }) => {
        this.seat = seat;
        this.#isSeated = true;
        this.#lobby.flush();
        this.#giveUpAtMs = Number.POSITIVE_INFINITY;
        if (this.driver.end.phase === "waiting") this.#setStatus("waiting");
        if (!this.#welcomed) this.#surroundings.settled();
        this.#welcomed = true;
        this.#publish();
      },
      refused: ({ reason, message }) => this.#lose(new RefusedError(reason, message)),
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
    this.#isSeated = false;
    if (isFinal(this.link?.refusal)) this.#lose(this.link.refusal);
    // Only a server's room can have a rematch, which is the one reason to return after the end.
    else if (this.status === "ended" && this.link?.match === undefined) this.#stop();
    if (this.done.aborted || !this.#welcomed) return;
    const patienceMs = this.model.netcode.graceMs + WELCOME_MS;
    this.#giveUpAtMs = Math.min(this.#giveUpAtMs, this.#surroundings.clock.now() + patienceMs);
    if (this.status !== "ended") this.#setStatus("reconnecting");
  }

  /** The room is out of reach for good. After the end that is how rooms go, unless this client was singled out. */
  #lose(error: Error): void {
    const isPersonal = error instanceof RefusedError && (error.reason === "kicked" || error.reason === "replaced");
    if (this.status === "ended" && !isPersonal) this.#stop();
    else this.#close(error);
  }

  #fail(error: unknown): void {
    this.#close(error instanceof Error ? error : new Error(String(error)), true);
  }

  #stop(): void {
    if (this.done.aborted) return;
    this.#isSeated = false;
    this.#done.abort();
    this.driver.stop();
    this.#surroundings.closed?.();
  }

  /** `isOwn` is for an error in this program, which must not pass in silence if nobody listens. */
  #close(error: Error | undefined, isOwn = false): void {
    if (this.status === "closed") return;
    this.#stop();
    this.#error = error;
    this.#setStatus("closed", error);
    this.driver.end.abandonCommands();
    if (!this.#welcomed) this.#surroundings.settled(error ?? new Error("The client left before it had joined."));
    else if (isOwn && this.#options.onStatus === undefined) throw error;
  }

  #setStatus(status: ClientStatus, error?: Error): void {
    if (status === this.status || this.status === "closed") return;
    this.status = status;
    if (status === "playing") this.sampler.clear();
    else if (status === "ended") this.sampler.keys.release();
    for (const onlooker of this.onlookers) onlooker.statusChanged?.(status);
    if (this.#welcomed) this.#options.onStatus?.(status, error);
    this.#publish();
  }
}
