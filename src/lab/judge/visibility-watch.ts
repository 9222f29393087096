import type { Model } from "../../game/model.js";
import type { State } from "../../game/state.js";
import type { Snapshot } from "../../netcode/session/snapshot-history.js";
import { describeChanges } from "../../schema/describe-changes.js";
import { diff } from "../../schema/diff.js";
import type { Sightlines, VisibleList } from "../../simulate/visibility/sightlines.js";

/** Checks that one seat is sent what the game's visibility allows, and nothing else. It uses no part of the sender. */
export class VisibilityWatch {
  readonly #model: Model;
  readonly #sight: Sightlines;
  readonly #seat: number | null;
  #last: State;

  /** `sight` is of an instance that plays no part in the match, so a rule that depends on more than its arguments shows. */
  constructor(model: Model, sight: Sightlines, seat: number | null) {
    this.#model = model;
    this.#sight = sight;
    this.#seat = seat;
    this.#last = model.state.create();
  }

  /** What is wrong with a snapshot, if anything. `actual` is the server's state at its tick, if it is to be compared. */
  differenceOf({ state, isWhole }: Snapshot, actual: State | undefined): string | undefined {
    const { state: ops, stateSchema } = this.#model;
    let difference: string | undefined;
    if (actual !== undefined) {
      const allowed = this.#sight.seenBy(this.#seat, actual);
      if (isWhole === false) for (const list of this.#sight.lists) this.#allowForBudget(list, allowed, state);
      if (!ops.equal(state, allowed))
        difference = describeChanges(diff(stateSchema, state, allowed), "the client has", "visibility allows");
    }
    // A selective snapshot is never written to again.
    this.#last = state;
    return difference;
  }

  /** Where the budget left something out, a thing may be missing, or be as it was in the last snapshot. */
  #allowForBudget(list: VisibleList, allowed: State, state: State): void {
    const sight = this.#sight;
    const byKey = (of: State): Map<number, unknown> =>
      new Map(sight.membersOf(list, of).map((thing) => [sight.keyOf(list, thing), thing]));
    const [now, before] = [byKey(allowed), byKey(this.#last)];
    const things = sight.membersOf(list, allowed) as unknown[];
    things.length = 0;
    for (const [key, thing] of byKey(state)) {
      const isOwn = list.keys === null && key === this.#seat;
      const expected = !isOwn && before.has(key) && list.ops.equal(thing, before.get(key)) ? thing : now.get(key);
      if (expected !== undefined) things.push(expected);
    }
  }
}
