import type { OpaqueField } from "../../game/opaque-fields.js";
import type { State } from "../../game/state.js";
import { isKeyframe, MAX_OPAQUE_BYTES, type Saved } from "../../schema/opaque.js";
import { describe } from "../../text/describe.js";
import { describeThrown, RuleError } from "../call.js";
import type { Tick } from "../tick.js";
import { holderOf, type Origin, type Rerun, savedIn, Version } from "./versions.js";

/** The `save` or `load` of a `t.opaque` threw. Its stack is that of what was thrown. */
class OpaqueError extends Error {
  constructor(what: string, cause: unknown) {
    super(`${what} threw ${describeThrown(cause)}`, { cause });
    if (cause instanceof Error && cause.stack !== undefined) this.stack = cause.stack;
  }
}

/** The live object of one field. */
class LiveObject {
  readonly field: OpaqueField;
  readonly #origin: Origin;
  #object: unknown;
  /** What the object is a copy of. Undefined while a tick runs, and after one that threw. */
  #at: Saved | undefined;
  /** By tick, the versions whose bytes are kept for a while. */
  readonly #recent: Version[] = [];

  constructor(origin: Origin) {
    const { field } = origin;
    this.field = field;
    this.#origin = { ...origin, saveIfCurrent: (version) => (version === this.#at ? this.#save() : undefined) };
  }

  load(saved: Saved | null): void {
    if (saved === null) throw new TypeError(`${this.field.path} is missing from the state`);
    if (saved === this.#at) return;
    const bytes = saved.bytes();
    let object: unknown;
    try {
      // It gets a copy, which it may keep and change.
      object = this.field.methods.load(bytes.slice());
    } catch (thrown) {
      throw new OpaqueError(`the load of ${this.field.path}`, thrown);
    }
    if (object == null || object instanceof Promise)
      throw new TypeError(`the load of ${this.field.path} returned ${describe(object)}. Return the object, at once`);
    this.#replace(object);
    this.#at = saved;
  }

  lend(world: unknown): void {
    const holder = holderOf(world, this.field);
    if (holder !== undefined) holder[this.field.name] = this.#object;
    this.#at = undefined;
  }

  /** Returns false if the rule left no object there. */
  takeBack(world: unknown): boolean {
    const holder = holderOf(world, this.field);
    const object = holder?.[this.field.name];
    if (holder === undefined || object == null) return false;
    holder[this.field.name] = null;
    this.#replace(object);
    return true;
  }

  missing(): TypeError {
    return new TypeError(`${this.field.path} is a t.opaque, and must hold its object when a rule returns`);
  }

  seal(previous: State | undefined, tick: Tick, keptTicks: number): void {
    const version = new Version(this.#origin, tick.number);
    if (previous === undefined || isKeyframe(tick.number)) version.held = this.#save();
    else {
      version.follow(previous, tick);
      if (keptTicks > 0) {
        version.held = this.#save();
        this.#recent[tick.number % keptTicks]?.forget();
        this.#recent[tick.number % keptTicks] = version;
      }
    }
    (holderOf(tick.state.world, this.field) as Record<string, unknown>)[this.field.name] = version;
    this.#at = version;
  }

  standFor(saved: Saved | null): void {
    if (this.#at !== undefined) this.#at = saved ?? undefined;
  }

  release(): void {
    this.#replace(undefined);
    this.#at = undefined;
  }

  #save(): Uint8Array {
    let bytes: unknown;
    try {
      bytes = this.field.methods.save(this.#object);
    } catch (thrown) {
      throw new OpaqueError(`the save of ${this.field.path}`, thrown);
    }
    if (!(bytes instanceof Uint8Array))
      throw new TypeError(`the save of ${this.field.path} returned ${describe(bytes)}. Return a Uint8Array`);
    if (bytes.length > MAX_OPAQUE_BYTES)
      throw new RangeError(
        `the save of ${this.field.path} gave ${bytes.length} bytes, and the limit is ${MAX_OPAQUE_BYTES}`,
      );
    // It may be a view of memory that the engine goes on using.
    return new Uint8Array(bytes);
  }

  #replace(object: unknown): void {
    const old = this.#object;
    this.#object = object;
    if (old === undefined || old === object) return;
    try {
      this.field.methods.free?.(old);
    } catch {
      // A rule may have freed it already, or left it broken by a throw. Either way nothing more can be done for it.
    }
  }
}

/**
 * One simulator's live objects, one for each `t.opaque`. They stay from tick to tick, and are loaded only when a tick
 * starts from another state than the last one ended in.
 */
export class LiveObjects {
  /** How many of the latest ticks keep their bytes, for a machine that often goes back to them. */
  keptTicks = 0;
  readonly #objects: readonly LiveObject[];

  constructor(rerun: Rerun) {
    this.#objects = rerun.model.opaqueFields.map((field) => new LiveObject({ ...rerun, field }));
  }

  /** Makes the objects those of a state. Throws a `RuleError`. */
  load(state: State, tick: number): void {
    asRule(tick, () => {
      for (const object of this.#objects) object.load(savedIn(state, object.field));
    });
  }

  /** Runs a rule with the objects in the world that it is lent. Without a world, it is `setup`, which returns one. */
  lendTo(world: unknown, rule: () => unknown): unknown {
    for (const object of this.#objects) object.lend(world);
    let returned: unknown;
    let lost: LiveObject | undefined;
    try {
      returned = rule();
    } finally {
      for (const object of this.#objects) if (!object.takeBack(world ?? returned)) lost = object;
    }
    if (lost !== undefined && !(returned instanceof Promise)) throw lost.missing();
    return returned;
  }

  /** Puts what stands for the objects into the state of a tick that has just run. Throws a `RuleError`. */
  seal(previous: State | undefined, tick: Tick): void {
    asRule(tick.number, () => {
      for (const object of this.#objects) object.seal(previous, tick, this.keptTicks);
    });
  }

  /** Goes on from another machine's state, which is known to equal the one that the last tick here ended in. */
  standFor(state: State): void {
    for (const object of this.#objects) object.standFor(savedIn(state, object.field));
  }

  /** Frees the objects. A later tick loads them again. */
  release(): void {
    for (const object of this.#objects) object.release();
  }
}

function asRule(tick: number, work: () => void): void {
  try {
    work();
  } catch (thrown) {
    throw thrown instanceof RuleError ? thrown : new RuleError({ rule: tick === 0 ? "setup" : "step", tick }, thrown);
  }
}
