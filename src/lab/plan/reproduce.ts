import type { MatchSpec } from "../results/match-spec.js";
import type { Plan } from "./options.js";

/** How commands are quoted. "windows" serves cmd.exe and PowerShell alike, since a program cannot tell which started it. */
export type Quoting = "posix" | "windows";

/** The quoting of this machine's shells. Git Bash and MSYS2 set `MSYSTEM`. */
export function localQuoting(): Quoting {
  return process.platform === "win32" && process.env.MSYSTEM === undefined ? "windows" : "posix";
}

/** One word of a command, which runs nothing when it is pasted, whatever it holds. */
export function shellWord(text: string, quoting = localQuoting()): string {
  if (quoting === "posix") return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
  if (/^[\w+:./\\-]+$/.test(text)) return text;
  // PowerShell expands `$` between double quotes, and ends them at a curly one. Both shells read "" as one quote.
  const escaped = text.replace(/[$`“”„]/g, "`$&").replaceAll('"', '""');
  return `"${escaped.replace(/\\+$/, "$&$&")}"`;
}

/** The text of the first word in `words`, which `shellWord` made under either quoting. */
export function firstWord(words: string): string | undefined {
  const quoted = /^"((?:`.|""|[^"`])*)"/s.exec(words)?.[1];
  if (quoted !== undefined) return quoted.replace(/`(.)|"(")/gs, "$1$2").replace(/(\\+)\1$/, "$1");
  return /^(?:'[^']*'|\\'|[^\s'])+/.exec(words)?.[0].replace(/'([^']*)'|\\(')/g, "$1$2");
}

/**
 * A JSON value as one word. No way to pass a double quote works in cmd.exe and in every PowerShell, so there its strings
 * are in single quotes, and all that a shell might read in them is a `\u` escape. `parseJsonWord` reads both forms.
 */
export function jsonWord(value: unknown, quoting = localQuoting()): string {
  const json = JSON.stringify(value);
  if (quoting === "posix") return shellWord(json, quoting);
  const unicode = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const plain = json.replace(/\\.|[^\w "{}[\]:,.+-]/g, (found) => {
    if (found === '\\"') return unicode('"');
    return found.length === 1 ? unicode(found) : found;
  });
  return `"${plain.replaceAll('"', "'")}"`;
}

/** Parses a flag's JSON. If it has no double quote, its single quotes stand for them. Throws a SyntaxError. */
export function parseJsonWord(text: string): unknown {
  return JSON.parse(text.includes('"') ? text : text.replaceAll("'", '"'));
}

/** The command that plays one match again. `project` is absolute, so that it works from any folder. */
export function reproduceCommand(project: string, plan: Plan, spec: MatchSpec, quoting = localQuoting()): string {
  const words = [
    "tickproof",
    "check",
    project,
    ...(plan.isExisting ? [] : ["--mode", spec.mode]),
    "--network",
    spec.network,
    "--players",
    spec.players,
  ];
  words.push("--matches", 1, "--seconds", spec.seconds, "--seed", spec.seed);
  words.push(...(plan.live === null ? ["--shrink-sec", 0] : ["--live", plan.live]));
  if (spec.profiles !== undefined) words.push("--profiles", spec.profiles.slice(0, spec.players).join(","));
  if (spec.churn) words.push("--churn");
  if (spec.without.length > 0) words.push("--without", spec.without.join(","));
  const quoted = words.map((word) => shellWord(String(word), quoting));
  if (plan.settingsOption !== undefined) quoted.push("--settings", jsonWord(plan.settingsOption, quoting));
  return quoted.join(" ");
}
