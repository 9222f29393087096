import type { Model } from "../game/model.js";
import type { Player, State } from "../game/state.js";
import { FILL, playerAt } from "../game/state.js";
import type { Misprediction } from "../netcode/session/prediction.js";
import { describeChanges } from "../schema/describe-changes.js";
import { applyChange, type Change, diff } from "../schema/diff.js";
import { RuleError } from "../simulate/call.js";
import type { Journal } from "../simulate/journal.js";
import { Course } from "../simulate/platforms.js";
import { RuleRunner } from "../simulate/rule-runner.js";
import type { MatchSetup, Tick } from "../simulate/tick.js";
import { attempt } from "./attempt.js";
import { eventsAbout } from "./events-about.js";
import type { Explanation, Proof, Reason, SeenChange } from "./explanation.js";
import { minimise } from "./minimise.js";
import { PeerReasons } from "./peer-reasons.js";
import { seenInReplay, seenInRollback } from "./seen-changes.js";
import { type Addition, type Carrier, Timeline, type TimelineEntry } from "./timeline.js";

type MoveEntry = Extract<TimelineEntry, { kind: "move" }>;
type RideEntry = Extract<TimelineEntry, { kind: "ride" }>;

/** Finds the causes of corrections by replay. Give it an instance of the game that plays no part in the match. */
export class Explainer {
  readonly #model: Model;
  readonly #journal: Journal;
  readonly #rules: RuleRunner;
  readonly #peers: PeerReasons | undefined;
  /** The snapshot that the client predicted from. */
  #clientView: State;
  /** Its platforms as each of the client's inputs met them. Undefined if the client predicted none. */
  readonly #course: Course | undefined;
  #patchedView: State;
  #player: Player;
  #start: Player;
  #fromTick = 0;
  #firstNumber = 0;

  constructor(model: Model, match: MatchSetup, journal: Journal) {
    this.#model = model;
    this.#journal = journal;
    this.#rules = new RuleRunner(model, match);
    this.#peers = model.hasPeers ? new PeerReasons(model, match, journal) : undefined;
    this.#course = match.interpolatesPlatforms ? undefined : new Course(this.#rules);
    this.#clientView = model.state.create();
    this.#patchedView = model.state.create();
    this.#player = model.player.create();
    this.#start = model.player.create();
  }

