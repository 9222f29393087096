// Bundled, this runs both in Node and in a page.
import { game } from "../../examples/football/game.js";
import { modelOf } from "../../src/game/model.js";
import { Recording } from "../../src/recording/recording.js";
import { Simulator } from "../../src/simulate/simulator.js";
import { Tick } from "../../src/simulate/tick.js";

/**
 * Runs a recording's inputs from `setup` on, and takes no state from it. Returns the hash of each tick as recorded and
 * as run, the ticks at which players joined, and all of Rapier's bytes at the end.
 */
export function replayFootball(bytes: number[]) {
  const model = modelOf(game);
  const recording = new Recording(Uint8Array.from(bytes));
  const simulator = new Simulator(model, recording.setup(model));
  const [recorded, replayed, joins]: number[][] = [[], [], []];
  let state: any;
  for (const entry of recording.entries(model)) {
    if (entry.kind !== "tick") continue;
    const tick = new Tick(model).repeat(entry.tick);
    if (state === undefined) simulator.setup(tick);
    else simulator.advance(state, tick);
    state = tick.state;
    recorded.push(model.state.hash(entry.tick.state, 0));
    replayed.push(model.state.hash(state, 0));
    joins.push(...tick.joins.map(() => tick.number));
  }
  return { recorded, replayed, joins, physics: [...state.world.physics.bytes()] };
}
