import { describeExplanation, toCorrection } from "../../explain/describe.js";
import type { Connection } from "../../netcode/session/connection.js";
import type { Misprediction } from "../../netcode/session/prediction.js";
import { Member } from "../../netcode/session/roster.js";
import type { Hello, Refusal } from "../../netcode/wire/handshake.js";
import { explanationMessage } from "../../netcode/wire/messages.js";
import { JOURNAL_MS } from "../../netcode/wire/protocol.js";
import { Recorder } from "../../recording/recorder.js";
import type { Tick } from "../../simulate/tick.js";
import type { Tags } from "../../transport/admission.js";
import { ServerDriver } from "../../transport/server-driver.js";
import { asHost, RoomGuard } from "../guard/room-guard.js";
import type { Denial } from "../refusals.js";
import { DENIALS } from "../refusals.js";
import { randomSeed, randomToken } from "../secrets.js";
import type { Entrant, Room, RoomMetrics, RoomPlayer } from "../types.js";
import type { ServerContext } from "./context.js";
import { Explanations } from "./explanations.js";
import type { RoomInternals } from "./internals.js";
import { JournalTrimmer } from "./journal-trimmer.js";
import { RoomHealth } from "./room-health.js";
import { RoomMeter } from "./room-metrics.js";
import { Seating } from "./seating.js";

const SAMPLE_MS = 1000;
/** How long a draining room waits for its clients to acknowledge the end. */
const END_ACK_MS = 1000;

/** What a room is made from. */
export interface RoomPlan extends RoomInternals {
  readonly code: string;
  readonly settings: unknown;
  readonly isListed: boolean;
  readonly tags?: Tags | undefined;
  readonly onClosed: () => void;
  /** Called after every tick, also while the match waits or is over. */
  readonly afterTick?: () => void;
}

/** What a room needs of a client that has been let in. */
export interface RoomGuest {
  readonly arrival: Entrant | undefined;
  /** What `authenticate` returned. */
  readonly identity: unknown;
  readonly connection: Connection | undefined;
  readonly link: { readonly transport: "websocket" | "datagrams" };
  /** Hands the room the packets that were kept for its next tick. */
  readHeld(): void;
  seated(member: Member): void;
  sendAway(denial: Denial): void;
}

/** One match on a server, from when its room is made until it closes. */
export class LiveRoom implements Room {
  readonly code: string;
  readonly isListed: boolean;
  readonly tags: Tags;
  match = 1;
  locked = false;
  readonly driver: ServerDriver;
  readonly seating: Seating;
  /** Everyone with a socket to this room, seated or not. */
  readonly guests = new Set<RoomGuest>();
  readonly #context: ServerContext;
  readonly #plan: RoomPlan;
  readonly #recorder: Recorder;
  readonly #explanations: Explanations;
  readonly #trimmer: JournalTrimmer;
  readonly #guard: RoomGuard;
  readonly #health: RoomHealth;
  readonly #meter: RoomMeter;
  readonly #identities = new WeakMap<Member, unknown>();
  #recordedTick = -1;
  #desyncs = 0;
  #failures = 0;
  #sampledAtMs = 0;
  #visitedAtMs: number;
  #endedAtMs: number | undefined;
  #drainByMs: number | undefined;
  #closed = false;

