import { type Meter, type MetricsRun, type Sample, type Sink, type Source, TEAM } from "./run.js";
import type { Scope } from "./types.js";

const MAX_UNIT_LENGTH = 16;

/** What a metric is, and how to start it for a match. */
export interface MetricPlan {
  readonly scope: Scope;
  readonly unit: string | null;
  readonly isTotal: boolean;
  readonly isKeyed: boolean;
  readonly isAtEnd: boolean;
  readonly absentKey: "zero" | "none";
  readonly isYesOrNo: boolean;
  readonly open: (run: MetricsRun) => Meter;
}

/** A series, as far as a metric needs to know it. */
export interface Feed {
  readonly source: Source;
  readonly isKeyed: boolean;
  readonly connect: (run: MetricsRun, sink: Sink) => void;
}

/** Implements the public types `Metric` and `Total`. */
export class Measure {
  readonly plan: MetricPlan;

  constructor(plan: MetricPlan) {
    this.plan = plan;
  }

  unit(unit: string): Measure {
    if (typeof unit !== "string" || unit === "" || unit.length > MAX_UNIT_LENGTH || /\p{C}/u.test(unit)) {
      throw new TypeError(`A metric's unit must be 1 to ${MAX_UNIT_LENGTH} printable characters, such as "hp".`);
    }
    return new Measure({ ...this.plan, unit });
  }

  upTo(mark: { readonly feed?: Feed } | undefined): Measure {
    const plan = totalIn(this, "upTo");
    const feed = mark?.feed;
    if (feed?.source.when !== "event" || feed.source.scope !== "team" || plan.isAtEnd) {
      throw new TypeError(
        'upTo takes the team\'s events, as in total.upTo(m.team.on("lap")), and no total of the end.',
      );
    }
    const open = (run: MetricsRun): Meter => {
      const meter = run.meter(plan.open);
      const kept = new Map<number, Map<string | null, Sample>>();
      let isFed = false;
      feed.connect(run, () => {
        isFed = meter.isFed();
        for (const owner of plan.scope === "team" ? [TEAM] : run.seats) kept.set(owner, meter.read(owner));
      });
      return { isFed: () => isFed, read: (owner) => kept.get(owner) ?? new Map([[null, [0, 1]]]) };
    };
    return new Measure({ ...plan, open });
  }
}

/** The plan of a total. Throws if it is anything else. */
export function totalIn(metric: unknown, caller: string): MetricPlan {
  if (metric instanceof Measure && metric.plan.isTotal) return metric.plan;
  throw new TypeError(`${caller} needs a total: count(), sum(), distinct(), seconds() or distance().`);
}

/** One total over another. A `whole` that is the clock always runs, so it does not count as feeding the metric. */
export function divide(
  caller: string,
  top: unknown,
  bottom: unknown,
  { factor = 1, unit = null as string | null, isClock = false },
): Measure {
  const part = totalIn(top, caller);
  const whole = totalIn(bottom, caller);
  if (part.scope !== whole.scope) {
    throw new TypeError(
      `${caller} mixes a ${part.scope} total with a ${whole.scope} one. Use m.player or m.team for both.`,
    );
  }
  if (whole.isKeyed && !part.isKeyed)
    throw new TypeError(`${caller}'s second total has keys, so its first needs by() too.`);
  const open = (run: MetricsRun): Meter => {
    const above = run.meter(part.open);
    const below = run.meter(whole.open);
    return {
      isFed: () => above.isFed() || (!isClock && below.isFed()),
      read(owner) {
        const parts = above.read(owner);
        const wholes = below.read(owner);
        const samples = new Map<string | null, Sample>();
        for (const key of [...parts.keys(), ...wholes.keys()]) {
          samples.set(key, [factor * (parts.get(key)?.[0] ?? 0), wholes.get(whole.isKeyed ? key : null)?.[0] ?? 0]);
        }
        return samples;
      },
    };
  };
  return new Measure({ ...part, unit, isTotal: false, absentKey: whole.isKeyed ? "none" : "zero", open });
}
