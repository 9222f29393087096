import type { Model } from "../game/model.js";
import type { State } from "../game/state.js";
import { diff } from "../schema/diff.js";
import type { Schema } from "../schema/t.js";
import { joinPath } from "./contexts.js";
import type { GameEvent, Move, Tick } from "./tick.js";

/** The first place where two runs of one tick came out differently. */
export interface TickDifference {
  readonly rule: "setup" | "a join or leave" | "move" | "step";
  readonly field: string;
  readonly original: unknown;
  readonly rerun: unknown;
}

/** Compares two runs of one tick call by call, since a later call may write over what an earlier one got wrong. */
export function compareTicks(model: Model, original: Tick, rerun: Tick): TickDifference | undefined {
  const { rostered } = original;
  if (rostered !== null && !model.state.equal(rostered, rerun.rostered as State)) {
    return firstChange("a join or leave", model.stateSchema, "", rostered, rerun.rostered as State);
  }
  for (let index = 0; index < original.moveCount; index++) {
    const { after, seat } = original.moves[index] as Move;
    const again = (rerun.moves[index] as Move).after;
    if (!model.player.equal(after, again))
      return firstChange("move", model.playerSchema, `players[${seat}]`, after, again);
  }
  const last = original.number === 0 ? "setup" : "step";
  if (!model.state.equal(original.state, rerun.state))
    return firstChange(last, model.stateSchema, "", original.state, rerun.state);
  for (let index = 0; index < original.events.length || index < rerun.events.length; index++) {
    const [event, again] = [original.events[index], rerun.events[index]];
    if (event !== undefined && again !== undefined && sameEvent(model, event, again)) continue;
    const inMoves = index < Math.max(original.stepEventsFrom, rerun.stepEventsFrom);
    const rule =
      index < Math.max(original.moveEventsFrom, rerun.moveEventsFrom) ? "a join or leave" : inMoves ? "move" : last;
    const named = event?.name === again?.name;
    const shown = (of: GameEvent | undefined): unknown => (named ? of?.data : of?.name);
    return { rule, field: `events.${(event ?? again)?.name}`, original: shown(event), rerun: shown(again) };
  }
  if (original.ended === rerun.ended && (!original.ended || model.outcome.equal(original.outcome, rerun.outcome)))
    return undefined;
  const outcomeOf = (tick: Tick): unknown => (tick.ended ? tick.outcome : undefined);
  return { rule: last, field: "outcome", original: outcomeOf(original), rerun: outcomeOf(rerun) };
}

function sameEvent(model: Model, a: GameEvent, b: GameEvent): boolean {
  return a.name === b.name && a.seat === b.seat && model.events.of(a.name).ops.equal(a.data, b.data);
}

function firstChange<T>(rule: TickDifference["rule"], schema: Schema<T>, root: string, a: T, b: T): TickDifference {
  const [change] = diff(schema, a, b);
  return { rule, field: joinPath(root, change?.path ?? ""), original: change?.before, rerun: change?.after };
}
