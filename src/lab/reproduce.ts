import type { MatchSpec } from "./match/spec.js";
import type { Plan } from "./options.js";

/** One word of a command, safe to paste into a POSIX shell whatever it holds. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** The command that plays one match again. `project` is absolute, so that it works from any folder. */
export function reproduceCommand(project: string, plan: Plan, spec: MatchSpec): string {
  const words = [
    "tickproof",
    "check",
    project,
    "--mode",
    spec.mode,
    "--network",
    spec.network,
    "--players",
    spec.players,
  ];
  words.push("--matches", 1, "--seconds", spec.seconds, "--seed", spec.seed);
  words.push(...(plan.live === null ? ["--shrink-sec", 0] : ["--live", plan.live]));
  if (spec.profiles !== undefined) words.push("--profiles", spec.profiles.slice(0, spec.players).join(","));
  if (spec.without.length > 0) words.push("--without", spec.without.join(","));
  if (plan.settingsOption !== undefined) words.push("--settings", JSON.stringify(plan.settingsOption));
  return words.map((word) => shellWord(String(word))).join(" ");
}
