import type { Cause } from "../explain/explanation.js";
import type { SkipReason } from "../netcode/wire/messages.js";
import type { LogRow } from "./correction-log.js";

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

/** Why there is no cause: in a few words, and in a sentence. */
type Excuse = readonly [brief: string, sentence: string];

const SKIPS: Record<SkipReason, Excuse> = {
  budget: [
    "over the time budget",
    "The time for explanations was used up. A server sets it with limits.explainMsPerSec.",
  ],
  span: ["too long a span", "The prediction covers more play than the server's limits.explainSpanMs."],
  failed: ["the replay failed", "A rule threw when the server replayed the prediction."],
  link: ["the link is too slow", "The link was not keeping up, so this client did not ask."],
  size: ["too large to report", "The prediction and its inputs do not fit a message of 16 KiB."],
};

const UNANSWERED: Record<"waiting" | "missing" | "private", Excuse> = {
  waiting: ["asking the server…", ""],
  missing: ["no answer came", "The connection stalled, or the match ended first."],
  private: ["causes are not shared", ""],
};

/** What a row of the list says beside its cause, and below it. */
export function wordsOf({ answer, cause, text, fields }: LogRow): { meaning: string; sentence: string } {
  if (answer === "given") return { meaning: meaningOf(cause), sentence: text };
  const skip: Excuse = Object.hasOwn(SKIPS, text) ? SKIPS[text as SkipReason] : ["the server skipped it", ""];
  const [brief, why] = answer === "skipped" ? skip : UNANSWERED[answer];
  const changed = fields.length === 0 ? "No visible change." : `Changed: ${fields.join(", ")}.`;
  return { meaning: answer === "waiting" ? brief : `No cause: ${brief}`, sentence: `${changed} ${why}`.trim() };
}

/** A recording's file name. It is also a word of a command, so it needs no quotes in any shell. */
export function recordingName(game: string, room: string, tick: number): string {
  const words = `${game} ${room} ${Math.max(0, tick)}`.match(/[A-Za-z0-9]+/g) as string[];
  return `${words.join("-")}.tpr`;
}
