import { describeChanges, describeValue, listed } from "../schema/describe-changes.js";
import type { Change } from "../schema/diff.js";
import type { ExplainedCorrection, Explanation, Reason } from "./explanation.js";

/** Such as "action: predicted slash, was massive; step set massiveReady at tick 412 (parry)". */
export function describeExplanation(explanation: Explanation): string {
  const what = describeChanges(mispredicted(explanation), "predicted", "was");
  const seen = describeSeen(
    explanation.seen.map(({ path, before, after }) => [path, describeValue(before), describeValue(after)]),
  );
  return [what, describeWhy(explanation), seen].filter(Boolean).join("; ");
}

/** The part of an explanation that gives its reasons, such as "step set massiveReady at tick 412 (parry)". */
export function describeWhy({ reasons }: Explanation): string {
  return listed(groupReasons(reasons).map(describeReasons), "; ", "reason");
}

/** Such as "the player saw spell change from spark to storm", or nothing. */
export function describeSeen(rows: readonly (readonly [path: string, before: string, after: string])[]): string {
  const parts = rows.map(
    ([path, before, after], index) => `${path}${index === 0 ? " change" : ""} from ${before} to ${after}`,
  );
  return parts.length === 0 ? "" : `the player saw ${listed(parts, ", ", "field")}`;
}

/** All that was predicted wrongly: in the player, and then in the world. */
export function mispredicted({ changes, worldChanges }: Explanation): Change[] {
  return [...changes, ...worldChanges];
}

/** What users are told of an explanation. */
export function toCorrection(explanation: Explanation): ExplainedCorrection {
  const { seat, tick, cause, causes } = explanation;
  const fields = mispredicted(explanation).map(({ path }) => path);
  return { seat, tick, cause, causes, fields, explanation: describeExplanation(explanation) };
}

/** The writes of each call, and the other reasons by cause. */
export function groupReasons(reasons: readonly Reason[]): Reason[][] {
  const groups: Reason[][] = [];
  for (const reason of reasons) {
    const group = groups.find(
      ([first]) => first?.cause === reason.cause && (!reason.write || first.tick === reason.tick),
    );
    if (group === undefined) groups.push([reason]);
    else group.push(reason);
  }
  return groups;
}

const FATES = {
  "input-lost": "never arrived",
  "input-late": "arrived too late",
  "input-evicted": "arrived at a full queue",
};

function describeRead({ path, before, after }: Change): string {
  if (before === undefined) return `saw ${path}, which the client did not have`;
  if (after === undefined) return `saw no ${path}, which the client still had`;
  return `read ${path} as ${describeValue(after)} where the client had ${describeValue(before)}`;
}

/** Reasons of one cause: the writes of one call, or else all that there are. */
export function describeReasons(reasons: readonly Reason[]): string {
  const { cause, tick, write, read, detail, inputNumber } = reasons[0] as Reason;
  if (write !== undefined) {
    const fields = listed(
      reasons.map((reason) => reason.write?.change.path ?? ""),
      ", ",
      "field",
    );
    return `${write.rule} set ${fields} at tick ${tick}${write.events.length > 0 ? ` (${write.events.join(", ")})` : ""}`;
  }
  if (read !== undefined) {
    return `at tick ${tick} move ${listed(read.map(describeRead), ", ", "value") || "read a newer state"}`;
  }
  if (detail !== undefined) return detail;
  switch (cause) {
    case "input-lost":
    case "input-late":
    case "input-evicted": {
      const dropped = reasons.filter((reason) => reason.inputNumber !== undefined).length;
      if (dropped === 0) return `at tick ${tick} the server carried over the press of an input that ${FATES[cause]}`;
      return `${dropped === 1 && inputNumber !== undefined ? `input ${inputNumber}` : `${dropped} inputs`} ${FATES[cause]} (tick ${tick})`;
    }
    case "input-filled":
      return `the server ran ${reasons.length === 1 ? "a move" : `${reasons.length} moves`} on the idle input from tick ${tick}`;
    case "resync":
      return `the client started again from a fresh baseline at tick ${tick}`;
    default:
      return cause;
  }
}
