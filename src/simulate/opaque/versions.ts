// How the bytes of a t.opaque are got back for a tick at which they were not kept: from a keyframe and the inputs since.
import type { Model } from "../../game/model.js";
import type { OpaqueField } from "../../game/opaque-fields.js";
import type { State } from "../../game/state.js";
import { isKeyframe, Saved } from "../../schema/opaque.js";
import { Tick } from "../tick.js";

type Holder = Record<string, unknown>;

const NO_STATE: State = { world: undefined, players: [] };

/** All that it takes to run a match's ticks again. */
export interface Rerun {
  readonly model: Model;
  readonly newSimulator: () => {
    advance(previous: State, tick: Tick): void;
    readonly opaque: { release(): void } | undefined;
  };
}

/** A field of one match. */
export interface Origin extends Rerun {
  readonly field: OpaqueField;
  /** Saves the live object, if it still is as this version left it. */
  readonly saveIfCurrent?: (version: Version) => Uint8Array | undefined;
}

/** The object in a world that has the field. A rule may have left anything in its place. */
export function holderOf(world: unknown, { keys }: OpaqueField): Holder | undefined {
  let holder = world;
  for (const key of keys) holder = (holder as Holder | undefined)?.[key];
  return typeof holder === "object" && holder !== null ? (holder as Holder) : undefined;
}

export function savedIn({ world }: State, field: OpaqueField): Saved | null {
  return (holderOf(world, field)?.[field.name] ?? null) as Saved | null;
}

/** What a tick made of an opaque value. It is a keyframe, whose bytes stay, or it knows how it came from one. */
export class Version extends Saved {
  readonly #origin: Origin;
  /** What went into its tick. A keyframe has none. */
  #inputs: Tick | undefined;
  /** The version before, or the whole state before if that is a keyframe. */
  #before: Version | State | undefined;

  constructor(origin: Origin, tick: number, digest?: number) {
    super(tick, undefined, digest);
    this.#origin = origin;
  }

  /** Notes how it was made. */
  follow(previous: State, tick: Tick): void {
    const { model, field } = this.#origin;
    const parent = savedIn(previous, field);
    this.#inputs = new Tick(model, NO_STATE).repeat(tick);
    this.#before = parent instanceof Version && parent.#inputs !== undefined ? parent : model.state.clone(previous);
  }

  /** Lets go of bytes that can be made again. */
  forget(): void {
    if (this.#inputs !== undefined) this.held = undefined;
  }

  override bytes(): Uint8Array {
    this.held ??= this.#origin.saveIfCurrent?.(this) ?? this.#rebuild();
    return this.held;
  }

  #rebuild(): Uint8Array {
    const { model, newSimulator, field } = this.#origin;
    const line: Version[] = [];
    let start: Version | State | undefined = this;
    for (; start instanceof Version; start = start.#before) line.push(start);
    if (start === undefined) return super.bytes();
    const simulator = newSimulator();
    try {
      let state = start;
      for (const version of line.reverse()) {
        // A recording keeps bytes far apart, so the keyframes on the way serve the next request.
        if (isKeyframe(version.tick - 1)) version.#before = state;
        const tick = new Tick(model).repeat(version.#inputs as Tick);
        simulator.advance(state, tick);
        state = tick.state;
      }
      return (savedIn(state, field) as Saved).bytes();
    } finally {
      simulator.opaque?.release();
    }
  }
}

/** Lets a tick that was read as a delta give its opaque values' bytes, from the ticks before it. */
export function linkRecorded(rerun: Rerun, previous: State, tick: Tick): void {
  for (const field of rerun.model.opaqueFields) {
    const saved = savedIn(tick.state, field);
    if (saved === null || saved.held !== undefined) continue;
    const version = new Version({ ...rerun, field }, saved.tick, saved.digest);
    version.follow(previous, tick);
    (holderOf(tick.state.world, field) as Holder)[field.name] = version;
  }
}
