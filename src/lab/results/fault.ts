import * as v from "valibot";
import type { Site } from "../../project/sites.js";
import { FINDING_KINDS, type FindingKind, type MachineLog } from "./check-report.js";
import { maybe, maybeText, number, text } from "./shapes.js";
import { type MachineRole, ROLES, type Whereabouts } from "./whereabouts.js";

/** The codes that are more exact than a kind. They are stored in campaigns, so none may be renamed. */
const EXACT_CODES = [
  // A value that the schema asks for is undefined.
  "missing-value",
  // A value is NaN.
  "nan-value",
  // An entity has no valid id.
  "bad-id",
  // An entity's id is NaN.
  "nan-id",
  // A rule returned a changed copy of what it should have assigned to.
  "lost-result",
  // A rule emitted an event that the game does not declare.
  "unknown-event",
  // The state holds an object that belongs to a module.
  "module-alias",
  // A move changed the players that it may only read.
  "players-written",
  // The code that runs the rules threw, outside any rule.
  "netcode-threw",
  // A bot threw.
  "bot-threw",
  // The match hung or ended the thread or process that played it.
  "worker-lost",
] as const;

/** What exactly went wrong. A fault that needs no finer distinction has its kind as its code. */
export type FaultCode = FindingKind | (typeof EXACT_CODES)[number];

/** One fault, as one match first showed it. */
export interface Fault {
  readonly kind: FindingKind;
  /** Decisions about a fault look at its code or its kind, and never at the text of its key or message. */
  readonly code: FaultCode;
  readonly severity: "error" | "warning";
  /** The same fault has the same key in every match. */
  readonly key: string;
  readonly message: string;
  /** Advice that is more exact than the usual advice for its kind. */
  readonly fix?: string;
  /** Only for `engine-math`, until its log has chosen the fix: the function that was used, such as "Math.sin". */
  readonly mathFunction?: string;
  readonly field: string | null;
  readonly site: Site | null;
  readonly tick: number;
  readonly where?: Whereabouts;
  /** Only once a fault of an existing game has been examined. */
  readonly logs?: MachineLog[] | undefined;
  /** The key of the fault from which this one follows. */
  readonly origin?: string;
}

const LINE = v.object({ site: text, source: text });

/** A fault in a campaign's record. Version 0.1.0 stored neither codes nor roles. */
export const STORED_FAULT = v.object({
  kind: v.picklist(FINDING_KINDS),
  code: v.optional(v.picklist([...FINDING_KINDS, ...EXACT_CODES])),
  severity: v.picklist(["error", "warning"]),
  key: text,
  message: text,
  fix: v.optional(text),
  field: maybeText,
  site: v.nullable(v.object({ ...LINE.entries, caller: v.optional(LINE), callee: v.optional(text) })),
  tick: number,
  where: v.optional(v.object({ machine: text, role: v.optional(v.picklist(ROLES)), rule: text, seat: maybe })),
  origin: v.optional(text),
});

type StoredFault = v.InferOutput<typeof STORED_FAULT>;

/** Whether the fault is that a match hung or ended the worker that played it. */
export function isWorkerLoss({ code }: Fault): boolean {
  return code === "worker-lost";
}

export function isNaNFault({ code }: Fault): boolean {
  return code === "nan-value" || code === "nan-id";
}

/** Gives a stored fault its code and its machine's role, if it lacks them. */
export function restoreFault(stored: StoredFault): Fault {
  const { where, ...rest } = stored;
  return {
    ...rest,
    code: stored.code ?? codeFromText(stored),
    ...(where && { where: { ...where, role: where.role ?? roleFromName(where.machine) } }),
  };
}

/**
 * Reads the wording of 0.1.0, which cannot change. A record already says which of its faults follow from which, so this
 * derives only the codes that scheduling and the search for a fault's line look at.
 */
function codeFromText({ kind, key, message, where }: StoredFault): FaultCode {
  if (key === "threw worker" || key === "hung worker") return "worker-lost";
  if (key === `bad-value ${where?.rule} returns`) return "lost-result";
  return kind === "bad-value" && message.includes("NaN") ? "nan-value" : kind;
}

/** Reads the names that 0.1.0 gave its machines. */
function roleFromName(name: string): MachineRole {
  return name === "server" ? "server" : name.startsWith("seat") ? "client" : "checker";
}
