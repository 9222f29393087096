import { modelOf } from "../../src/game/model.js";
import { MetricsCollector } from "../../src/metrics/collector.js";
import { Tick } from "../../src/simulate/tick.js";
import { Table } from "../support/table.js";

/** A table whose ticks go to a collector. Its players join on tick 1. */
export function watched(game, metrics, seats, options = {}) {
  const collector = new MetricsCollector(modelOf(game), metrics, options);
  // A table does not show its tick 0, in which none of these games emits anything.
  collector.watch(new Tick(modelOf(game)).begin(0));
  class Watched extends Table {
    run(fill) {
      let ran: Tick;
      super.run((tick) => {
        ran = tick;
        fill(tick);
      });
      collector.watch(ran);
      return this;
    }
  }
  return { table: new Watched(game, seats), collector };
}

/** Samples as values. */
export const valuesOf = (samples) =>
  Object.fromEntries(
    Object.entries(samples).map(([name, [sum, weight]]) => [name, weight === 0 ? null : sum / weight]),
  );
