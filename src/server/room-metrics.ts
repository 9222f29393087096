import { MetricsCollector, type Sample } from "../game/metrics/collector.js";
import type { Metrics } from "../game/metrics/define.js";
import type { Model } from "../game/model.js";
import type { Tick } from "../game/tick.js";
import type { RoomMetrics } from "./types.js";

/** Collects the game's own metrics in one room. The first to throw is reported, and ends the collecting. */
export class RoomMeter {
  #collector: MetricsCollector | undefined;
  readonly #report: (error: unknown) => void;

  constructor(model: Model, metrics: Metrics | undefined, report: (error: unknown) => void) {
    this.#collector = metrics && new MetricsCollector(model, metrics);
    this.#report = report;
  }

  watch(tick: Tick): void {
    try {
      this.#collector?.watch(tick);
    } catch (error) {
      this.#fail(error);
    }
  }

  values(): RoomMetrics {
    try {
      const { team = {}, players = {} } = this.#collector?.result() ?? {};
      const seats = Object.entries(players).map(([seat, samples]) => [seat, valuesOf(samples)]);
      return { team: valuesOf(team), players: Object.fromEntries(seats) };
    } catch (error) {
      this.#fail(error);
      return { team: {}, players: {} };
    }
  }

  /** A tick that was only half counted leaves figures that would look right and be wrong. */
  #fail(error: unknown): void {
    this.#collector = undefined;
    this.#report(error);
  }
}

function valuesOf(samples: Record<string, Sample>): Record<string, number | null> {
  return Object.fromEntries(
    Object.entries(samples).map(([name, [sum, weight]]) => [name, weight === 0 ? null : sum / weight]),
  );
}
