import type { Model } from "../../../game/model.js";
import type { Player, State } from "../../../game/state.js";
import { playerAt } from "../../../game/state.js";
import type { ValueFault } from "../../../schema/compile.js";
import { diff } from "../../../schema/diff.js";
import { changedField } from "../../../simulate/changed-field.js";
import type { LentView } from "../../../simulate/lent-view.js";
import type { Move, Tick } from "../../../simulate/tick.js";
import type { FaultLog } from "../../faults/fault-log.js";
import { SERVER, whereOn } from "../../results/whereabouts.js";

const WHERE = whereOn(SERVER, "move");

/**
 * Checks that a tick's moves left alone the state that they were shown: `view` must still equal `original`. With
 * `thorough` it also looks for properties that the schema lacks. Returns whether all is well.
 */
export function checkView(
  model: Model,
  faults: FaultLog,
  original: State,
  view: LentView,
  tick: number,
  thorough: boolean,
): boolean {
  let field = view.isLent ? changedField(model.stateSchema, model.state, "", original, view.left) : undefined;
  if (field === undefined && thorough) {
    const strays: ValueFault[] = [];
    model.state.settle(model.state.create(), view.facade, strays);
    field = strays[0]?.path;
  }
  if (field === undefined) return true;
  const message = `move changed ${field} through its state argument, which it may only read.`;
  // One bug often writes several fields, so the key has only the first part of the path.
  const [root] = field.split(/[.[]/);
  const code = root === "players" ? "players-written" : undefined;
  faults.add({ kind: "illegal-write", code, about: `move ${root}`, tick, field, message, where: WHERE });
  return false;
}

/** Checks that no move wrote a field that is declared `t.unpredicted`. */
export function checkUnpredicted(model: Model, faults: FaultLog, previous: State, tick: Tick): void {
  let before: Player | undefined;
  for (let index = 0; index < tick.moveCount; index++) {
    const { seat, after } = tick.moves[index] as Move;
    if (before?.seat !== seat) before = playerAt(tick.rostered ?? previous, seat) as Player;
    if (!model.player.equalUnpredicted(before, after)) {
      const allowed = diff(model.playerSchema, before, after, { predictedOnly: true }).map(({ path }) => path);
      const field = `players[${seat}].${diff(model.playerSchema, before, after).find(({ path }) => !allowed.includes(path))?.path}`;
      const fix = "Emit an event and let step write the field, or take t.unpredicted off it.";
      const message = `move changed ${field}, which is unpredicted.`;
      faults.add({ kind: "illegal-write", tick: tick.number, field, message, fix, where: { ...WHERE, seat } });
    }
    before = after;
  }
}
