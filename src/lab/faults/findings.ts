import type { Finding, FindingKind } from "../results/check-report.js";
import { type Fault, isWorkerLoss } from "../results/fault.js";
import type { MatchSpec } from "../results/match-spec.js";
import type { Sighting } from "../results/playable.js";
import { addCounts } from "../results/seat-health.js";
import { FIXES, LOST_WORKER_FIX } from "./fixes.js";
import { packageFieldsOf } from "./in-package.js";
import { DISAGREEMENTS, DIVERGING } from "./origins.js";

/** A run keeps this many distinct faults of one kind. */
const MAX_OF_A_KIND = 64;

/** One distinct fault of a run, with the first match that showed it. */
export interface Case<Spec = MatchSpec> {
  spec: Spec;
  fault: Fault;
  /** How many matches showed it. Which ones is not kept, so two cases that are merged take the larger count. */
  count: number;
  readonly consequences: Partial<Record<FindingKind, number>>;
}

/** Gathers the faults of a run's matches, and folds each consequence under its origin. */
export class Findings<Spec = MatchSpec> {
  readonly #byKey = new Map<string, Case<Spec>>();
  /** For each fault's key, the number of the first match that showed it. */
  readonly #firstIndexes = new Map<string, number>();

  /** The findings of several cells, as if their matches had been added in turn: one of each, and then the next. */
  static of<Spec>(cells: readonly Findings<Spec>[]): Findings<Spec> {
    const all = new Findings<Spec>();
    const sightings = cells.flatMap((cell) =>
      [...cell.#byKey].map(([key, one]) => ({ ...one, index: cell.#firstIndexes.get(key) ?? 0 })),
    );
    for (const { spec, fault, count, consequences, index } of sightings.sort((a, b) => a.index - b.index)) {
      const known = all.#count(spec, fault, count, index);
      if (known !== undefined) addCounts(known.consequences as Record<string, number>, consequences);
    }
    return all;
  }

  get size(): number {
    return this.cases.length;
  }

  /** Errors first, and then in the order of first sight. */
  get cases(): Case<Spec>[] {
    let cases = [...this.#byKey.values()].map((one) => ({ ...one, consequences: { ...one.consequences } }));
    // Two machines may disagree in a match where the audit did not happen to see why. Another match shows it.
    const origin = cases.find(({ fault }) => fault.severity === "error" && DIVERGING.includes(fault.kind));
    if (origin !== undefined) {
      for (const { fault, count } of cases)
        if (DISAGREEMENTS.includes(fault.kind)) addConsequence(origin, fault.kind, count);
      cases = cases.filter(({ fault }) => !DISAGREEMENTS.includes(fault.kind));
    }
    return cases.sort((a, b) => a.fault.severity.localeCompare(b.fault.severity));
  }

  add(spec: Spec, faults: readonly Fault[], index = 0): void {
    for (const fault of faults) {
      const known = fault.origin === undefined ? this.#count(spec, fault, 1, index) : undefined;
      if (known === undefined) continue;
      const kinds = faults.filter(({ origin }) => origin === fault.key).map(({ kind }) => kind);
      for (const kind of new Set(kinds)) addConsequence(known, kind, 1);
    }
  }

  #count(spec: Spec, fault: Fault, count: number, index: number): Case<Spec> | undefined {
    let known = this.#byKey.get(fault.key);
    if (known === undefined) {
      if ([...this.#byKey.values()].filter((one) => one.fault.kind === fault.kind).length >= MAX_OF_A_KIND)
        return undefined;
      known = { spec, fault, count: 0, consequences: {} };
      this.#byKey.set(fault.key, known);
      this.#firstIndexes.set(fault.key, index);
    }
    known.count += count;
    // What is a warning in one mode may be an error in another.
    if (known.fault.severity === "warning" && fault.severity === "error") Object.assign(known, { spec, fault });
    if (known.fault.field === null && fault.field !== null) known.fault = { ...known.fault, field: fault.field };
    return known;
  }
}

function addConsequence({ consequences }: Case<unknown>, kind: FindingKind, count: number): void {
  consequences[kind] = (consequences[kind] ?? 0) + count;
}

/** Merges the cases that their investigation showed to be one bug: those whose faults now have one key. */
export function mergeCases<One extends Case<unknown>>(cases: readonly One[]): One[] {
  const byKey = new Map<string, One>();
  for (const one of cases) {
    const known = byKey.get(one.fault.key);
    if (known === undefined) byKey.set(one.fault.key, one);
    else {
      known.count = Math.max(known.count, one.count);
      for (const [kind, count] of Object.entries(one.consequences) as [FindingKind, number][]) {
        known.consequences[kind] = Math.max(known.consequences[kind] ?? 0, count);
      }
    }
  }
  return [...byKey.values()];
}

/** A case as a row of the report. */
export function toFinding(
  one: Case<Pick<Sighting["spec"], "seed">>,
  reproduce: string,
  recording: string | null,
): Finding {
  const { kind, severity, message, fix = FIXES[kind], field, site, tick } = one.fault;
  const where = { field, site: site?.site ?? null, source: site?.source ?? null, seed: one.spec.seed, tick };
  return {
    kind,
    severity,
    message,
    fix,
    ...where,
    ...packageFieldsOf(one.fault),
    count: one.count,
    consequences: one.consequences,
    reproduce,
    recording,
  };
}

/** As `toFinding`, for an existing game. */
export const toExistingFinding: typeof toFinding = (one, reproduce, recording) => ({
  ...toFinding(one, reproduce, recording),
  ...(isWorkerLoss(one.fault) && { fix: LOST_WORKER_FIX }),
  machine: one.fault.where?.machine ?? null,
  logs: one.fault.logs ?? [],
});
