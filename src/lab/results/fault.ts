import type { Site } from "../../project/sites.js";
import type { FindingKind } from "./check-report.js";

/** The call in which a fault showed. */
export interface Whereabouts {
  readonly machine: string;
  /** A rule's name, "bot" or "renderer". */
  readonly rule: string;
  readonly seat: number | null;
}

/** One fault, as one match first showed it. */
export interface Fault {
  readonly kind: FindingKind;
  readonly severity: "error" | "warning";
  /** Equal for the same fault in any match. */
  readonly key: string;
  readonly message: string;
  /** Where the kind's usual advice can be made more exact. */
  readonly fix?: string;
  readonly field: string | null;
  readonly site: Site | null;
  readonly tick: number;
  readonly where?: Whereabouts;
  /** The key of the fault from which this one follows. */
  readonly origin?: string;
}

/** Whether the fault is that a match ended the worker thread that played it. */
export function isWorkerLoss(fault: Fault): boolean {
  return fault.key.endsWith(" worker");
}
