// What is said of a fault that arises in a dependency, whose code the user cannot edit.
import { dependencyOf, packageOf, type Site } from "../../project/sites.js";
import type { Finding, FindingKind } from "../results/check-report.js";
import type { Fault } from "../results/fault.js";

/** For each kind whose usual fix would need an edit to the package, one that the user can make in their own code. */
const FIXES: Readonly<Partial<Record<FindingKind, (name: string) => string>>> = {
  "hidden-state": (name) =>
    `Build the objects of ${name} anew from the state in each call of the rule, or replace this call if ${name} keeps the value itself.`,
  "ambient-random": (name) =>
    `Give ${name} ctx.random as its source of random numbers if it takes one, or replace this call with code that uses ctx.random().`,
  "ambient-clock": (name) =>
    `Give ${name} a time that comes from the state or ctx.dt if it takes one, or replace this call with code that counts ticks.`,
  "machine-dependent": (name) =>
    `Give ${name} an explicit value for what it reads from the machine, or replace this call with code that needs only its arguments.`,
  "deferred-write": (name) =>
    `Use a function of ${name} that is done when it returns, or count ticks in the state and make the change in a later call.`,
  "lent-key": (name) => `Give ${name} the id or the seat, and not the object.`,
  "illegal-write": (name) => `Give ${name} a copy, because it changes what it is given.`,
  "not-in-schema": (name) => `Give ${name} a copy, and assign only the schema's fields back to the state.`,
  "bad-value": (name) =>
    `Check what you give ${name} and bring its result within the schema before the rule returns, or widen the schema.`,
  aliasing: (name) => `Store a copy of what ${name} returns or assigns, such as { ...value }.`,
  "bad-comparator": (name) =>
    `Give ${name} a comparator that returns a consistent number, such as a.x - b.x, or sort the list yourself.`,
  threw: (name) => `Check what your line gives ${name}, or catch the error there.`,
  hung: (name) => `Check what your line gives ${name}, such as a NaN, an infinity or a size without a bound.`,
};

/** The fields of a finding that arises in a dependency. It has none of them otherwise. */
export function packageFieldsOf({ kind, site }: Fault): Partial<Pick<Finding, "package" | "caller" | "fix">> {
  const name = site && dependencyOf(site);
  if (site === null || name === null) return {};
  const fix = packageOf(site) === null ? undefined : FIXES[kind]?.(name);
  return { package: name, ...(site.caller && { caller: site.caller }), ...(fix && { fix }) };
}

/** An `engine-math` fault with the fix that suits its line. `callsInstall` is whether the project calls `installExactMath`. */
export function withInstallFix({ mathFunction, ...fault }: Fault, callsInstall: boolean): Fault {
  const fix = mathFunction && installFix(mathFunction, fault.site, callsInstall);
  return fix ? { ...fault, fix } : fault;
}

/**
 * The fix for a use of the engine's maths, such as "Math.sin", where an edit to its line is not the answer: the line
 * is in a package, or the project has installed the exact functions and this use still got the engine's.
 */
function installFix(used: string, site: Site | null, callsInstall: boolean): string | undefined {
  const name = site && dependencyOf(site);
  // The lab turns `**` into a call of the Math.pow that a machine starts with, so the two are reported alike.
  const mayBeOperator = used === "Math.pow";
  if (mayBeOperator && name === null) return undefined;
  if (mayBeOperator && site !== null && packageOf(site) !== null && site.source.includes("**"))
    return `No call can replace **, so patch ${name} to use Math.pow, and call installExactMath() from "tickproof" before it loads.`;
  const aside = mayBeOperator ? ", though a ** in the package needs a patch" : "";
  if (callsInstall) {
    const taker = name ?? "this code";
    return `The call of installExactMath() came after ${taker} took ${used}, so put the call in a module of its own, and import that before ${taker} wherever your code starts${aside}.`;
  }
  return name === null
    ? undefined
    : `Call installExactMath() from "tickproof" in a module of its own, and import that module before ${name}${aside}.`;
}
