import { generalPath } from "../../schema/diff.js";
import type { FindingKind } from "../results/check-report.js";
import { type Fault, isNaNFault } from "../results/fault.js";

/** Faults that make two machines disagree, most specific first. */
export const DIVERGING: readonly FindingKind[] = [
  "bad-restore",
  "aliasing",
  "ambient-random",
  "ambient-clock",
  "machine-dependent",
  "deferred-write",
  "lent-key",
  "illegal-write",
  "hidden-state",
];
/** Faults that are nothing but such a disagreement. */
export const DISAGREEMENTS: readonly FindingKind[] = ["unexplained", "desync"];
/** Faults after which the state is not what the rules meant it to be. */
const CORRUPTING: readonly FindingKind[] = [
  "not-in-schema",
  "bad-value",
  "aliasing",
  "illegal-write",
  "bad-comparator",
  "lent-key",
  "hidden-state",
];

const isInClientRule = ({ where }: Fault): boolean =>
  where?.role === "client" && ["move", "step", "spawn", "leave"].includes(where.rule);
const isAboutRoster = ({ code, where, field }: Fault): boolean =>
  code === "netcode-threw" || (where?.rule === "step" && /^players(\[\d+\])?$/.test(field ?? ""));
const holderOf = ({ field }: Fault): string | undefined => field?.replace(/\.[^.]*$/, "");
const isMissingBeside = (fault: Fault, other: Fault): boolean =>
  fault.code === "missing-value" && holderOf(fault) === holderOf(other);
const sameCall = ({ tick, where }: Fault, other: Fault): boolean =>
  tick === other.tick &&
  where?.machine === other.where?.machine &&
  where?.rule === other.where?.rule &&
  where?.seat === other.where?.seat;

/** Whether `fault` is what `origin` would lead to. Only then is it folded away, so that a second bug still shows. */
function follows(fault: Fault, origin: Fault, originCameFirst: boolean): boolean {
  if (origin.severity !== "error") return false;
  if (DISAGREEMENTS.includes(fault.kind)) return DIVERGING.includes(origin.kind);
  if (fault.kind === "invariant") return CORRUPTING.includes(origin.kind) && origin.tick <= fault.tick;
  if (origin.kind === "deferred-write" && fault.kind !== origin.kind) {
    // An async rule is also refused as it returns. A promise that writes to what move was shown changes the true state.
    if (origin.field === null && fault.kind === "threw" && fault.where?.rule === origin.where?.rule) return true;
    const isSameField = origin.field !== null && generalPath(fault.field ?? "") === generalPath(origin.field);
    if (isSameField && (fault.kind === "hidden-state" || fault.kind === "illegal-write")) return true;
  }
  // Every other machine runs on loaded copies.
  if (origin.kind === "bad-restore" && fault.kind === "hidden-state") return true;
  // A move that changes the list of players breaks the tick that is going through that list.
  if (origin.code === "players-written" && isAboutRoster(fault)) return true;
  // A comparator that calls Math.random contradicts itself for that reason.
  if (fault.kind === "bad-comparator")
    return origin.kind === "ambient-random" && origin.site?.site === fault.site?.site;
  // A lent object that is reused finds its entry on one machine and not on the next.
  if (fault.kind === "hidden-state" && origin.kind === "lent-key")
    return generalPath(fault.field ?? "") === generalPath(origin.field ?? "");
  // A module's object that a rule changes through the state is hidden state, by way of the alias.
  if (fault.kind === "hidden-state") return origin.code === "module-alias";
  if (fault.kind !== "threw" && fault.kind !== "bad-value") return false;
  // What goes wrong in a client's rule and never in the server's comes from what the client lacks.
  if (isInClientRule(fault) && DIVERGING.includes(origin.kind)) return true;
  // A misspelt name adds a property that the schema lacks, and leaves the intended one missing.
  if (origin.kind === "not-in-schema" && sameCall(fault, origin) && isMissingBeside(fault, origin)) return true;
  if (!isNaNFault(fault) || !sameCall(fault, origin)) return false;
  return origin.kind === "not-in-schema" || (isNaNFault(origin) && originCameFirst);
}

/** Gives each fault of one match that only follows from another the key of the first in that chain. */
export function withOrigins(faults: readonly Fault[]): Fault[] {
  const direct = faults.map((fault, index) =>
    faults.findIndex((other, at) => at !== index && follows(fault, other, at < index)),
  );
  return faults.map((fault, index) => {
    let root = index;
    // No chain is longer than the list.
    for (let left = faults.length; left > 0 && direct[root] !== -1; left--) root = direct[root] as number;
    return root === index ? fault : { ...fault, origin: (faults[root] as Fault).key };
  });
}
