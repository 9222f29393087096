import { describeExplanation, describeWhy, toCorrection } from "../../explain/describe.js";
import type { MatchOptions, ServerMatch } from "../../netcode/server-match.js";
import type { Misprediction } from "../../netcode/session/prediction.js";
import type { Member } from "../../netcode/session/roster.js";
import { JOURNAL_MS } from "../../netcode/wire/protocol.js";
import { explanationMessage } from "../../netcode/wire/write-messages.js";
import { Recorder } from "../../recording/recorder.js";
import { SparseOutputs } from "../../recording/sparse-outputs.js";
import type { MatchSetup, Tick } from "../../simulate/tick.js";
import { ServerDriver, type ServerDriverOptions } from "../../transport/server-driver.js";
import type { RoomGuard } from "../guard/room-guard.js";
import { randomToken } from "../secrets.js";
import type { RoomMetrics, RoomParticipant } from "../types.js";
import type { ServerContext } from "./context.js";
import { Explanations } from "./explanations.js";
import type { RoomInternals } from "./internals.js";
import { JournalTrimmer } from "./journal-trimmer.js";
import { type People, Person } from "./people.js";
import type { LiveRoom } from "./room.js";
import { RoomHealth } from "./room-health.js";
import { RoomMeter } from "./room-metrics.js";

/** A match that never ends forgets those who left first, so that its memory stays level. */
const MAX_PARTICIPANTS = 4096;

interface Played {
  who: Person | RoomParticipant;
  readonly join: unknown;
}

/** What all the matches of one room share. */
export interface MatchVenue {
  readonly context: ServerContext;
  readonly room: LiveRoom;
  readonly plan: RoomInternals;
  readonly guard: RoomGuard;
  readonly people: People;
  readonly callbacks: Pick<
    ServerDriverOptions,
    "screen" | "onGreeted" | "onLeft" | "mayStart" | "beforeTicks" | "afterTick" | "onError"
  >;
}

/** One of a room's matches, with its own driver, recording, metrics and participants. */
export class RoomMatch {
  readonly number: number;
  readonly setup: MatchSetup;
  readonly driver: ServerDriver;
  readonly health: RoomHealth;
  /** When the room saw that it was over. */
  endedAtMs: number | undefined;
  readonly #venue: MatchVenue;
  readonly #recorder: Recorder;
  /** Undefined where every tick is recorded in full. */
  readonly #sparse: SparseOutputs | undefined;
  readonly #explanations: Explanations;
  readonly #trimmer: JournalTrimmer;
  readonly #meter: RoomMeter;
  /** Everyone who has spawned, by id, with the join data that `spawn` read. One who has left becomes a description. */
  readonly #played = new Map<number, Played>();
  /** They wait for the next wake-up, since a time limit of their own would cost a thread. A client sends few in a tick. */
  readonly #claims: [Member, Misprediction][] = [];
  /** The participants as they were at the end. */
  #finalists: readonly RoomParticipant[] | undefined;
  #recordedTick = -1;
  #desyncs = 0;

