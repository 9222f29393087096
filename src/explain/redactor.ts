import type { Model } from "../game/model.js";
import type { Player } from "../game/state.js";
import { playerAt } from "../game/state.js";
import { compile } from "../schema/compile.js";
import { applyChange, type Change } from "../schema/diff.js";
import { schemaOf } from "../schema/t.js";
import { nodesIn } from "../schema/walk.js";
import type { Journal } from "../simulate/journal.js";
import type { Tick } from "../simulate/tick.js";
import { Sightlines } from "../simulate/visibility/sightlines.js";
import { eventsAbout } from "./events-about.js";
import type { Explanation, Reason } from "./explanation.js";
import { nodesAt, soleNodeAt } from "./seen-changes.js";

/** Removes from an explanation whatever its seat may not see, so that the explanation can be sent to that seat. */
export class Redactor {
  readonly #model: Model;
  readonly #journal: Journal;
  readonly #sight: Sightlines;

  constructor(model: Model, journal: Journal) {
    this.#model = model;
    this.#journal = journal;
    this.#sight = new Sightlines(model);
  }

  /** Call it while the journal still has the explanation's ticks. */
  censor(explanation: Explanation): Explanation {
    const changes = explanation.changes.map((change) => this.#shown(change));
    return {
      ...explanation,
      changes,
      reasons: explanation.reasons.map((reason) => this.#redactReason(reason, explanation)),
    };
  }

  #redactReason({ cause, tick, write, read, inputNumber }: Reason, { seat, tick: toldTick }: Explanation): Reason {
    if (cause === "unexplained") return { cause, tick, detail: "no replay reproduces it" };
    if (read !== undefined)
      return { cause, tick, detail: `at tick ${tick} move read something that the client did not have` };
    const journalled = this.#journal.at(tick);
    if (write === undefined || journalled === undefined)
      return { cause, tick, ...(inputNumber !== undefined && { inputNumber }) };
    if (!this.#isSent(write, journalled, seat))
      return { cause, tick: toldTick, detail: `${write.rule} set a field that is not sent` };
    const { state, events, stepEventsFrom, moveEventsFrom } = journalled;
    const viewer = playerAt(state, seat);
    const seen = (write.rule === "step" ? events.slice(stepEventsFrom) : events.slice(0, moveEventsFrom)).flatMap(
      (event) => {
        const sight = this.#sight.sightOfEvent(viewer, event, journalled);
        return sight ? this.#sight.shownEvent(event, sight) : [];
      },
    );
    return {
      cause,
      tick,
      write: { ...write, change: this.#shown(write.change), events: eventsAbout(this.#model, seen, seat) },
    };
  }

  /** A change may quote a whole list, entity or optional, with server-only fields inside it. */
  #shown(change: Change): Change {
    const { playerSchema } = this.#model;
    const within = nodesAt(playerSchema, change.keys).flatMap((node) => nodesIn(node));
    if (!within.some(({ kind }) => kind === "serverOnly")) return change;
    const node = soleNodeAt(playerSchema, change);
    const ops = node && compile<unknown>(schemaOf(node));
    const visible = (value: unknown): unknown =>
      value === undefined ? value : ops === undefined ? "masked" : ops.copyVisible(ops.create(), value);
    return { ...change, before: visible(change.before), after: visible(change.after) };
  }

  /** Whether undoing a write would change what the seat is sent of its player. */
  #isSent({ change }: NonNullable<Reason["write"]>, { state }: Tick, seat: number): boolean {
    const { player: ops, playerSchema } = this.#model;
    // A later call may have removed the entry or changed the variant, and then undoing the write would seem to show.
    const passed = change.keys.flatMap((_, depth) => nodesAt(playerSchema, change.keys.slice(0, depth + 1)));
    if (passed.some(({ kind }) => kind === "serverOnly")) return false;
    const after = playerAt(state, seat) as Player;
    const before = applyChange(playerSchema, ops.clone(after), {
      ...change,
      before: change.after,
      after: change.before,
    });
    return !ops.equal(ops.copyVisible(ops.create(), before), ops.copyVisible(ops.create(), after));
  }
}
