import type { Model } from "../../game/model.js";
import type { Player, State } from "../../game/state.js";
import { playerAt } from "../../game/state.js";
import { BitReader, type BitWriter, MalformedError } from "../../schema/bits.js";
import type { CallObserver } from "../../simulate/call.js";
import { Tick } from "../../simulate/tick.js";
import type { ClientListener, Follower, FollowerEnd, FollowerFactory } from "../session/follower.js";
import type { Correction } from "../session/prediction.js";
import type { Welcome } from "../wire/handshake.js";
import { writeHeld } from "../wire/protocol.js";
import { type Baseline, readBaseline } from "./baseline.js";
import { BundleCodec, type BundleNotes } from "./bundle.js";
import { HostMigration } from "./host-migration.js";
import { Outbox } from "./outbox.js";
import { Pace } from "./pace.js";
import { Repairs } from "./repairs.js";
import { Rewinds } from "./rewinds.js";
import { RollbackBudget } from "./rollback-budget.js";
import { SequencerPacket } from "./sequencer-packet.js";
import { PAST_MS, PeerTimeline } from "./timeline.js";

const seatsOf = ({ state }: Tick): string => state.players.map(({ seat }) => seat).join();

/**
 * Follows the sequencer in `lockstep` and `rollback`. Lockstep is rollback that never runs ahead of the confirmed tick.
 */
export class PeerFollower implements Follower {
  readonly prediction = null;
  readonly pace: Pace;
  readonly rollbackBudget: RollbackBudget;
  readonly migration: HostMigration;
  /** Undefined until the first welcome. */
  timeline: PeerTimeline | undefined;
  /** The tick that is shown. */
  tick = -1;
  readonly counts: Rewinds["counts"];

  readonly #end: FollowerEnd;
  readonly #model: Model;
  readonly #listener: ClientListener;
  readonly #observer: CallObserver | undefined;
  readonly #lastPacket: SequencerPacket;
  readonly #codec: BundleCodec;
  readonly #repairs: Repairs;
  readonly #rewinds: Rewinds;
  readonly #reader = new BitReader();
  readonly #bundle: Tick;
  readonly #notes: BundleNotes = { heldSeats: 0, hash: 0, identities: [] };
  readonly #snapshot: { tick: number; state: State; atMs: number };
  #outbox: Outbox;
  #baseline: Baseline | undefined;
  #acknowledged = 0;
  /** Whether the confirmed ticks are ones that the present sequencer can carry on from. */
  #hasValidHistory = false;
  #copy: State;
  #isCopyStale = false;
  #seeds = "";
  /** The newest tick that this peer had from the old host. It is set from meeting a new host until play resumes. */
  #broughtTick: number | undefined;

  constructor(end: FollowerEnd, model: Model, listener: ClientListener, observer: CallObserver | undefined) {
    this.#end = end;
    this.#model = model;
    this.#listener = listener;
    this.#observer = observer;
    this.rollbackBudget = new RollbackBudget(model);
    this.pace = new Pace(model, this.rollbackBudget);
    this.migration = new HostMigration(model, end);
    this.#lastPacket = new SequencerPacket(model);
    this.#codec = new BundleCodec(model);
    this.#repairs = new Repairs(model, end, listener);
    this.#rewinds = new Rewinds(model, listener);
    this.counts = this.#rewinds.counts;
    this.#bundle = new Tick(model);
    this.#outbox = new Outbox(model, listener);
    this.#copy = model.state.create();
    this.#snapshot = { tick: -1, state: this.#copy, atMs: 0 };
  }

  get original(): State {
    return this.timeline === undefined || this.tick < 0 ? this.#copy : this.timeline.at(this.tick).state;
  }

