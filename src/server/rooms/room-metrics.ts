import type { Model } from "../../game/model.js";
import { MetricsCollector, type Sample } from "../../metrics/collector.js";
import type { Metrics } from "../../metrics/define.js";
import type { Tick } from "../../simulate/tick.js";
import type { RoomMetrics } from "../types.js";

/** Collects the game's own metrics in one room. One that throws is reported and left out, and the others go on. */
export class RoomMeter {
  #collector: MetricsCollector | undefined;
  /** Makes the collector on first use, which is under the room's guard. */
  #open: (() => MetricsCollector) | undefined;
  readonly #report: (error: unknown) => void;

  constructor(model: Model, metrics: Metrics | undefined, report: (error: unknown) => void) {
    this.#open = metrics && (() => new MetricsCollector(model, metrics, { onFailure: report }));
    this.#report = report;
  }

  watch(tick: Tick): void {
    this.#use((collector) => collector.watch(tick));
  }

  values(): RoomMetrics {
    const { team = {}, players = {} } = this.#use((collector) => collector.result()) ?? {};
    const seats = Object.entries(players).map(([seat, samples]) => [seat, valuesOf(samples)]);
    return { team: valuesOf(team), players: Object.fromEntries(seats) };
  }

  /** The collector is kept only if `work` returns: a half-counted tick leaves figures that look right and are wrong. */
  #use<Result>(work: (collector: MetricsCollector) => Result): Result | undefined {
    const kept = this.#collector;
    const open = this.#open;
    this.#collector = this.#open = undefined;
    try {
      const collector = kept ?? open?.();
      const result = collector && work(collector);
      this.#collector = collector;
      return result;
    } catch (error) {
      this.#report(error);
      return undefined;
    }
  }
}

function valuesOf(samples: Record<string, Sample>): Record<string, number | null> {
  return Object.fromEntries(
    Object.entries(samples).map(([name, [sum, weight]]) => [name, weight === 0 ? null : sum / weight]),
  );
}
