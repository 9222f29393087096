// What the inspector shows. None of it needs the game's code to be read, so it outlives the rules that made it.

import type { Cause } from "../../explain/explanation.js";
import type { Form } from "../../game/json-form.js";
import type { Drop } from "../../simulate/tick.js";
import type { Patch } from "./patch.js";

/** The global through which a set's script offers the game's renderer, as an async function that loads it. */
export const RENDERER_GLOBAL = "tickproofRenderer";
/** The global that lists the classes of the game's `t.instance` schemas, once the renderer has loaded. */
export const CLASSES_GLOBAL = "tickproofClasses";

/** A stretch of one match. */
export interface Inspection {
  id: string;
  title: string;
  /** Set for an existing game, whose ticks are milliseconds and whose `log` is a `Trace`. */
  isExisting?: boolean;
  /** Such as "server mode", "wifi" and "seed 7". */
  facts: string[];
  /** What this one lacks, in sentences. */
  notes: string[];
  firstTick: number;
  lastTick: number;
  /** The tick at which it opens. */
  focusTick: number;
  /** The fault that it was saved for. */
  fault: { tick: number; kind: string; message: string } | null;
  /** A `TickLog` as JSON, deflated, in base 64. */
  log: string;
  /** A `SentLog`, packed in the same way. Only a game whose seats are not all sent the same has one. */
  sent?: string | undefined;
}

/** All the inspections of one page. */
export interface InspectionSet {
  inspections: Inspection[];
  /** A classic script that sets `RENDERER_GLOBAL`. Null for a game with no renderer. */
  script: string | null;
  /** Hash routes, parallel to a report's findings and to its correction patterns. */
  links: { findings: (string | null)[]; patterns: (string | null)[] };
  /** Sentences for the reader. */
  leftOut: string[];
}

/** The bulk of an inspection. Times are in ms since tick 0. */
export interface TickLog {
  tickMs: number;
  /** The machine whose ticks these are. */
  authority: "Server" | "Sequencer" | "This peer";
  /** This and every other value of the game is as `logged` gives it. */
  settings: unknown;
  /** How to read those values back. Events are by name. */
  forms: Record<"state" | "player" | "input" | "settings" | "outcome", Form | undefined> & {
    events: [string, Form][];
  };
  /** The ranges of a player's `x` and `y`, if it has both. */
  map: { x: [number, number]; y: [number, number] } | null;
  seats: number[];
  /** From the first tick to the last. */
  frames: Frame[];
  /** Null if the recording has none. */
  packets: LoggedPacket[] | null;
  corrections: InspectedCorrection[];
}

/** One tick of the authority. Empty lists are left out. */
export interface Frame {
  atMs: number;
  /** The change from the frame before. */
  state?: Patch;
  /** By seat: the last input that it ran, against the one before. */
  inputs?: Patch;
  /** By seat: its prediction for this tick, against the authority's player. */
  predicted?: Record<number, Patch>;
  fates?: [seat: number, fate: Fate, inputNumber: number][];
  events?: { name: string; data: unknown; seat: number | null }[];
  /** Joins, leaves, commands and new connections, in words. */
  happenings?: [seat: number | null, text: string][];
  outcome?: unknown;
}

/** What each seat was sent, over all of an inspection's ticks or those round its focus. */
export interface SentLog {
  /** "client" is what the seats' clients decoded. The others are what the recorded or today's rules let them see. */
  source: "client" | "rules" | "changed rules";
  firstTick: number;
  lastTick: number;
  /** In order of tick for each seat. A seat's first may be from before `firstTick`. */
  frames: SentFrame[];
}

/** What one seat was sent of one tick. */
export interface SentFrame {
  tick: number;
  seat: number;
  /** How much it holds from now on of what it may see. Undefined if it was sent only events. */
  holds?: "all" | "part" | "nothing" | undefined;
  /** The change from the state that it held before. */
  state?: Patch | undefined;
  events?: Frame["events"];
}

/** What became of an input, or of a turn that had none. */
export type Fate = "applied" | "filled" | Drop;

/** `flightMs` is null for one that was lost, or dropped at a full queue. "Up" is towards the authority. */
export type LoggedPacket = [
  seat: number,
  isUp: 0 | 1,
  sentMs: number,
  flightMs: number | null,
  bytes: number,
  hasOverflowed?: 0 | 1,
  /** Recordings of 0.1.0 have none. */
  kind?: string,
];

/** One field's two values, as text. */
export type FieldRow = [path: string, before: string, after: string];

/** A correction, with its causes. */
export interface InspectedCorrection {
  seat: number;
  /** The tick that was predicted wrongly, and the one that the prediction started from. */
  tick: number;
  fromTick: number;
  /** When its client found out, if that is known. */
  atMs: number | null;
  /** Null if the cause was not recorded and can no longer be proven. */
  cause: Cause | null;
  text: string;
  /** Predicted, and then the authority's. */
  changes: FieldRow[];
  /** What else the player saw change: before the replay, and after it. A recording of format 1 does not say. */
  seen?: FieldRow[] | undefined;
  calls: Culprit[];
}

/** A call that the authority made or left out, and that made the prediction wrong. */
export interface Culprit {
  cause: Cause;
  tick: number;
  /** "step", "move", "a join or leave", or "input" or "resync" where no rule is to blame. */
  rule: string;
  text: string;
  /** What `fields` are: before and after a write, or the client's value and the authority's. */
  did: "wrote" | "read" | "guessed" | null;
  fields: FieldRow[];
  events: string[];
}

/** The bulk of an existing game's inspection. */
export interface Trace {
  /** The server, and then the seats. */
  machines: string[];
  /** In order of time. */
  entries: TraceEntry[];
}

/** One thing that happened on a machine of an existing game. Times are the match's, in whole ms. */
export interface TraceEntry {
  atMs: number;
  /** An index into `machines`, as is `to`. */
  lane: number;
  kind: "packet" | "log" | "step" | "correction" | "pending" | Fate;
  text: string;
  /** For a packet. `arrivesAtMs` is null if it was lost. */
  packet?: { to: number; arrivesAtMs: number | null; bytes: number; hasOverflowed?: true };
  /** For a step: whose it is, and the state after it. */
  step?: { seat: number; state: unknown };
}
