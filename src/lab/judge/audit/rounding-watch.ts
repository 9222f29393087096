import type { Model } from "../../../game/model.js";
import { generalPath } from "../../../schema/diff.js";
import { nodeOf } from "../../../schema/t.js";
import type { Call, RuleName } from "../../../simulate/call.js";
import { SteppedNumbers, type Visit } from "./stepped-numbers.js";

/** A value must sit still under a push for this many samples running. A speed that passes through zero does not. */
const STUCK_SAMPLES = 4;
/** A field "never grows" if rounding undid this share of its pushes in one direction, and at least this many. */
const NEVER_SHARE = 0.9;
const NEVER_SAMPLES = 12;
/** A change of less than this part of a step is the noise of floating point. */
const NOISE = 1e-6;
/** Past the midpoint between two steps. A rule that still pushes on from there is not just holding a limit. */
const PROBE_STEPS = 0.75;

/** A change that a rule keeps making, and that rounding keeps undoing. */
export interface Stuck {
  readonly rule: RuleName;
  readonly seat: number | null;
  readonly tick: number;
  readonly field: string;
  readonly value: number;
  /** What one call adds. */
  readonly push: number;
  readonly step: number;
}

/** A value that is put in a stuck one's place, and what the rule then adds to it. */
interface RoundingTrial {
  readonly stuck: Stuck;
  readonly value: number;
  push?: number;
}

/** How often a rule changed a field in one direction, and how often rounding undid that. */
interface Pushes {
  all: number;
  undone: number;
  confirmed?: Stuck;
}

/** Finds values that rounding holds still, from samples of calls. */
export class RoundingWatch {
  readonly #inPlayer: SteppedNumbers;
  readonly #inState: SteppedNumbers;
  #stuck: Map<string, Stuck & { samples: number }> | undefined;
  #earlier = new Map<string, Stuck & { samples: number }>();
  /** By general path: `move`'s down and up, then `step`'s. */
  readonly #pushes = new Map<string, Pushes[]>();
  readonly #decaying = new Map<string, Stuck>();
  #trial: RoundingTrial | undefined;

  constructor(model: Model) {
    this.#inPlayer = new SteppedNumbers(nodeOf(model.playerSchema), "players[*]");
    this.#inState = new SteppedNumbers(nodeOf(model.stateSchema), "");
  }

  /** What it has found so far. */
  get found(): Stuck[] {
    const never = [...this.#pushes.values()]
      .flat()
      .filter(({ all, undone }) => undone >= NEVER_SAMPLES && undone >= NEVER_SHARE * all);
    return [...this.#decaying.values(), ...never.flatMap(({ confirmed }) => confirmed ?? [])];
  }

  /** Takes one sample. `run` runs the tick on an instance that this watches, and may be called again. */
  sample(run: () => void): void {
    const stuck = new Map<string, Stuck & { samples: number }>();
    this.#stuck = stuck;
    run();
    this.#stuck = undefined;
    this.#earlier = stuck;
    for (const one of stuck.values()) if (one.samples === STUCK_SAMPLES) this.#confirm(one, run);
  }

  enter(call: Call): void {
    if (this.#trial?.stuck.rule === call.rule) this.#plant(call, this.#trial);
  }

  exit(call: Call): void {
    if (this.#trial?.stuck.rule === call.rule) this.#measure(call, this.#trial);
    if (this.#stuck !== undefined && (call.rule === "move" || call.rule === "step")) this.#tally(call, this.#stuck);
  }

  #plant(call: Call, trial: RoundingTrial): void {
    this.#visit(call, (holder, key, _before, _kind, path) => {
      if (path() === trial.stuck.field) holder[key] = trial.value;
    });
  }

  #measure(call: Call, trial: RoundingTrial): void {
    this.#visit(call, (holder, key, _before, _kind, path) => {
      if (path() === trial.stuck.field) trial.push ??= (holder[key] as number) - trial.value;
    });
  }

  #tally(call: Call, stuck: Map<string, Stuck & { samples: number }>): void {
    this.#visit(call, (holder, key, value, { step, general }, path) => {
      const push = (holder[key] as number) - value;
      if (!(Math.abs(push) > step * NOISE)) return;
      const { rule, seat, tick } = call;
      const pushes = this.#pushesOf(rule, general, push);
      pushes.all++;
      if (Math.abs(push) >= step / 2) return;
      pushes.undone++;
      const field = path();
      const earlier = this.#earlier.get(rule + field);
      const samples = earlier?.value === value ? earlier.samples + 1 : 1;
      stuck.set(rule + field, { rule, seat, tick, field, value, push, step, samples });
    });
  }

  #pushesOf(rule: RuleName, general: string, push: number): Pushes {
    let pushes = this.#pushes.get(general);
    if (pushes === undefined) {
      pushes = Array.from({ length: 4 }, () => ({ all: 0, undone: 0 }));
      this.#pushes.set(general, pushes);
    }
    return pushes[(rule === "move" ? 0 : 2) + (push > 0 ? 1 : 0)] as Pushes;
  }

  /** Runs the tick again from where the value would have got to, had nothing been rounded. */
  #confirm(stuck: Stuck, run: () => void): void {
    const general = generalPath(stuck.field);
    const pushes = this.#pushesOf(stuck.rule, general, stuck.push);
    if (this.#decaying.has(general)) return;
    const offset = Math.sign(stuck.push) * PROBE_STEPS * stuck.step;
    const trial: RoundingTrial = { stuck, value: stuck.value + offset };
    this.#trial = trial;
    run();
    this.#trial = undefined;
    if (trial.push === undefined || !(trial.push * stuck.push > 0)) return;
    pushes.confirmed ??= stuck;
    // A push that fades as the value nears zero is friction, which is wrong to stop short even once.
    const restingValue = stuck.value - (stuck.push * offset) / (trial.push - stuck.push);
    if (Math.abs(restingValue) < stuck.step / 2) this.#decaying.set(general, stuck);
  }

  #visit(call: Call, visit: Visit): void {
    (call.rule === "move" ? this.#inPlayer : this.#inState).walk(call, visit, this.#trial !== undefined);
  }
}
