import type { FindingKind } from "../results/check-report.js";
import type { Fault } from "../results/fault.js";

/** Faults that make two machines disagree, most specific first. */
export const DIVERGING: readonly FindingKind[] = [
  "aliasing",
  "ambient-random",
  "ambient-clock",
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
  "hidden-state",
];

export const isNaNFault = (fault: Fault): boolean => fault.kind === "bad-value" && fault.message.includes("NaN");
const onClientOnly = ({ where }: Fault): boolean => where?.machine.startsWith("seat") === true && where.rule === "move";
const isAboutRoster = ({ where, field }: Fault): boolean =>
  where?.rule === "the server" || (where?.rule === "step" && /^players(\[\d+\])?$/.test(field ?? ""));
const holderOf = ({ field }: Fault): string | undefined => field?.replace(/\.[^.]*$/, "");
const isMissingBeside = (fault: Fault, other: Fault): boolean =>
  fault.message.endsWith("it is missing.") && holderOf(fault) === holderOf(other);
const sameCall = (a: Fault, b: Fault): boolean =>
  a.tick === b.tick && JSON.stringify(a.where) === JSON.stringify(b.where);

/** Whether `fault` is what `origin` would lead to. Only then is it folded away, so that a second bug still shows. */
function follows(fault: Fault, origin: Fault, originCameFirst: boolean): boolean {
  if (origin.severity !== "error") return false;
  if (DISAGREEMENTS.includes(fault.kind)) return DIVERGING.includes(origin.kind);
  if (fault.kind === "invariant") return CORRUPTING.includes(origin.kind) && origin.tick <= fault.tick;
  // A move that reorders the players it is shown does so under the feet of the tick that is running it.
  if (origin.key === "illegal-write move players" && isAboutRoster(fault)) return true;
  // A module's object that a rule changes through the state is hidden state, by way of the alias.
  if (fault.kind === "hidden-state") return origin.key.startsWith("aliasing module");
  if (fault.kind !== "threw" && fault.kind !== "bad-value") return false;
  // What goes wrong in a client's move and never in the server's comes from what the client lacks.
  if (onClientOnly(fault) && DIVERGING.includes(origin.kind)) return true;
  // A misspelt name is one property too many, and so leaves another out.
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
