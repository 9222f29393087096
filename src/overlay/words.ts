import type { Cause } from "../explain/explanation.js";

/** Such as "3 s ago". */
export function ago(ageMs: number): string {
  if (ageMs < 1000) return "now";
  return ageMs < 60_000 ? `${Math.floor(ageMs / 1000)} s ago` : `${Math.floor(ageMs / 60_000)} min ago`;
}

const MEANINGS: Record<Cause, string> = {
  authority: "step changed the player",
  "stale-view": "move read an old value",
  "remote-input": "a wrong guess of an input",
  "input-lost": "an input never arrived",
  "input-late": "an input came too late",
  "input-evicted": "the input queue was full",
  "input-filled": "the server filled in inputs",
  roster: "someone joined or left",
  resync: "a fresh baseline",
  unexplained: "a bug: run tickproof check",
};

/** A cause in plain words. It comes from the network, so it may be one that this build does not know. */
export function meaningOf(cause: string): string {
  return Object.hasOwn(MEANINGS, cause) ? MEANINGS[cause as Cause] : "";
}

/** A recording's file name. It is also a word of a command, so it needs no quotes in any shell. */
export function recordingName(game: string, room: string, tick: number): string {
  const words = `${game} ${room} ${Math.max(0, tick)}`.match(/[A-Za-z0-9]+/g) as string[];
  return `${words.join("-")}.tpr`;
}
