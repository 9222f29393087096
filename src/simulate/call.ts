import type { State } from "../game/state.js";
import type { ValueFault } from "../schema/faults.js";
import type { LentView } from "./lent-view.js";

export type RuleName = "setup" | "spawn" | "move" | "step" | "leave" | "idle";

/** A rule that is running. One object serves every call of a machine, so an observer copies what it keeps. */
export interface Call {
  rule: RuleName;
  /** On a predicting client, the tick of its newest snapshot. */
  tick: number;
  /** Null for `setup` and `step`. */
  seat: number | null;
  /** What `move` may only read. */
  view: State | null;
  input: unknown;
  /** What the rule may write: the player for `move`, the state for `spawn`, `leave` and `step`. */
  target: unknown;
  /** What `target` was copied from. */
  before: unknown;
  /** What `setup`, `spawn` or `idle` returned. */
  returned: unknown;
}

/** Something a rule left that had to be put right. */
export interface RuleFault {
  readonly kind: "bad-value" | "not-in-schema" | "illegal-write";
  readonly code?: ValueFault["code"] | "unknown-event";
  /** The path from the state's root, or from `events`, `outcome` or `input`. */
  readonly path: string;
  readonly message: string;
}

/** Watches the calls of one machine. */
export interface CallObserver {
  /** How many of the latest ticks it may run again, so that the bytes of a `t.opaque` are worth keeping. */
  readonly rerunsTicks?: number;
  /** Just before the rule runs. It may replace `view`, `input` and `target` with stand-ins, to see their use. */
  enter(call: Call): void;
  /** Just after, also when the rule threw, and before anything is rounded. */
  exit(call: Call): void;
  fault(call: Call, fault: RuleFault): void;
  /** After a tick's moves, also if one threw. `view` is what they were lent of `original`. */
  moved?(original: State, view: LentView, tick: number): void;
}

/** A rule threw. `cause` is what it threw. */
export class RuleError extends Error {
  override readonly name = "RuleError";
  readonly rule: RuleName;
  readonly tick: number;

  constructor(call: Pick<Call, "rule" | "tick">, cause: unknown) {
    super(`${call.rule} threw ${describeThrown(cause)}`, { cause });
    this.rule = call.rule;
    this.tick = call.tick;
  }
}

/** Text for anything that can be thrown. */
export function describeThrown(thrown: unknown): string {
  if (thrown instanceof Error) return `${thrown.name}: ${thrown.message}`;
  try {
    return typeof thrown === "object" ? JSON.stringify(thrown) : String(thrown);
  } catch {
    return "an object";
  }
}
