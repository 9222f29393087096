import type { Call, RuleName } from "../../game/call.js";
import { joinPath } from "../../game/contexts.js";
import type { Model } from "../../game/model.js";
import { generalPath } from "../../schema/diff.js";
import { keySegment } from "../../schema/path.js";
import { nodeOf, type SchemaNode } from "../../schema/t.js";
import { targetPath } from "./places.js";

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

type Fields = Record<string, unknown>;
type Visit = (holder: Fields, key: string, before: number, step: number, path: () => string) => void;

/** Finds values that rounding holds still, from samples of calls. */
export class RoundingWatch {
  readonly #model: Model;
  #stuck: Map<string, Stuck & { samples: number }> | undefined;
  #earlier = new Map<string, Stuck & { samples: number }>();
  /** By rule, general path and direction. */
  readonly #pushes = new Map<string, { all: number; undone: number; confirmed?: Stuck }>();
  readonly #decaying = new Map<string, Stuck>();
  #probe: { readonly stuck: Stuck; readonly value: number; push?: number } | undefined;

  constructor(model: Model) {
    this.#model = model;
  }

  /** What it has found so far. */
  get found(): Stuck[] {
    const never = [...this.#pushes.values()].filter(
      ({ all, undone }) => undone >= NEVER_SAMPLES && undone >= NEVER_SHARE * all,
    );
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
    const probe = this.#probe;
    if (probe?.stuck.rule !== call.rule) return;
    this.#visit(call, (holder, key, _before, _step, path) => {
      if (path() === probe.stuck.field) holder[key] = probe.value;
    });
  }

  exit(call: Call): void {
    const [probe, stuck] = [this.#probe, this.#stuck];
    if (probe?.stuck.rule === call.rule) {
      this.#visit(call, (holder, key, _before, _step, path) => {
        if (path() === probe.stuck.field) probe.push ??= (holder[key] as number) - probe.value;
      });
    }
    if (stuck === undefined || (call.rule !== "move" && call.rule !== "step")) return;
    this.#visit(call, (holder, key, value, step, path) => {
      const push = (holder[key] as number) - value;
      if (!(Math.abs(push) > step * NOISE)) return;
      const { rule, seat, tick } = call;
      const field = path();
      const pushes = this.#pushesOf({ rule, field, push });
      pushes.all++;
      if (Math.abs(push) >= step / 2) return;
      pushes.undone++;
      const earlier = this.#earlier.get(rule + field);
      const samples = earlier?.value === value ? earlier.samples + 1 : 1;
      stuck.set(rule + field, { rule, seat, tick, field, value, push, step, samples });
    });
  }

  #pushesOf({ rule, field, push }: Pick<Stuck, "rule" | "field" | "push">): {
    all: number;
    undone: number;
    confirmed?: Stuck;
  } {
    const key = `${rule} ${generalPath(field)} ${push > 0}`;
    const pushes = this.#pushes.get(key) ?? { all: 0, undone: 0 };
    this.#pushes.set(key, pushes);
    return pushes;
  }

  /** Runs the tick again from where the value would have got to, had nothing been rounded. */
  #confirm(stuck: Stuck, run: () => void): void {
    const pushes = this.#pushesOf(stuck);
    const general = generalPath(stuck.field);
    if (this.#decaying.has(general)) return;
    const offset = Math.sign(stuck.push) * PROBE_STEPS * stuck.step;
    const probe: { stuck: Stuck; value: number; push?: number } = { stuck, value: stuck.value + offset };
    this.#probe = probe;
    run();
    this.#probe = undefined;
    if (probe.push === undefined || !(probe.push * stuck.push > 0)) return;
    pushes.confirmed ??= stuck;
    // A push that fades as the value nears zero is friction, which is wrong to stop short even once.
    const restingValue = stuck.value - (stuck.push * offset) / (probe.push - stuck.push);
    if (Math.abs(restingValue) < stuck.step / 2) this.#decaying.set(general, stuck);
  }

  #visit(call: Call, visit: Visit): void {
    const schema = call.rule === "move" ? this.#model.playerSchema : this.#model.stateSchema;
    visitInside(nodeOf(schema), call.before, call.target, () => targetPath(call), visit, this.#probe !== undefined);
  }
}

function bare(node: SchemaNode): SchemaNode {
  return "inner" in node && node.inner !== null ? bare(node.inner) : node;
}

/** Visits each fixed-point number and angle that both a settled value and a rule's raw one have: `all`, or those that differ. */
function visitInside(
  node: SchemaNode,
  before: unknown,
  raw: unknown,
  path: () => string,
  visit: Visit,
  all: boolean,
): void {
  if (typeof before !== "object" || typeof raw !== "object" || before === null || raw === null) return;
  const member = (wrapped: SchemaNode, key: string, was: unknown, segment: () => string): void => {
    const child = bare(wrapped);
    const at = (): string => joinPath(path(), segment());
    if (child.kind !== "fixed" && child.kind !== "angle") {
      if (typeof was === "object") visitInside(child, was, (raw as Fields)[key], at, visit, all);
    } else if (typeof was === "number" && typeof (raw as Fields)[key] === "number") {
      visit(raw as Fields, key, was, child.kind === "fixed" ? child.step : (2 * Math.PI) / 2 ** child.bits, at);
    }
  };
  if (node.kind === "struct") {
    for (const { name, node: field } of node.fields) {
      const was = (before as Fields)[name];
      if (all || was !== (raw as Fields)[name]) member(field, name, was, () => name);
    }
  } else if (node.kind === "list") {
    for (const [index, was] of (before as unknown[]).entries())
      member(node.item, String(index), was, () => `[${index}]`);
  } else if (node.kind === "keyed" && Array.isArray(raw)) {
    const byKey = new Map((before as Fields[]).map((item) => [item[node.key], item]));
    for (const [index, item] of raw.entries()) {
      member(node.item, String(index), byKey.get(item?.[node.key]), () => keySegment(node.key, item[node.key]));
    }
  }
}
