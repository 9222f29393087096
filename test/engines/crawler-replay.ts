import { game } from "../../examples/crawler/game.js";
import { modelOf } from "../../src/game/model.js";
import { Recording } from "../../src/recording/recording.js";
import { compareTicks } from "../../src/simulate/compare-ticks.js";
import { Journal } from "../../src/simulate/journal.js";
import { Simulator } from "../../src/simulate/simulator.js";

/** Runs a recording's inputs from tick 0 on this engine, each tick from its own last result. */
export function replayCrawler(bytes: number[]) {
  const model = modelOf(game);
  const recording = new Recording(Uint8Array.from(bytes));
  const simulator = new Simulator(model, recording.setup(model));
  const journal = new Journal(model);
  const result = { ticks: 0, differingTicks: 0, hash: 0 };
  for (const entry of recording.entries(model)) {
    if (entry.kind !== "tick") continue;
    const previous = journal.at(entry.tick.number - 1);
    const tick = journal.begin(entry.tick.number).repeat(entry.tick);
    if (previous === undefined) simulator.setup(tick);
    else simulator.advance(previous.state, tick);
    if (compareTicks(model, entry.tick, tick) !== undefined) result.differingTicks++;
    result.hash = model.state.hash(tick.state, result.hash);
    result.ticks = tick.number;
  }
  return result;
}
