// Listens to a match of an existing game, and keeps what happens round some moments of it.

import type { ExistingMatch } from "../existing/existing-match.js";
import { Bulk, isObject } from "../existing/step/state-copy.js";
import type { Trace, TraceEntry } from "../results/inspection.js";
import { pack } from "./pack.js";
import { clipped, PacketReader } from "./packet-text.js";

const MAX_ENTRIES = 20_000;
/** The most values of one state that are kept, and their greatest depth. */
const MAX_STATE_VALUES = 500;
const MAX_STATE_DEPTH = 12;

/** A stretch of a match. It narrows round its focus when it holds too much. */
export class Stretch {
  entries: TraceEntry[] = [];
  isNarrowed = false;

  constructor(
    public fromMs: number,
    readonly focusMs: number,
    public toMs: number,
  ) {}

  has(atMs: number): boolean {
    return atMs >= this.fromMs && atMs <= this.toMs;
  }

  add(entry: TraceEntry): void {
    if (this.entries.push(entry) <= MAX_ENTRIES) return;
    while (this.entries.length > MAX_ENTRIES) if (!this.#narrow()) this.entries.pop();
  }

  /** As much as fits, deflated, in base 64. Undefined if not even the focus does. */
  pack(machines: string[], maxBytes: number): string | undefined {
    this.entries.sort((a, b) => a.atMs - b.atMs);
    do {
      const packed = pack({ machines, entries: this.entries } satisfies Trace);
      if (packed.length <= maxBytes) return packed;
    } while (this.#narrow());
    return undefined;
  }

  #narrow(): boolean {
    this.isNarrowed = true;
    if (this.fromMs === this.toMs) return false;
    this.fromMs = Math.ceil((this.fromMs + this.focusMs) / 2);
    this.toMs = Math.floor((this.toMs + this.focusMs) / 2);
    this.entries = this.entries.filter(({ atMs }) => this.has(atMs));
    return true;
  }
}

/** Has a match fill these stretches as it plays. */
export function trace(match: ExistingMatch, stretches: readonly Stretch[]): void {
  const machines = match.participants.map(({ machine }) => machine.name);
  const note = (trueMs: number, lane: number, make: () => Omit<TraceEntry, "atMs" | "lane">): void => {
    const atMs = match.timeOf(trueMs);
    let entry: TraceEntry | undefined;
    for (const stretch of stretches) {
      if (!stretch.has(atMs)) continue;
      entry ??= { atMs, lane, ...make() };
      stretch.add(entry);
    }
  };
  for (const [lane, { machine }] of match.participants.entries())
    machine.onLine = ({ atMs, text }) => note(atMs, lane, () => ({ kind: "log", text: clipped(text) }));

  const readers = machines.map(() => new WeakMap<object, PacketReader>());
  match.network.traffic.onSend.push(({ from, to, sentAtMs, arrivesAtMs, hasOverflowed, bytes, line }) => {
    const lane = machines.indexOf(from.name);
    const reader = readers[lane]?.get(line) ?? new PacketReader();
    readers[lane]?.set(line, reader);
    const text = reader.read(bytes);
    const due = arrivesAtMs === null ? null : match.timeOf(arrivesAtMs);
    const packet = {
      to: machines.indexOf(to.name),
      arrivesAtMs: due,
      bytes: bytes.length,
      ...(hasOverflowed && { hasOverflowed }),
    };
    note(sentAtMs, lane, () => ({ kind: "packet", text, packet }));
  });

  if (match.journal === undefined) return;
  match.journal.listener = {
    stepped(seat, { atMs, input, after }, how) {
      const isServer = how !== "predicted" && how !== "replayed";
      const what = input === undefined ? "an input that the server made up" : `input ${input.number}`;
      const text = `${isServer ? "Stepped" : how === "predicted" ? "Predicted" : "Replayed"} ${what} of seat ${seat}`;
      note(atMs, isServer ? 0 : seat + 1, () => ({ kind: "step", text, step: { seat, state: plainOf(after) } }));
      if (how === "filled") note(atMs, seat + 1, () => ({ kind: "filled", text: "The server stepped a substitute" }));
    },
    settled({ seat, number, markedAtMs, steppedAtMs }, fate) {
      const when = steppedAtMs === undefined ? "" : ` ${Math.round(steppedAtMs - markedAtMs)} ms later`;
      note(markedAtMs, seat + 1, () => ({ kind: fate, text: `Input ${number}: ${fate}${when}` }));
    },
    corrected: (seat, atMs, cause, text) =>
      note(atMs, seat + 1, () => ({ kind: "correction", text: clipped(`${cause}: ${text()}`) })),
  };
}

/** A copy of a state as JSON can hold it. */
function plainOf(state: unknown): unknown {
  let left = MAX_STATE_VALUES;
  const plain = (value: unknown, depth: number): unknown => {
    if (value === null || typeof value === "boolean" || Number.isFinite(value)) return value;
    if (!isObject(value)) return typeof value === "function" ? "(function)" : clipped(String(value));
    if (value instanceof Bulk || depth > MAX_STATE_DEPTH) return "(left out)";
    const isList = Array.isArray(value) || value instanceof Set || (ArrayBuffer.isView(value) && "length" in value);
    const members: [string, unknown][] = [];
    const all = isList
      ? Array.from(value as unknown as unknown[]).entries()
      : value instanceof Map
        ? value
        : Object.entries(value);
    for (const [key, inner] of all) {
      const isKept = left-- > 0;
      members.push(
        isKept ? [isObject(key) ? `#${members.length}` : String(key), plain(inner, depth + 1)] : ["…", "(left out)"],
      );
      if (!isKept) break;
    }
    return isList ? members.map(([, inner]) => inner) : Object.fromEntries(members);
  };
  return plain(state, 0);
}
