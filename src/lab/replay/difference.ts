import type { Model } from "../../game/model.js";
import type { GameEvent, Move, Tick } from "../../game/tick.js";
import { diff } from "../../schema/diff.js";
import type { Schema } from "../../schema/t.js";
import type { Difference } from "./report.js";

type Found = Pick<Difference, "field" | "recorded" | "now"> | undefined;

/** The first call of a tick whose result is not the recorded one. Both ticks had the same inputs. */
export function differenceOf(model: Model, recorded: Tick, now: Tick): Difference | undefined {
  const by = (rule: Difference["rule"], found: Found): Difference | undefined =>
    found && { tick: now.number, rule, ...found };
  const events = (range: (tick: Tick) => readonly [from: number, to: number]): Found =>
    eventsDifference(model, recorded.events.slice(...range(recorded)), now.events.slice(...range(now)));

  if (recorded.rostered !== null && now.rostered !== null) {
    const found =
      valueDifference(model.stateSchema, "", recorded.rostered, now.rostered) ??
      events((tick) => [0, tick.moveEventsFrom]);
    if (found)
      return by(now.leaves.length === 0 ? "spawn" : now.joins.length === 0 ? "leave" : "spawn or leave", found);
  }
  for (let index = 0; index < now.moveCount; index++) {
    const moveOf = (tick: Tick): Move => tick.moves[index] as Move;
    const found =
      valueDifference(model.playerSchema, `players[${moveOf(now).seat}].`, moveOf(recorded).after, moveOf(now).after) ??
      events((tick) => [moveOf(tick).eventsFrom, moveOf(tick).eventsTo]);
    if (found) return by("move", found);
  }
  const sameEnd = recorded.ended === now.ended && (!now.ended || model.outcome.equal(recorded.outcome, now.outcome));
  return by(
    now.number === 0 ? "setup" : "step",
    valueDifference(model.stateSchema, "", recorded.state, now.state) ??
      events((tick) => [tick.stepEventsFrom, tick.events.length]) ??
      (sameEnd ? undefined : { field: "outcome", recorded: recorded.outcome, now: now.outcome }),
  );
}

function valueDifference<T>(schema: Schema<T>, prefix: string, recorded: T, now: T): Found {
  const [change] = diff(schema, recorded, now);
  return change && { field: prefix + change.path, recorded: change.before ?? null, now: change.after ?? null };
}

function eventsDifference(model: Model, recorded: readonly GameEvent[], now: readonly GameEvent[]): Found {
  const plain = (event: GameEvent | undefined): unknown => (event === undefined ? null : { [event.name]: event.data });
  for (let index = 0; index < Math.max(recorded.length, now.length); index++) {
    const [was, is] = [recorded[index], now[index]];
    if (was && is && was.name === is.name && model.events.of(is.name).ops.equal(was.data, is.data)) continue;
    return { field: "events", recorded: plain(was), now: plain(is) };
  }
  return undefined;
}
