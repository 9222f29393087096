import { FIXES } from "./fixes.js";
import type { Fault } from "./match/fault-log.js";
import type { MatchSpec } from "./match/spec.js";
import type { Finding } from "./report.js";

/** The distinct faults of a run, each with the first match that showed it. */
export class Findings {
  readonly #byKey = new Map<string, { fault: Fault; spec: MatchSpec; count: number }>();

  get size(): number {
    return this.#byKey.size;
  }

  add(spec: MatchSpec, faults: readonly Fault[]): void {
    for (const fault of faults) {
      const known = this.#byKey.get(fault.key);
      if (known === undefined) this.#byKey.set(fault.key, { fault, spec, count: 1 });
      else known.count++;
    }
  }

  toFindings(reproduce: (spec: MatchSpec) => string): Finding[] {
    const rows = [...this.#byKey.values()].map(
      ({ fault: { kind, severity, message, field, site, tick }, spec, count }) => ({
        ...{ kind, severity, message, fix: FIXES[kind], field, site: site?.site ?? null, source: site?.source ?? null },
        ...{ seed: spec.seed, tick, count, consequences: {}, reproduce: reproduce(spec), recording: null },
      }),
    );
    return rows.sort((a, b) => a.severity.localeCompare(b.severity));
  }
}