  constructor(context: ServerContext, plan: RoomPlan) {
    const { model, limits, internals } = context;
    const match = plan.match ?? { moveSeed: randomSeed(), stepSeed: randomSeed(), settings: plan.settings };
    this.code = plan.code;
    this.isListed = plan.isListed;
    this.tags = Object.freeze({ ...plan.tags });
    this.#context = context;
    this.#plan = plan;
    this.#visitedAtMs = context.clock.now();
    this.#guard = new RoomGuard(
      limits.ruleMs,
      (error) => this.#fail(error),
      (error) => context.reporter.report(error, { room: this }),
    );
    this.#health = new RoomHealth(context);
    this.#meter = new RoomMeter(model, context.options.metrics, (error) =>
      context.reporter.report(error, { room: this }),
    );
    this.#recorder = new Recorder({ model, match, codeHash: internals.codeHash, keepSec: limits.recordingSec });
    this.driver = new ServerDriver({
      model,
      match,
      clock: this.#guard.clock(context.roomClock),
      inStep: true,
      newToken: randomToken,
      startWith: plan.startWith,
      maxSpectators: limits.spectatorsPerRoom,
      journalTicks: internals.neverExplains ? undefined : model.ticksIn(JOURNAL_MS),
      observer: this.#health.observer(this.#guard, plan.observer),
      screen: (connection, hello) => this.#screen(connection, hello),
      onGreeted: (connection, answer) => this.#greeted(connection, answer),
      onMisprediction: internals.neverExplains ? undefined : (member, claim) => this.#explain(member, claim),
      onDesync: ({ seat }, desync) => context.reporter.desynced(this, { ...desync, seat }, this.#desyncs++ === 0),
      onTick: (tick) => this.#finished(tick),
      beforeTicks: () => {
        for (const guest of this.guests) guest.readHeld();
      },
      afterTick: (startedAtMs) => this.#afterTick(startedAtMs),
      onError: (error) => this.#fail(error),
    });
    this.seating = new Seating(context, this.driver.end);
    this.#trimmer = new JournalTrimmer(model, this.driver.end.match);
    this.#explanations = new Explanations(context, this.#guard, match, this.driver.end.match.journal);
  }

  get phase(): Room["phase"] {
    return this.#closed ? "closed" : this.driver.end.match.phase;
  }

  /** Whether quick match may send a stranger here, if there is a place. */
  get isOpen(): boolean {
    return !this.locked && (this.phase === "waiting" || (this.phase === "playing" && !this.#context.options.lobby));
  }

  get players(): RoomPlayer[] {
    return this.driver.end.match.roster.members.flatMap((member) => {
      const { seat, connection } = member;
      if (seat === null) return [];
      return {
        seat,
        bot: this.seating.isBot(connection),
        connected: connection !== null,
        limited: connection?.flow.isLimited ?? false,
        limitedPct: this.#health.limitedPctOf(member),
        identity: this.#identities.get(member),
      };
    });
  }

  get spectators(): number {
    const { roster } = this.driver.end.match;
    return roster.members.length - roster.seated;
  }

  recording(): Uint8Array {
    const { journal } = this.driver.end.match;
    const unfinished = journal.newest > this.#recordedTick ? journal.at(journal.newest) : undefined;
    return this.#recorder.finish({ origin: { room: this.code }, unfinished });
  }

  metrics(): RoomMetrics {
    return this.#guard.run(() => this.#meter.values()) ?? { team: {}, players: {} };
  }

  close(): void {
    this.#close("host", DENIALS.closed);
  }

  /** Takes no more newcomers, and closes once the match is over, which it is by `deadlineMs` at the latest. */
  drain(deadlineMs: number): void {
    this.#drainByMs = deadlineMs;
  }

  /** Brings the metrics' counters up to date. */
  count(): void {
    this.#health.count(this.driver.droppedTicks);
  }

  #guestOn(connection: Connection): RoomGuest | undefined {
    for (const guest of this.guests) if (guest.connection === connection) return guest;
    return undefined;
  }

  #screen(connection: Connection, hello: Hello): Refusal | undefined {
    const guest = this.#guestOn(connection);
    if (guest === undefined) return undefined;
    if (this.#drainByMs !== undefined) return DENIALS.draining;
    if (hello.spectator) return undefined;
    // `authenticate` may have let it in only because it said that it would watch.
    if (guest.arrival?.spectator) return DENIALS.spectator;
    if (!this.seating.promised.has(guest) && this.seating.free <= 0) return DENIALS.full;
    this.seating.makeSpace();
    return undefined;
  }

  #greeted(connection: Connection, answer: Member | Refusal): void {
    const guest = this.#guestOn(connection);
    if (guest === undefined) return;
    this.seating.promised.delete(guest);
    if (answer instanceof Member) {
      guest.seated(answer);
      this.#identities.set(answer, guest.identity);
      this.#health.follow(connection, answer);
    } else this.#context.metrics.refusals.inc({ reason: answer.reason });
  }

  #explain(member: Member, claim: Misprediction): void {
    if (this.seating.isBot(member.connection)) return;
    const { options, reporter } = this.#context;
    const explanation = this.#explanations.explain(claim, Math.max(1, this.seating.people - this.spectators));
    if (explanation === undefined) return;
    this.#recorder.addMisprediction(claim);
    this.#plan.onExplained?.(explanation, claim, this);
    const shared = options.shareCauses && this.#explanations.shareable(explanation);
    if (shared) member.channel.send(explanationMessage(shared.tick, shared.cause, describeExplanation(shared)));
    if (options.onCorrection !== undefined)
      reporter.hook(this, () => options.onCorrection?.(this, toCorrection(explanation)));
  }

  #finished(tick: Tick): void {
    const { options, reporter } = this.#context;
    this.#recorder.addTick(tick);
    this.#recordedTick = tick.number;
    this.#meter.watch(tick);
    this.#health.tick();
    if (!this.#plan.keepsJournal) this.#trimmer.trim(tick.number);
    this.#plan.onTick?.(tick, this);
    if (options.onEvent === undefined) return;
    for (const event of tick.events) reporter.hook(this, () => options.onEvent?.(this, event));
  }

  #afterTick(startedAtMs: number): void {
    if (this.#closed) return;
    this.seating.tick(startedAtMs);
    const nowMs = this.#context.clock.now();
    this.#context.metrics.tickSeconds.observe((nowMs - startedAtMs) / 1000);
    if (nowMs - this.#sampledAtMs >= SAMPLE_MS) {
      this.#sampledAtMs = nowMs;
      if (this.phase === "playing") this.#health.sample();
      this.count();
    }
    if (this.#drainByMs !== undefined && nowMs >= this.#drainByMs && this.phase === "playing")
      this.driver.end.match.end();
    if (this.phase === "ended") this.#noteEnd();
    if (this.#plan.afterTick) asHost(this.#plan.afterTick);
    this.#closeIfDue(nowMs);
  }

  #closeIfDue(nowMs: number): void {
    const { limits } = this.#context;
    const { people } = this.seating;
    const sinceEndMs = nowMs - (this.#endedAtMs ?? nowMs);
    if (people > 0 || this.guests.size > 0) this.#visitedAtMs = nowMs;
    if (this.#drainByMs !== undefined) {
      const allKnow =
        this.phase === "ended" &&
        this.driver.end.connections.every(({ member }) => !member?.channel.unacknowledgedBytes);
      if (people === 0 || this.phase === "waiting" || allKnow || sinceEndMs >= END_ACK_MS)
        this.#close("drained", DENIALS.draining);
    } else if (sinceEndMs >= limits.endedRoomMs) this.#close("ended", DENIALS.closed);
    else if (nowMs - this.#visitedAtMs >= limits.emptyRoomMs) this.#close("empty", DENIALS.closed);
  }

  #noteEnd(): void {
    const { options, reporter, model } = this.#context;
    const { current } = this.driver.end.match;
    if (this.#endedAtMs !== undefined || current === undefined) return;
    this.#endedAtMs = this.#context.clock.now();
    const outcome = current.ended && current.outcome != null ? model.outcome.clone(current.outcome) : undefined;
    reporter.hook(this, () => options.onEnd?.(this, outcome as never));
  }

  #fail(error: unknown): void {
    this.#close("error", DENIALS.error);
    this.#context.reporter.roomFailed(this, error, this.#failures++ === 0);
  }

  #close(reason: string, refusal: Refusal): void {
    if (this.#closed) return;
    this.#closed = true;
    this.driver.stop();
    this.count();
    this.#context.metrics.closedRooms.inc({ reason });
    asHost(() => {
      this.#plan.onClosed();
      for (const guest of this.guests) guest.sendAway(refusal);
    });
    this.#noteEnd();
  }
}
