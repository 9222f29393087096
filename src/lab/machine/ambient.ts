import type { AmbientKind } from "../../project/globals/globals.js";
import { packageOf, type Site } from "../../project/sites.js";
import type { FaultDetails } from "../faults/fault-log.js";

const EXACT = new Set(["sin", "cos", "tan", "asin", "acos", "atan", "atan2", "exp", "log", "pow", "hypot"]);

/** The engine's functions that have no exact namesake, in terms of those that do. */
const RECIPES: Readonly<Record<string, string>> = {
  log2: "log(x) / Math.LN2",
  log10: "log(x) / Math.LN10",
  log1p: "log(1 + x)",
  expm1: "exp(x) - 1",
  cbrt: "Math.sign(x) * pow(Math.abs(x), 1 / 3)",
  sinh: "(exp(x) - exp(-x)) / 2",
  cosh: "(exp(x) + exp(-x)) / 2",
  tanh: "1 - 2 / (exp(2 * x) + 1)",
  asinh: "log(x + Math.sqrt(x * x + 1))",
  acosh: "log(x + Math.sqrt(x * x - 1))",
  atanh: "log((1 + x) / (1 - x)) / 2",
};

/** What to say of an ambient call. `what` opens the message, as in "move uses Math.random". */
export function ambientFault(
  kind: AmbientKind,
  name: string,
  what: string,
  hasPeers: boolean,
): Omit<FaultDetails, "tick"> {
  if (kind === "random") return { kind: "ambient-random", message: `${what}, which differs on every machine.` };
  if (kind === "clock")
    return { kind: "ambient-clock", message: `${what}, which differs on every machine and in every replay.` };
  const short = name.replace("Math.", "");
  const fix = EXACT.has(short)
    ? `Use ${short} from "tickproof" in place of ${name}${short === "pow" ? " or **" : ""}.`
    : `Use ${RECIPES[short]} in place of ${name}(x), with the exact functions from "tickproof".`;
  // In `server` mode a last bit that differs is one more correction. Between peers it would be a desync.
  const message = `${what}${short === "pow" ? " (or **)" : ""}, whose last bits differ between engines.`;
  return { kind: "engine-math", severity: hasPeers ? "error" : "warning", message, fix, mathFunction: name };
}

/** What to say of chance or a clock that has changed no result. Nothing is said of one in a dependency. */
export function harmlessFault(
  kind: AmbientKind,
  what: string,
  site: Site | null,
): Omit<FaultDetails, "tick"> | undefined {
  if (site === null || packageOf(site) !== null) return undefined;
  const message = `${what}, which differs on every machine. Other values were not seen to change a state or an event.`;
  const fix = "Move the call out of the rules or, if it only serves a log or a profile, list it in the config's allow.";
  return { kind: kind === "random" ? "ambient-random" : "ambient-clock", severity: "warning", site, message, fix };
}