  constructor(
    venue: MatchVenue,
    number: number,
    match: MatchSetup,
    carried?: Pick<MatchOptions, "members" | "serverCommands">,
  ) {
    const { context, room, plan, guard } = venue;
    const { model, limits, internals, options, reporter } = context;
    this.#venue = venue;
    this.number = number;
    this.setup = match;
    this.health = new RoomHealth(context);
    this.#meter = new RoomMeter(model, options.metrics, (error) => reporter.report(error, { room }));
    const observer = this.health.observer(guard, plan.observer);
    this.driver = new ServerDriver({
      ...venue.callbacks,
      ...carried,
      model,
      match,
      clock: guard.clock(context.roomClock),
      inStep: true,
      newToken: randomToken,
      startWith: plan.startWith,
      maxSpectators: limits.spectatorsPerRoom,
      journalTicks: internals.neverExplains ? undefined : model.ticksIn(JOURNAL_MS),
      observer: {
        ...observer,
        fault: (call, fault) => {
          this.#sparse?.keepEvidence("rule");
          observer.fault(call, fault);
        },
      },
      onMisprediction: internals.neverExplains ? undefined : (member, claim) => this.#claims.push([member, claim]),
      beforeTicks: () => {
        venue.callbacks.beforeTicks?.();
        if (this.#claims.length > 0) for (const [member, claim] of this.#claims.splice(0)) this.#explain(member, claim);
      },
      onDesync: ({ seat }, desync, evidence) => {
        this.#sparse?.keepEvidence("desync");
        const record = (): Uint8Array => {
          // To record ticks from the journal may run the rules, for the bytes of a t.opaque.
          const recorder = guard.run(() => this.#recorder.holding(desync.tick, this.state.journal)) ?? this.#recorder;
          return recorder.finish({
            origin: { room: room.code },
            desync: { recordedBy: "sequencer", seat, desync, evidence },
          });
        };
        reporter.desynced(room, { ...desync, seat }, this.#desyncs++ === 0 ? record : undefined);
      },
      onTick: (tick) => this.#finished(tick),
    });
    this.#sparse = options.fullRecordings ? undefined : new SparseOutputs(model, this.state.journal);
    this.#recorder = new Recorder(
      { model, match, codeHash: internals.codeHash, keepSec: limits.recordingSec },
      this.#sparse,
    );
    this.#trimmer = new JournalTrimmer(model, this.state);
    this.#explanations = new Explanations(context, guard, match, this.state.journal);
  }

  get state(): ServerMatch {
    return this.driver.end.match;
  }

  get participants(): readonly RoomParticipant[] {
    return this.#finalists ?? Array.from(this.#played.values(), (played) => this.#describe(played));
  }

  /** Whether every connected client has acknowledged the outcome and the last tick. */
  get isEndKnown(): boolean {
    const { phase, current } = this.state;
    return (
      phase === "ended" &&
      this.driver.end.connections.every(
        ({ member, baseTick }) =>
          !member || (!member.channel.unacknowledgedBytes && baseTick >= (current?.number ?? -1)),
      )
    );
  }

  /** Notes that the match is over, and returns a copy of its outcome, if it has one. */
  conclude(): unknown {
    const { clock, model } = this.#venue.context;
    const { current } = this.state;
    this.endedAtMs = clock.now();
    this.#finalists = this.participants;
    return current?.ended && current.outcome != null ? model.outcome.clone(current.outcome) : undefined;
  }

  recording(): Uint8Array {
    const { journal } = this.state;
    const unfinished = journal.newest > this.#recordedTick ? journal.at(journal.newest) : undefined;
    return this.#recorder.finish({ origin: { room: this.#venue.room.code }, unfinished });
  }

  metrics(): RoomMetrics {
    return this.#venue.guard.run(() => this.#meter.values()) ?? { team: {}, players: {} };
  }

  /** Brings the server's counters up to date. */
  count(): void {
    this.health.count(this.driver.droppedTicks);
  }

  #explain(member: Member, claim: Misprediction): void {
    const { context, room, plan } = this.#venue;
    if (room.seating.isBot(member.connection)) return;
    const { options, reporter } = context;
    const isOnlyCounted = !(options.shareCauses || options.onCorrection || plan.onExplained);
    const players = Math.max(1, room.seating.people - room.spectators);
    const explanation = this.#explanations.explain(claim, players, isOnlyCounted);
    if (typeof explanation === "string") {
      if (options.shareCauses) member.channel.send(explanationMessage(claim.toTick, "", explanation));
      return;
    }
    this.#recorder.addMisprediction(claim);
    if (explanation.cause === "unexplained") this.#sparse?.keepEvidence("correction");
    plan.onExplained?.(explanation, claim, room);
    const shared = options.shareCauses && this.#explanations.shareable(explanation);
    if (shared)
      member.channel.send(
        explanationMessage(shared.tick, shared.cause, describeExplanation(shared), describeWhy(shared)),
      );
    if (options.onCorrection !== undefined)
      reporter.hook(room, () => options.onCorrection?.(room, toCorrection(explanation)));
  }

  #finished(tick: Tick): void {
    const { context, room, plan } = this.#venue;
    const { options, reporter } = context;
    this.#recorder.addTick(tick, this.state.authority.stateHash);
    this.#recordedTick = tick.number;
    for (const { seat } of tick.joins) this.#spawned(this.state.roster.at(seat));
    this.#meter.watch(tick);
    this.health.tick();
    if (!plan.keepsJournal) this.#trimmer.trim(tick.number);
    plan.onTick?.(tick, room);
    if (options.onEvent === undefined) return;
    for (const event of tick.events) reporter.hook(room, () => options.onEvent?.(room, event));
  }

  #describe({ who, join }: Played): RoomParticipant {
    const { people, context } = this.#venue;
    const described =
      who instanceof Person
        ? { ...people.describe(who), seat: who.member.seat as number, left: (who.isGone && who.leaveReason) || null }
        : who;
    return { ...described, join: context.model.join.clone(join) as RoomParticipant["join"] };
  }

  #spawned(member: Member | undefined): void {
    if (member !== undefined) {
      const who = this.#venue.people.of(member);
      this.#played.set(who.id, { who, join: member.join });
    }
    for (const [id, played] of this.#played) {
      // A person's member holds every message that it never acknowledged, which must not outlast its seat.
      if (played.who instanceof Person && played.who.isGone) played.who = this.#describe(played);
      if (this.#played.size > MAX_PARTICIPANTS && !(played.who instanceof Person)) this.#played.delete(id);
    }
  }
}