  get state(): State {
    if (this.#isCopyStale) this.#copy = this.#model.state.copy(this.#copy, this.original);
    this.#isCopyStale = false;
    return this.#copy;
  }

  get confirmedTick(): number {
    return this.timeline?.confirmed ?? -1;
  }

  get heardTick(): number {
    return this.#lastPacket.tick;
  }

  get self(): Player | undefined {
    return this.seat === null ? undefined : playerAt(this.state, this.seat);
  }

  get wantsInput(): boolean {
    const seat = this.seat;
    return (
      this.#hasValidHistory && this.pace.mayAdvance && seat !== null && playerAt(this.original, seat) !== undefined
    );
  }

  get pendingInputs(): number {
    return Math.max(0, this.#outbox.newest - this.confirmedTick);
  }

  get delayTicks(): number {
    return Math.max(0, this.pace.inputTick - this.tick);
  }

  get isUpToDate(): boolean {
    return this.#lastPacket.tick < 0 || (this.#hasValidHistory && this.confirmedTick >= this.#lastPacket.tick);
  }

  /** This getter is not named `#seat`, because V8 calls a getter with a private name through its slower runtime. */
  private get seat(): number | null {
    return this.#end.welcome?.seat ?? null;
  }

  connected(): void {
    this.#outbox = new Outbox(this.#model, this.#listener);
    this.pace.halt();
    this.#repairs.askAgain();
  }

  welcomed({ moveSeed, stepSeed = 0, settings }: Welcome, isNew: boolean): void {
    const seeds = `${moveSeed} ${stepSeed}`;
    if (this.confirmedTick < 0 || seeds !== this.#seeds) {
      this.timeline?.release();
      this.timeline = new PeerTimeline(this.#model, { moveSeed, stepSeed, settings }, this.#observer);
      this.timeline.foresaw = this.#listener.foresaw;
      this.tick = -1;
      this.#hasValidHistory = false;
    }
    this.#seeds = seeds;
    // The sequencer kept the ticks after a waiting baseline only for the link that it was sent on, and the tick of one
    // from the old host may not be part of a new host's history.
    if (isNew || !this.#hasValidHistory) this.#baseline = undefined;
    if (!isNew) return;
    this.migration.meetHost();
    this.#broughtTick = this.confirmedTick;
  }

  release(): void {
    this.timeline?.release();
  }

  commanded(message: Uint8Array): boolean {
    return this.migration.commands.add(message);
  }

  abandonCommands(): Uint8Array[] {
    return this.migration.commands.takeAll();
  }

  input(input: unknown): undefined {
    this.pace.advance(this.confirmedTick);
    this.#outbox.add(this.pace.inputTick, input);
    this.timeline?.knownOf(this.seat as number).set(this.pace.inputTick, input);
    this.#show();
    return undefined;
  }

  pass(): void {
    if (!this.#hasValidHistory) return;
    if (this.pace.mayAdvance) this.pace.advance(this.confirmedTick);
    this.#show();
  }

  writeAcknowledgement(w: BitWriter, nowMs: number): void {
    w.varint(this.#hasValidHistory ? this.confirmedTick + 1 : 0);
    writeHeld(w, nowMs - this.#snapshot.atMs);
  }

  writeInputs(w: BitWriter): void {
    if (this.#end.phase === "playing") this.#outbox.write(w, this.#end);
    else w.varint(0);
  }

  read(r: BitReader, acknowledged: number): void {
    this.#lastPacket.read(r);
    this.#acknowledged = acknowledged;
  }

  readState(r: BitReader): void {
    this.#baseline = readBaseline(r, this.#model);
  }

  apply(readMessages: () => void, corrected: (correction: Correction) => void, nowMs: number): number {
    const lastPacket = this.#lastPacket;
    const timeline = this.timeline as PeerTimeline;
    const before = timeline.confirmed;
    this.#outbox.acknowledge(this.#acknowledged);
    readMessages();
    if (lastPacket.tick < 0) return 0;
    const isRestarted = this.#rebase(timeline, false);
    const historyMatch = this.#hasValidHistory ? this.migration.hear(lastPacket) : "other";
    this.#hasValidHistory = historyMatch !== "other";
    let isRepaired = false;
    try {
      if (historyMatch === "same") {
        this.#confirmBundles(timeline);
        isRepaired = this.#rebase(timeline, true);
        this.#takeEarlyInputs(timeline);
        this.#keepPace(timeline);
        this.migration.releaseCommands(this.seat);
      }
    } finally {
      // If a bundle is bad, the good ones before it still count.
      if (this.#rewinds.isPending) this.#settle(timeline, corrected);
    }
    if (!this.#hasValidHistory) return 0;
    this.#rewinds.corrections.prove(timeline, corrected);
    this.#show();
    if (timeline.confirmed === before && !isRepaired && !isRestarted) return 0;
    const snapshot = this.#snapshot;
    snapshot.tick = timeline.confirmed;
    snapshot.state = timeline.at(timeline.confirmed).state;
    snapshot.atMs = nowMs;
    this.#listener.snapshot?.(snapshot);
    this.#listener.digested?.(timeline.confirmed);
    // A repair runs the ticks since the wrong one again, and a new host is sent the inputs since the old one's last.
    const needsPast = this.#repairs.isAwaited || this.#broughtTick !== undefined;
    if (this.#listener.ignoresPast && !needsPast) timeline.forgetBefore(this.tick);
    return Math.max(1, timeline.confirmed - before);
  }

  #keepPace(timeline: PeerTimeline): void {
    const { latestMs, smoothedMs } = this.#end.roundTrip;
    const { tick, targetTicks, fairDelayTicks, isGathering, resumedTick } = this.#lastPacket;
    if (isGathering || this.#end.phase !== "playing") {
      this.pace.halt();
      return;
    }
    if (this.#broughtTick !== undefined && this.#broughtTick <= resumedTick && this.seat !== null)
      this.#outbox.carryOver(timeline.knownOf(this.seat), resumedTick + 1, this.pace.inputTick);
    this.#broughtTick = undefined;
    // An input that waits for a packet must be made that much earlier.
    const leadTicks = targetTicks + Math.max(0, this.#end.gapTicks - 1);
    this.pace.hear(tick, leadTicks, fairDelayTicks, latestMs, smoothedMs, this.#outbox.ring.windowTicks);
  }

  /** Takes the waiting baseline: at once if there is nothing to carry on from, or as a patch once its tick is here. */
  #rebase(timeline: PeerTimeline, mayPatch: boolean): boolean {
    const baseline = this.#baseline;
    // A baseline can overtake a packet that was sent before it.
    if (baseline === undefined || baseline.tick.number > this.#lastPacket.tick) return false;
    const { number } = baseline.tick;
    const { confirmed, first } = timeline;
    const canReach = this.#hasValidHistory && (number <= confirmed || this.#lastPacket.firstTick <= confirmed + 1);
    if (canReach && (!mayPatch || number > confirmed)) return false;
    this.#baseline = undefined;
    const own = canReach && number >= first ? timeline.journal.at(number) : undefined;
    // The ticks after it are run again, and have a move for each of its players.
    const canPatch = own !== undefined && seatsOf(own) === seatsOf(baseline.tick);
    // A baseline that was on its way when the link broke is older than the bundles, and is dropped.
    if (canReach && (!canPatch || baseline.repair === undefined)) {
      this.#repairs.askAgain();
      return false;
    }
    if (!timeline.accepts(baseline.tick)) {
      this.#repairs.askAgain();
      throw new MalformedError("a state's t.opaque does not load");
    }
    this.#rewinds.changing(timeline, this.tick, this.seat, number);
    this.#repairs.report(baseline);
    if (canPatch) timeline.patch(baseline.tick);
    else {
      if (!this.#hasValidHistory) this.pace.restart();
      timeline.restart(baseline.tick);
      this.migration.restart(baseline);
      this.#listener.rebased?.(number);
    }
    this.tick = canPatch ? Math.max(this.tick, number) : number;
    this.#repairs.clear();
    this.#hasValidHistory = true;
    this.#isCopyStale = true;
    this.#rewinds.rebased(this.seat, number);
    return true;
  }

  /** Runs the packet's new bundles. */
  #confirmBundles(timeline: PeerTimeline): void {
    const { firstTick, bundleCount, packet } = this.#lastPacket;
    const bundle = this.#bundle;
    const notes = this.#notes;
    const seat = this.seat;
    for (let index = timeline.confirmed + 1 - firstTick; index >= 0 && index < bundleCount; index++) {
      const from = this.#lastPacket.startOf(index);
      const to = this.#lastPacket.endOf(index);
      this.#reader.resetTo(packet, from, to);
      this.#codec.read(this.#reader, bundle, timeline.at(timeline.confirmed), notes);
      const wasGuessed = timeline.wasGuessed(bundle);
      if (!wasGuessed && timeline.head >= bundle.number)
        this.#rewinds.changing(timeline, this.tick, seat, bundle.number);
      const tick = timeline.confirm(bundle, wasGuessed);
      // The displayed tick must stay in the journal during a long catch-up.
      const oldestShown = tick.number - this.#model.ticksIn(PAST_MS / 2);
      this.#isCopyStale ||= oldestShown > this.tick;
      this.tick = Math.max(this.tick, oldestShown);
      if (seat !== null && (notes.heldSeats & (1 << seat)) !== 0) this.counts.heldInputs++;
      this.migration.confirmed(tick, notes.identities, packet, from, to);
      this.#repairs.check(tick, notes.hash, timeline);
      for (const event of tick.events) this.#listener.event?.(event, tick.number);
    }
  }

  #takeEarlyInputs(timeline: PeerTimeline): void {
    const { early } = this.#lastPacket;
    for (let seat = 0; seat < early.length; seat++) {
      const codec = early[seat];
      if (codec === undefined || seat === this.seat) continue;
      for (let age = 0; age < codec.count; age++) timeline.knownOf(seat).set(codec.newest - age, codec.inputs[age]);
    }
    const wrongTick = timeline.firstWrongGuess();
    if (wrongTick === undefined) return;
    this.#rewinds.changing(timeline, this.tick, this.seat, wrongTick);
    timeline.head = wrongTick - 1;
  }

  /** Runs the guessed ticks again up to the displayed one, and reports what changed. */
  #settle(timeline: PeerTimeline, corrected: (correction: Correction) => void): void {
    timeline.rewind(timeline.head);
    timeline.guessUpTo(this.tick);
    this.tick = Math.min(this.tick, timeline.head);
    this.#isCopyStale = true;
    this.#rewinds.tell(this.original, this.tick, this.#end.phase === "playing" ? corrected : undefined);
  }

  /** Moves what is shown on: to the input delay behind the newest input, and no further than guesses may go. */
  #show(): void {
    const { timeline, pace } = this;
    if (timeline === undefined || timeline.confirmed < 0) return;
    const { confirmed } = timeline;
    const isOver = this.#end.phase === "ended";
    // A spectator has no input to see sooner, and so no reason to guess.
    const isWatching = this.seat === null;
    const furthest = isOver || isWatching ? confirmed : confirmed + this.rollbackBudget.ticks;
    const dueTick = pace.inputTick - (isWatching ? pace.waitTicks : pace.delayTicks);
    const wanted = isOver ? furthest : Math.max(this.tick, Math.min(dueTick, furthest));
    timeline.guessUpTo(wanted);
    const tick = Math.max(timeline.first, Math.min(wanted, timeline.head));
    this.#isCopyStale ||= tick !== this.tick || isOver;
    this.tick = tick;
  }
}

/** What a client's end needs for the peer modes. */
export const followPeers: FollowerFactory = (...parts) => new PeerFollower(...parts);