  /** With `isBrief` it only proves the causes, and leaves out what changed, which only a description needs. */
  explain(claim: Misprediction, isBrief = false): Explanation {
    const to = this.#journal.at(claim.toTick);
    const actual = to && playerAt(to.state, claim.seat);
    const changes =
      actual && !isBrief ? diff(this.#model.playerSchema, claim.predicted, actual, { predictedOnly: true }) : [];
    const { reasons, worldChanges = [] } = this.#prove(claim, actual);
    const seen = isBrief ? [] : this.#seen(claim, changes, worldChanges);
    const causes = [...new Set(reasons.map((reason) => reason.cause))];
    return {
      seat: claim.seat,
      tick: claim.toTick,
      cause: causes[0] ?? "unexplained",
      causes,
      changes,
      worldChanges,
      seen,
      reasons,
    };
  }

  #seen({ shown }: Misprediction, changes: readonly Change[], worldChanges: readonly Change[]): SeenChange[] {
    if (this.#peers !== undefined) return seenInRollback(this.#model, changes, worldChanges);
    return shown === undefined ? [] : seenInReplay(this.#model, shown, changes);
  }

  #prove(claim: Misprediction, actual: Player | undefined): Proof {
    const model = this.#model;
    const unexplained = (detail: string): Proof => ({
      reasons: [{ cause: "unexplained", tick: claim.toTick, detail }],
    });
    if (claim.fromTick >= claim.toTick || claim.toTick > this.#journal.newest)
      return unexplained("its ticks are impossible");
    const from = this.#journal.at(claim.fromTick);
    const resyncTick = from === undefined ? claim.toTick : this.#resyncTick(claim);
    if (resyncTick !== undefined) return { reasons: [{ cause: "resync", tick: resyncTick }] };
    const start = from && playerAt(from.state, claim.seat);
    if (from === undefined || start === undefined || actual === undefined) return unexplained("the seat was empty");

    const found = this.#peers?.find(claim, actual);
    if (found !== undefined) return typeof found === "string" ? unexplained(found) : found;

    this.#fromTick = claim.fromTick;
    this.#clientView = model.state.copyVisible(this.#clientView, claim.view ?? from.state);
    this.#firstNumber = claim.firstNumber;
    this.#course?.start(this.#clientView, claim.fromTick);
    this.#start = model.player.copyVisible(this.#start, start);
    const timeline = new Timeline(
      model,
      this.#journal,
      claim,
      start,
      this.#start,
      this.#course?.carries ? this.#carrier : undefined,
    );
    const flaw = timeline.conflict ?? this.#flawOf(timeline, claim, actual);
    if (flaw !== undefined) return unexplained(flaw);

    const matches = (kept: readonly Addition[]): boolean => {
      choose(timeline, kept);
      return attempt(() => model.player.equalPredicted(this.#replay(timeline.entries), actual));
    };
    // Most moves read nothing but their player, so one test usually clears every view at once.
    const withoutViews = timeline.additions.filter((addition) => addition.cause !== "stale-view");
    const needed = minimise(matches(withoutViews) ? withoutViews : timeline.additions, matches);
    choose(timeline, needed);
    if (needed.length === 0) return unexplained("the same replay gave another result when it was run again");
    return { reasons: needed.map((addition) => this.#reasonFor(addition, timeline)).sort((a, b) => a.tick - b.tick) };
  }

  #resyncTick({ seat, fromTick, toTick, inputs }: Misprediction): number | undefined {
    // A peer plays on while its fresh state is on the way, and the guesses that it makes meanwhile can be replayed.
    if (this.#peers !== undefined && inputs.length > 0) return undefined;
    for (let number = fromTick + 1; number <= toTick; number++) {
      if ((this.#journal.at(number) as Tick).resyncs.some((resync) => resync.seat === seat)) return number;
    }
    return undefined;
  }

  /** Returns what is wrong, unless the replay matches the authority after every call and the client at its end. */
  #flawOf(timeline: Timeline, claim: Misprediction, actual: Player): string | undefined {
    const ops = this.#model.player;
    const differences = (replayed: Player, original: Player, who: string): string =>
      describeChanges(diff(this.#model.playerSchema, replayed, original), "the replay got", `${who} got`);
    try {
      let player = ops.copy(this.#player, this.#start);
      for (const entry of timeline.entries) {
        player = this.#run(entry, player);
        if ((entry.kind === "move" || entry.kind === "fill") && !ops.equal(player, entry.move.after)) {
          return `the server's move at tick ${entry.tick} does not replay (${differences(player, entry.move.after, "the server")})`;
        }
      }
      if (!ops.equal(player, actual))
        return `the server's calls do not replay (${differences(player, actual, "the server")})`;
      choose(timeline, []);
      player = this.#replay(timeline.entries);
      if (ops.equal(player, claim.predicted)) return undefined;
      return `the client's own moves do not replay (${differences(player, claim.predicted, "the client")})`;
    } catch (error) {
      if (error instanceof RuleError) return `in the replay, ${error.message}`;
      throw error;
    }
  }

  #replay(entries: readonly TimelineEntry[]): Player {
    let player = this.#model.player.copy(this.#player, this.#start);
    for (const entry of entries) player = this.#run(entry, player);
    return player;
  }

  /** Runs one entry as the authority did if its additions are on, and as the client did if they are off. */
  #run(entry: TimelineEntry, player: Player): Player {
    switch (entry.kind) {
      case "move":
        return this.#move(entry, player, entry.saw?.on ? entry.view : this.#viewOf(entry.move.number));
      case "ride":
        if (entry.saw?.on) return entry.by === "client" ? player : this.#ride(player, entry.view, entry.tick);
        return entry.by === "authority" ? player : this.#rideAsClient(player, entry.number);
      case "fill":
        return entry.known?.on
          ? this.#rules.move(player, player, entry.move.input, entry.view, FILL, entry.tick)
          : player;
      case "dropped":
        return entry.known?.on
          ? player
          : this.#rideAsClient(
              this.#rules.move(player, player, entry.input, this.#viewOf(entry.number), entry.number, this.#fromTick),
              entry.number,
            );
      case "write":
        return entry.known?.on ? applyChange(this.#model.playerSchema, player, entry.change) : player;
      case "hidden":
        return entry.known?.on ? this.#model.player.copy(player, entry.player) : player;
    }
  }

  /** The state that the client's move for an input saw. */
  #viewOf(inputNumber: number): State {
    return this.#course?.at(inputNumber - this.#firstNumber) ?? this.#clientView;
  }

  #rideAsClient(player: Player, inputNumber: number): Player {
    return this.#course?.carry(player, inputNumber - this.#firstNumber) ?? player;
  }

  #ride(player: Player, view: State, tick: number): Player {
    return new Course(this.#rules).start(view, tick).carry(player, 0);
  }

  /** A rule that throws here throws again in the replay, which reports it. */
  readonly #carrier: Carrier = (player, view, tick) => {
    const carried = this.#model.player.clone(player);
    attempt(() => this.#ride(carried, view, tick) !== undefined);
    return carried;
  };

  #move(entry: MoveEntry, player: Player, view: State): Player {
    const input = entry.carried?.on ? entry.move.input : entry.input;
    return this.#rules.move(player, player, input, view, entry.move.number, entry.tick);
  }

  #reasonFor(addition: Addition, timeline: Timeline): Reason {
    const { cause, tick, entry } = addition;
    if (entry.kind === "write") {
      const events = eventsAbout(this.#model, entry.events, this.#start.seat);
      return { cause, tick, write: { rule: entry.rule, change: entry.change, events } };
    }
    if (entry.kind === "dropped") return { cause, tick, inputNumber: entry.number };
    if (entry.kind === "hidden")
      return { cause, tick, read: diff(this.#model.playerSchema, this.#start, entry.player) };
    if (entry.kind === "fill" || (entry.kind === "move" && addition === entry.carried)) return { cause, tick };
    if (entry.kind === "ride" && entry.by !== "both") return { cause, tick, read: this.#rideMissed(entry, timeline) };
    const read = this.#valuesRead(entry, timeline);
    const isPresence = (change: Change): boolean => change.keys.length === 2 && change.keys[0] === "players";
    return { cause: read.length > 0 && read.every(isPresence) ? "roster" : cause, tick, read };
  }

  /** For a ride that only one side made: how the platforms under the player then differed between the two. */
  #rideMissed(entry: RideEntry, { entries }: Timeline): readonly Change[] {
    const { player: ops, state, stateSchema } = this.#model;
    let read: readonly Change[] = [];
    attempt(() => {
      const before = ops.clone(this.#replay(entries.slice(0, entries.indexOf(entry))));
      const isClient = entry.by === "client";
      const view = isClient ? this.#viewOf(entry.number) : entry.view;
      const course = new Course(this.#rules).start(view, entry.tick);
      const flown = course.at(1);
      const changes = isClient ? diff(stateSchema, flown, view) : diff(stateSchema, view, flown);
      const moved = (kept: readonly Change[]): boolean => {
        let to = state.clone(isClient ? flown : view);
        for (const change of kept) to = applyChange(stateSchema, to, change);
        const [start, end] = isClient ? [to, flown] : [view, to];
        return !ops.equal(course.carryFrom(ops.clone(before), start, end), before);
      };
      read = minimise(changes, moved);
      return true;
    });
    return read;
  }

  /** The fewest differences between the two views with which this move or ride does what it did on the authority. */
  #valuesRead(entry: MoveEntry | RideEntry, { entries }: Timeline): readonly Change[] {
    const { player: ops, state, stateSchema } = this.#model;
    let read: readonly Change[] = [];
    attempt(() => {
      const before = ops.clone(this.#replay(entries.slice(0, entries.indexOf(entry))));
      const run = (player: Player, view: State): Player =>
        entry.kind === "move" ? this.#move(entry, player, view) : this.#ride(player, view, entry.tick);
      const clientView = this.#viewOf(entry.kind === "move" ? entry.move.number : entry.number);
      const wanted = run(ops.clone(before), entry.view);
      read = minimise(diff(stateSchema, clientView, entry.view), (kept) => {
        let view = state.copy(this.#patchedView, clientView);
        for (const change of kept) view = applyChange(stateSchema, view, change);
        this.#patchedView = view;
        return attempt(() => ops.equal(run(ops.copy(this.#player, before), view), wanted));
      });
      return true;
    });
    return read;
  }
}

function choose(timeline: Timeline, kept: readonly Addition[]): void {
  for (const addition of timeline.additions) addition.on = false;
  for (const addition of kept) addition.on = true;
}
