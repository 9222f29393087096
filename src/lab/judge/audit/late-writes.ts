import type { Model } from "../../../game/model.js";
import type { State } from "../../../game/state.js";
import type { TimerOrigin } from "../../../project/globals/machine-timers.js";
import { type Call, RuleError } from "../../../simulate/call.js";
import type { Journal } from "../../../simulate/journal.js";
import { Simulator } from "../../../simulate/simulator.js";
import { type MatchSetup, Tick } from "../../../simulate/tick.js";
import type { Deferrals } from "../../machine/deferrals.js";
import type { Machine } from "../../machine/machine.js";
import { childPath, contentsOf, entryPath, leftBy } from "../../machine/places.js";

/** A rule's call that has returned. It is the `owner` of the timers that it started. */
export interface PastCall extends Pick<Call, "rule" | "seat" | "tick"> {
  readonly trap: WriteTrap;
}

/** A change to what a rule was lent, made after it returned. */
export interface LateWrite {
  readonly call: PastCall;
  readonly field: string;
  /** The timer in whose callback it was made. Absent for a promise's. */
  readonly origin: TimerOrigin | undefined;
  /** The stack of the timer's start, or else of the write or of the promise's start. */
  readonly stack: string;
}

/** What can change in an object without an accessor seeing it. */
function extentOf(object: object): number | string {
  const isCollection = object instanceof Map || object instanceof Set || ArrayBuffer.isView(object);
  return isCollection ? contentsOf(object) : Object.keys(object).length;
}

/**
 * Runs one tick on objects that nothing will use again, and then watches them. Each property becomes an accessor, so
 * that a write shows even if it stores the value that is there. What is added or removed is found by `check`.
 */
export class WriteTrap {
  readonly #model: Model;
  readonly #deferrals: Deferrals;
  readonly #report: (write: LateWrite) => void;
  readonly #objects = new Map<object, { path: string; extent: number | string; call: PastCall }>();
  readonly #tick: Tick;
  readonly #creations: NonNullable<Simulator["rules"]["contexts"]["creations"]> = [];
  /** The first call that made a promise, and where. */
  #promised: { call: PastCall; stack: string } | undefined;
  #lastCall: PastCall | undefined;

  constructor(machine: Machine, deferrals: Deferrals, report: (write: LateWrite) => void) {
    this.#model = machine.model;
    this.#deferrals = deferrals;
    this.#report = report;
    this.#tick = new Tick(machine.model);
  }

  run(machine: Machine, setup: MatchSetup, past: Pick<Journal, "at">, previous: State, original: Tick): void {
    const { model } = machine;
    const lent: (readonly [root: unknown, path: string, call: PastCall])[] = [];
    const observer = {
      enter: (call: Call): void => {
        machine.enter(call);
        this.#deferrals.timers.owner = this.#lastCall = {
          rule: call.rule,
          seat: call.seat,
          tick: call.tick,
          trap: this,
        };
      },
      exit: (call: Call): void => {
        machine.exit(call);
        const pastCall = this.#lastCall as PastCall;
        const stack = this.#deferrals.promiseStack;
        if (stack !== undefined) this.#promised ??= { call: pastCall, stack };
        for (const [root, path] of [...leftBy(call), [call.view, ""] as const]) lent.push([root, path, pastCall]);
      },
      fault: (): void => {},
    };
    const simulator = new Simulator(model, setup, observer, past);
    const tick = new Tick(model).repeat(original);
    try {
      if (tick.number === 0) simulator.setup(tick);
      else simulator.advance(model.state.clone(previous), tick);
    } catch (error) {
      if (!(error instanceof RuleError)) throw error;
    }
    simulator.opaque?.release();
    for (const [root, path, call] of lent) this.#watch(root, path, call);
    // Its `ctx` goes on working, into lists that start empty.
    const { events, teleports } = this.#tick;
    const late = { running: true, events, teleports, creations: this.#creations, ending: this.#tick };
    Object.assign(simulator.rules.contexts, late);
  }

  /** Reports what no accessor sees: a use of `ctx`, an object that has grown or shrunk, and a changed collection. */
  check(): void {
    const tick = this.#tick;
    for (const { name } of tick.events.splice(0)) this.#tell(`events.${name}`);
    for (const { path } of this.#creations.splice(0)) this.#tell(["world", ...path].join("."));
    for (const { by, key } of tick.teleports.splice(0)) this.#tell(by === "seat" ? `players[${key}]` : "world");
    if (tick.ended) this.#tell("outcome");
    tick.ended = false;
    for (const [object, known] of this.#objects) {
      const extent = extentOf(object);
      if (extent !== known.extent) this.#tell(known.path || "state", known.call);
      known.extent = extent;
    }
  }

  #watch(root: unknown, path: string, call: PastCall): void {
    if (typeof root !== "object" || root === null || this.#objects.has(root)) return;
    this.#objects.set(root, { path, extent: extentOf(root), call });
    if (root instanceof Map) for (const [key, value] of root) this.#watch(value, entryPath(path, key), call);
    if (ArrayBuffer.isView(root)) return;
    const properties = Object.entries(Object.getOwnPropertyDescriptors(root)).filter(([, one]) => one.enumerable);
    for (const [key, property] of properties) {
      if (!property.configurable || !property.writable) continue;
      let { value } = property;
      const field = childPath(this.#model, path, root, key, value);
      const set = (next: unknown): void => {
        value = next;
        // What a later call of a rule writes is hidden state, which the audit finds by itself.
        if (this.#deferrals.timers.owner !== undefined) return;
        this.#tell(Array.isArray(root) ? path : field, call, String(new Error().stack));
      };
      Object.defineProperty(root, key, { get: () => value, set });
      this.#watch(value, field, call);
    }
  }

  #tell(field: string, lentTo = this.#lastCall, writeStack?: string): void {
    const origin = this.#deferrals.timers.firing;
    const owner = origin?.owner !== undefined && "trap" in origin.owner ? (origin.owner as PastCall) : undefined;
    const call = owner ?? this.#promised?.call ?? lentTo;
    const stack = origin?.stack ?? writeStack ?? this.#promised?.stack;
    if (call !== undefined && stack !== undefined) this.#report({ call, field, origin, stack });
  }
}
