import { isSameValue, memberPath, membersOf } from "../../../../game/members.js";
import type { Fate, FieldRow, LoggedPacket } from "../../../../lab/results/inspection.js";
import type { Kind } from "../../../../netcode/wire/protocol.js";
import { describeValue } from "../../../../schema/describe-changes.js";

export const seconds = (atMs: number): string => `${(atMs / 1000).toFixed(2)} s`;

const FATES = {
  applied: "applied",
  lost: "never arrived",
  late: "arrived too late",
  evicted: "arrived at a full queue",
};

export function fateText(fate: Fate, inputNumber: number): string {
  return fate === "filled" ? "a substitute ran for a missing input" : `input ${inputNumber} ${FATES[fate]}`;
}

const PACKET_KINDS: Record<keyof typeof Kind, string> = {
  hello: "Hello",
  refusal: "Refusal",
  welcome: "Welcome",
  inputs: "Inputs",
  snapshot: "Snapshot",
  fragment: "Fragment",
  goodbye: "Goodbye",
  part: "Part of a large state, or a probe",
  receipt: "Receipt for parts",
  state: "Whole state",
};

export function packetText([seat, isUp, sentMs, flightMs, bytes, hasOverflowed, kind = ""]: LoggedPacket): string {
  const what = Object.hasOwn(PACKET_KINDS, kind) ? `${PACKET_KINDS[kind as keyof typeof Kind]}: ` : "";
  const loss = hasOverflowed ? "dropped at a full queue" : "lost";
  const fate = flightMs === null ? loss : `took ${Math.round(flightMs)} ms`;
  return `${what}${bytes} bytes ${isUp ? "from" : "to"} seat ${seat}, sent at ${seconds(sentMs)}, ${fate}`;
}

export const isBranch = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

/** The leaves at which two values differ. */
export function changedValues(a: unknown, b: unknown, path = ""): FieldRow[] {
  if (isSameValue(a, b)) return [];
  if (!isBranch(a) || !isBranch(b)) return [[path, describeValue(a), describeValue(b)]];
  const [left, right] = [membersOf(a), membersOf(b)];
  const keys = new Set([...left.keys(), ...right.keys()]);
  return [...keys].flatMap((key) => changedValues(left.get(key), right.get(key), memberPath(path, a, key)));
}
