import type { RuleFault, RuleName } from "../../game/call.js";
import type { FaultDetails } from "./fault-log.js";

/** What the lab says of something that a rule left, and that had to be put right. */
export function ruleFault(rule: RuleName, { kind, path: field, message }: RuleFault): Omit<FaultDetails, "tick"> {
  const sentence = /[.?]$/.test(message) ? message : `${message}.`;
  if (kind === "not-in-schema" && message.startsWith("the event ")) {
    const fix = "Declare it in the game's events, or mend its spelling.";
    return { kind, field, fix, message: `${rule} emitted an event, but ${sentence}` };
  }
  const text = `${rule} left ${field || "the state"} wrong. ${sentence[0]?.toUpperCase()}${sentence.slice(1)}`;
  const fix = "Add an entity with ctx.create(list, fields), which gives it its id.";
  return { kind, field, message: text, ...(message.includes("its id is ") && { fix }) };
}
