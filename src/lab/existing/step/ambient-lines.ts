import type { AmbientKind } from "../../../project/globals/globals.js";
import { createDate } from "../../../project/globals/machine-clock.js";
import { createMath } from "../../../project/globals/machine-math.js";
import type { Site } from "../../../project/sites.js";
import { errorWithStack } from "../../../virtual/core/blocked.js";
import type { Machine } from "../../../virtual/core/machine.js";
import type { GlobalObject } from "../../../virtual/program/global-object.js";
import type { FaultDetails } from "../../faults/fault-log.js";
import { ambientFault, harmlessFault } from "../../machine/ambient.js";
import { AmbientValues, Tape, type Variation } from "../../machine/ambient-values.js";
import { extremes } from "../../machine/variations.js";
import { changesBetween, isSame } from "./state-diff.js";

/** A stack is slow, so one replay takes this many. Later calls are not varied. */
const MAX_STACKS = 4096;
const FIX = "Put the value into the input or the state, so that both sides have it.";

/** A line of the step that takes chance or the time. */
interface Line {
  readonly kind: AmbientKind;
  readonly name: string;
  readonly site: Site | null;
  isReported: boolean;
}

/** The lines at which a replayed step takes chance, the time or the engine's maths, each judged by its effect. */
export class AmbientLines {
  /** Whether the last replay took chance or the time, and whether it did so in a way that none had before. */
  wasDrawn = false;
  hasNews = false;
  /** Whether some line's values change the state. */
  hasEffect = false;
  readonly #siteOf: (stack: string) => Site | null;
  readonly #faults: Omit<FaultDetails, "tick">[] = [];
  readonly #lines = new Map<string, Line>();
  readonly #names = new Set<string>();
  /** Every replay gets the same values from it, unless they are varied. */
  readonly #tape = new Tape(0);
  /** Set during a replay. */
  #values: AmbientValues | undefined;
  #tracedLine: Line | undefined;
  #isTracing = false;
  #stacks = 0;
  #trials = 0;

  constructor(siteOf: (stack: string) => Site | null) {
    this.#siteOf = siteOf;
  }

  /** Gives the instance clocks, chance and maths that report their use in a replay. */
  watch(global: GlobalObject, machine: Machine): void {
    const onAmbient = (kind: AmbientKind, name: string): void => this.#call(kind, name);
    const time = (ownMs: number): number => this.#values?.nowMs(ownMs) ?? ownMs;
    const { Math: own, performance } = global.value as unknown as typeof globalThis;
    const { now } = performance;
    performance.now = () => {
      onAmbient("clock", "performance.now");
      return time(now());
    };
    global.define({
      Math: createMath(() => this.#values?.random() ?? own.random(), onAmbient),
      Date: createDate(() => time(machine.wallMs()), onAmbient),
    });
  }

  /** Runs a replay with ordinary values. `isTracing` has the line of each call looked up. */
  replay<Result>(run: () => Result, isTracing = false): Result {
    this.wasDrawn = this.hasNews = false;
    return this.#with(new AmbientValues(this.#tape), isTracing, run);
  }

  /** Whether a call comes out otherwise with some extreme values at every line. It takes no stacks, so each call gets it. */
  screens(call: () => unknown, ordinary: unknown): boolean {
    const all = extremes(++this.#trials);
    return !isSame(this.#with(new AmbientValues(this.#tape, all[this.#trials % all.length]), false, call), ordinary);
  }

  /** Replays a call with extreme values at each line in turn. `call` returns the state after it. */
  judge(call: () => unknown): void {
    this.replay(call, true);
    for (const line of this.#lines.values()) {
      for (const variation of extremes(this.#trials)) {
        if (line.isReported) break;
        const field = this.#changedField(call, line, variation);
        // Hidden state may change one run by itself, so the effect has to show three times.
        if (field === undefined || [2, 3].some(() => this.#changedField(call, line, variation) !== field)) continue;
        line.isReported = this.hasEffect = true;
        const { kind, name, site } = line;
        const fault = ambientFault(kind, name, `The step uses ${name}`, false);
        this.#faults.push({ ...fault, site, field, about: site?.site ?? name, fix: FIX });
      }
    }
  }

  #changedField(call: () => unknown, line: Line, variation: Variation): string | null | undefined {
    const isThatLine = (): boolean => this.#tracedLine === line;
    const control = new AmbientValues(this.#tape, undefined, isThatLine);
    const expected = this.#with(control, true, call);
    const varied = this.#with(new AmbientValues(this.#tape, variation, isThatLine, control), true, call);
    if (isSame(varied, expected) || !isSame(this.#with(new AmbientValues(this.#tape), false, call), expected))
      return undefined;
    return changesBetween(expected, varied)[0]?.path ?? null;
  }

  /** The faults that replays have shown since it was last asked. */
  take(): readonly Omit<FaultDetails, "tick">[] {
    return this.#faults.length === 0 ? this.#faults : this.#faults.splice(0);
  }

  #with<Result>(values: AmbientValues, isTracing: boolean, run: () => Result): Result {
    this.#values = values;
    this.#isTracing = isTracing;
    this.#stacks = 0;
    try {
      return run();
    } finally {
      this.#values = undefined;
    }
  }

  #call(kind: AmbientKind, name: string): void {
    if (this.#values === undefined) return;
    this.wasDrawn ||= kind !== "math";
    const isTraced = !this.#names.has(name) || (this.#isTracing && this.#stacks++ < MAX_STACKS);
    this.#tracedLine = isTraced ? this.#meet(kind, name) : undefined;
    this.#values.call(kind, name);
  }

  #meet(kind: AmbientKind, name: string): Line | undefined {
    this.#names.add(name);
    const site = this.#siteOf(String(errorWithStack(name).stack));
    const key = `${name} ${site?.site}`;
    if (this.#lines.has(key)) return this.#lines.get(key);
    const what = `The step uses ${name}`;
    const fault = kind === "math" ? ambientFault(kind, name, what, false) : harmlessFault(kind, what, site);
    if (fault !== undefined) this.#faults.push({ ...fault, site, about: site?.site ?? name });
    // The engine's maths is reported whatever its effect.
    const line = { kind, name, site, isReported: kind === "math" };
    this.#lines.set(key, line);
    this.hasNews ||= kind !== "math";
    return line;
  }
}
